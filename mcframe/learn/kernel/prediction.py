"""What an algorithm of prediction has beyond playing: the state values of a fixed policy."""

import numpy as np

from mcframe._util.arrays import Floats, Ints, read_only
from mcframe._util.errors import PluginError
from mcframe.learn.kernel.agent import Agent
from mcframe.learn.kernel.episode import Episode
from mcframe.learn.kernel.estimates import CONSTANT, FORGIVING, FRESH, RECENT, recency
from mcframe.learn.kernel.hints import index, not_inlined
from mcframe.learn.kernel.tally import Evidence
from mcframe.learn.kernel.turns import Turns
from mcframe.learn.settings import AVERAGES, Settings

# Past these, a ratio's square would overflow, and a discount would be slow to multiply.
LARGEST_RATIO, LEAST_DISCOUNT = 1e140, 1e-200


class Prediction(Agent):
    """Samples go to states, and `starts`, if there are any, take turns.

    A first action that was chosen for the agent gives a sample of q, not of v. It goes to one more
    entry, after those of the states.
    """

    def __init__(
        self,
        episode: Episode,
        turns: Turns,
        gamma: float,
        start: tuple[int, int],
        target: Floats,
        starts: Ints,
        settings: Settings,
    ) -> None:
        super().__init__(episode, turns, gamma, start)
        size = len(target) + 1
        self._starts = starts
        self._target = target
        self._average, self._alpha = AVERAGES.index(settings.average), settings.alpha or 0.0
        self._emphasis = 1.0
        self._initial = settings.initial_v or 0.0
        self._values = np.where(np.append(self.n_actions, 1) > 0, self._initial, 0.0)
        self._weights = np.zeros(size)
        self._last_episode = np.zeros(size, np.int64)
        self._visits = np.zeros(target.size, np.int64)
        self._drift = 0.0
        self._bootstraps = settings.algo.bootstraps
        self._has_samples = False
        self._has_used_target = False
        self._evidence = Evidence(size)
        self._ratios, self._hidden = np.zeros(len(self.rewards)), np.zeros(len(self.rewards))
        self._weighed_at = -1
        self.visits: Ints = read_only(self._visits.reshape(target.shape))

    @property
    def v(self) -> Floats:
        """An algorithm that uses estimates bootstraps, whether or not it has declared that."""
        self._bootstraps = True
        return self._values[: len(self.n_actions)]

    def target(self, t: int) -> float:
        self._has_used_target = True
        return self._target_chance(t)

    def average(self, t: int, value: float, weight: float = 1.0) -> None:
        key = len(self.n_actions) if self._was_chosen(t) else int(self.states[t])
        if not abs(value) < np.inf:
            raise PluginError("a sample, or the mean of some, isn't a finite number")
        if not 0.0 <= weight < np.inf:
            raise PluginError("a sample's weight must be a number, and not negative")
        self._visits[self._episode.pairs[t]] += 1
        self._has_samples = True
        if weight > 0.0:
            self._move(key, value, weight)
        # Before the episode is over, a sample can't be a whole return.
        self._bootstraps |= not self.over
        if not self._bootstraps:
            if self._weighed_at != self._clock.steps:
                self._weigh()
            self._evidence.values.add(key, value, weight)
            self._evidence.ratios.add(key, self._ratios[t], 1.0)
            self._evidence.hidden.add(key, self._hidden[t], self._ratios[t])

    def improve(self) -> float:
        drift, self._drift = self._drift, 0.0
        return drift

    def _target_chance(self, t: int) -> float:
        if self._was_chosen(t):
            return 1.0
        return float(self._target[index(self.states[t]), index(self.actions[t])])

    def _open_episode(self) -> None:
        if self._average == RECENT or self._average == FORGIVING:
            self._emphasis = recency(self.episode)
        if len(self._starts):
            self._start_state = int(self._starts[self.episode % len(self._starts)])

    def _close_episode(self) -> None:
        self._evidence.close_episode()
        # An algorithm that writes `v` itself gives no samples, so its steps are counted instead.
        for t in range(self._episode.n_steps if self._bootstraps and not self._has_samples else 0):
            self._visits[self._episode.pairs[t]] += 1
            self._weights[self.states[t]] += 1.0

    def _move(self, key: int, value: float, weight: float) -> None:
        """Means are kept as steps toward each sample, so that `v` is always up to date."""
        if self._average == FRESH and self._last_episode[key] != self.episode:
            self._last_episode[key], self._weights[key] = self.episode, 0.0
        self._weights[key] += weight * self._emphasis
        step = weight * self._emphasis / self._weights[key]
        if self._average == CONSTANT:
            step = self._alpha * weight
            if step > 1.0 + 1e-9:
                raise PluginError(
                    "α times an importance ratio is over 1, so the estimate would overshoot. "
                    "Lower --alpha, or use --average mean"
                )
        before = self._values[key]
        self._values[key] = value if step >= 1.0 else before + step * (value - before)
        self._drift = max(self._drift, float(abs(self._values[key] - before)))

    @not_inlined
    def _weigh(self) -> None:
        """From each step on: the importance ratio, and the discount that is left at the cut."""
        self._weighed_at = self._clock.steps
        ratio, hidden = 1.0, 0.0 if self.ended else 1.0
        self._evidence.was_cut_in[self._episode.state] |= not self.ended
        for t in range(self._episode.n_steps - 1, -1, -1):
            chance = self.chance(t)
            ratio = min(ratio * (self._target_chance(t) / chance), LARGEST_RATIO) if chance else 0.0
            hidden = hidden * self.gamma if hidden > LEAST_DISCOUNT else 0.0
            self._ratios[t], self._hidden[t] = ratio, hidden
