"""A sampler and a policy that read a log: each step and action is the recorded one."""

import numpy as np

from mcframe._util.arrays import Floats, Ints
from mcframe._util.errors import PluginError
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.kernel.bound import Bound
from mcframe.learn.kernel.estimates import Estimates
from mcframe.learn.kernel.improving import ImprovingPolicy
from mcframe.learn.kernel.rng import Rng
from mcframe.plugin.protocol import ANY
from mcframe.worlds.process import GOES_ON


class ReplaySampler:
    """The episodes in their order, again and again. Each array but `firsts` is by step."""

    def __init__(
        self,
        firsts: Ints,
        pairs: Ints,
        next_states: Ints,
        rewards: Floats,
        fates: Ints,
        chances: Floats,
        width: int,
    ) -> None:
        self.firsts, self.pairs, self.next_states = firsts, pairs, next_states
        self.rewards, self.fates, self.chances, self.width = rewards, fates, chances, width
        self.played = 0
        self.first = 0
        self.row = 0
        self.fate = GOES_ON

    def start(self, state: int) -> int:
        if state != ANY:
            raise PluginError("it chooses its own starts, and a log has only those that happened")
        self.first = int(self.firsts[self.played % len(self.firsts)])
        self.row, self.fate = self.first, GOES_ON
        self.played += 1
        return int(self.pairs[self.row]) // self.width

    def step(self, pair: int) -> tuple[int, float, int]:
        row = self.row
        if pair != self.pairs[row]:
            raise PluginError(
                "it chooses its own actions, and a log has only those that were taken"
            )
        self.row, self.fate = row + 1, int(self.fates[row])
        return int(self.next_states[row]), self.rewards[row], self.fate


class ReplayPolicy(ImprovingPolicy):
    """It improves as any does, but acts as the log did. Past a cut, it acts greedily."""

    def __init__(
        self, rule: Bound, layout: ActionIndex, estimates: Estimates, rng: Rng, log: ReplaySampler
    ) -> None:
        uniform = layout.available / np.maximum(layout.n_actions, 1)[:, None]
        super().__init__(rule, uniform, layout, estimates, rng)
        self.log = log

    def act(self, state: int) -> int:
        log = self.log
        if log.fate != GOES_ON or log.pairs[log.row] // log.width != state:
            return int(self.best[state])
        return int(log.pairs[log.row]) % log.width

    def chance(self, t: int, state: int, action: int) -> float:
        return float(self.log.chances[self.log.first + t])
