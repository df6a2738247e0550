"""What a run has learned at one moment."""

from dataclasses import dataclass

import numpy as np

from mcframe._util.arrays import Floats, Ints


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """What a run has learned and earned so far, in the world's own action numbers.

    estimates     a prediction's state values. Its `q` is all nan, and its `policy` the given one
    total_reward  the sum of all rewards
    total_return  the sum of the episodes' discounted returns
    starts        how many episodes began in each state
    regret        the sum of v* of each episode's first state, less `total_return`; nan if ungraded

    The totals are nan in a run that was begun by a release that kept none.
    """

    steps: int
    episodes: int
    q: Floats
    policy: Floats
    greedy: Ints
    visits: Ints
    estimates: Floats | None = None
    total_reward: float = np.nan
    total_return: float = np.nan
    starts: Ints | None = None
    regret: float = np.nan

    def __repr__(self) -> str:
        return f"<Snapshot after {self.steps:,} steps, {self.episodes:,} episodes>"

    @property
    def values(self) -> Floats:
        """The estimates, or the mean of q under the policy, over the actions that have a q."""
        if self.estimates is not None:
            return self.estimates
        counts = (self.policy > 0) & ~np.isnan(self.q)
        values: Floats = (self.policy * self.q).sum(axis=1, where=counts)
        if (lacks := ((self.policy > 0) & ~counts).any(axis=1)).any():
            with np.errstate(invalid="ignore"):
                values[lacks] /= self.policy.sum(axis=1, where=counts)[lacks]
        return values

    v = values
