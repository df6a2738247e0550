"""The table that a Monte Carlo learner makes of given episodes. It shares no code with `learn`.

Every average is a weighted sum of returns and of the first value, so a replay is a sum by entry.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints, owners
from mcframe.homework.returns import running_sums
from mcframe.worlds.log.episodes import Episodes


class Learner(NamedTuple):
    """A way to make a table of returns.

    visit        `initial`, `first` or `every`; or `last`, which is a mistake
    average      `mean`, `constant` or `batches`; or `sums`, which is a mistake
    step_size    for `constant`
    batch        for `batches`, the episodes in each
    is_backward  whether an episode's last samples come first, which only `constant` can show
    waits        whether a batch that the log leaves unfinished is left out
    """

    visit: str
    average: str
    step_size: float | None = None
    batch: int | None = None
    is_backward: bool = False
    waits: bool = False


@dataclass(frozen=True, eq=False)
class Samples:
    """Steps whose returns are averaged: sorted by their entry of the table, and then by time."""

    steps: Ints
    entries: Ints
    episodes: Ints
    n_episodes: int

    def only(self, chosen: Bools | Ints) -> "Samples":
        parts = self.steps[chosen], self.entries[chosen], self.episodes[chosen]
        return Samples(*parts, self.n_episodes)

    @cached_property
    def places(self) -> tuple[Ints, Ints]:
        """How many samples of the same entry come before each, and how many after."""
        return places_in_runs(self.entries)

    def weights(self, learner: Learner) -> Floats:
        """Each sample's weight in the finished table."""
        before, after = self.places
        if learner.step_size:
            return learner.step_size * (1 - learner.step_size) ** after
        if not learner.batch:
            return np.ones(len(after)) if learner.average == "sums" else 1 / (before + after + 1)
        batches = self.episodes // learner.batch
        counts = batches < (self.n_episodes // learner.batch if learner.waits else np.inf)
        latest = np.zeros(self.entries.max(initial=0) + 1, np.int64)
        latest[self.entries[counts]] = batches[counts]
        counts &= batches == latest[self.entries]
        sizes = np.bincount(self.entries, counts).clip(1)[self.entries]
        return np.asarray(counts / (1 if learner.average == "sums" else sizes), np.float64)

    def sums(self, weights: Floats, returns: Floats, size: int) -> Floats:
        """By entry, the part of it that its returns give."""
        return np.asarray(
            np.bincount(self.entries, weights * returns[self.steps], size), np.float64
        )

    def shares_of_first(self, learner: Learner, weights: Floats, size: int) -> Floats:
        """By entry, the weight that its first value still has."""
        if learner.step_size:
            counts = np.bincount(self.entries, minlength=size)
            return np.asarray((1 - learner.step_size) ** counts, np.float64)
        return np.asarray(np.bincount(self.entries, weights, size) == 0, np.float64)

    def history(self, learner: Learner, returns: Floats) -> tuple[Floats, Floats]:
        """Each sample's entry just after it, as the returns' part and the first value's weight."""
        before, own = self.places[0], returns[self.steps]
        if alpha := learner.step_size:
            shares = np.asarray((1 - alpha) ** (before + 1), np.float64)
            return running_sums(alpha * own, 1 - alpha, before), shares
        if learner.batch:
            before = places_in_runs(self.entries, self.episodes // learner.batch)[0]
        return running_sums(own, 1, before) / (before + 1), np.zeros(len(own))


class Replay:
    """`entries` has each step's entry of a table of `size`: its pair, or its state."""

    def __init__(self, episodes: Episodes, entries: Ints, size: int) -> None:
        self.episodes, self.size, self.episode_of = episodes, size, owners(episodes.offsets)
        steps = stable_order(entries)
        every = Samples(steps, entries[steps], self.episode_of[steps], len(episodes))
        before, after = places_in_runs(every.entries, every.episodes)
        self._backward = every.only(np.arange(len(steps)) + after - before)
        self._samples = {
            "initial": every.only(episodes.times[steps] == 0),
            "first": every.only(before == 0),
            "every": every,
            "last": every.only(after == 0),
        }

    def samples(self, learner: Learner) -> Samples:
        return self._backward if learner.is_backward else self._samples[learner.visit]

    def table(self, learner: Learner, returns: Floats) -> tuple[Floats, Floats]:
        """By entry, the returns' part of it and the first value's weight."""
        samples = self.samples(learner)
        weights = samples.weights(learner)
        return samples.sums(weights, returns, self.size), samples.shares_of_first(
            learner, weights, self.size
        )


def stable_order(numbers: Ints) -> Ints:
    """numpy sorts small types in linear time."""
    return np.argsort(numbers.astype(np.min_scalar_type(numbers.max(initial=0))), kind="stable")


def places_in_runs(*keys: Ints) -> tuple[Ints, Ints]:
    """In each run of items whose keys are equal, how many come before an item and after it."""
    n = len(keys[0])
    changes = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    bounds = np.concatenate([[0], np.flatnonzero(changes) + 1, [n]])
    sizes = np.diff(bounds)
    before = np.arange(n) - np.repeat(bounds[:-1], sizes)
    return before, np.repeat(sizes - 1, sizes) - before


def batch_sizes(starts: Ints, most: int = 200) -> list[int]:
    """The numbers of episodes that could be MC Basic's batch, which takes all `starts` alike.

    Those that leave no batch unfinished come first. The others have at most `most` turns a start.
    Any sweeps of the starts could pass for one large batch, so a batch that little or nothing
    follows must take each start's turns together.
    """
    _, numbers = np.unique(starts, return_inverse=True)
    n, n_starts = len(starts), int(numbers.max()) + 1
    rounds = range(n_starts, n + 1, n_starts) if n_starts > 1 else ()
    sizes = [size for size in rounds if n % size == 0 or size <= most * n_starts]

    def is_even(size: int) -> bool:
        if 1.1 * size > n and np.count_nonzero(np.diff(numbers[:size])) >= n_starts:
            return False
        if np.ptp(np.bincount(numbers[:size], minlength=n_starts)):
            return False
        return bool((numbers[size:] == numbers[:-size]).all()) or not np.ptp(
            np.bincount((np.arange(n) // size * n_starts + numbers)[: n - n % size])
        )

    return sorted(filter(is_even, sizes), key=lambda size: n % size > 0)
