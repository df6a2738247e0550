"""What a run on a log says of its policy."""

from dataclasses import dataclass, replace

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.judge.sampled.estimate import Ends, Estimate
from mcframe.worlds.log.episodes import Episodes

SAFE = "safe"
"""What learns from a log by default. Unlike the others, its policy may be stochastic."""


@dataclass(frozen=True, kw_only=True)
class LoggedEstimate(Estimate):
    """From episodes that were held out, with what the logged policy earned in the same ones."""

    logged_value: float | None = None
    logged_interval: Ends | None = None


def pooled(held: Episodes, policy: Floats, logged: Floats) -> tuple[Episodes, Floats]:
    """Where `policy` is the logged one, the episodes follow it even if they miss an action of it.

    In such a state, all their actions count as the first, and the policy takes that one.
    """
    tried = np.zeros(policy.shape, np.bool_)
    tried[held.states, held.actions] = True
    is_pooled = (policy == logged).all(axis=1) & tried.any(axis=1) & (policy * ~tried).any(axis=1)
    steps = is_pooled[held.states]
    chances = None if held.probabilities is None else np.where(steps, 1, held.probabilities)
    return (
        replace(held, actions=np.where(steps, 0, held.actions), probabilities=chances),
        np.where(is_pooled[:, None], np.arange(policy.shape[1]) == 0, policy),
    )
