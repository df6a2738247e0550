"""A world's states in a terminal: on its maps or charts as far as they fit, or else in a list."""

from collections.abc import Sequence

import numpy as np
from rich.console import Console
from rich.text import Text

from mcframe.messages import words
from mcframe.report.blocks import Policy, SideBySide, States, Values
from mcframe.report.cells import axes_key, cell_texts, tiles_key
from mcframe.report.layout import Layout
from mcframe.report.layout.boards import Board, titled
from mcframe.report.naming import part_name, state_heading
from mcframe.report.terminal.panels import fits, panel, span
from mcframe.report.terminal.screen import room, say, show_listing, show_panels
from mcframe.report.text import figures
from mcframe.worlds.names import state_label, state_name

MOST_LISTED, MOST_VISITED = 200, 10
BAR = 30


def show_states(console: Console, block: States) -> None:
    layout, printed = block.layout, list[Policy | Values]()
    if layout.charts:
        printed = _draw(console, block)
    elif len(listed := layout.listed(MOST_LISTED + 1)) <= MOST_LISTED:
        printed = _list(console, block, listed)
    if layout.visits is not None and (layout.is_pooled or not printed):
        met = {"k": MOST_VISITED, "n": int(np.count_nonzero(layout.visits))}
        if met["n"] > MOST_VISITED:
            say(console, words("The {k} most visited of the {n:,} states that were met:", **met))
        printed = _list(console, block, layout.listed(MOST_VISITED))
    for layer in block.layers:
        if layer not in printed and isinstance(layer, Values):
            ends = np.fmin.reduce(layer.numbers), np.fmax.reduce(layer.numbers)
            low, high = figures(np.array(ends))
            say(
                console,
                words("{name} run from {low} to {high}.", name=layer.title, low=low, high=high),
            )
    if len(printed) < len(block.layers):
        no_room = words("There is no room for all of it here; --json and --plot have every state.")
        say(console, f"{no_room}\n")
    if block.key and any(any(layer.flags) for layer in printed):
        say(console, block.key, "dim")


def show_map(console: Console, layout: Layout) -> None:
    """The bare map, and each state's number in its place."""
    model, panels = layout.world.model, []
    if not layout.charts:
        return
    if not all(fits(board, room(console)) for board in layout.charts):
        say(console, words("There is no room for the map here; --plot draws it."))
        return
    names = [f"s{state + 1}" for state in range(model.n_states)]
    if layout.map:
        panels.append((words("Map"), panel(layout.map, [""] * len(names), False)))
    if layout.is_grid or not layout.map:
        panels += [(titled(words("States"), b), panel(b, names, False)) for b in layout.charts]
        _show_key(console, layout, with_tiles=False)
    if key := tiles_key(layout):
        say(console, key, "dim")
    show_panels(console, [pair for pair in panels if span(pair[1]) <= room(console)])
    if layout.map and not layout.is_grid and model.axes:
        say(console, words("A state is ({axes}).", axes=[*map(part_name, model.axes)]))


def show_side_by_side(console: Console, block: SideBySide) -> None:
    has_charts = all(part.states.layout.charts for part in block.parts)
    if not (_draw_parts if has_charts else _list_parts)(console, block):
        say(console, words("There is no room for all of it here; --json has every state.") + "\n")


def _draw(console: Console, block: States) -> list[Policy | Values]:
    """Returns the layers that had room."""
    layout = block.layout
    drawn = {layer: _panels(console, layout, layer) for layer in block.layers}
    if printed := [layer for layer in drawn if all(drawn[layer])]:
        grid = layout.map and layout.map.grid
        is_rich = grid and (len(grid.holdings) > 1 or grid.only or grid.exits or grid.thin_walls)
        _show_key(console, layout, with_tiles=bool(is_rich))
    # Each board's panels stay together.
    for place, board in enumerate(layout.charts):
        show_panels(console, [(titled(one.title, board), drawn[one][place]) for one in printed])
    return printed


