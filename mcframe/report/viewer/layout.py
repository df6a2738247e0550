"""A world's layout as the pages' scripts take it. `scripts/types.d.ts` has the fields."""

from typing import Any

import numpy as np

from mcframe._util.arrays import Floats, Ints
from mcframe.messages import words
from mcframe.report import naming
from mcframe.report.layout import boards, layout_of
from mcframe.report.layout.graphs import Graph
from mcframe.report.layout.trails import Ground
from mcframe.worlds.grid import MOVES, Grid, Role
from mcframe.worlds.names import state_label, state_name
from mcframe.worlds.world import World, model_of

MOST_PAIRS = 1_000_000
# Of a world with many holdings or charts, a page gets so many boards, with so many cells in all.
MOST_BOARDS, MOST_CELLS = 256, 300_000
FINER = {
    (Role.WALL, "blocks"): "blocks",
    (Role.TARGET, "terminal"): "goal",
    (Role.DOOR, "only"): "oneway",
    (Role.PENALTY, "terminal"): "pit",
    (Role.PENALTY, "exit"): "pit",
}


def layout(
    world: World,
    samples: Ints | None = None,
    values: Floats | None = None,
    policy: Floats | None = None,
) -> dict[str, Any]:
    model, states = world.model, range(world.model.n_states)
    whole, known = boards.whole_map(world), model_of(world)
    most = min(MOST_BOARDS, MOST_CELLS // whole.grid.tile_at.size) if whole else MOST_BOARDS
    found = layout_of(
        world,
        None if known else policy,
        samples,
        values,
        max(2, most) if known else boards.MOST_CHARTS,
    )
    if found.charts:
        kind, drawn = "map" if whole else "chart", [*map(_board, found.charts)]
    elif found.graph:
        kind, drawn = "graph", [_row(np.array(states))]
    elif found.line is not None:
        order = found.line.argsort()
        kind, drawn = "line", [_row(order, [f"{at:g}" for at in found.line[order]], model.axes)]
    else:
        kind, drawn = "list", [_list(found.listed(len(states)))]
    likeliest = known.start if known else ~model.terminal if found.visits is None else found.visits
    return {
        "name": world.name,
        "summary": words(
            "{states:state|states}, {actions:action|actions}, γ = {gamma:g}",
            states=model.n_states,
            actions=model.n_actions,
            gamma=model.gamma,
        ),
        "gamma": model.gamma,
        "has_model": bool(known),
        "kind": kind,
        "boards": drawn,
        "graph": _graph(found.graph, model.n_states) if found.graph else None,
        "pool": pool(found.ground) if known and found.is_pooled and found.ground else None,
        "parts": naming.state_heading(world) if len(model.axes) > 1 else "",
        "names": [state_name(world, state) for state in states],
        "labels": [state_label(world, state) for state in states] if not found.charts else [],
        "start": int(likeliest.argmax()),
        "available": model.available,
        "actions": [*map(naming.part_name, model.actions)],
        "signs": naming.signs(world),
        "moves": [MOVES[way] for way in naming.directions(world) or ()] or None,
        "amounts": naming.as_numbers(model.actions),
        "key": [
            (symbol, _looks(whole.grid)[symbol], meaning)
            for symbol, _, meaning in naming.tile_key(whole.grid)
        ]
        if whole
        else [],
        "notes": [board.note for board in found.charts[:1] if board.note],
    }


def pool(ground: Ground) -> Ints:
    """Each state's cell in reading order, or -1."""
    return np.where(ground.cells[:, 0] < 0, -1, ground.cells @ (len(ground.board.columns), 1))


def _board(board: boards.Board) -> dict[str, Any]:
    grid = board.grid
    return {
        **{name: getattr(board, name) for name in ("title", "rows", "columns")},
        "axes": [*map(naming.part_name, board.axes)],
        "states": grid.state_at,
        "tiles": grid.tile_at,
        "symbols": grid.symbols,
        "roles": [*map(_looks(grid).get, grid.symbols)],
        "walls": grid.thin_walls,
    }


def _looks(grid: Grid) -> dict[str, str]:
    """How each tile is drawn: as its role, unless a property sets it apart from others of that."""
    looks = {}
    for symbol, role in zip(grid.symbols, grid.roles, strict=True):
        has = grid.properties.get(symbol, ())
        finer = [look for (own, name), look in FINER.items() if own == role and name in has]
        looks[symbol] = (
            "ice"
            if role == Role.FLOOR and symbol in grid.slippery
            else [*finer, role.name.lower()][0]
        )
    return looks


def _row(states: Ints, columns: list[str] | None = None, axes: Any = ()) -> dict[str, Any]:
    grid = boards.bare(states[None])
    return _board(boards.Board(grid, [""], columns or [""] * len(states), axes=axes))


def _list(states: list[int]) -> dict[str, Any]:
    """Each cell has its state's name, so the rows and columns need none."""
    width = int(np.ceil(np.sqrt(len(states))))
    state_at = np.pad(states, (0, -len(states) % width), constant_values=-1)
    grid = boards.bare(state_at.reshape(-1, width))
    return _board(boards.Board(grid, [""] * len(grid.state_at), [""] * width))


def _graph(graph: Graph, n_states: int) -> dict[str, Any]:
    def edges(pair: tuple[int, int]) -> list[dict[str, Any]]:
        own = [edge for edge in graph.edges if edge[:2] == pair]
        return [e._asdict() | {"target": n_states if e.target is None else e.target} for e in own]

    return {
        "nodes": [(x, -y) for x, y in graph.states.values()],
        "dots": [
            {"state": pair[0], "action": pair[1], "at": (x, -y), "edges": edges(pair)}
            for pair, (x, y) in graph.dots.items()
        ],
    }
