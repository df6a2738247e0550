"""Action values, and the ways to average samples into them."""

import numpy as np

from mcframe.engine.kernel.chance import index
from mcframe.engine.slots import Slots

AVERAGES = ("mean", "recent", "constant", "fresh")
MEAN, RECENT, CONSTANT, FRESH = range(len(AVERAGES))
TOTAL, WEIGHT = 0, 1


class Estimates:
    """Samples add to sums, which `settle` divides: a division for each sample would be slow.

    `queue[:n_queued]` lists the states that have samples which the policy has yet to see.
    """

    def __init__(self, slots: Slots, initial_q: float, average: str, alpha: float) -> None:
        n_states, self.width = slots.shape
        self.average = AVERAGES.index(average)
        self.alpha = alpha
        self.q = np.where(slots.used, initial_q, -np.inf).ravel()
        self.visits = np.zeros(self.q.size, np.int64)
        self.sums = np.zeros((self.q.size, 2))
        self.last_episode = np.zeros(self.q.size if average == "fresh" else 0, np.int64)
        self.episode = 0
        self.emphasis = 1.0
        self.queue = np.zeros(n_states + 1, np.uint32)
        self.is_queued = np.zeros(n_states, np.uint8)
        self.n_queued = 0

    def open_episode(self, episode: int) -> None:
        self.episode = episode
        if self.average == RECENT:
            # Episode k weighs k⁶, so returns of abandoned policies fade, yet the mean settles.
            k = float(episode + 1)
            self.emphasis = (k * k * k) * (k * k * k)

    def add(self, state: int, pair: int, value: float, weight: float) -> None:
        self.count(state, pair)
        if self.average >= CONSTANT:
            if self.average == CONSTANT:
                self.q[pair] += min(1.0, self.alpha * weight) * (value - self.q[pair])
                return
            if self.last_episode[pair] != self.episode:
                self.last_episode[pair] = self.episode
                self.forget(pair)
        weight *= self.emphasis
        self.sums[pair, TOTAL] += weight * value
        self.sums[pair, WEIGHT] += weight

    def count(self, state: int, pair: int) -> None:
        self.visits[pair] += 1
        # Written whether or not it is new: a branch here is often mispredicted.
        self.queue[index(self.n_queued)] = state
        self.n_queued += 1 - int(self.is_queued[state])
        self.is_queued[state] = 1

    def forget(self, pair: int) -> None:
        self.sums[pair, TOTAL] = 0.0
        self.sums[pair, WEIGHT] = 0.0

    def settle(self, pair: int) -> float:
        """Set q to the mean of the pair's samples, and return how far it moved."""
        before = self.q[pair]
        if self.sums[pair, WEIGHT] > 0.0:
            self.q[pair] = self.sums[pair, TOTAL] / self.sums[pair, WEIGHT]
        return float(abs(self.q[pair] - before))
