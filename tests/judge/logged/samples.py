"""Logs whose answers can be worked out by hand."""

import numpy as np
import pandas as pd


def table_of(episodes, **more):
    """From lists of (state, action, reward)."""
    rows = [(n, *step) for n, steps in enumerate(episodes) for step in steps]
    table = pd.DataFrame(rows, columns=["episode", "state", "action", "reward"])
    return table.assign(terminated=table.episode != table.episode.shift(-1), **more)


def two_steps(n, seed=0, has_memory=False):
    """In `a` and then in `b`, `left` has chance 0.7. Always going right earns 1 + 2.

    With `has_memory`, the second reward is paid only after a first `right`. Then that policy
    still earns 3, and a model of these states says 1 + 2 × 0.3.
    """
    rng = np.random.default_rng(seed)
    right = rng.random((n, 2)) < 0.3
    paid = right * [1.0, 2.0]
    paid[:, 1] *= right[:, 0] | (not has_memory)
    return pd.DataFrame(
        {
            "episode": np.repeat(range(n), 2),
            "state": ["a", "b"] * n,
            "action": np.where(right, "right", "left").ravel(),
            "reward": (paid + rng.normal(0, 0.5, (n, 2))).ravel(),
            "terminated": [False, True] * n,
            "probability": np.where(right, 0.3, 0.7).ravel(),
        }
    )


def clinic(n, seed=0):
    """The sicker are treated more often. Treating all earns E[0.5 − 4 × risk] = −1.5."""
    rng = np.random.default_rng(seed)
    risk = rng.random(n)
    treated = rng.random(n) < 0.1 + 0.8 * risk
    return pd.DataFrame(
        {
            "risk": risk,
            "age": rng.integers(20, 90, n),
            "action": np.where(treated, "treat", "wait"),
            "reward": 0.5 * treated - 4 * risk + rng.normal(0, 0.1, n),
        }
    )


def codes(result):
    return [finding.code for finding in result.findings.verdict]


def covers(interval, value):
    return interval[0] <= value <= interval[1]
