"""The episode in hand, and the clock that counts episodes and steps against the budget."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcframe._util.arrays import Floats, read_only
from mcframe.learn.defaults import fade
from mcframe.learn.kernel.bound import Bound
from mcframe.learn.kernel.hints import index, not_inlined
from mcframe.learn.kernel.horizon import Horizon
from mcframe.learn.kernel.policy import Policy
from mcframe.learn.kernel.reward_totals import RewardTotals
from mcframe.learn.kernel.samplers import Sampler
from mcframe.worlds.process import ENDS, GOES_ON

UNLIMITED = 2**63 - 1


class Clock:
    def __init__(self, steps: int | None, episodes: int | None) -> None:
        self.max_steps = steps or UNLIMITED
        self.max_episodes = min(episodes or UNLIMITED, UNLIMITED)
        self.steps = 0
        self.episodes = 0
        self.cut_episodes = 0
        self.is_stable = False
        self.pause_at_episode = UNLIMITED

    def is_over(self) -> bool:
        return self.is_stable or self.steps >= self.max_steps or self.episodes >= self.max_episodes

    def progress(self) -> float:
        by_steps = float(self.steps) / float(self.max_steps)
        return min(1.0, max(by_steps, float(self.episodes) / float(self.max_episodes)))


class Episode:
    """The first `length` steps may give samples; `tail` more only complete their returns."""

    def __init__(
        self,
        sampler: Sampler,
        policy: Policy,
        clock: Clock,
        visit: Bound,
        *,
        length: int,
        tail: int,
        gamma: float,
        by_state: bool,
        adapts: bool,
    ) -> None:
        self.sampler = sampler
        self.policy = policy
        self.clock = clock
        self.visit = visit
        self.width = policy.width
        self.length = length
        self.horizon = Horizon(length, tail, int(policy.n_actions.sum()), adapts)
        self.states = _buffer(length + tail, np.int32, lane=0)
        self.actions = _buffer(length + tail, np.int32, lane=1)
        self.pairs = _buffer(length + tail, np.int32, lane=2)
        self.rewards = _buffer(length + tail, np.float64, lane=3)
        self.discounts = _discounts(gamma, length + tail)
        self.totals = RewardTotals(len(policy.n_actions), min(clock.max_episodes, clock.max_steps))
        self.is_sample = np.zeros(length + tail, np.bool_)
        self.keys = read_only(self.states if by_state else self.pairs)
        self.random = np.zeros(length if "random" in visit.inputs else 0)
        self.n_steps = 0
        self.n_marked = 0
        self.state = 0
        self.fate = ENDS
        # Whether it has the same luck as the last episode, and may then join that one's path.
        self.follows_last = self.meets = False

    def begin(self, state: int) -> None:
        self.state = state
        self.n_steps = 0
        self.fate = GOES_ON
        self.totals.starts[index(state)] += 1
        if self.horizon.adapts and not self.follows_last:
            self.horizon.plan(self.clock.steps)

    def is_over(self) -> bool:
        return self.fate != GOES_ON or self.n_steps == self.horizon.steps

    def walk(self, first_action: int, until: int) -> None:
        """Take `first_action`, then follow the policy to the end, or up to step `until`."""
        t, state, action = index(self.n_steps), index(self.state), first_action
        earned, discounted = self.totals.in_episode, self.totals.total_return
        while True:
            pair = index(state * self.width + action)
            self.states[t], self.actions[t], self.pairs[t] = state, action, pair
            self.policy.note(t, pair)
            state, reward, fate = self.sampler.step(pair)
            self.rewards[t] = reward
            earned += reward
            discounted += self.discounts[min(t, len(self.discounts) - 1)] * reward
            t = index(t + 1)
            if fate != GOES_ON or t == until:
                break
            action = self.policy.act(state)
        self.totals.in_episode, self.totals.total_return = float(earned), float(discounted)
        self.clock.steps += t - self.n_steps
        self.n_steps, self.state, self.fate = t, state, fate
        if fate != ENDS and self.is_over():
            self.clock.cut_episodes += 1
        if self.horizon.adapts and fate == ENDS:
            self.horizon.note_ending(t)

    @not_inlined
    def replay(self, first_action: int, last: tuple[int, int, int]) -> None:
        """As `walk`, over the last episode's steps, which had the same random numbers.

        Once it is in the same state at the same time, the rest would be the same, so it is kept.
        `last` is how many steps that episode had, its final state and its fate.
        """
        t, state, action, fate = 0, index(self.state), first_action, GOES_ON
        while fate == GOES_ON and t < self.horizon.steps:
            if t and t < last[0] and state == self.states[t]:
                break
            action = self.policy.act(state) if t else first_action
            pair = index(state * self.width + action)
            self.states[t], self.actions[t], self.pairs[t] = state, action, pair
            self.policy.note(t, pair)
            state, self.rewards[t], fate = self.sampler.step(pair)
            t += 1
        self.clock.steps += t
        if fate == GOES_ON and t < last[0]:
            t, state, fate = last
        self.n_steps, self.state, self.fate = t, state, fate
        self.clock.cut_episodes += fate != ENDS
        earned = 0.0
        for step in range(t):
            earned += self.rewards[step]
        self.totals.in_episode += earned
        self.totals.total_return += self.first_return()

    def first_return(self) -> float:
        """The discounted sum of its rewards."""
        g = 0.0
        for t in range(self.n_steps):
            g += self.discounts[min(t, len(self.discounts) - 1)] * self.rewards[t]
        return g

    def mark_samples(self) -> None:
        for t in range(self.n_marked):
            self.is_sample[t] = False
        self.n_marked = n = min(self.n_steps, self.length)
        for t in range(min(n, len(self.random))):
            self.random[t] = self.policy.rng.uniform()
        # The clock's steps differ for each rollout, even where one episode makes several.
        self.visit.call(self.is_sample[:n], self.keys[:n], self.clock.steps, self.random[:n])


def _discounts(gamma: float, steps: int) -> Floats:
    """γ to each step's power. The last holds for all later steps."""
    if gamma == 1:
        return np.ones(1)
    # Smaller ones count as 0: they would add nothing, and slowly.
    counted = np.full(min(steps, fade(gamma, 1e-30)), gamma).cumprod()
    return np.concatenate([[1.0], counted, [0.0]])


def _buffer(size: int, dtype: type, lane: int) -> NDArray[Any]:
    """Large arrays begin on a page. Written in step, they would all fight for one line of cache."""
    return np.zeros(size + 80 * lane, dtype)[80 * lane :]
