"""The algorithm's view of a run. `mcframe.plugin.Run` documents it; this checks and delegates."""

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints, read_only
from mcframe._util.errors import PluginError
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.kernel.episode import Episode
from mcframe.learn.kernel.focused_starts import FocusedStarts
from mcframe.learn.kernel.hints import index
from mcframe.learn.kernel.samplers import ENDS
from mcframe.plugin.protocol import ANY


class Run:
    def __init__(
        self,
        episode: Episode,
        action_index: ActionIndex,
        gamma: float,
        start: tuple[int, int],
        focus: float = 0.0,
    ) -> None:
        policy = episode.policy
        self._episode = episode
        self._policy = policy
        self._estimates = policy.estimates
        self._clock = episode.clock
        self._start_state, self._start_action = start
        self._first_action = ANY
        self._is_first_chosen = False
        self._turns = action_index.shuffled_pairs(int(policy.rng.counter[0]))
        self._focus = FocusedStarts(episode, focus, gamma)
        self._rows = read_only(policy.probabilities)
        self._row_before = np.zeros(policy.width)

        self.gamma = gamma
        self.episode = 0
        self.progress = 0.0
        self.n_pairs = len(self._turns)
        self.n_actions: Ints = read_only(action_index.n_actions)
        self.q: Floats = policy.q
        self.visits: Ints = policy.visits
        self.best: Ints = read_only(policy.best.view(np.int32))
        self.states: Ints = read_only(episode.states)
        self.actions: Ints = read_only(episode.actions)
        self.rewards: Floats = read_only(episode.rewards)
        self.is_sample: Bools = read_only(episode.is_sample)
        self.over = True
        self.ended = False

    def rollout(self, state: int = ANY, action: int = ANY) -> int:
        state = self.begin(state)
        if action != ANY:
            self._first_action, self._is_first_chosen = int(action), True
            if self._estimates.forgives:
                self._estimates.forgive(
                    self._pair(state, action), action == self._policy.best[state]
                )
        self._walk(self.act(state), self._episode.horizon.steps)
        self._episode.mark_samples()
        return self._episode.n_steps

    def pair_in_turn(self, turn: int) -> tuple[int, int]:
        return divmod(int(self._turns[turn % len(self._turns)]), self._policy.width)

    def exploring_start(self) -> tuple[int, int]:
        if self._focus.is_due(self.episode):
            return self._focus.choose()
        return self.pair_in_turn(self.episode - self._focus.starts)

    def begin(self, state: int = ANY) -> int:
        self._first_action = ANY
        if state == ANY:
            state, self._first_action = self._start_state, self._start_action
        self._is_first_chosen = self._first_action != ANY
        state = self._episode.sampler.start(state)
        self._check(state, 0)
        self._episode.begin(int(state))
        self.over = self.ended = False
        return state

    def act(self, state: int) -> int:
        self._check(state, 0)
        if self._is_first_chosen and self._episode.n_steps == 0 and state == self._episode.state:
            return self._first_action
        return self._policy.act(index(state))

    def step(self, action: int) -> tuple[float, int]:
        t = self._episode.n_steps
        if self._episode.is_over():
            raise PluginError("run.step was called outside an episode; see run.begin and run.over")
        self._walk(action, t + 1)
        return self.rewards[index(t)], self._episode.state

    def policy(self, state: int) -> Floats:
        self._check(state, 0)
        self._policy.look_up(state)
        return self._rows[state, : self.n_actions[state]]

    def chance(self, t: int) -> float:
        if self._was_chosen(t):
            return 1.0
        return self._policy.chance(t, self.states[t], self.actions[t])

    def target(self, t: int) -> float:
        return 1.0 if self._was_chosen(t) or self.actions[t] == self.best[self.states[t]] else 0.0

    def average(self, t: int, value: float, weight: float = 1.0) -> None:
        self._check_step(t)
        episode = self._episode
        self._estimates.add(index(episode.states[t]), index(episode.pairs[t]), value, weight)

    def update(self, state: int, action: int, value: float, weight: float = 1.0) -> None:
        self._estimates.add(state, self._pair(state, action), value, weight)

    def assign(self, state: int, action: int, value: float) -> None:
        pair = self._pair(state, action)
        self._estimates.count(state, pair)
        self._estimates.forget(pair)
        self._estimates.q[pair] = value

    def nudge(self, state: int, action: int, error: float) -> None:
        self._estimates.nudge(state, self._pair(state, action), error)

    def improve(self) -> float:
        return self._policy.improve()

    def forget(self) -> None:
        for pair in range(len(self._estimates.q)):
            self._estimates.forget(pair)

    def policy_changed(self) -> bool:
        policy = self._policy
        policy.keep_time(self._clock.progress(), 0.0)
        changed = False
        for state in range(len(self.n_actions)):
            n = self.n_actions[state]
            for action in range(n):
                self._row_before[action] = policy.probabilities[state, action]
            if n:
                policy.refill(state)
            for action in range(n):
                changed |= self._row_before[action] != policy.probabilities[state, action]
        return changed

    def stop(self) -> None:
        self._clock.is_stable = True

    def random(self) -> float:
        return self._policy.rng.uniform()

    def _open_episode(self) -> None:
        self._estimates.open_episode(self.episode)

    def _close_episode(self) -> None:
        if self._focus.is_out:
            self._focus.move_on()

    def _was_chosen(self, t: int) -> bool:
        self._check_step(t)
        return t == 0 and self._is_first_chosen

    def _walk(self, action: int, until: int) -> None:
        self._check(self._episode.state, action)
        self._episode.walk(int(action), until)
        self.over, self.ended = self._episode.is_over(), self._episode.fate == ENDS

    def _pair(self, state: int, action: int) -> int:
        self._check(state, action)
        return index(state * self._policy.width + action)

    def _check(self, state: int, action: int) -> None:
        if not (0 <= state < len(self.n_actions) and 0 <= action < self.n_actions[state]):
            raise PluginError("run was given a terminal state, or no such state or action exists")

    def _check_step(self, t: int) -> None:
        if not 0 <= t < self._episode.n_steps:
            raise PluginError("run was given a step t that the episode doesn't have")
