"""Where each state is drawn: on its map, in a chart by its label, or in a plain table."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe.messages import words
from mcframe.report.episodes import likeliest_path, occupancy
from mcframe.report.layout import entities
from mcframe.report.naming import part_name, rank
from mcframe.worlds.grid import Grid, Role
from mcframe.worlds.model.model import Model
from mcframe.worlds.names import state_label
from mcframe.worlds.policies import uniform_policy
from mcframe.worlds.world import World, model_of

MOST_CHARTS = 4
# A map of so few cells leaves room for twice as many, if the path has them.
FEW_CELLS = 64
# A board with a longer side has no room for arrows.
MOST_ARROWS = 32
# Up to here, a list of states reads as well as a chart whose axes have no names.
FEW_STATES = 40
# A state with fewer visits in an episode than this doesn't stand for its cell.
RARE = 1e-3
# What the characters of a Model's own map stand for.
TILES = {
    "#": (Role.WALL, "wall"),
    "S": (Role.START, "start"),
    "G": (Role.TARGET, "finish"),
}

Parts = tuple[Any, ...]


@dataclass(frozen=True, eq=False)
class Board:
    """`axes` says what the rows and the columns are, where that isn't plain.

    `note` says what this board and its fellows leave out. A board `is_pooled` if each of its
    cells shows one of many states, which needn't be alike from cell to cell.
    """

    grid: Grid
    rows: Sequence[str]
    columns: Sequence[str]
    title: str = ""
    axes: Sequence[str] = ()
    note: str = ""
    is_pooled: bool = False

    @property
    def states(self) -> Ints:
        """Those that it shows, in reading order."""
        return self.grid.state_at[self.grid.state_at >= 0]


def charts(
    world: World, shown: Bools | None = None, policy: Floats | None = None, most: int = MOST_CHARTS
) -> list[Board]:
    """The world's own layout, if it has one. Rows with no `shown` state are left out.

    Of several boards, those on the likeliest path of the `policy` come first.
    """
    if world.grid:
        return _holdings(world, world.grid, policy, most)
    if (model := model_of(world)) and (ground := whole_map(world)):
        return _on_its_map(model, ground, policy, most)
    groups = _groups(world, shown)
    firsts = (label[2:] for label in _labels_on_path(world, policy, len(groups) > most))
    kept = _first(most, chain(filter(groups.__contains__, firsts), groups))
    if any(_is_sparse(groups[rest]) for rest in kept):
        return []
    note = ""
    if len(kept) < len(groups):
        note = words("{kept} of its {n:,} charts are drawn.", kept=len(kept), n=len(groups))
    return [replace(_chart(groups[rest], rest, world.model.axes), note=note) for rest in kept]


def in_rows(world: World) -> Board:
    """Its states in rows of ten, or of a hundred."""
    n = world.model.n_states
    width = min(n, 10 if n <= 300 else 10 ** (len(str(n)) // 2))
    state_at = np.pad(np.arange(n), (0, -n % width), constant_values=-1).reshape(-1, width)
    rows = [state_label(world, first)[:20] for first in state_at[:, 0]]
    return Board(bare(state_at), rows, [f"+{step}" for step in range(width)])


def board_of(world: World, state: int) -> Board | None:
    """The map or chart that has this state's place, as it looks in that state."""
    if world.grid:
        return _map(world.grid, int(world.grid.holding_of[state]))
    if ground := whole_map(world):
        return ground
    labels: Any = world.model.states
    groups = _groups(world, None)
    if not groups or any(map(_is_sparse, groups.values())):
        return None
    rest = labels[state][2:] if labels[state][2:] in groups else next(iter(groups))
    return _chart(groups[rest], rest, world.model.axes)


def whole_map(world: World) -> Board | None:
    """The map of a world that has one, with every tile in its place."""
    if world.grid:
        return _numbered(world.grid)
    model = model_of(world)
    if (drawing := world.model.map) is None:
        return None
    # A second entity's initial only marks where it starts, and it is drawn where it is.
    gone = {*map(entities.initial, entities.others(model) if model else ())} - TILES.keys()
    rows = [["." if symbol in gone else symbol for symbol in row] for row in drawing]
    symbols, tile_at = np.unique(rows, return_inverse=True)
    tile_at = tile_at.reshape(len(drawing), -1)
    grid = Grid(
        tuple(map(str, symbols)),
        tuple(TILES[symbol][0] if symbol in TILES else Role.FLOOR for symbol in symbols),
        tile_at,
        np.full(tile_at.shape, -1),
        properties={symbol: meaning[1:] for symbol, meaning in TILES.items()},
    )
    return _numbered(grid)


