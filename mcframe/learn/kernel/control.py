"""What an algorithm of control has beyond playing: action values, and a policy to improve."""

import numpy as np

from mcframe._util.arrays import Floats, Ints, read_only
from mcframe.learn.kernel.agent import Agent
from mcframe.learn.kernel.episode import Episode
from mcframe.learn.kernel.focused_starts import FocusedStarts
from mcframe.learn.kernel.hints import index, not_inlined
from mcframe.learn.kernel.improving import ImprovingPolicy
from mcframe.learn.kernel.optimism import Optimism
from mcframe.learn.kernel.paired_starts import PairedStarts
from mcframe.learn.kernel.turns import Turns

# A schedule moves on in ticks of this share of the budget, so that rows are seldom filled anew.
TICK = 1 / 4096


class Control(Agent):
    def __init__(
        self,
        episode: Episode,
        turns: Turns,
        gamma: float,
        start: tuple[int, int],
        policy: ImprovingPolicy,
        focus: float,
        paired: PairedStarts,
        optimism: Optimism,
    ) -> None:
        super().__init__(episode, turns, gamma, start)
        self._policy = policy
        self._estimates = policy.estimates
        self._focus = FocusedStarts(episode, policy, focus, gamma)
        self._paired = paired
        self._optimism = optimism
        self._row_before = np.zeros(policy.width)
        self._whole_policy = np.zeros(policy.probabilities.shape)
        self.q: Floats = policy.q
        self.visits: Ints = policy.visits
        self.best: Ints = read_only(policy.best.view(np.int32))

    def exploring_start(self) -> tuple[int, int]:
        if self._paired.is_on:
            return self._paired_start()
        if self._focus.is_due(self.episode):
            return self._focus.choose()
        return self.pair_in_turn(self.episode - self._focus.starts)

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
        return 0.0 if self._paired.holds_improvement() else self._policy.improve()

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

    @not_inlined
    def _paired_start(self) -> tuple[int, int]:
        paired = self._paired
        if not paired.is_open():
            if self._focus.is_due(paired.rounds):
                state = self._focus.choose()[0]
            else:
                state = self.pair_in_turn(paired.turn)[0]
                paired.turn += int(self.n_actions[state])
            paired.open(state, self.episode)
        return paired.next_start()

    def _start_from(self, state: int, action: int) -> None:
        if self._estimates.forgives:
            self._estimates.forgive(self._pair(state, action), action == self._policy.best[state])

    def _open_episode(self) -> None:
        # Only after an improvement, so that a batch has one set of pairs.
        if self._policy.has_moved:
            self.n_pairs = self._turns.widen(self.episode)
        self._policy.keep_time(self.progress, TICK)
        self._estimates.open_episode(
            self._paired.first_episode if self._paired.is_open() else self.episode
        )

    def _close_episode(self) -> None:
        if self._paired.is_out:
            self._paired.close_episode()
        if self._focus.action == self.actions[0]:
            self._focus.move_on()
        if self._optimism.errors:
            self._optimism.close_episode()

    @not_inlined
    def _write_policy(self) -> None:
        policy = self._policy
        for state in range(len(self._whole_policy)):
            row = self._whole_policy[state, : policy.n_actions[state]]
            if policy.is_improved[state]:
                policy.report(state, row, self._clock.progress())
            else:
                for action in range(len(row)):
                    row[action] = policy.probabilities[state, action]

    def _pair(self, state: int, action: int) -> int:
        self._check(state, action)
        return index(state * self._policy.width + action)
