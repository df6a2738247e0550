"""Draws starts and outcomes. It is the only part of a run that holds the probabilities."""

from typing import Protocol

import numpy as np

from mcframe.arrays import Floats, Ints, read_only
from mcframe.engine.kernel.chance import Chance
from mcframe.engine.kernel.hints import index
from mcframe.engine.slots import Slots
from mcframe.model import Model
from mcframe.plugin.run import ANY

GOES_ON, ENDS, CUTS = 0, 1, 2


class Simulator(Protocol):
    offers_starts: bool

    def start(self, state: int) -> int:
        """Begin an episode, in `state` unless that is ANY, and return its first state."""

    def step(self, pair: int) -> tuple[int, float, int]:
        """The next state, the reward, and GOES_ON, ENDS or CUTS."""


class ModelSimulator:
    offers_starts = True

    def __init__(self, model: Model, slots: Slots, chance: Chance) -> None:
        self.chance = chance
        self.starts = np.flatnonzero(model.start)
        self.start_bounds = _in_53_bits(np.cumsum(model.start[self.starts]))
        counts = np.diff(model.offsets)
        self.is_certain = bool(counts.max() == 1)
        self.first = slots.pack(model.offsets[:-1]).ravel()
        self.count = slots.pack(counts).ravel()
        self.bounds = _in_53_bits(
            np.empty(0) if self.is_certain else _running_totals(model, counts)
        )
        # With one outcome each, pairs index their outcomes directly.
        chosen = self.first if self.is_certain else slice(None)
        self.next_state = read_only(model.next_state[chosen].view(np.uint32))
        self.reward = read_only(model.reward[chosen])
        self.ends = read_only(model.ends[chosen].view(np.uint8))

    def start(self, state: int) -> int:
        if state != ANY:
            return state
        return int(self.starts[_search(self.start_bounds, 0, len(self.starts), self.chance)])

    def step(self, pair: int) -> tuple[int, float, int]:
        outcome = pair
        if not self.is_certain:
            outcome = _search(self.bounds, self.first[pair], self.count[pair], self.chance)
        return int(self.next_state[outcome]), self.reward[outcome], int(self.ends[outcome])


def _search(bounds: Ints, first: int, count: int, chance: Chance) -> int:
    """Draw one of `count` entries by bisection, without a branch that chance decides."""
    drawn = chance.bits() >> 10
    low, left = index(first), index(count)
    while left > 1:
        half = left >> 1
        # All ones or 0. A shift by 63 would be seen through, and turned back into a branch.
        low += half & (int(bounds[index(low + half - 1)]) - drawn - 1) >> 55
        left -= half
    return index(low)


def _running_totals(model: Model, counts: Ints) -> Floats:
    """Each outcome's probability plus those before it in its own pair."""
    totals = model.probability.copy()
    for count in np.flatnonzero(np.bincount(counts)[2:]) + 2:
        firsts = model.offsets[:-1][counts == count]
        for block in np.array_split(firsts, 1 + len(firsts) * count // 2**20):
            outcomes = block[:, None] + np.arange(count)
            totals[outcomes] = np.cumsum(totals[outcomes], axis=1)
    return totals


def _in_53_bits(shares: Floats) -> Ints:
    """Converts in place: a large world has no room for a copy."""
    return np.multiply(shares, 2.0**53, out=shares.view(np.int64), casting="unsafe")
