"""How widely a Monte Carlo sample varies, worked out from the model.

A sample's own scatter misses outcomes and importance ratios that are rare but large.
"""

from math import comb
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mcframe._util.arrays import Floats, owners
from mcframe.worlds.model.model import Model

# Outcomes times steps. Past this, the moments are those of episodes that are cut sooner.
MOST_WORK = 50_000_000
SETTLED, HUGE = 1e-4, 1e250


class Spread(NamedTuple):
    """Of one episode's sample, by state. The kurtosis is 3 for a normal sample."""

    variance: Floats
    kurtosis: Floats


def spread(
    model: Model, target: Floats, behavior: Floats, values: Floats, steps: int, is_ordinary: bool
) -> Spread:
    """Of ρ(G − v), which is what a weighted mean averages, or if it `is_ordinary` of ρG.

    G − v is the discounted sum of the TD errors, so its moments follow a Bellman equation.
    """
    pairs, values = owners(model.offsets), np.nan_to_num(values, posinf=0, neginf=0)
    states, acting = pairs // model.n_actions, behavior.ravel()[pairs]
    ratio = np.divide(target.ravel()[pairs], acting, out=np.zeros(len(pairs)), where=acting > 0)
    gain = model.reward
    if not is_ordinary:
        gain = gain + model.gamma * values[model.next_state] * ~model.ends - values[states]
    with np.errstate(all="ignore"):
        second, fourth = (
            _moment(model, acting * ratio**power * model.probability, gain, power, steps)
            for power in (2, 4)
        )
        variance = (second - is_ordinary * values**2).clip(0)
        return Spread(variance, np.nan_to_num(fourth / variance**2, nan=3, posinf=np.inf))


def _moment(model: Model, weight: Floats, gain: Floats, power: int, steps: int) -> Floats:
    """The weighted mean of (gain + γ · later gains)^power, by the binomial theorem."""
    n, states = model.n_states, owners(model.offsets[:: model.n_actions])
    goes_on, orders = ~model.ends, range(power + 1)

    def block(k: int, j: int) -> sparse.coo_array:
        shares = weight * goes_on * comb(k, j) * gain ** max(k - j, 0) * model.gamma**j
        return sparse.coo_array((shares, (states, model.next_state)), shape=(n, n))

    onward = sparse.block_array(
        [[block(k, j) if j <= k else None for j in orders] for k in orders], format="csr"
    )
    last = np.concatenate([np.bincount(states, weight * model.ends * gain**k, n) for k in orders])
    moments = np.concatenate([np.ones(n), np.zeros(n * power)])
    for step in range(min(steps, max(100, MOST_WORK // len(gain)))):
        before, moments = moments, (last + onward @ moments).clip(-HUGE, HUGE)
        if step % 16 == 15 and (np.abs(moments - before) <= SETTLED / step * np.abs(moments)).all():
            break
    return np.asarray(np.nan_to_num(moments[-n:], nan=HUGE))
