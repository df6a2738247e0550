import pytest

import mcframe
from mcframe.report.layout.boards import charts


@pytest.mark.parametrize(
    ("columns", "drawn"),
    [
        ([0, 2, 1], "0 1 2"),
        ([10, -1, 9], "-1 9 10"),
        ([0.5, -0.25], "-0.25 0.5"),
        (["A", 10, 2], "A 2 10"),
    ],
)
def test_numbers_are_drawn_in_order(columns, drawn):
    table = {(row, c): {"go": [(1, (row, c), 0)]} for row in (1, 0) for c in columns}
    model = mcframe.Model.from_outcomes(table, gamma=0.5, axes=("row", "col"))
    [board] = charts(mcframe.load_world(model))
    assert (board.rows, board.columns) == (["0", "1"], drawn.split())
    at = [[model.states[state] for state in row] for row in board.grid.state_at]
    assert [[str(column) for _, column in row] for row in at] == [drawn.split()] * 2
