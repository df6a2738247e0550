"""A class's marks as one plain page, with no script."""

from pathlib import Path
from typing import Any

from mcframe._util import files
from mcframe.homework.mark import Mark, Marks
from mcframe.messages import sentences, words
from mcframe.report import boards, naming
from mcframe.report import marks as marks_view
from mcframe.report.text import COLOURS, printable
from mcframe.report.web.bundle import filled

# Past this a map is left out, and the worst entries speak alone.
MOST_CELLS = 900


def write_marks(marks: Marks, path: Path) -> None:
    charts = boards.charts(marks.world)
    charts = charts if sum(board.grid.tile_at.size for board in charts) <= MOST_CELLS else []
    page = filled(
        "marks",
        lambda value: printable(value) if type(value) is str else value,
        title=words("Marks on {world}", world=marks.world.name),
        lines=[marks_view.task(marks), *marks_view.summary(marks)],
        headings=marks_view.headings(),
        rows=[(marks_view.row(marks, file), marks.marks.get(file)) for file in marks.files],
        details=lambda mark: _details(marks, mark, charts),
        colours={role.name.lower(): colour for role, colour in COLOURS.items()},
    )
    with files.replacing(path) as file:
        file.write(page)


def _details(marks: Marks, mark: Mark, charts: list[boards.Board]) -> dict[str, Any]:
    has_maps = charts and not mark.passed
    panels = marks_view.panels(marks.world, mark, marks.against is None) if has_maps else []
    maps = [_map(board, panel) for board in charts for panel in panels]
    return {
        "result": marks_view.result(mark),
        "lines": [sentences(marks_view.measures(mark)), *mark.notes],
        "advice": marks_view.advice(mark),
        "pairs": [maps[first : first + 2] for first in range(0, len(maps), 2)],
        "legend": f"{marks_view.legend(mark)} {naming.action_key(marks.world)}",
        "worst": marks_view.worst_entries(marks.world, mark),
    }


def _map(board: boards.Board, panel: marks_view.Panel) -> dict[str, Any]:
    grid = board.grid

    def cell(tile: int, state: int) -> tuple[str, str]:
        label, flag = (panel.labels[state], panel.flags[state]) if state >= 0 else ("", "")
        style = {marks_view.WRONG: " wrong", marks_view.UNVISITED: " unvisited"}.get(flag, "")
        return (label + flag or grid.symbols[tile]), grid.roles[tile].name.lower() + style

    rows = [[*map(cell, *row)] for row in zip(grid.tile_at, grid.state_at, strict=True)]
    return {
        "title": boards.titled(panel.title, board),
        "columns": board.columns,
        "rows": [*zip(board.rows, rows, strict=True)],
    }
