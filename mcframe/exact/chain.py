"""The Markov chain of one policy, and sums of rewards along it.

At γ = 1 a chain may never end. Its value is then the limit as γ nears 1: infinite where a loop
pays on average (its gain), and otherwise the bias. See Puterman, Markov Decision Processes, 8.2.
"""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import SuperLU, splu

from mcframe.arrays import Bools, Floats, Ints
from mcframe.exact.dynamics import TIE, Dynamics, expected
from mcframe.reach import spread

# 64 bits can't tell a chain that lasts longer than this many steps from one that never ends.
LONGEST = 1e13


class Chain:
    """One state of each loop is its anchor. Stopping at anchors makes every sum finite."""

    def __init__(self, dynamics: Dynamics, policy: Floats, gamma: float) -> None:
        self.gamma = gamma
        self.onward = dynamics.under(policy)
        self.reward = expected(policy, dynamics.reward)
        self._size = expected(policy, dynamics.size)
        self._can_end = (expected(policy, dynamics.can_end) > 0) | dynamics.model.terminal

    @cached_property
    def loops(self) -> Ints:
        """A number for each closed class of states, which is never left; -1 for other states."""
        _, classes = connected_components(self.onward, connection="strong")
        origins = np.repeat(classes, np.diff(self.onward.indptr))
        leaky = np.union1d(origins[origins != classes[self.onward.indices]], classes[self._can_end])
        return np.where(np.isin(classes, leaky), -1, classes)

    @cached_property
    def anchors(self) -> Ints:
        if self.gamma < 1:
            return np.zeros(0, np.int64)
        loops, firsts = np.unique(self.loops, return_index=True)
        return firsts[loops >= 0]

    @cached_property
    def size(self) -> Floats:
        """The absolute rewards that are summed into each state's value."""
        return self.total(self._size) + self.average(self.total(self._size))

    @cached_property
    def gain(self) -> Floats:
        """The reward a step, in the long run."""
        return self._from_anchors(self._loop_gains)

    @cached_property
    def bias(self) -> Floats:
        """The value, wherever that is finite."""
        return self.deviation(self.reward - self.gain)

    def values(self) -> Floats:
        """±inf where a loop pays without end, and nan where loops of both signs lie ahead."""
        rises = self.leads_to(self.anchors[self._loop_gains > 0])
        falls = self.leads_to(self.anchors[self._loop_gains < 0])
        return np.select([rises & falls, rises, falls], [np.nan, np.inf, -np.inf], self.bias)

    def total(self, amounts: Floats) -> Floats:
        """The discounted sum of `amounts` until the end, or until an anchor is next met."""
        return np.asarray(self._factors.solve(amounts))

    def average(self, amounts: Floats) -> Floats:
        """The mean of `amounts` a step in the long run, which is 0 after the end."""
        return self._from_anchors(self._loop_means(amounts))

    def deviation(self, amounts: Floats) -> Floats:
        """The sum, for ever, of `amounts` whose mean in each loop is 0."""
        total = self.total(amounts)
        total[self.anchors] = 0
        return total - self.average(total)

    def occupancy(self, start: Floats) -> Floats:
        """The share of the time that is spent in each state in the long run."""
        entered = self._factors.solve(start * ~self._is_anchor, "T") @ self.onward + start
        shares = entered * self._is_anchor / self._durations
        return np.asarray(self._factors.solve(shares, "T"))

    def leads_to(self, targets: Ints) -> Bools:
        chosen = np.zeros(len(self.reward), np.bool_)
        chosen[targets] = True
        if not chosen.any():
            return chosen
        backward = self.onward.tocsc()
        return spread(backward.indptr, backward.indices, chosen)

    @cached_property
    def _is_anchor(self) -> Bools:
        return np.isin(np.arange(len(self.reward)), self.anchors)

    @cached_property
    def _durations(self) -> Floats:
        return self.total(np.ones(len(self.reward)))

    @cached_property
    def _loop_gains(self) -> Floats:
        gains = self._loop_means(self.reward)
        return np.where(np.abs(gains) > TIE * self._loop_means(self._size), gains, 0)

    def _loop_means(self, amounts: Floats) -> Floats:
        if not self.anchors.size:
            return np.zeros(0)
        return np.asarray((self.total(amounts) / self._durations)[self.anchors])

    def _from_anchors(self, amounts: Floats) -> Floats:
        """For each state, the expected amount of the anchor that it comes to."""
        placed = np.zeros(len(self.reward))
        placed[self.anchors] = amounts
        return self.total(self.onward @ placed) if amounts.any() else placed

    @cached_property
    def _factors(self) -> SuperLU:
        if self.gamma < 1 - 1 / LONGEST:
            return _factorise(self.gamma * self.onward)
        onward = csr_array(self.onward @ diags_array(1.0 - self._is_anchor))
        try:
            factors = _factorise(self.gamma * onward)
            durations = factors.solve(np.ones(len(self.reward)))
            if durations.min() > 0.5 and durations.max() < LONGEST:
                return factors
        except RuntimeError:
            pass  # Singular to working precision.
        return _factorise((1 - 1 / LONGEST) * onward)


def _factorise(onward: csr_array) -> SuperLU:
    # I − P needs no pivoting, and without it even tiny values keep all their digits.
    matrix = (eye_array(onward.shape[0], format="csr") - onward).tocsc()
    options = {"SymmetricMode": True}
    return splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)
