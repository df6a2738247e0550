"""Each kind of world, as it is drawn in a terminal and in a picture."""

import numpy as np
import pytest

import mcframe
from mcframe.report.layout import layout_of
from mcframe.report.layout.boards import charts
from mcframe.report.layout.graphs import graph
from tests.support import drawn, panel

DOORS = """actions up right down left
tile > only right
tile G reward 1 exit
wall (1,1) (1,2)
wall (1,3) (2,3)
map
S.G
.>.
"""
CORRIDOR = "actions right left\ntile c reward 1 once\ntile G terminal\nmap\ncSccG"


def texts(axes, gid=None):
    return [text.get_text() for text in axes.texts if gid in (None, text.get_gid())]


def test_thin_walls_doors_and_exits_in_a_terminal(cli, tmp_path):
    (tmp_path / "doors").write_text(DOORS)
    out = cli("check doors").out
    assert [line[:9].rstrip() for line in out.splitlines()[6:9]] == [
        "1  S│. G",
        "       ─",
        "2  . > .",
    ]
    assert "> entered only by →;  G exit, pays 1;  S start;  │ and ─ thin walls" in out
    assert "tie in 1 state: s6 (2,3)." in cli("solve doors").out


def test_thin_walls_doors_and_exits_in_a_picture():
    figure = mcframe.solve(DOORS).plot()
    axes = panel(figure, "Policy")
    walls = [sorted(ends.tolist()) for ends in drawn(axes, "thin-walls").get_segments()]
    assert walls == [[[0.5, -0.5], [0.5, 0.5]], [[1.5, 0.5], [2.5, 0.5]]]
    [wedge] = drawn(axes, "one-way").get_paths()
    base, tip, _ = wedge.vertices[:3]
    assert (base[0], tip[1]) == (0.5, 1)
    assert tip[0] > base[0]
    assert [text.get_position() for text in axes.texts if text.get_text() == "exit"] == [(2, 0)]
    key = [text.get_text().split(maxsplit=1) for text in figure.legends[0].get_texts()]
    assert [">", "entered only by →"] in key


def test_holdings_come_along_the_best_path_and_lose_what_was_collected():
    solution = mcframe.solve(CORRIDOR)
    found = charts(solution.world, policy=solution.policy)
    assert [board.title.removeprefix("holding ") for board in found] == [
        "nothing",
        "c(1,3)",
        "c(1,3), c(1,4)",
        "c(1,1), c(1,3), c(1,4)",
    ]
    rows = ["".join(board.grid.symbols[tile] for tile in board.grid.tile_at[0]) for board in found]
    assert rows == ["cSccG", "cS.cG", "cS..G", ".S..G"]
    assert "4 of its 6 holdings" in found[0].note
    assert "4 of its 6 holdings" in solution.plot().get_suptitle().replace("\n", " ")


def test_named_states_are_a_graph():
    axes = panel(mcframe.solve("recycling-robot").plot(), "Policy")
    assert texts(axes, "state") == ["high", "low"]
    assert texts(axes, "action") == ["search", "recharge"]
    assert texts(axes, "untaken") == ["wait", "search", "wait"]
    assert "0.4\nr = -3" in texts(axes, "outcome")


@pytest.mark.parametrize("name", ["student", "random-walk", "recycling-robot"])
def test_no_two_nodes_of_a_graph_overlap(name):
    found = graph(mcframe.load_world(name))
    places = np.array([*found.states.values(), *found.dots.values()])
    apart = np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(len(places))
    assert apart.min() > 0.72


def test_labels_name_the_bars_where_a_graph_is_too_large():
    names = [f"room {letter}" for letter in "abcdefghijklmnop"]
    table = {name: {"go": [(1, names[0], place)]} for place, name in enumerate(names)}
    axes = panel(mcframe.solve(mcframe.Model.from_outcomes(table, gamma=0.5)).plot(), "Values")
    assert [label.get_text() for label in axes.get_yticklabels()] == names
    assert [bar.get_width() for bar in axes.patches] == pytest.approx(range(16))


def test_the_gambler_is_drawn_against_his_capital_with_ties():
    figure = mcframe.solve("gambler").plot()
    values = dict(panel(figure, "Values").get_lines()[0].get_xydata())
    assert [values[capital] for capital in (25, 50, 75)] == pytest.approx([0.16, 0.4, 0.64])
    dots = drawn(panel(figure, "Policy"), "actions").get_offsets()
    assert [sorted(dots[dots[:, 0] == capital, 1]) for capital in (50, 51)] == [[50], [1, 49]]


def test_signed_actions_are_written_in_their_cells(cli):
    axes = panel(mcframe.solve("jacks-car-rental").plot(), "Policy")
    cells = {text.get_position()[::-1]: text.get_text() for text in axes.texts}
    assert (cells[20, 0], cells[0, 20], cells[10, 10]) == ("5", "-4", "0")
    assert " 0   0  0  0  0  0  0  0  0 -1 -1 -2" in cli("solve jacks-car-rental").out


def test_a_chase_is_drawn_with_its_enemy_where_it_stands():
    world = mcframe.load_world("chase")
    for board in layout_of(world, policy=mcframe.solve(world).policy).boards:
        [enemy] = np.argwhere(np.array(board.grid.symbols)[board.grid.tile_at] == "E") + 1
        for cell in np.argwhere(board.grid.state_at >= 0):
            assert world.model.states[board.grid.state_at[tuple(cell)]] == (*cell + 1, *enemy)


def test_traces_use_labels(cli):
    out = cli("run student --steps 50 --traced 1 --interpret").out
    assert "q(class3, study) from 0 to 10" in out
    assert "high from uniform to search" in cli("solve recycling-robot --trace").out
