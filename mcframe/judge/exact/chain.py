"""The Markov chain of one policy, and sums of rewards along it.

At γ = 1 a chain may never end. Its value is then the limit as γ nears 1: infinite where a loop
pays on average (its gain), and otherwise the bias. See Puterman, Markov Decision Processes, 8.2.
"""

from functools import cached_property
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints, marked
from mcframe.judge.exact.accuracy import ROUNDING
from mcframe.judge.exact.dynamics import Dynamics, expected
from mcframe.judge.exact.linear import Solver, closed_classes, rows
from mcframe.worlds.model.reach import distances


class Chain:
    """One state of each loop is its anchor. Stopping at anchors makes every sum finite."""

    def __init__(self, dynamics: Dynamics, policy: Floats, gamma: float) -> None:
        self.dynamics, self.policy, self.gamma = dynamics, policy, gamma
        self.n_states = len(policy)
        self.onward = dynamics.under(policy)
        self.reward = expected(policy, dynamics.reward)
        self.reward_size = expected(policy, dynamics.size)
        self._ending = expected(policy, dynamics.ending) + dynamics.model.terminal

    @cached_property
    def loops(self) -> Ints:
        """A number for each closed class of states, which is never left; -1 for other states."""
        return closed_classes(self.onward, self._ending > 0)

    @property
    def anchors(self) -> Ints:
        return self._anchored[0]

    @property
    def solver(self) -> Solver:
        return self._anchored[1]

    @cached_property
    def size(self) -> Floats:
        """The absolute rewards that are summed into each state's value."""
        if not (self.dynamics.is_mixed or self.loops_pay):
            return np.abs(self.bias)
        return (total := self.total(self.reward_size)) + self.average(total)

    @cached_property
    def loops_pay(self) -> bool:
        """Whether any loop has a reward in it."""
        return bool(self.anchors.size and self.reward_size[self.loops >= 0].any())

    @cached_property
    def gain(self) -> Floats:
        """The reward a step, in the long run."""
        return self._from_anchors(self._loop_gains)

    @cached_property
    def bias(self) -> Floats:
        """The value, wherever that is finite."""
        return self.deviation(self.reward - self.gain)

    @cached_property
    def infinities(self) -> Floats:
        """±inf where a loop pays without end, nan where loops of both signs lie ahead, else 0."""
        found = np.zeros(self.n_states)
        if self._loop_gains.any():
            found[self.leads_to(self.anchors[self._loop_gains > 0])] += np.inf
            found[self.leads_to(self.anchors[self._loop_gains < 0])] -= np.inf
        return found

    def values(self) -> Floats:
        return np.where(self.infinities == 0, self.bias, self.infinities)

    def total(self, amounts: Floats) -> Floats:
        """The discounted sum of `amounts` until the end, or until an anchor is next met."""
        return self.solver(amounts) if amounts.any() else np.zeros(self.n_states)

    def average(self, amounts: Floats) -> Floats:
        """The mean of `amounts` a step in the long run, which is 0 after the end."""
        return self._from_anchors(self._loop_means(amounts))

    def deviation(self, amounts: Floats) -> Floats:
        """The sum, for ever, of `amounts` whose mean in each loop is 0."""
        total = self.total(amounts)
        if not self.anchors.size:
            return total
        total[self.anchors] = 0
        return total - self.average(total)

    def occupancy(self, start: Floats) -> Floats:
        """The share of the time that is spent in each state in the long run."""
        is_anchor = marked(self.anchors, self.n_states)
        visits = self.solver.transposed(start * ~is_anchor)
        entered = visits @ self.onward + start
        if not np.isfinite(visits).all() and (decimals := self.solver.decimals(30)):
            # The visits on the way overflow, though the chance of arriving doesn't.
            offsets, targets, chances = rows(self.onward)
            with decimals.arithmetic():
                exactly = decimals.solve(start * ~is_anchor, True)
                flows = exactly.repeat(np.diff(offsets)) * decimals.numbers(chances)
            entered = np.bincount(targets, flows.astype(float), self.n_states) + start
        shares = np.where(is_anchor, entered, 0)
        shares[self.anchors] /= self._laps
        return self.solver.transposed(shares)

    def leads_to(self, targets: Ints) -> Bools:
        if not targets.size:
            return np.zeros(self.n_states, np.bool_)
        return distances(*rows(self.onward.T)[:2], targets) < self.n_states

    @cached_property
    def _anchored(self) -> tuple[Ints, Solver]:
        if self.gamma < 1:
            leak = (1 - self.gamma) + self.gamma * self._ending
            return np.zeros(0, np.int64), Solver(self.gamma * self.onward, leak)
        visits = np.zeros(self.n_states)
        looping = np.flatnonzero(self.loops >= 0)
        # Sums from an anchor that is seldom met are huge and cancel, so a busier one is sought.
        for _ in range(20):
            busiest = looping[np.argsort(-visits[looping], kind="stable")]
            anchors = busiest[np.unique(self.loops[busiest], return_index=True)[1]]
            is_anchor = marked(anchors, self.n_states).astype(np.float64)
            onward: Any = self.onward * (1 - is_anchor) if anchors.size else self.onward
            if not isinstance(onward, np.ndarray):
                (onward := onward.tocsr()).eliminate_zeros()
            solver = Solver(onward, self._ending + self.onward @ is_anchor)
            if not (solver.durations[anchors] > 100 * self.n_states).any():
                break
            visits = solver.transposed(is_anchor)
        return anchors, solver

    @cached_property
    def _laps(self) -> Floats:
        """The steps from each anchor back to it."""
        return self.total((self.loops >= 0).astype(np.float64))[self.anchors]

    @cached_property
    def _loop_gains(self) -> Floats:
        gains = self._loop_means(self.reward)
        if not (self.dynamics.is_mixed and gains.any()):
            return gains
        return np.where(np.abs(gains) <= ROUNDING * self._loop_means(self.reward_size), 0, gains)

    def _loop_means(self, amounts: Floats) -> Floats:
        if not (self.anchors.size and (inside := np.where(self.loops >= 0, amounts, 0)).any()):
            return np.zeros(self.anchors.size)
        return np.asarray(self.total(inside)[self.anchors] / self._laps)

    def _from_anchors(self, amounts: Floats) -> Floats:
        """For each state, the expected amount of the anchor that it comes to."""
        placed = np.zeros(self.n_states)
        placed[self.anchors] = amounts
        return self.total(self.onward @ placed) if amounts.any() else placed
