"""A policy's value, from the returns of fresh episodes."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcframe._util.arrays import Floats, Ints
from mcframe.judge.sampled.counts import Counts
from mcframe.judge.sampled.estimate import Ends, Estimate
from mcframe.judge.sampled.intervals import mean_interval
from mcframe.judge.sampled.kernel import FIRST, HIGHEST, IS_CUT, LENGTH, LOWEST, RETURN, TOTAL
from mcframe.judge.sampled.samplers import Sampler
from mcframe.learn.defaults import fade

# Episodes are cut so that at least so many fit a budget.
FEWEST_EPISODES, MOST_EPISODES = 20, 1_000_000
# A few episodes of this length tell whether the policy's episodes end.
PROBES, PROBE_STEPS = 3, 10_000
NO_RANGE = math.inf, -math.inf


@dataclass(frozen=True, eq=False)
class Returns:
    """`rows` has a row for each episode. The judge cut those that lasted `horizon` steps."""

    rows: Floats
    counts: Counts
    gamma: float
    limit: int | None
    horizon: int

    @cached_property
    def n_cut(self) -> int:
        return int(self._is_cut.sum())

    @property
    def first_states(self) -> Ints:
        return self.rows[:, FIRST].astype(np.int64)

    @cached_property
    def reward_range(self) -> Ends:
        lowest, highest = self.rows[:, LOWEST], self.rows[:, HIGHEST]
        return float(lowest.min(initial=np.inf)), float(highest.max(initial=-np.inf))

    @property
    def has_value(self) -> bool:
        """Undiscounted, nothing bounds what a cut hides."""
        return len(self.rows) > 0 and not (self.gamma == 1 and self.n_cut)

    def estimate(self, reward_range: Ends = NO_RANGE, surprises: Ends = NO_RANGE) -> Estimate:
        """What other samples have shown widens the intervals, as if one more return had had it.

        That is a reward of `reward_range`, or a step that moves a return by one of the `surprises`.
        """
        if not self.has_value:
            return Estimate(episodes=len(self.rows))
        shifts, totals = widest(self._shifts(reward_range), surprises), self.rows[:, TOTAL]
        value, interval = _mean(*self._completed, shifts)
        reward, ends = (None, None) if self.n_cut else _mean(totals, totals, totals, shifts)
        return Estimate(
            value=value,
            interval=interval,
            reward=reward,
            reward_interval=ends,
            episodes=len(self.rows),
        )

    def less(self, other: "Returns") -> tuple[float | None, Ends | None]:
        """The difference in value and its interval, from episodes that had the same seeds."""
        if not (self.has_value and other.has_value):
            return None, None
        n = min(len(self.rows), len(other.rows))
        (low, own, high), (their_low, theirs, their_high) = (
            [column[:n] for column in one._completed] for one in (self, other)
        )
        (down, up), (their_down, their_up) = self._shifts(NO_RANGE), other._shifts(NO_RANGE)
        shifts = min(down, -their_up), max(up, -their_down)
        return _mean(low - their_high, own - theirs, high - their_low, shifts)

    @cached_property
    def _is_cut(self) -> Floats:
        return self.rows[:, IS_CUT] * (self.horizon != self.limit)

    @cached_property
    def _mean_reward(self) -> float:
        return float(self.rows[:, TOTAL].sum() / self.rows[:, LENGTH].sum())

    @cached_property
    def _completed(self) -> tuple[Floats, Floats, Floats]:
        """Each return, if its steps after a cut paid the lowest, the mean or the highest reward."""
        gains, (lowest, highest) = self.rows[:, RETURN], self.reward_range
        if not self.n_cut:
            return gains, gains, gains
        left = self.gamma**self.horizon - self.gamma ** (self.limit or math.inf)
        hidden = self._is_cut * left / (1 - self.gamma)
        low, high = gains + hidden * min(lowest, 0), gains + hidden * max(highest, 0)
        return low, gains + hidden * self._mean_reward, high

    def _shifts(self, reward_range: Ends) -> Ends:
        """How far one extreme reward in place of a usual one would move a return."""
        lowest, highest = widest(self.reward_range, reward_range)
        return lowest - self._mean_reward, highest - self._mean_reward


def play(
    sampler: Sampler, budget: int, seeds: Ints | None = None, with_counts: bool = False
) -> Returns:
    """Episodes of the policy that `sampler` follows, within a budget of steps."""
    before = sampler.steps
    horizon = _horizon(sampler, budget)
    seeds = sampler.seeds(min(budget, MOST_EPISODES)) if seeds is None else seeds
    rows, counts = sampler.episodes(seeds, horizon, budget - (sampler.steps - before), with_counts)
    return Returns(rows, counts, sampler.gamma, sampler.limit, horizon)


def widest(*ranges: Ends) -> Ends:
    return min(low for low, _ in ranges), max(high for _, high in ranges)


def _horizon(sampler: Sampler, budget: int) -> int:
    """To the world's limit or the episodes' end if that is affordable, else until γ has faded."""
    most, limit = max(1, budget // FEWEST_EPISODES), sampler.limit
    if limit and (limit <= most or sampler.gamma == 1):
        return min(limit, max(1, budget))
    if sampler.gamma == 1:
        # One cut episode would leave no value at all.
        return max(most, min(budget // 4, PROBE_STEPS))
    negligible = min(max(10 / max(1, budget), 1e-7), 1e-3)
    short, long = min(max(1, fade(sampler.gamma, negligible)), most), min(PROBE_STEPS, most)
    probes = (sampler.episodes(sampler.seeds(1), long, long).rows for _ in range(PROBES))
    return short if short >= long or any(rows[:, IS_CUT].any() for rows in probes) else long


def _mean(low: Floats, usual: Floats, high: Floats, shifts: Ends) -> tuple[float, Ends | None]:
    """Each sample is known to lie between `low` and `high`."""
    mean = float(usual.mean().clip(usual.min(), usual.max()))
    below = mean_interval(low, mean + shifts[0], mean + shifts[1])
    above = below if high is low else mean_interval(high, mean + shifts[0], mean + shifts[1])
    return mean, None if math.isnan(below.low) else (min(below.low, mean), max(above.high, mean))
