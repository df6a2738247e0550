"""A world's map in a terminal, with something written in each state's cell."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from mcframe.report.layout.boards import Board
from mcframe.report.naming import is_number
from mcframe.report.text import COLOURS, printable
from mcframe.worlds.grid import Cell, Role

MOST_ROWS = 100
GUTTER = 4
# Colour only repeats what the tile's own character says.
STYLES = {role: f"black on {colour}" for role, colour in COLOURS.items()} | {
    Role.FLOOR: "",
    Role.WALL: "dim",
    Role.START: "bold",
}

Panels = Sequence[tuple[str, list[Text]]]


def fits(board: Board, width: int) -> bool:
    """Whether it could be shown at all, at two characters a cell."""
    return len(board.rows) <= MOST_ROWS and 2 * len(board.columns) + 4 <= width


def panel(board: Board, labels: Sequence[str], with_tiles: bool, gap: int = 1) -> list[Text]:
    """The lines of the map. Labels with tiles are set left, and bare labels, as numbers, right."""
    grid = board.grid
    symbols = [printable(symbol) for symbol in grid.symbols]
    prefixes = [" " if symbol == "." else symbol for symbol in symbols]
    # With no tiles to line up, signed numbers line up at their last digit.
    with_tiles &= not (
        board.axes and all(is_number(labels[s].rstrip("!~") or 0) for s in board.states)
    )

    def content(tile: int, state: int) -> str:
        if state < 0 or not labels[state]:
            return symbols[tile]
        return prefixes[tile] + printable(labels[state]) if with_tiles else printable(labels[state])

    cells = [
        [(content(tile, state), STYLES[grid.roles[tile]]) for tile, state in zip(*row, strict=True)]
        for row in zip(grid.tile_at, grid.state_at, strict=True)
    ]
    width = max(cell_len(text) for row in cells for text, _ in row)
    if board.axes:
        width = max(width, *map(cell_len, board.columns))
    margin = max(map(cell_len, board.rows))
    # A thin wall is listed by the cell to its right, or the one below it.
    upright = {after for before, after in grid.thin_walls if before[0] == after[0]}
    level = {after for before, after in grid.thin_walls if before[0] != after[0]}
    gap = max(gap, bool(upright))

    def line(row: int, number: str, entries: list[tuple[str, str]]) -> Text:
        text = Text.assemble(" " * (margin - cell_len(number)), (printable(number), "dim"), " ")
        for column, (cell, style) in enumerate(entries):
            padding = " " * (width - cell_len(cell))
            text.append("│" if (row, column) in upright else " " * gap)
            text.append(cell + padding if with_tiles else padding + cell, style)
        return text

    header = [(printable(name)[-width:].rjust(min(2, width)), "dim") for name in board.columns]
    lines, walled = [line(-1, "", header)], {row for row, _ in level}
    for row, (number, entries) in enumerate(zip(board.rows, cells, strict=True)):
        if row in walled:
            walls = ["─" * width * ((row, column) in level) for column in range(len(entries))]
            lines.append(line(-1, "", [(wall, "") for wall in walls]))
        lines.append(line(row, number, entries))
    return lines


def marked(board: Board, marks: Mapping[Cell, str]) -> list[Text]:
    """The bare map, with these marks on it."""
    state_at = np.full(board.grid.tile_at.shape, -1)
    for place, cell in enumerate(marks):
        state_at[cell] = place
    grid = replace(board.grid, state_at=state_at)
    if board.axes:
        grid = replace(grid, symbols=("·", *grid.symbols[1:]))
    return panel(replace(board, grid=grid), [*marks.values()], with_tiles=False)


def arrange(panels: Panels, width: int) -> list[Text]:
    """Titled panels, side by side as far as there is room, and then below."""
    bands: list[list[Text]] = []
    for title, lines in panels:
        block = [Text(printable(title), "bold"), *lines]
        used = span(bands[-1]) + GUTTER if bands else width
        if used + span(block) > width:
            bands.append(block)
        else:
            bands[-1] = [
                Text.assemble(left, " " * (used - left.cell_len), right)
                for left, right in zip_longest(bands[-1], block, fillvalue=Text())
            ]
    return [line for band in bands for line in (*band, Text())]


def span(lines: list[Text]) -> int:
    return max(line.cell_len for line in lines)