def by_cell(model: Model, board: Board, counts: Ints) -> tuple[Board, Ints]:
    """The board with one entry for each cell that has states, and the sum of their `counts`."""
    is_placed = np.asarray(model.cells)[:, 0] >= 0
    cells, entry = np.unique(np.asarray(model.cells)[is_placed], axis=0, return_inverse=True)
    state_at = np.full(board.grid.tile_at.shape, -1)
    state_at[tuple(cells.T)] = range(len(cells))
    totals = np.bincount(entry.ravel(), counts[is_placed]).astype(np.int64)
    return replace(board, grid=replace(board.grid, state_at=state_at)), totals


def titled(title: str, board: Board) -> str:
    return words("{title}: {board}", title=title, board=board.title) if board.title else title


def _holdings(world: World, grid: Grid, policy: Floats | None, most: int) -> list[Board]:
    n, on_path = len(grid.holdings), []
    if n > 1 and policy is not None and (model := model_of(world)):
        on_path = _first(n, grid.holding_of[likeliest_path(model, policy)].tolist())
    room = most * (2 if grid.tile_at.size <= FEW_CELLS else 1)
    kept = _first(min(room, max(most, len(on_path))), chain(on_path, range(n)))
    if len(kept) == n:
        note = ""
    elif on_path:
        note = words(
            "{kept} of its {n:,} holdings are drawn, first those along the policy's path, which "
            "has {met}.",
            kept=len(kept),
            n=n,
            met=len(on_path),
        )
    else:
        note = words("The first {kept} of its {n:,} holdings are drawn.", kept=len(kept), n=n)
    return [replace(_map(grid, holding), note=note) for holding in kept]


def _map(grid: Grid, holding: int) -> Board:
    """What has been picked up is gone from it."""
    if len(grid.holdings) == 1:
        return _numbered(grid)
    (items, collected), things = grid.holdings[holding], grid.held(holding)
    if len(collected) > 3:
        counts = Counter(grid.symbols[grid.tile_at[cell]] for cell in collected)
        things = (*items, *(f"{n} × {symbol}" for symbol, n in counts.items()))
    title = words("holding {things}", things=things) if things else words("holding nothing")
    is_key = [grid.gives.get(s) in items and grid.properties[s] == ("gives",) for s in grid.symbols]
    is_gone = np.array(is_key)[grid.tile_at]
    for cell in collected:
        is_gone[cell] = {*grid.properties[grid.symbols[grid.tile_at[cell]]]} <= {
            "once",
            "reward",
            "gives",
        }
    now = replace(
        grid,
        symbols=(*grid.symbols, "."),
        roles=(*grid.roles, Role.FLOOR),
        tile_at=np.where(is_gone, len(grid.symbols), grid.tile_at),
        state_at=grid.state_at_holding(holding),
    )
    return replace(_numbered(now), title=title)


