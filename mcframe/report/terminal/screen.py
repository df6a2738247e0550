"""Prints lines, and a world's states, to a terminal or a pipe."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from mcframe._util.arrays import Bools, Floats
from mcframe.messages import sentences, words
from mcframe.messages.line_breaks import chinese_breaks, has_chinese
from mcframe.report import boards, naming
from mcframe.report.naming import as_numbers, part_name, tile_key
from mcframe.report.terminal.panels import Panels, arrange, fits, panel, span
from mcframe.report.text import figures, printable
from mcframe.worlds.names import state_name
from mcframe.worlds.world import World, on_exits

PIPE_WIDTH = 160
MOST_LISTED = 200
BAR = 30


def say(console: Console, text: object, style: str = "") -> None:
    """Print text as it is, wrapped at words."""
    whole = Text(printable(str(text)), style)
    with chinese_breaks(has_chinese(whole.plain)):
        lines = whole.wrap(console, console.width, overflow="fold")
    for line in lines:
        _print(console, line)


def say_whole(console: Console, text: object, style: str = "") -> None:
    """For a command or a path, which a line break would spoil."""
    _print(console, Text(printable(str(text)), style))


def show_listing(console: Console, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    columns = [Column(Text(printable(name)), overflow="fold") for name in headings]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    with chinese_breaks(any(map(has_chinese, headings))):
        lines = console.render_lines(table, console.options.update_width(room(console)), pad=False)
    for line in lines:
        _print(console, Text.assemble(*((part.text, part.style or "") for part in line)))


def show_heading(console: Console, world: World) -> None:
    model = world.model
    board = boards.whole_map(world)
    facts = words("{n:state|states}, {k:action|actions}", n=model.n_states, k=model.n_actions)
    if board:
        size = "{}×{}".format(*board.grid.tile_at.shape)
        facts = words("{first}, {second}", first=size, second=facts)
    heading = words(
        "{name}: {facts}, γ = {gamma:.12g}", name=world.name, facts=facts, gamma=model.gamma
    )
    say(console, heading, "bold")


def show_key(console: Console, world: World, always: bool = False) -> None:
    """What the tiles mean: by default, only where there are things to pick up, doors or exits."""
    if not (board := boards.whole_map(world)):
        return
    grid = board.grid
    entries = [f"{symbol} {meaning}" for symbol, _, meaning in tile_key(grid)]
    if grid.thin_walls:
        entries.append(words("│ and ─ thin walls"))
    is_rich = len(grid.holdings) > 1 or grid.only or grid.exits or grid.thin_walls
    if entries and (always or is_rich):
        say(console, ";  ".join(entries), "dim")


def show_states(
    console: Console,
    world: World,
    title: str,
    chosen: Bools,
    tables: Mapping[str, Floats],
    marks: Sequence[str] | None = None,
    shown: Bools | None = None,
    policy: Floats | None = None,
) -> bool:
    """Show each state's chosen actions and values, as far as they fit. Says if the actions did."""
    charts = boards.charts(world, shown, chosen.astype(float) if policy is None else policy)
    has_room = all(fits(board, room(console)) for board in charts)
    printed: list[str] = []
    if has_room and (charts or world.model.n_states <= MOST_LISTED):
        if charts and charts[0].is_pooled and policy is not None:
            # A car that is about to finish, or sure to crash, has ties enough to fill the screen.
            chosen = chosen & (policy > 0)
        labels = choices(world, chosen)
        labels = (
            [label + mark for label, mark in zip(labels, marks, strict=True)] if marks else labels
        )
        columns = {title: labels} | {name: figures(values) for name, values in tables.items()}
        if charts:
            printed = _draw(console, world, charts, columns)
        else:
            printed = _list(console, world, columns, next(iter(tables.values()), None))
    for name in [name for name in tables if name not in printed]:
        low, high = figures(np.array([np.fmin.reduce(tables[name]), np.fmax.reduce(tables[name])]))
        say(console, words("{name} run from {low} to {high}.", name=name, low=low, high=high))
    if len(printed) <= len(tables):
        say(
            console,
            words("There is no room for all of it here; --json and --plot have every state.")
            + "\n",
        )
    return title in printed


def choices(world: World, chosen: Bools) -> list[str]:
    """The signs of each state's chosen actions. An exit has no choice, and shows its tile."""
    return naming.action_labels(world, chosen & world.model.available & ~on_exits(world)[:, None])


def fitted(
    console: Console, board: boards.Board, labels: Sequence[str], is_policy: bool
) -> list[Text]:
    """Its panel, or no lines if there is no room."""
    drawn = panel(board, labels, with_tiles=is_policy)
    if is_policy and span(drawn) > room(console):
        drawn = panel(board, labels, with_tiles=False, gap=0)
    return drawn if span(drawn) <= room(console) else []


def show_legend(console: Console, world: World, board: boards.Board, with_key: bool = True) -> None:
    if board.axes not in ((), ("row", "column")):
        rows, columns = map(part_name, board.axes)
        axes = words("Rows: {rows}. Columns: {columns}.", rows=rows, columns=columns)
        say(console, sentences([axes, naming.action_key(world)]), "dim")
    elif key := naming.action_key(world):
        say(console, key, "dim")
    if with_key:
        show_key(console, world)
    if board.note:
        say(console, board.note)


def show_panels(console: Console, panels: Panels) -> None:
    for line in arrange(panels, console.width):
        _print(console, line)


def room(console: Console) -> int:
    return console.width if console.is_terminal else max(console.width, PIPE_WIDTH)


def _draw(
    console: Console, world: World, charts: list[boards.Board], columns: Mapping[str, Sequence[str]]
) -> list[str]:
    drawn = {
        name: [fitted(console, board, labels, is_policy=place == 0) for board in charts]
        for place, (name, labels) in enumerate(columns.items())
    }
    printed = [name for name in drawn if all(drawn[name])]
    if printed:
        show_legend(console, world, charts[0])
    # Each board's panels stay together.
    for place, board in enumerate(charts):
        show_panels(console, [(boards.titled(name, board), drawn[name][place]) for name in printed])
    return printed


def _list(
    console: Console, world: World, columns: Mapping[str, Sequence[str]], values: Floats | None
) -> list[str]:
    """Where each state is a number, bars trace the `values` against it."""
    model, printed = world.model, list(columns)
    names = [state_name(world, state) for state in range(model.n_states)]
    if values is not None and as_numbers(model.states or ()) is not None:
        counted = np.where(np.isfinite(values) & ~model.terminal, values, np.nan)
        low, high = np.fmin.reduce(counted, initial=0), np.fmax.reduce(counted)
        lengths = np.nan_to_num(BAR * (counted - low) / (high - low or 1)).round().astype(int)
        columns = {**columns, "": ["█" * length for length in lengths]}
    show_listing(
        console, (state_heading(world), *columns), zip(names, *columns.values(), strict=True)
    )
    console.print()
    return printed


def state_heading(world: World) -> str:
    axes = [*map(part_name, world.model.axes)]
    return words("State ({axes})", axes=axes) if axes else words("State")


def _print(console: Console, line: Text) -> None:
    line.rstrip()
    console.print(line, soft_wrap=True)
