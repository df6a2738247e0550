"""A model as a sparse matrix and its expected rewards."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy

from mcframe._util.arrays import Bools, Floats, Ints, owners
from mcframe.judge.exact.accuracy import ULP
from mcframe.judge.exact.linear import Matrix, Rows
from mcframe.worlds.model.model import Model

# Up to here, making a sparse matrix takes longer than solving a dense one, and scipy isn't needed.
DENSE_STATES = 128


class Dynamics:
    """`onward` has a row of each pair's ways to go on, and `ending` is its probability of not.

    `size` is each pair's expected absolute reward, which says how large rounding errors can be.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self._pairs = np.flatnonzero(model.available)
        self._firsts = model.offsets[self._pairs].astype(np.intp)
        self.probability = model.probability
        totals = np.add.reduceat(model.probability, self._firsts)
        if np.abs(totals - 1).max() > 4 * ULP:
            self.probability = self.probability / totals.repeat(np.diff(model.offsets)[self._pairs])
        goes_on = ~model.ends & (self.probability > 0)
        stops = np.flatnonzero(~goes_on)
        stopping = np.searchsorted(model.offsets, stops.astype(model.offsets.dtype), "right") - 1
        offsets = model.offsets.copy()
        offsets[1:] -= np.bincount(stopping, minlength=model.available.size).cumsum()
        self.onward = Rows(offsets, model.next_state[goes_on], self.probability[goes_on])
        self.reward = self.mean(model.reward)
        self.is_mixed = bool(model.reward.min() < 0 < model.reward.max())
        self.size = self.mean(np.abs(model.reward)) if self.is_mixed else np.abs(self.reward)
        ending = np.bincount(stopping, self.probability[stops], model.available.size)
        self.ending: Floats = np.asarray(ending, np.float64).reshape(self.reward.shape)
        self.can_end = self.ending > 0
        self.is_small = model.n_states <= DENSE_STATES

    @cached_property
    def sparse(self) -> Any:
        """`onward` by pair and next state."""
        return scipy.sparse.csr_array(self.onward[::-1], (self.reward.size, self.model.n_states))

    @cached_property
    def onward_pairs(self) -> Ints:
        """The pair that each way on comes from."""
        return owners(self.onward.offsets)

    @cached_property
    def least_reward(self) -> float:
        """The size of the smallest reward that isn't 0."""
        sizes = np.abs(self.model.reward)
        return float(sizes.min(where=sizes > 0, initial=np.inf))

    @cached_property
    def origins(self) -> Ints:
        """The state that each outcome comes from."""
        return owners(self.model.offsets[:: self.model.n_actions])

    @cached_property
    def targets(self) -> Ints:
        """The state that each outcome goes on from, or one past the last if it ends."""
        return np.where(self.model.ends, np.intp(self.model.n_states), self.model.next_state)

    @cached_property
    def pays(self) -> Bools:
        """Whether each pair may bring a reward, however faint."""
        return (self.size > 0) | (self.mean(self.model.reward != 0) > 0)

    @cached_property
    def distinct_rewards(self) -> tuple[Floats, Ints]:
        """The rewards that occur, and which of them each outcome brings."""
        amounts = np.unique(self.model.reward)
        return amounts, np.searchsorted(amounts, self.model.reward)

    @cached_property
    def step_cost(self) -> float:
        """The least that a step costs if it may go on. Where positive, no loop is worth taking."""
        goes_on = ~self.model.ends & (self.probability > 0)
        return -float(self.model.reward.max(where=goes_on, initial=-np.inf))

    def patience(self, values: Floats) -> float:
        """A bound on the discounted steps that any policy with these values can take."""
        gamma = self.model.gamma
        steps = 1 / (1 - gamma) if gamma < 1 else np.inf
        if self.step_cost > 0:
            lowest = float(values.min(where=np.isfinite(values), initial=0))
            spent = max(float(self.model.reward.max()), 0) - lowest
            steps = min(steps, 1 + spent / self.step_cost)
        return steps

    def next_mean(self, amounts: Floats | Ints | Bools) -> Floats:
        """The mean amount of the state that follows each pair, where an ending counts as 0."""
        if not self.is_small:
            return np.asarray(self.sparse @ amounts).reshape(self.reward.shape)
        _, targets, chances = self.onward
        means = np.bincount(self.onward_pairs, chances * amounts[targets], self.reward.size)
        return np.asarray(means, np.float64).reshape(self.reward.shape)

    def ahead(self, values: Floats) -> Floats:
        """The discounted value of what follows each pair."""
        return self.next_mean(self.model.gamma * values)

    def moves(self, values: Floats) -> Floats:
        """γv(s') − v(s) for each pair, summed from differences, so that staying put is exact."""
        after, before = np.append(values, 0)[self.targets], values[self.origins]
        return self.mean((after - before) - (1 - self.model.gamma) * after)

    def q(self, values: Floats) -> Floats:
        """q(s,a) = r(s,a) + γ Σ p(s'|s,a) v(s'), and nan outside A(s)."""
        return np.where(self.model.available, self.reward + self.ahead(values), np.nan)

    def under(self, policy: Floats) -> Matrix:
        """The probability of going on from each state to each."""
        if self.is_small:
            (_, targets, chances), (n, n_actions) = self.onward, policy.shape
            places = self.onward_pairs // n_actions * n + targets
            entries = np.bincount(places, chances * policy.take(self.onward_pairs), n * n)
            return np.asarray(entries, np.float64).reshape(n, n)
        pairs = np.flatnonzero(policy)
        firsts = np.searchsorted(pairs, np.arange(0, policy.size + 1, policy.shape[1]))
        shares = scipy.sparse.csr_array(
            (policy.flat[pairs], pairs, firsts), self.sparse.shape[::-1]
        )
        return shares @ self.sparse

    def mean(self, by_outcome: Floats | Bools) -> Floats:
        """Each pair's mean over its outcomes."""
        totals = np.zeros(self.model.available.size)
        totals[self._pairs] = np.add.reduceat(self.probability * by_outcome, self._firsts)
        return totals.reshape(self.model.available.shape)


def expected(policy: Floats, by_pair: Floats | Bools) -> Floats:
    return np.asarray(np.einsum("sa,sa->s", policy, by_pair))