def _on_its_map(model: Model, ground: Board, policy: Floats | None, most: int) -> list[Board]:
    """A board for each rest of a label, such as where an enemy is, if those fill the map."""
    cells = np.asarray(model.cells)
    placed = np.flatnonzero(cells[:, 0] >= 0)
    n_cells = len(np.unique(cells[placed], axis=0))

    others = entities.others(model)

    def showing(states: Any, **more: Any) -> Board:
        state_at = ground.grid.state_at.copy()
        state_at[tuple(cells[states].T)] = states
        grid = replace(ground.grid, state_at=state_at)
        for name, places in others.items() if "title" in more else ():
            grid = _with_entity(grid, name, places[states[0]])
        return replace(ground, grid=grid, **more)

    if n_cells == len(placed):
        return [showing(placed)]
    free = entities.free_parts(model)
    labels: Any = model.states
    slices: dict[Parts, list[int]] = {}
    for state in placed.tolist() if free else ():
        slices.setdefault(tuple(labels[state][part] for part in free), []).append(state)
    if (
        slices
        and 2 * n_cells * len(slices) <= 3 * len(placed)
        and entities.velocities(model) is None
    ):
        path = [int(model.start.argmax())] if policy is None else likeliest_path(model, policy)
        firsts = [tuple(labels[s][part] for part in free) for s in path if cells[s, 0] >= 0]
        kept = _first(most if len(slices) <= most else most // 2, chain(firsts, slices))
        names = [model.axes[part] if model.axes else "" for part in free]
        note = ""
        if len(kept) < len(slices):
            note = words("{kept} of its {n:,} maps are drawn.", kept=len(kept), n=len(slices))
        return [showing(slices[rest], title=_title(names, rest), note=note) for rest in kept]
    note = words("A cell shows the state that the policy meets most there, unless that is rare.")
    if entities.velocities(model) is not None:
        note = words(
            "Each cell that the policy often passes is shown at its usual velocity. "
            "Actions are accelerations."
        )
    shown = busiest(model, uniform_policy(model) if policy is None else policy)
    return [showing(shown, note=note, is_pooled=True)]


def busiest(model: Model, policy: Floats) -> Ints:
    """For each cell that the policy often comes to, the state there that it meets most."""
    cells, met = np.asarray(model.cells), occupancy(model, policy)
    placed = np.flatnonzero((cells[:, 0] >= 0) & (met > RARE))
    ranked = placed[np.argsort(-met[placed], kind="stable")]
    return ranked[np.unique(cells[ranked], axis=0, return_index=True)[1]]


def _with_entity(grid: Grid, name: str, cell: Ints) -> Grid:
    tile_at = grid.tile_at.copy()
    tile_at[tuple(cell)] = len(grid.symbols)
    symbols, roles = (*grid.symbols, entities.initial(name)), (*grid.roles, Role.PENALTY)
    return replace(grid, symbols=symbols, roles=roles, tile_at=tile_at)


def _groups(world: World, shown: Bools | None) -> dict[Parts, dict[Parts, int]]:
    """The states by the rest of their labels, and then by the first two parts."""
    model = world.model
    labels: Sequence[Any] = model.states or ()
    sizes = {len(label) if isinstance(label, tuple) else 0 for label in labels}
    is_charted = len(sizes) == 1 and min(sizes) >= 2 and (model.axes or len(labels) > FEW_STATES)
    groups: dict[Parts, dict[Parts, int]] = {}
    for state, label in enumerate(labels if is_charted else ()):
        is_only_an_end = model.terminal[state] and label[1] == ""
        if (shown is None or shown[state]) and not is_only_an_end:
            groups.setdefault(label[2:], {})[label[:2]] = state
    return groups


def _labels_on_path(world: World, policy: Floats | None, is_needed: bool) -> list[Any]:
    model = model_of(world)
    if not (is_needed and model and model.states):
        return []
    path = [int(model.start.argmax())] if policy is None else likeliest_path(model, policy)
    return [model.states[state] for state in path]


def _first(n: int, things: Iterable[Any]) -> list[Any]:
    return [*islice(dict.fromkeys(things), n)]


def _is_sparse(cells: dict[Parts, int]) -> bool:
    rows, columns = map(set, zip(*cells, strict=True))
    return len(rows) * len(columns) > 10 * len(cells) + 1000


def _chart(cells: dict[Parts, int], rest: Parts, axes: Sequence[str]) -> Board:
    rows, columns = map(_in_order, zip(*cells, strict=True))
    state_at = np.array([[cells.get((row, column), -1) for column in columns] for row in rows])
    title = _title(axes[2:] or [""] * len(rest), rest)
    named = axes[:2] or (words("first part"), words("second part"))
    return Board(bare(state_at), [*map(str, rows)], [*map(str, columns)], title, named)


def _title(axes: Sequence[str], parts: Parts) -> str:
    """A part that is a word speaks for itself."""
    return ", ".join(
        part_name(str(part))
        if re.match(r"(?!True|False|None)[^\W\d]", str(part))
        else f"{part_name(axis)} {part}".strip()
        for axis, part in zip(axes, parts, strict=True)
    )


def _in_order(parts: Iterable[Any]) -> list[Any]:
    """Numbers and bins in their order, and each word where it first stood."""
    distinct = list(dict.fromkeys(parts))
    numbers = iter(sorted((part for part in distinct if rank(part)[0] < np.inf), key=rank))
    return [next(numbers) if rank(part)[0] < np.inf else part for part in distinct]


def bare(state_at: Ints) -> Grid:
    return Grid((".", " "), (Role.FLOOR, Role.FLOOR), (state_at < 0).astype(np.int32), state_at)


def _numbered(grid: Grid) -> Board:
    rows, columns = ([str(n + 1) for n in range(size)] for size in grid.tile_at.shape)
    return Board(grid, rows, columns)
