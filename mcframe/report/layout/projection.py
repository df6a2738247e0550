"""One chart for states of many parts, or of many values: over the two parts that matter most."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats, Ints
from mcframe.messages import words
from mcframe.report.layout.boards import Board, bare
from mcframe.report.naming import rank
from mcframe.worlds.world import World

MOST_ROWS, MOST_COLUMNS = 16, 12


def n_parts(labels: Sequence[Any]) -> int:
    """0 unless all labels are tuples of one length."""
    sizes = {len(label) if isinstance(label, tuple) else 0 for label in labels}
    return sizes.pop() if len(sizes) == 1 else 0


def project(world: World, visits: Ints, values: Floats | None) -> Board:
    """Each cell shows the most visited of the states that fall in it."""
    labels: Any = world.model.states
    states = np.argsort(-visits, kind="stable")[: np.count_nonzero(visits)]
    parts = [*zip(*(labels[state] for state in states), strict=True)]
    known = np.zeros(len(states)) if values is None else values[states]
    down, across = _most_telling(parts, known, visits[states] * np.isfinite(known))
    (rows, row_of), (columns, column_of) = (
        _grouped(parts[down], MOST_ROWS),
        _grouped(parts[across], MOST_COLUMNS),
    )
    cells, first = np.unique(row_of * len(columns) + column_of, return_index=True)
    state_at = np.full((len(rows), len(columns)), -1)
    state_at.flat[cells] = states[first]
    names = world.model.axes or [words("part {n}", n=n + 1) for n in range(len(parts))]
    note = words("Each cell shows the most visited of the states that fall in it.")
    if len(parts) > 2:
        note = words(
            "These are the two of a state's {n} parts that its value depends on most. Each cell "
            "shows the most visited of the states that fall in it.",
            n=len(parts),
        )
    return Board(bare(state_at), rows, columns, "", (names[down], names[across]), note, True)


def _most_telling(parts: Sequence[Sequence[Any]], values: Floats, weights: Ints) -> list[int]:
    """The part that explains the most variance of the values, and the one that adds most to it."""
    groups = [_grouped(part, MOST_COLUMNS)[1] for part in parts]
    weighted = weights * np.where(weights > 0, values, 0)

    def explained(group: Ints) -> float:
        sums, totals = np.bincount(group, weighted), np.bincount(group, weights)
        return float((sums**2 / totals.clip(1)).sum())

    first = max(range(len(parts)), key=lambda part: explained(groups[part]))
    others = [part for part in range(len(parts)) if part != first]
    second = max(others, key=lambda part: explained(groups[first] * MOST_COLUMNS + groups[part]))
    return sorted([first, second])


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
