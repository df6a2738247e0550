"""Where actions can and can't lead, whatever the size of their probabilities."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy

from mcframe._util.arrays import Bools, Floats, Ints, one_hot
from mcframe._util.kernels import kernel
from mcframe.judge.exact.accuracy import highest
from mcframe.judge.exact.dynamics import Dynamics
from mcframe.judge.exact.linear import rows
from mcframe.worlds.model.reach import FEW_EDGES, distances


class Routes:
    """Searches backward from states to the pairs that may lead to them."""

    def __init__(self, dynamics: Dynamics) -> None:
        self.dynamics, self._model = dynamics, dynamics.model

    @cached_property
    def safe(self) -> Bools:
        """The pairs after which the episode can still be sure to end. At γ < 1, all are."""
        pairs = self._model.available
        while self._model.gamma == 1:
            ends = self.distances(pairs & self.dynamics.can_end, pairs) < self._model.n_states
            if not pairs[~ends].any():
                break
            pairs = self.lasting(pairs & ends[:, None])
        return pairs

    @cached_property
    def to_reward(self) -> Ints:
        """Each state's distance from the largest reward or, failing one, from an ending."""
        rewards, ends = np.where(self.safe, self.dynamics.reward, -np.inf), self.dynamics.can_end
        top = rewards.max()
        goals = ends if top <= 0 and ends.any() else rewards == top
        return self.distances(goals & self.safe, self.safe)

    def toward_reward(self, among: Bools) -> Ints:
        """One of `among` for each state, heading for the reward. At γ = 1, it ends where it can."""
        dynamics, available = self.dynamics, self._model.available
        away = dynamics.next_mean(self.to_reward + 1)
        greedy = highest(-away, among)
        if self._model.gamma == 1:
            chosen = self.safe & one_hot(greedy, self._model.n_actions)
            stuck = self.distances(chosen & dynamics.can_end, chosen) == self._model.n_states
            if stuck.any():
                greedy = np.where(stuck, self._toward_end(), greedy)
        return np.where(greedy < 0, highest(-away, available), greedy)

    def lasting(self, pairs: Bools) -> Bools:
        """Those of `pairs` that never lead to a state where none of these is left."""
        kept, counts = pairs.flatten(), pairs.sum(axis=1)
        queue = np.zeros(len(counts), np.int64)
        offsets, incoming = self._backward
        signature = "void(i4[::1], i4[::1], b1[::1], i8[::1], i8[::1])"
        kernel(_prune, signature, len(incoming) > FEW_EDGES)(offsets, incoming, kept, counts, queue)
        return kept.reshape(pairs.shape)

    def distances(self, goals: Bools, pairs: Bools) -> Ints:
        """The fewest `pairs` from each state to one with a goal, or else the number of states."""
        (offsets, incoming), n_actions = self._backward, self._model.n_actions
        sources = np.flatnonzero(goals.any(axis=1))
        return distances(offsets, incoming // n_actions, sources, pairs.ravel()[incoming])

    def _toward_end(self) -> Ints:
        dynamics = self.dynamics
        far = self.distances(self.safe & dynamics.can_end, self.safe)
        nears = dynamics.mean(np.append(far, -1)[dynamics.targets] < far[dynamics.origins]) > 0
        away: Floats = dynamics.next_mean(far + 1)
        return highest(-away, self.safe & nears)

    @cached_property
    def _backward(self) -> tuple[Ints, Ints]:
        dynamics, (offsets, targets, _) = self.dynamics, self.dynamics.onward
        if dynamics.is_small:
            order = np.argsort(targets, kind="stable")
            offsets = np.searchsorted(targets[order], np.arange(self._model.n_states + 1))
            pairs = dynamics.onward_pairs[order]
        else:
            marks = np.ones(len(targets), np.bool_), targets, offsets
            offsets, pairs, _ = rows(scipy.sparse.csr_array(marks, dynamics.sparse.shape).T)
        return np.asarray(offsets, np.int32), np.asarray(pairs, np.int32)


def _prune(offsets: Any, pairs: Any, kept: Any, counts: Any, queue: Any) -> None:
    n, n_queued = len(counts), 0
    n_actions = len(kept) // n
    for state in range(n):
        if counts[state] == 0:
            queue[n_queued] = state
            n_queued += 1
    while n_queued:
        n_queued -= 1
        state = queue[n_queued]
        for pair in pairs[offsets[state] : offsets[state + 1]]:
            if kept[pair]:
                kept[pair], origin = False, pair // n_actions
                counts[origin] -= 1
                if counts[origin] == 0:
                    queue[n_queued] = origin
                    n_queued += 1
