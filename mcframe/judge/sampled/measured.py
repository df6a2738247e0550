"""A model that is measured from counted transitions, and other models that they could come from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe.judge.exact.dynamics import Dynamics
from mcframe.judge.exact.routes import Routes
from mcframe.judge.sampled.counts import END, Counts
from mcframe.worlds.model.model import Model
from mcframe.worlds.process import MAX_REWARD

# What stands for "for ever", at γ = 1 with no limit.
ENDLESS = 1e6
Leaning = Literal["low", "high"]


class Outcomes(NamedTuple):
    weight: Floats
    next_state: Ints
    reward: Floats


@dataclass(frozen=True, eq=False)
class Measured:
    """`starts` counts the episodes that began in each state, and `available` marks A(s).

    `reward_range` may hold the least and the greatest reward that other samples have shown.

    Beside the outcomes that were seen, each pair has a spare one. In a resample it stands for what
    the pair's samples have missed. An untried pair has no other, and ends with a lump sum.
    """

    counts: Counts
    starts: Floats
    available: Bools
    gamma: float
    limit: int | None = None
    reward_range: tuple[float, float] = (np.inf, -np.inf)

    @cached_property
    def samples(self) -> Floats:
        """By state, then action."""
        return self.counts.by_pair(self.available.shape)

    @cached_property
    def untried(self) -> Bools:
        return np.asarray(self.available & (self.samples == 0))

    def model(self, leaning: Leaning = "low", errors: float = 0.0) -> Model:
        """Each outcome has the share that it was seen with, and its mean reward.

        An untried pair pays the lowest or the highest reward for ever, as `leaning` says. Rewards
        are raised by so many standard `errors`.
        """
        counts, shape = self.counts, self.available.shape
        seen = Outcomes(counts.n, counts.next_state, counts.mean + errors * self._errors)
        spare = Outcomes(self.untried.astype(np.float64), np.full(shape, END), np.zeros(shape))
        return self._model(seen, spare, self.starts, leaning)

    def resamples(
        self, values: Floats, hopeful: Bools, rng: np.random.Generator
    ) -> Iterator[tuple[Model, Model]]:
        """A Bayesian bootstrap: models without end, each once leaning low and once high.

        Each pair gets one more sample. That is the best outcome that any action of its state has
        had if the pair is `hopeful`, and otherwise the worst. `values` rank the outcomes.
        """
        counts, has_spare = self.counts, self.available & ~self._free_loops
        extremes = zip(self._extreme(values, 1), self._extreme(values, -1), strict=True)
        after, paid = (np.where(hopeful, best[:, None], worst[:, None]) for best, worst in extremes)
        while True:
            noise = self._errors * rng.standard_t(np.maximum(counts.n - 1, 3))
            seen = Outcomes(rng.standard_gamma(counts.n), counts.next_state, counts.mean + noise)
            spare = Outcomes(rng.standard_exponential(after.shape) * has_spare, after, paid)
            drawn = seen, spare, rng.standard_gamma(self.starts)
            low = self._model(*drawn, "low")
            yield low, self._model(*drawn, "high") if self.untried.any() else low

    def surprises(self, values: Floats, pairs: Bools) -> tuple[float, float]:
        """The least and the greatest r + γv(s') − v(s) that these pairs have shown."""
        counts = self.counts
        with np.errstate(invalid="ignore"):
            change = self._later(values) - values[counts.state]
        counted = pairs[counts.state, counts.action] & np.isfinite(change)
        down = (counts.lowest + change).min(where=counted, initial=0) - self._beyond(-1)
        return down, (counts.highest + change).max(where=counted, initial=0) + self._beyond(1)

    def _later(self, values: Floats) -> Floats:
        after = self.counts.next_state
        return self.gamma * np.where(after == END, 0, values[after])

    def _beyond(self, sign: int) -> float:
        """How far a reward that was seen elsewhere lies past all these. It may be any pair's."""
        rewards = self.counts.highest if sign > 0 else self.counts.lowest
        return max(0.0, sign * self.reward_range[sign > 0] - float((sign * rewards).max()))

    @cached_property
    def _errors(self) -> Floats:
        """Of each outcome's mean reward. One that was seen once borrows its pair's scatter."""
        counts, pairs = self.counts, self._pairs
        pooled = np.bincount(pairs, counts.scatter) / np.bincount(pairs, counts.n - 1).clip(1)
        variance = np.where(counts.n > 1, counts.scatter / (counts.n - 1).clip(1), pooled[pairs])
        return np.asarray(np.sqrt(variance / counts.n))

    @cached_property
    def _pairs(self) -> Ints:
        return np.asarray(self.counts.state * self.available.shape[1] + self.counts.action)

    @cached_property
    def _free_loops(self) -> Bools:
        """Pairs that can be repeated for ever at no cost, which makes any spare outcome certain."""
        if self.gamma < 1 or self.limit:
            return np.zeros_like(self.available)
        dynamics = Dynamics(self.model())
        return Routes(dynamics).lasting(self.available & ~dynamics.can_end & ~dynamics.pays)

    def _for_ever(self, leaning: Leaning) -> float:
        steps = min(1 / (1 - self.gamma) if self.gamma < 1 else ENDLESS, self.limit or np.inf)
        if leaning == "low":
            return float(steps * min(self.counts.lowest.min(initial=0), self.reward_range[0]))
        return float(steps * max(self.counts.highest.max(initial=0), self.reward_range[1]))

    def _extreme(self, values: Floats, sign: int) -> tuple[Ints, Floats]:
        """By state, the next state and the reward of the step with the greatest ±(r + γv(s'))."""
        counts, rewards = self.counts, self.counts.highest if sign > 0 else self.counts.lowest
        order = np.lexsort((sign * (rewards + self._later(np.nan_to_num(values))), counts.state))
        last = order[np.searchsorted(counts.state, np.arange(len(values)), "right") - 1]
        return counts.next_state[last], rewards[last] + sign * self._beyond(sign)

    @cached_property
    def _layout(self) -> tuple[Ints, Ints, Ints]:
        """The order of the seen and the spare outcomes, their pairs, and each pair's offset."""
        pairs = np.concatenate([self._pairs, np.flatnonzero(self.available)])
        order, sizes = pairs.argsort(kind="stable"), np.bincount(pairs, None, self.available.size)
        return order, pairs[order], np.append(0, sizes.cumsum())

    def _model(self, seen: Outcomes, spare: Outcomes, starts: Floats, leaning: Leaning) -> Model:
        order, pairs, offsets = self._layout
        spare = spare._replace(
            next_state=np.where(self.untried, END, spare.next_state),
            reward=np.where(self.untried, self._for_ever(leaning), spare.reward),
        )
        weight, next_state, reward = (
            np.append(own, more[self.available])[order]
            for own, more in zip(seen, spare, strict=True)
        )
        return Model(
            gamma=self.gamma,
            actions=[*map(str, range(self.available.shape[1]))],
            limit=self.limit,
            start=starts / starts.sum(),
            offsets=offsets,
            probability=weight / np.bincount(pairs, weight)[pairs],
            next_state=next_state.clip(0),
            reward=reward.clip(-MAX_REWARD, MAX_REWARD),
            ends=next_state == END,
        )
