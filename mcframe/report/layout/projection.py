"""One chart for states of many parts, or of many values: over the two parts that matter most."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats, Ints
from mcframe.messages import translatable, translated, words
from mcframe.report.layout.boards import Board, bare
from mcframe.report.naming import rank
from mcframe.worlds.world import World

MOST_ROWS, MOST_COLUMNS = 16, 12
POOLED = translatable("Each cell shows the most visited of the states that fall in it.")


def n_parts(labels: Sequence[Any]) -> int:
    """0 unless all labels are tuples of one length."""
    sizes = {len(label) if isinstance(label, tuple) else 0 for label in labels}
    return sizes.pop() if len(sizes) == 1 else 0


def project(world: World, visits: Ints, values: Floats | None, policy: Floats | None) -> Board:
    """Each cell shows the most visited of the states that fall in it."""
    labels: Any = world.model.states
    states = np.argsort(-visits, kind="stable")[: np.count_nonzero(visits)]
    parts = [*zip(*(labels[state] for state in states), strict=True)]
    targets = [
        array[states].reshape(len(states), -1) for array in (values, policy) if array is not None
    ]
    down, across = _most_telling(parts, targets, visits[states])
    (rows, row_of), (columns, column_of) = (
        _grouped(parts[down], MOST_ROWS),
        _grouped(parts[across], MOST_COLUMNS),
    )
    cells, first = np.unique(row_of * len(columns) + column_of, return_index=True)
    state_at = np.full((len(rows), len(columns)), -1)
    state_at.flat[cells] = states[first]
    names = world.model.axes or [words("part {n}", n=n + 1) for n in range(len(parts))]
    note = translated(POOLED) if len(cells) < len(states) else ""
    if len(parts) > 2:
        note = words(
            "Of a state's {n} parts, these two best explain its value and its action. Each cell "
            "shows the most visited of the states that fall in it.",
            n=len(parts),
        )
    return Board(bare(state_at), rows, columns, "", (names[down], names[across]), note, True)


def on_map(ground: Board, cells: Ints, visits: Ints) -> Board:
    """The world's own map, with the most visited state of each cell."""
    states = np.argsort(-visits, kind="stable")[: np.count_nonzero(visits)]
    states = states[cells[states, 0] >= 0]
    shown = states[np.unique(cells[states], axis=0, return_index=True)[1]]
    state_at = ground.grid.state_at.copy()
    state_at[tuple(cells[shown].T)] = shown
    board = replace(ground, grid=replace(ground.grid, state_at=state_at))
    if len(shown) == len(states):
        return board
    return replace(board, note=translated(POOLED), is_pooled=True)


def _most_telling(parts: Sequence[Sequence[Any]], targets: list[Floats], visits: Ints) -> list[int]:
    """The part that best explains the targets, and the one that adds most to it."""
    groups = [_grouped(part, MOST_COLUMNS)[1] for part in parts]

    def score(group: Ints) -> float:
        return sum(_explained(group, target, visits) for target in targets)

    first = max(range(len(parts)), key=lambda part: score(groups[part]))
    others = [part for part in range(len(parts)) if part != first]
    second = max(others, key=lambda part: score(groups[first] * MOST_COLUMNS + groups[part]))
    return sorted([first, second])


def _explained(group: Ints, target: Floats, visits: Ints) -> float:
    """The share of a target's variance that lies between the groups. It has a row by state."""
    weights = visits * np.isfinite(target).all(axis=1)
    target = np.where(weights[:, None] > 0, target, 0)
    centred = target - weights @ target / max(1, weights.sum())
    sums = np.array([np.bincount(group, weights * column) for column in centred.T])
    between = (sums**2 / np.bincount(group, weights).clip(1)).sum()
    return float(between / ((weights @ centred**2).sum() or 1))


def _grouped(part: Sequence[Any], most: int) -> tuple[list[str], Ints]:
    """The names of at most so many ranges of a part's values, and the range of each state."""
    distinct = sorted(set(part), key=rank)
    size = -(-len(distinct) // most)
    ranges = [distinct[first : first + size] for first in range(0, len(distinct), size)]
    number = {value: place // size for place, value in enumerate(distinct)}
    names = [_span(str(some[0]), str(some[-1])) for some in ranges]
    return names, np.array([number[value] for value in part])


def _span(first: str, last: str) -> str:
    """From the lower edge of one bin, or a number, to the upper edge of another."""
    return first if first == last else f"{first.partition('..')[0]}..{last.rpartition('..')[2]}"
