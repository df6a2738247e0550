"""Tells near-ties, which sampling can't yet resolve, from real mistakes."""

import numpy as np

from mcframe._util.arrays import Bools
from mcframe.judge.exact.grading import Grader
from mcframe.learn.snapshot import Snapshot

# A near-tie loses less than so many standard errors, and than this share of a return's deviation.
ERRORS, SMALL = 3.0, 0.1
# When episode k weighs k⁴, n samples tell as much as this share of n equal ones.
RECENT_SHARE = 9 / 25


def near_ties(last: Snapshot, average: str, grader: Grader) -> Bools:
    """Where the greedy action is worse than the best, but by little, and by less than the noise.

    The noise is that of the optimal policy's returns, so a world without chance has no near-ties.
    """
    states, best = np.arange(len(last.greedy)), grader.optimum
    regret = best.regret[states, last.greedy]
    counts = np.stack(
        [last.visits[states, last.greedy], np.where(best.best, last.visits, 0).max(axis=1)]
    )
    share = RECENT_SHARE if average in ("recent", "forgiving") else 1.0
    error = np.sqrt((1 / (share * counts.clip(1))).sum(axis=0))
    noise = grader.deviations() * np.minimum(SMALL, ERRORS * error)
    return np.asarray((regret > 0) & (regret <= noise) & counts.all(axis=0))
