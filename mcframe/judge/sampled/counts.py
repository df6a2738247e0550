"""Transitions, counted by their state, action and next state."""

import math
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Floats, Ints

END = -1
"""The next state of a step that ends its episode."""


class Counts(NamedTuple):
    """A row for each outcome that was seen, sorted by state, action and next state.

    `n` is how often. The other columns describe its rewards: `scatter` is the sum of their squared
    distances from their `mean`.
    """

    state: Ints
    action: Ints
    next_state: Ints
    n: Floats
    mean: Floats
    scatter: Floats
    lowest: Floats
    highest: Floats

    def by_pair(self, shape: tuple[int, ...]) -> Floats:
        """How many samples each pair has."""
        totals = np.bincount(self.state * shape[1] + self.action, self.n, math.prod(shape))
        return np.asarray(totals, np.float64).reshape(shape)


def counted(states: Ints, actions: Ints, next_states: Ints, rewards: Floats) -> Counts:
    """From a row for each step. A step after which its episode was only cut has no END."""
    ones, zeros = np.ones(len(rewards)), np.zeros(len(rewards))
    return _pooled(Counts(states, actions, next_states, ones, rewards, zeros, rewards, rewards))


def merged(*parts: Counts) -> Counts:
    return _pooled(Counts(*map(np.concatenate, zip(*parts, strict=True))))


def _pooled(rows: Counts) -> Counts:
    n_actions, n_next = int(rows.action.max(initial=0)) + 1, int(rows.next_state.max(initial=0)) + 2
    pairs = rows.state.astype(np.int64, copy=False) * n_actions + rows.action
    keys, groups = _grouped(pairs * n_next + (rows.next_state - END))
    lowest, highest = np.full(len(keys), np.inf), np.full(len(keys), -np.inf)
    np.minimum.at(lowest, groups, rows.lowest)
    np.maximum.at(highest, groups, rows.highest)

    def total(amounts: Floats) -> Floats:
        return np.asarray(np.bincount(groups, amounts), np.float64)

    n = total(rows.n)
    # The clip keeps the mean of equal rewards exact.
    mean = (total(rows.n * rows.mean) / n).clip(lowest, highest)
    scatter = total(rows.scatter + rows.n * (rows.mean - mean[groups]) ** 2)
    state, action = np.divmod(keys // n_next, n_actions)
    return Counts(state, action, keys % n_next + END, n, mean, scatter, lowest, highest)


def _grouped(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct keys, and the place of each key among them. Sorting is for sparse keys only."""
    if keys.max(initial=0) > 8 * len(keys):
        return np.unique(keys, return_inverse=True)
    is_used = np.bincount(keys) > 0
    return np.flatnonzero(is_used), (is_used.cumsum() - 1)[keys]


NO_COUNTS = counted(*np.zeros((3, 0), np.int64), np.zeros(0))  # type: ignore[call-arg]