def _panels(console: Console, layout: Layout, layer: Policy | Values) -> list[list[Text]]:
    """For each chart its lines, or none if there is no room."""
    texts, is_policy = cell_texts(layout.world, layer), isinstance(layer, Policy)

    def fitted(board: Board) -> list[Text]:
        lines = panel(board, texts, with_tiles=is_policy)
        if is_policy and span(lines) > room(console):
            lines = panel(board, texts, with_tiles=False, gap=0)
        return lines if span(lines) <= room(console) else []

    return [fitted(board) if fits(board, room(console)) else [] for board in layout.charts]


def _show_key(console: Console, layout: Layout, with_tiles: bool) -> None:
    for key in filter(None, [axes_key(layout), with_tiles and tiles_key(layout)]):
        say(console, key, "dim")
    if note := layout.charts[0].note:
        say(console, note)


def _list(console: Console, block: States, states: Sequence[int]) -> list[Policy | Values]:
    """Where each state is a number, bars trace the first values against it."""
    layout, world = block.layout, block.layout.world
    columns = {layer.title: cell_texts(world, layer) for layer in block.layers}
    if layout.visits is not None:
        columns[words("Samples")] = [f"{n:,}" for n in layout.visits]
    values = next((layer.numbers for layer in block.layers if isinstance(layer, Values)), None)
    if values is not None and layout.numbers is not None:
        counted = np.where(np.isfinite(values) & ~world.model.terminal, values, np.nan)
        low, high = np.fmin.reduce(counted, initial=0), np.fmax.reduce(counted)
        lengths = np.nan_to_num(BAR * (counted - low) / (high - low or 1)).round().astype(int)
        columns[""] = ["█" * length for length in lengths]
    rows = [[state_name(world, s), *(column[s] for column in columns.values())] for s in states]
    show_listing(console, (state_heading(world), *columns), rows)
    console.print()
    return [*block.layers]


def _draw_parts(console: Console, block: SideBySide) -> bool:
    """A layer at a time. The key to the tiles is left out, since what they pay may differ."""
    parts, is_whole = block.parts, True
    width = block.columns or len(parts)
    _show_key(console, parts[0].states.layout, with_tiles=False)
    for layers in zip(*(part.states.layers for part in parts), strict=True):
        drawn = [
            _panels(console, p.states.layout, one) for p, one in zip(parts, layers, strict=True)
        ]
        panels = [
            (titled(part.title, part.states.layout.charts[place]), own[place])
            for place in range(len(drawn[0]))
            for part, own in zip(parts, drawn, strict=True)
        ]
        if not all(lines for _, lines in panels):
            is_whole = False
            continue
        say(console, layers[0].title, "bold underline")
        for first in range(0, len(panels), width):
            show_panels(console, panels[first : first + width])
    return is_whole


def _list_parts(console: Console, block: SideBySide) -> bool:
    """A row for each state that any part has, and a column for each part."""
    worlds = [part.states.layout.world for part in block.parts]
    if any(world.model.n_states > MOST_LISTED for world in worlds):
        return False
    columns = {}
    for part, world in zip(block.parts, worlds, strict=True):
        texts = zip(*(cell_texts(world, layer) for layer in part.states.layers[::-1]), strict=True)
        cells = {state_label(world, state): "  ".join(own) for state, own in enumerate(texts)}
        columns[part.title.replace(", ", "\n")] = cells
    names = dict.fromkeys(name for cells in columns.values() for name in cells)
    say(console, words("Values and best actions"), "bold underline")
    width = max(1, room(console) // 24)
    for first in range(0, len(columns), width):
        titles = [*columns][first : first + width]
        rows = [[name, *(columns[title].get(name, "") for title in titles)] for name in names]
        show_listing(console, [state_heading(worlds[0]), *titles], rows)
        console.print()
    return True
