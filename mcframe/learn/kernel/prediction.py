"""A run that estimates a fixed policy's state values, with their standard errors."""

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import PluginError
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.kernel.control import Run
from mcframe.learn.kernel.episode import Episode
from mcframe.learn.kernel.estimates import CONSTANT, FRESH
from mcframe.learn.kernel.hints import index, not_inlined
from mcframe.learn.kernel.tally import Evidence
from mcframe.messages import translatable

# Past these, a ratio's square would overflow, and a discount would be slow to multiply.
LARGEST_RATIO, LEAST_DISCOUNT = 1e140, 1e-200

NO_ACTION_VALUES = translatable(
    "run.update, run.assign and run.nudge change action values, and a prediction has none. Write "
    "`run.v`, or give samples to run.average"
)
POLICY_IS_FIXED = translatable(
    "run.forget and run.policy_changed serve a policy that improves, and a prediction's doesn't"
)


class Prediction(Run):
    """Samples go to states, and the policy never improves. `starts` take turns, if there are any.

    A first action that was chosen for the agent gives a sample of q, not of v. It goes to one more
    entry, after the states'. `uses` are the names in the algorithm's code.
    """

    def __init__(
        self,
        episode: Episode,
        action_index: ActionIndex,
        gamma: float,
        start: tuple[int, int],
        target: Floats,
        uses: set[str],
        initial: float,
    ) -> None:
        super().__init__(episode, action_index, gamma, start)
        del self.q, self.best
        takes_turns = start[0] < 0 and episode.sampler.offers_starts
        self._starts = np.flatnonzero(action_index.n_actions * takes_turns)
        self._target = action_index.pack(target)

        size = len(target) + 1
        self._initial = initial
        self._values = np.where(np.append(action_index.n_actions, 1) > 0, initial, 0.0)
        self._weights = np.zeros(size)
        self._last_episode = np.zeros(size, np.int64)
        self.v: Floats = self._values[:-1]
        self._drift = 0.0
        self._clipped = 0
        self._bootstraps = "v" in uses
        self._takes_no_samples = "v" in uses and "average" not in uses

        self._evidence = Evidence(size)
        self._ratios, self._hidden = np.zeros(len(self.rewards)), np.zeros(len(self.rewards))
        self._weighed_at = -1

    def target(self, t: int) -> float:
        if self._was_chosen(t):
            return 1.0
        return float(self._target[index(self.states[t]), index(self.actions[t])])

    def average(self, t: int, value: float, weight: float = 1.0) -> None:
        key = len(self.n_actions) if self._was_chosen(t) else int(self.states[t])
        if not abs(value) < np.inf:
            raise PluginError("a sample, or the mean of some, isn't a finite number")
        if not 0.0 <= weight < np.inf:
            raise PluginError("a sample's weight must be a number, and not negative")
        self._estimates.visits[self._episode.pairs[t]] += 1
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

    def update(self, state: int, action: int, value: float, weight: float = 1.0) -> None:
        raise PluginError(NO_ACTION_VALUES)

    def assign(self, state: int, action: int, value: float) -> None:
        raise PluginError(NO_ACTION_VALUES)

    def nudge(self, state: int, action: int, error: float) -> None:
        raise PluginError(NO_ACTION_VALUES)

    def forget(self) -> None:
        raise PluginError(POLICY_IS_FIXED)

    def policy_changed(self) -> bool:
        # Never false. With no way to return, numba could give the call no type.
        if len(self.v):
            raise PluginError(POLICY_IS_FIXED)
        return False

    def _open_episode(self) -> None:
        self._estimates.open_episode(self.episode)
        if len(self._starts):
            self._start_state = int(self._starts[self.episode % len(self._starts)])

    def _close_episode(self) -> None:
        self._evidence.close_episode()
        for t in range(self._episode.n_steps if self._takes_no_samples else 0):
            self._estimates.visits[self._episode.pairs[t]] += 1
            self._weights[self.states[t]] += 1.0

    def _move(self, key: int, value: float, weight: float) -> None:
        """Means are kept as steps toward each sample, so that `v` is always up to date."""
        estimates = self._estimates
        if estimates.average == FRESH and self._last_episode[key] != self.episode:
            self._last_episode[key], self._weights[key] = self.episode, 0.0
        self._weights[key] += weight * estimates.emphasis
        step = weight * estimates.emphasis / self._weights[key]
        if estimates.average == CONSTANT:
            step = estimates.alpha * weight
            self._clipped += int(step > 1.0 + 1e-9)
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
            ratio = min(ratio * (self.target(t) / chance), LARGEST_RATIO) if chance else 0.0
            hidden = hidden * self.gamma if hidden > LEAST_DISCOUNT else 0.0
            self._ratios[t], self._hidden[t] = ratio, hidden
