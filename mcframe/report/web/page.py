"""A report as one web page that needs nothing else."""

import base64
from collections.abc import Callable, Iterator
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

from mcframe._util import files
from mcframe.messages.languages import language, speaking
from mcframe.report.blocks import (
    ActionValues,
    Block,
    Curve,
    Medium,
    Picture,
    Policy,
    Report,
    Section,
    States,
    Table,
    Text,
    Values,
    Viewer,
    WorldMap,
    blocks_for,
)
from mcframe.report.cells import action_value_table, axes_key, cell_texts, tiles_key
from mcframe.report.layout.boards import Board, titled
from mcframe.report.text import COLOURS
from mcframe.report.web.bundle import filled, render

# Larger maps are pictures, and smaller ones tables, whose text can be selected and searched.
MOST_CELLS = 900
FLAGS = {"!": "wrong", "*": "wrong", "?": "unvisited"}

Item = dict[str, Any]


def write_page(report: Callable[[], Report], path: Path) -> None:
    # Pictures are in English if there is no font for the page's language.
    @cache
    def blocks_in(spoken: str) -> list[Block]:
        with speaking(spoken):
            return [*blocks_for(Medium.PAGE, report())]

    blocks = blocks_in(language())
    title = next((b for b in blocks if isinstance(b, Text) and b.style == "title"), Text())
    cards: list[tuple[str, list[Item]]] = [("", [])]
    viewer = next((block for block in blocks if isinstance(block, Viewer)), None)
    for place, block in enumerate(blocks):
        if isinstance(block, Section | Viewer):
            cards += [("", [{"kind": "viewer"}])] if block is viewer else []
            cards.append((block.name if isinstance(block, Section) else "", []))
        elif block is not title:
            cards[-1][1].extend(_items(block) or _picture(blocks_in, place))
    content = {
        "title": str(title.text).strip(),
        "cards": [(name, items) for name, items in cards if items],
        "colours": {role.name.lower(): colour for role, colour in COLOURS.items()},
    }
    page = render("report", vars(viewer), **content) if viewer else filled("report", **content)
    with files.replacing(path) as file:
        file.write(page)


def _items(block: Block) -> list[Item]:
    """No items for a block that is drawn as a picture."""
    match block:
        case Text():
            return [{"kind": "text", "text": str(block.text).strip("\n"), "style": block.style}]
        case Table():
            return [{"kind": "table", **vars(block)}]
        case ActionValues():
            return [item for part in action_value_table(block) for item in _items(part)]
        case States(layout=layout) if layout.charts and not layout.is_pooled:
            if max(board.grid.tile_at.size for board in layout.charts) > MOST_CELLS:
                return []
            maps = [
                [_map(block, board, layer) for layer in block.layers] for board in layout.charts
            ]
            keys = axes_key(layout), tiles_key(layout), layout.charts[0].note, block.key
            notes = [item for key in keys for item in _items(Text(key, "faint"))]
            return [*({"kind": "maps", "maps": row} for row in maps), *notes]
    return []


def _map(block: States, board: Board, layer: Policy | Values) -> Item:
    grid, texts = board.grid, cell_texts(block.layout.world, layer)
    walls = {after: "left" if before[0] == after[0] else "top" for before, after in grid.thin_walls}

    def cell(row: int, column: int) -> tuple[str, str]:
        tile, state = grid.tile_at[row, column], grid.state_at[row, column]
        text = texts[state] if state >= 0 else ""
        flag = layer.flags[state] if state >= 0 and layer.flags else ""
        styles = f"tile-{grid.roles[tile].name.lower()}", FLAGS.get(flag), walls.get((row, column))
        return text or grid.symbols[tile], " ".join(filter(None, styles))

    rows = [[cell(r, c) for c in range(len(board.columns))] for r in range(len(board.rows))]
    return {
        "title": titled(layer.title, board),
        "columns": board.columns,
        "rows": [*zip(board.rows, rows, strict=True)],
    }


def _picture(blocks_in: Callable[[str], list[Block]], place: int) -> Iterator[Item]:
    """Curves that follow one another share a picture."""
    blocks = blocks_in(language())
    block, end = blocks[place], place + 1
    if isinstance(block, Curve) and isinstance(blocks[place - 1], Curve):
        return
    if isinstance(block, WorldMap) and not (block.layout.charts or block.layout.graph):
        return
    while isinstance(block, Curve) and end < len(blocks) and isinstance(blocks[end], Curve):
        end += 1
    from mcframe.report.pictures.figures import draw
    from mcframe.report.pictures.style import styled

    with styled():
        drawn = blocks_in(language())[place:end]
        figure = block.figure if isinstance(block, Picture) else draw(drawn)
        figure.savefig(picture := BytesIO(), format="svg", metadata={"Date": None, "Creator": None})
    titles = [axes.get_title() or axes.get_ylabel() for axes in figure.axes]
    yield {
        "kind": "picture",
        "source": "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode(),
        "text": "; ".join(filter(None, titles)),
        "width": round(90 * figure.get_figwidth()),
    }
