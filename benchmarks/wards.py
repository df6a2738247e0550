"""Seeded worlds in the shape of clinical MDPs: many close actions, and one reward at the end."""

import numpy as np
from scipy.special import expit

import mcframe


def ward(seed: int, n_states: int = 700, n_actions: int = 25) -> mcframe.Model:
    """A patient's severity drifts until they recover, which pays 1, or die.

    As in a model counted from records, some states are far commoner than others, a state has
    counts for only a few treatments, and its other treatments all get the mean of those.
    """
    random = np.random.default_rng(seed)
    severity, commonness = random.normal(size=n_states), random.lognormal(0, 0.7, n_states)
    kinds = random.normal(size=(n_states, 2))
    rows = np.zeros((n_states, n_actions, n_states + 2))
    for state in range(n_states):
        apart = ((kinds - kinds[state]) ** 2).sum(axis=1) + 3 * (severity - severity[state]) ** 2
        moves = commonness * np.exp(-2 * apart)
        moves *= 0.7 / moves.sum()
        moves[state] += 0.3
        dies = expit(1.2 * severity[state] - 1.4)
        usual = np.append(0.9 * moves, [0.1 * dies, 0.1 * (1 - dies)])
        n_counted = min(n_actions, 1 + random.poisson(2 * commonness[state]))
        counts = random.multinomial(20 + random.geometric(1 / 100, n_counted), usual)
        counted = counts / counts.sum(axis=1, keepdims=True)
        rows[state] = counted.mean(axis=0)
        rows[state, random.choice(n_actions, n_counted, replace=False)] = counted
    table = {
        state: {
            action: [
                (row[to], to if to < n_states else state, float(to > n_states), to >= n_states)
                for to in np.flatnonzero(row).tolist()
            ]
            for action, row in enumerate(rows[state])
        }
        for state in range(n_states)
    }
    start = dict(enumerate(commonness / commonness.sum()))
    return mcframe.Model.from_outcomes(table, gamma=1, start=start)
