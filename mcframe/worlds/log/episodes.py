"""Recorded episodes, as arrays with an entry for each step."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints

UNKNOWN = -1


@dataclass(frozen=True, eq=False, repr=False)
class Episodes:
    """Episode i has the steps `offsets[i]:offsets[i + 1]`. States and actions are numbers.

    last_states    by episode, where its last step led, or UNKNOWN
    ended          by episode, whether it ended; if not, it was cut
    probabilities  the chance with which each action was taken, if the log says
    halves         if states are binned, a bit for each binned part: is it above its bin's mean?
    """

    offsets: Ints
    states: Ints
    actions: Ints
    rewards: Floats
    last_states: Ints
    ended: Bools
    probabilities: Floats | None = None
    halves: Ints | None = None

    def __len__(self) -> int:
        return len(self.ended)

    def __iter__(self) -> Iterator[slice]:
        return map(slice, self.offsets[:-1].tolist(), self.offsets[1:].tolist())

    @property
    def firsts(self) -> Ints:
        return self.offsets[:-1]

    @cached_property
    def lasts(self) -> Ints:
        return self.offsets[1:] - 1

    @cached_property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    @cached_property
    def times(self) -> Ints:
        """Each step's place in its episode, from 0."""
        firsts = np.repeat(self.firsts.astype(np.int32), self.lengths)
        return np.arange(len(firsts), dtype=np.int32) - firsts

    def steps_left(self) -> Ints:
        """For each step, how many its episode has from there on."""
        return np.repeat(self.lengths.astype(np.int32), self.lengths) - self.times

    def next_states(self) -> Ints:
        following = np.roll(self.states, -1)
        following[self.lasts] = self.last_states
        return following

    def totals(self, amounts: Floats) -> Floats:
        """From an amount for each step, the sum for each episode."""
        return np.add.reduceat(amounts, self.firsts)

    def discounts(self, gamma: float) -> Floats:
        """γ to the power of each step's time."""
        return np.asarray((gamma ** np.arange(self.lengths.max(), dtype=np.float64))[self.times])

    def only(self, chosen: Bools) -> "Episodes":
        steps = np.repeat(chosen, self.lengths)
        return Episodes(
            np.append(0, self.lengths[chosen].cumsum()),
            self.states[steps],
            self.actions[steps],
            self.rewards[steps],
            self.last_states[chosen],
            self.ended[chosen],
            None if self.probabilities is None else self.probabilities[steps],
            None if self.halves is None else self.halves[steps],
        )
