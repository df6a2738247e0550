"""Reports each episode that an interpreted run plays, with the chance of each action."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from mcframe.learn.action_index import ActionIndex
from mcframe.learn.kernel.rng import Rng
from mcframe.learn.kernel.samplers import Sampler
from mcframe.learn.learner import Learner
from mcframe.plugin.protocol import ANY
from mcframe.worlds.process import ENDS


@dataclass
class Played:
    """`states` and `seen` have one more entry than the rest. A slot is a place among actions."""

    seen: list[Any] = field(default_factory=list)
    states: list[int] = field(default_factory=list)
    slots: list[int] = field(default_factory=list)
    rewards: list[float] = field(default_factory=list)
    chances: list[float] = field(default_factory=list)
    ended: bool = False


class WatchedSampler:
    """It takes the place of a learner's sampler, also when that learner is assembled again.

    `describe` is asked about each state while the episode is in it.
    """

    def __init__(
        self, learner: Learner, describe: Callable[[int], Any], on_episode: Callable[[Played], None]
    ) -> None:
        self.describe = describe
        self.learner, self.on_episode, self.played = learner, on_episode, Played()
        self.sampler, make = learner.episode.sampler, learner._sampler

        def remade(layout: ActionIndex, rng: Rng) -> Sampler:
            self.sampler = make(layout, rng)
            return self

        learner.episode.sampler, vars(learner)["_sampler"] = self, remade

    def start(self, state: int) -> int:
        self.finish()
        self.played.states.append(int(first := self.sampler.start(state)))
        self.played.seen.append(self.describe(int(first)))
        return first

    def finish(self) -> None:
        played, self.played = self.played, Played()
        if played.slots:
            self.on_episode(played)

    def step(self, pair: int) -> tuple[int, float, int]:
        learner, played = self.learner, self.played
        state, slot = divmod(int(pair), learner.policy.width)
        chance = learner.policy.probabilities[state, slot]
        if not played.slots and learner.run._is_first_chosen:
            # Exploring starts give each action its turn.
            chance = 1 / learner.policy.n_actions[state] if learner.settings.start[1] == ANY else 1
        # An episode in which a step fails is dropped, and may be played again.
        self.played = Played()
        following, reward, fate = answer = self.sampler.step(pair)
        self.played = played
        played.states.append(int(following))
        played.seen.append(self.describe(int(following)))
        played.slots.append(slot)
        played.rewards.append(float(reward))
        played.chances.append(float(chance))
        played.ended = bool(fate == ENDS)
        return answer
