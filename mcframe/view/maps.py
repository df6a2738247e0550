"""A world's map in a terminal, with something written in each state's cell."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.text import Text

from mcframe.arrays import Bools
from mcframe.view.text import printable
from mcframe.world import ARROWS, Grid, Role, World

MOST_ROWS = 100
GUTTER = 4
# Colour only repeats what the tile's own character says.
STYLES = {
    Role.FLOOR: "",
    Role.WALL: "dim",
    Role.PENALTY: "black on #e69f00",
    Role.TARGET: "black on #56b4e9",
    Role.PORTAL: "black on #cc79a7",
    Role.START: "bold",
}


def fits(grid: Grid, width: int) -> bool:
    """Whether the map could be shown at all, at two characters a cell."""
    rows, columns = grid.state_at.shape
    return bool(rows <= MOST_ROWS and 2 * columns + 4 <= width)


def arrows(world: World, chosen: Bools) -> list[str]:
    """For each state, the arrows (or, off a grid, the names) of its chosen actions."""
    actions = world.model.actions
    signs = [ARROWS.get(action, action) if world.grid else action for action in actions]
    joint = "" if set(signs) <= set(ARROWS.values()) else " "
    return [joint.join(s for s, on in zip(signs, row, strict=True) if on) for row in chosen]


def panel(grid: Grid, labels: Sequence[str], with_tiles: bool, gap: int = 1) -> list[Text]:
    """The lines of the map. Labels with tiles are set left, and bare labels, as numbers, right."""
    symbols = [printable(symbol) for symbol in grid.symbols]
    prefixes = [" " if symbol == "." else symbol for symbol in symbols]

    def content(tile: int, state: int) -> str:
        if state < 0 or not labels[state]:
            return symbols[tile]
        return prefixes[tile] + labels[state] if with_tiles else labels[state]

    cells = [
        [(content(tile, state), STYLES[grid.roles[tile]]) for tile, state in zip(*row, strict=True)]
        for row in zip(grid.tile_at, grid.state_at, strict=True)
    ]
    width = max(cell_len(text) for row in cells for text, _ in row)
    margin, columns = len(str(len(cells))), len(cells[0])

    def line(number: str, row: list[tuple[str, str]]) -> Text:
        text = Text.assemble((number.rjust(margin), "dim"), " ")
        for cell, style in row:
            padding = " " * (width - cell_len(cell))
            text.append(" " * gap).append(cell + padding if with_tiles else padding + cell, style)
        return text

    digits = min(width + gap - 1, width) or 1
    numbers = [str(column)[-digits:] for column in range(1, columns + 1)]
    header = [(number.rjust(min(2, width)), "dim") for number in numbers]
    return [line("", header), *(line(str(r), row) for r, row in enumerate(cells, 1))]


def arrange(panels: Mapping[str, list[Text]], width: int) -> list[Text]:
    """Titled panels, side by side as far as there is room, and then below."""
    bands: list[list[Text]] = []
    for title, lines in panels.items():
        block = [Text(title, "bold"), *lines]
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
