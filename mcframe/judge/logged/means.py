"""The logged policy's values, as means of the returns that follow each state."""

from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.judge.logged.model import Values
from mcframe.worlds.log.episodes import Episodes


class Means(NamedTuple):
    estimates: Floats
    standard_errors: Floats


def visit_means(values: Values, every_visit: bool) -> Means:
    """The visits of one episode are alike, so a standard error takes them as one sample."""
    model, episodes, n = values.model, values.model.episodes, values.model.shape[0] - 1
    returns = returns_of(values.completed_rewards(), episodes, model.gamma)
    # Sorted by state, the visits of each episode lie together, and its first comes first.
    order = episodes.states.astype(np.min_scalar_type(n)).argsort(kind="stable")
    states = episodes.states[order]
    owners = np.repeat(np.arange(len(episodes), dtype=np.int32), episodes.lengths)[order]
    firsts = np.flatnonzero(
        np.append(True, (states[1:] != states[:-1]) | (owners[1:] != owners[:-1]))
    )
    if every_visit:
        totals, visits = np.add.reduceat(returns[order], firsts), np.diff(firsts, append=len(order))
    else:
        order = order[firsts]
        totals, visits = returns[order], np.ones(len(firsts), np.int8)
    states = states[firsts]
    with np.errstate(invalid="ignore", divide="ignore"):
        samples, met = np.bincount(states, visits, n), np.bincount(states, None, n)
        means = np.bincount(states, totals, n) / samples
        scatter = np.bincount(states, (totals - visits * means[states]) ** 2, n)
        errors = np.where(met > 1, np.sqrt(scatter * met / (met - 1)) / samples, np.nan)
        if not episodes.ended.all():
            # The values that complete cut episodes are about as uncertain as these means.
            is_cut = np.repeat(~episodes.ended, episodes.lengths)[order]
            tails = is_cut * model.gamma ** episodes.steps_left()[order]
            errors /= 1 - np.bincount(episodes.states[order], tails, n) / samples
    return Means(means, np.where(np.isfinite(errors), errors, np.nan))


def returns_of(rewards: Floats, episodes: Episodes, gamma: float) -> Floats:
    """Each step's return, in place. Every pass doubles the number of rewards that it holds."""
    left, span = episodes.steps_left(), 1
    while span < episodes.lengths.max() and gamma**span > 1e-30:
        np.add(
            rewards[:-span],
            gamma**span * rewards[span:],
            rewards[:-span],
            where=left[:-span] > span,
        )
        span *= 2
    return rewards
