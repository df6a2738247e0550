"""From a world's text to the World."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from mcframe.messages import Message, translatable
from mcframe.worlds.grid import Grid
from mcframe.worlds.language import syntax
from mcframe.worlds.language.compiler import compile_map
from mcframe.worlds.language.named_states import compile_named
from mcframe.worlds.language.rows import read_grid
from mcframe.worlds.language.source import Place, Source, WorldError, legible, read_text
from mcframe.worlds.language.spec import Spec
from mcframe.worlds.language.statements import Reader, keys
from mcframe.worlds.model.model import Model
from mcframe.worlds.model.reach import reachable
from mcframe.worlds.world import World

MOST_WARNINGS = 10


def read_world(path: Path, *, changes: Sequence[str] = (), gamma: float | None = None) -> World:
    text = read_text(path)
    return parse_world(text, name=path.stem, origin=str(path), changes=changes, gamma=gamma)


def parse_world(
    text: str,
    *,
    name: str = "world",
    origin: str | None = None,
    changes: Sequence[str] = (),
    gamma: float | None = None,
    edit: Callable[[Spec], None] | None = None,
    is_stored: bool = False,
) -> World:
    """`edit` may change what the statements have said, before that is compiled.

    A change that can have no effect is refused, unless the world `is_stored` with it.
    """
    source, spec = Source(text, origin or name), Spec()
    readers = [Reader(source, spec, is_change=False)]
    readers += [Reader(Source(change, "--set"), spec, is_change=True) for change in changes]
    spec.check_kind()
    parameters = spec.parameters.work_out()
    for reader in readers:
        reader.read()
    for unused in spec.parameters.unused():
        place = spec.parameters.lets[unused][0]
        if place.source is not source and not is_stored:
            raise place.error(
                "nothing in this world uses `{name}`, so setting it would change nothing\n"
                "Use it in a statement, or leave this change out.",
                name=legible(unused),
            )
    if gamma is not None:
        spec.gamma = gamma
    if edit:
        edit(spec)
    if "states" in spec.names:
        model, grid = compile_named(spec), None
    elif spec.map and spec.rows:
        model, grid = compile_map(spec, read_grid(spec.rows, spec), spec.map)
    else:
        raise Place(source, len(source.text.rstrip())).error(
            "this world has no map\nAdd a line `map`, the rows below it, and a line `end`."
        )
    return World(
        name=name,
        model=model,
        grid=grid,
        text=text,
        changes=tuple(changes),
        warnings=tuple(map(str, _warnings(spec, grid, model))),
        parameters=parameters,
    )


def change_key(change: str) -> tuple[str, ...]:
    """What a `--set` replaces, in a world of any kind. Two with the same key are alternatives."""
    source = Source(change, "--set")
    name = syntax.assigned(source)
    if name and name.word.lower() not in syntax.EXAMPLES:
        return (name.word,)
    try:
        [statement] = Reader(source, Spec(), is_change=True).statements
    except WorldError:
        if name is None:
            raise
        # Another kind of world may have a parameter that is named like one of our statements.
        return (name.word.lower(),)
    key, *properties = keys(statement, source)
    return key, *sorted(properties)


def shipped_worlds() -> dict[str, Path]:
    package = Path(__file__).parents[1]
    # A wheel carries them inside the package, and a checkout has them beside it.
    paths = [*package.glob("shipped/*.world")] or [*package.parents[1].glob("worlds/*.world")]
    return dict(sorted((path.stem, path) for path in paths))


def _warnings(spec: Spec, grid: Grid | None, model: Model) -> Iterator[Message]:
    yield from spec.warnings
    lets = spec.parameters.lets
    for name in spec.parameters.unused()[:MOST_WARNINGS]:
        yield Message(
            "{place}: the parameter `{name}` is never used.",
            place=str(lets[name][0]),
            name=legible(name),
        )
    if grid:
        yield from _map_warnings(spec, grid, model)
    elif model.terminal.any():
        for state in np.flatnonzero(model.terminal & ~reachable(model))[:MOST_WARNINGS]:
            lost = spec.names["states"][state]
            yield Message(
                "{place}: no start can reach the terminal state `{name}`.",
                place=str(lost),
                name=legible(lost.word),
            )


def _map_warnings(spec: Spec, grid: Grid, model: Model) -> Iterator[Message]:
    on_map = set(grid.symbols)
    unused = [symbol for symbol, tile in spec.tiles.items() if tile.place and symbol not in on_map]
    for symbol in unused[:MOST_WARNINGS]:
        yield Message(
            "{place}: the tile `{symbol}` is declared, but the map never uses it.",
            place=str(spec.tiles[symbol].place),
            symbol=legible(symbol),
        )
    if spec.gust and not spec.strengths:
        yield Message("`gust` does nothing, because there is no `wind`.")
    ending = np.array([spec.tiles[symbol].has("terminal", "exit") for symbol in grid.symbols])
    if not ending.any():
        return
    lost = ending[grid.tile_at]
    if grid.placed is None:
        lost[grid.state_at >= 0] &= ~reachable(model)
    else:
        lost[tuple(grid.cells.T)] = False
    if n_lost := int(lost.sum()):
        row, column = divmod(int(lost.argmax()), lost.shape[1])
        symbol = grid.symbols[grid.tile_at[row, column]]
        template = (
            translatable(
                "{place}: no start can reach the exit `{symbol}` at ({row},{column}){more}."
            )
            if symbol in grid.exits
            else translatable(
                "{place}: no start can reach the terminal `{symbol}` at ({row},{column}){more}."
            )
        )
        more = Message(", nor {n:,} more", n=n_lost - 1) if n_lost > 1 else ""
        where = {"place": str(spec.tiles[symbol].place), "row": row + 1, "column": column + 1}
        yield Message(template, symbol=legible(symbol), more=more, **where)
