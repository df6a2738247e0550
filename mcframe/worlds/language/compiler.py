"""From a checked map to its Model: count every pair's outcomes, then fill them in."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from mcframe._util.arrays import Bools, Ints
from mcframe.worlds.grid import Grid
from mcframe.worlds.language import inventory
from mcframe.worlds.language.source import Place
from mcframe.worlds.language.spec import Spec
from mcframe.worlds.language.transitions import BLOCK, Shares, Tiles, Transition
from mcframe.worlds.model.model import MAX_OUTCOMES, Model


def compile_map(spec: Spec, grid: Grid, place: Place) -> tuple[Model, Grid]:
    """The model, and the grid with that model's states on it."""
    tiles = Tiles(spec, grid)
    starts = _starts(tiles, place)
    held = inventory.States(tiles, starts, place) if tiles.collects.any() else None
    spots = held.spots if held else np.arange(len(tiles.cell_of), dtype=np.int32)
    branches = partial(tiles.branches, spots, held.holds if held else _holds_nothing)
    # They are needed twice, and a large world's would take too much room to keep.
    kept = list(branches()) if len(spots) <= BLOCK else None

    counts = _count(tiles, len(spots), kept or branches(), place)
    offsets = np.zeros(counts.size + 1, np.int32)
    np.cumsum(counts, out=offsets[1:])
    probability, reward = np.empty(offsets[-1]), np.empty(offsets[-1])
    next_state, ends = np.empty(offsets[-1], np.int32), np.zeros(offsets[-1], np.bool_)

    free = offsets[:-1].reshape(counts.shape).copy()
    for transition, shares in kept or branches():
        sizes = tiles.count(transition)
        row = np.repeat(np.arange(len(sizes)), sizes)
        rank = np.arange(len(row)) - (sizes.cumsum() - sizes)[row]
        chances, places, amounts = tiles.outcomes(transition, row, rank)
        states = held.following(transition, row, places) if held else places
        for action, share in shares.items():
            indices = free[transition.states, action][row] + rank
            probability[indices], next_state[indices], reward[indices] = (
                share * chances,
                states,
                amounts,
            )
            if transition.ends:
                ends[indices] = True
            free[transition.states, action] += sizes

    start = np.zeros(len(spots))
    start[held.numbers(starts) if held else starts] = 1 / len(starts)
    grid = held.grid() if held else grid
    model = Model(
        gamma=spec.gamma,
        actions=spec.actions,
        states=inventory.labels(grid) if held else None,
        start=start,
        offsets=offsets,
        probability=probability,
        next_state=next_state,
        reward=reward,
        ends=ends,
    )
    return model, grid


def _starts(tiles: Tiles, place: Place) -> Ints:
    starts = tiles.having("start")[tiles.tile_of]
    if not starts.any():
        starts = ~tiles.having("terminal", "to")[tiles.tile_of]
    if not starts.any():
        raise place.error("this map has nowhere to start\nAdd a floor cell `.` or a start `S`.")
    return np.flatnonzero(starts).astype(np.int32)


def _count(
    tiles: Tiles,
    n_states: int,
    branches: Iterable[tuple[Transition, Shares]],
    place: Place,
) -> Ints:
    counts = np.zeros((n_states, len(tiles.spec.actions)), np.int32)
    total = 0.0
    for transition, shares in branches:
        sizes = tiles.count(transition)
        total += sizes.sum(dtype=np.float64) * len(shares)
        if total > MAX_OUTCOMES:
            hint = inventory.size_hint(tiles) if tiles.collects.any() else None
            raise place.error(
                "this world has more outcomes than the limit of {most:,}\nCells, actions, slips, "
                "gusts, random rewards and the cells of a destination all multiply. Use "
                "fewer.{hint:?}",
                most=MAX_OUTCOMES,
                hint=hint,
            )
        for action in shares:
            counts[transition.states, action] += sizes
    return counts


def _holds_nothing(states: Ints, _: Ints) -> Bools:
    return np.zeros(len(states), np.bool_)
