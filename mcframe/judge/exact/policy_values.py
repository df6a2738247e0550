"""The exact values of a given policy."""

from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe.judge.exact.accuracy import quietly, stepped_uncertain
from mcframe.judge.exact.advantages import checked_values
from mcframe.judge.exact.chain import Chain
from mcframe.judge.exact.dynamics import Dynamics
from mcframe.worlds.model.model import Model
from mcframe.worlds.policies import epsilon_greedy


class Values(NamedTuple):
    """`endless` marks the states from which the policy may never end, and `uncertain` those whose
    value can't be vouched for."""

    values: Floats
    q: Floats
    endless: Bools
    uncertain: Bools


@quietly
def evaluate_policy(model: Model, policy: Floats, horizon: int | None = None) -> Values:
    dynamics = Dynamics(model)
    chain = Chain(dynamics, policy, model.gamma)
    endless = chain.leads_to(np.flatnonzero(chain.loops >= 0))
    if horizon is None:
        values, uncertain = checked_values(chain)
        return Values(values, dynamics.q(values), endless, uncertain)
    # The values, and beside them the absolute rewards that are summed into them.
    paid = np.stack([chain.reward, chain.reward_size], axis=1)
    later = np.zeros(paid.shape)
    for _ in range(horizon - 1):
        later, before = paid + model.gamma * (chain.onward @ later), later
        if np.array_equal(later, before):
            break
    values, size = (paid + model.gamma * (chain.onward @ later)).T
    uncertain = stepped_uncertain(values, size, horizon, dynamics.least_reward)
    return Values(values, dynamics.q(later[:, 0]), endless, uncertain)


@quietly
def stationary_distribution(model: Model, policy: Floats) -> Floats:
    """The share of a very long episode that is spent in each state.

    It is nan where floats can't hold the way to it, and the model is too large for decimals.
    """
    return Chain(Dynamics(model), policy, gamma=1.0).occupancy(model.start)


@quietly
def greedy_values(model: Model, greedies: Ints) -> Floats:
    """The values of each of several deterministic policies."""
    dynamics = Dynamics(model)
    distinct, places = np.unique(greedies, axis=0, return_inverse=True)
    chains = (Chain(dynamics, epsilon_greedy(model, greedy), model.gamma) for greedy in distinct)
    return np.array([chain.values() for chain in chains])[places.ravel()]
