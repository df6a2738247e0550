"""Action values, and the ways to average samples into them."""

import numpy as np

from mcframe._util.arrays import Bools, Floats, aligned_zeros
from mcframe._util.errors import PluginError
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.kernel.hints import index, prefetch
from mcframe.learn.settings import AVERAGES

MEAN, RECENT, CONSTANT, FRESH, FORGIVING = range(len(AVERAGES))


def recency(episode: int) -> float:
    """Episode k weighs k⁴, so the returns of abandoned policies fade, yet the mean settles."""
    k = float(episode + 1)
    return (k * k) * (k * k)


class Worklist:
    """Some states or pairs, kept so that going through them costs nothing for the others.

    `states[:size]` lists each member once.
    """

    def __init__(self, has: Bools) -> None:
        self.states = np.zeros(len(has), np.uint32)
        self.has = has
        self.size = 0

    def add(self, state: int) -> None:
        if not self.has[state]:
            self.has[state] = True
            self.states[index(self.size)] = state
            self.size += 1

    def hold(self, members: Bools) -> None:
        self.has[:], self.size = members, int(members.sum())
        self.states[: self.size] = np.flatnonzero(members)

    def pop(self) -> int:
        self.size -= 1
        state = int(self.states[index(self.size)])
        self.has[state] = False
        return state


# So many fit in the nearest cache, where to settle a whole row is quicker than to keep a list.
FEW_PAIRS = 1024
# In a large world a sample waits for memory, so all that it changes lies on one line of cache.
RECORD = np.dtype(
    [
        ("total", float),
        ("weight", float),
        ("visits", np.int64),
        ("state", np.uint32),
        ("is_unsettled", bool),
    ],
    align=True,
)


class Estimates:
    """Samples add to sums, which `settle` divides: a division for each sample would be slow.

    `sampled` holds the states that have samples which the policy has yet to see. Unless there
    are few pairs, `unsettled` holds those whose q may be out of date, and `owners` their states.
    """

    def __init__(
        self, action_index: ActionIndex, initial_q: float | Floats, average: str, alpha: float
    ) -> None:
        if isinstance(initial_q, np.ndarray):
            initial_q = action_index.pack(initial_q)
        n_states, self.width = action_index.shape
        self.forgives = AVERAGES.index(average) == FORGIVING
        self.average = RECENT if self.forgives else AVERAGES.index(average)
        self.alpha = alpha
        self.q = np.where(action_index.used, initial_q, -np.inf).ravel()
        records = aligned_zeros(self.q.size, RECORD)
        self.totals, self.weights = records["total"], records["weight"]
        self.visits, self.owners = records["visits"], records["state"]
        self.last_episode = np.zeros(self.q.size if average == "fresh" else 0, np.int64)
        self.start_weights = np.zeros(self.q.size if self.forgives else 0)
        self.episode = 0
        self.emphasis = 1.0
        self.sampled = Worklist(np.zeros(n_states, np.bool_))
        self.lists_pairs = self.q.size > FEW_PAIRS
        self.unsettled = Worklist(records["is_unsettled"])

    def open_episode(self, episode: int) -> None:
        self.episode = episode
        if self.average == RECENT:
            self.emphasis = recency(episode)

    def add(self, state: int, pair: int, value: float, weight: float) -> None:
        if not weight >= 0.0:
            raise PluginError("a sample's weight must be a number, and not negative")
        self.count(state, pair)
        if self.average >= CONSTANT:
            if self.average == CONSTANT:
                self.q[pair] += min(1.0, self.alpha * weight) * (value - self.q[pair])
                return
            if self.last_episode[pair] != self.episode:
                self.last_episode[pair] = self.episode
                self.forget(pair)
        weight *= self.emphasis
        self.totals[pair] += weight * value
        self.weights[pair] += weight

    def forgive(self, pair: int, is_best: bool) -> None:
        """Before an exploring start from a pair that isn't best, shrink the weight of its past.

        While an action is best it gathers many samples. If those were bad only because of a later
        mistake, its few exploring starts could never outweigh them. So its past is scaled down to
        the weight of its exploring starts alone.
        """
        if not is_best and self.weights[pair] > self.start_weights[pair]:
            self.totals[pair] *= self.start_weights[pair] / self.weights[pair]
            self.weights[pair] = self.start_weights[pair]
        self.start_weights[pair] += self.emphasis

    def nudge(self, state: int, pair: int, error: float) -> None:
        self.touch(state, pair)
        if self.average == CONSTANT:
            self.q[pair] += self.alpha * error
        elif self.weights[pair] > 0.0:
            self.totals[pair] += self.emphasis * error
        else:
            self.q[pair] += error

    def count(self, state: int, pair: int) -> None:
        self.visits[pair] += 1
        self.touch(state, pair)

    def forget(self, pair: int) -> None:
        self.totals[pair] = 0.0
        self.weights[pair] = 0.0

    def expect(self, pair: int) -> None:
        if self.lists_pairs:
            prefetch(self.totals, pair)
            prefetch(self.q, pair)

    def touch(self, state: int, pair: int) -> None:
        self.sampled.add(state)
        if self.lists_pairs:
            self.unsettled.add(pair)
            self.owners[pair] = state

    def settle(self, pair: int) -> float:
        """Set q to the mean of the pair's samples, and return how far it moved."""
        before, weight = self.q[pair], self.weights[pair]
        self.q[pair] = mean = self.totals[pair] / weight if weight > 0.0 else before
        if not abs(mean) < np.inf:
            raise PluginError("a sample, or the mean of some, isn't a finite number")
        return float(abs(mean - before))
