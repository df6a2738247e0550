"""An agent that a person steers."""

from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.messages import translatable
from mcframe.report.episodes import Agent
from mcframe.worlds.world import World, model_of

NOT_NOW = translatable("That can't be done now. Reset, and try again.")


class SteeredAgent(Agent):
    """It starts in `state`, if it can, and otherwise where the world does. It keeps its steps."""

    def __init__(self, world: World, seed: int, state: int | None) -> None:
        self.available = world.model.available
        is_start = state is not None and state in np.flatnonzero(~world.model.terminal)
        super().__init__(world, np.random.default_rng(seed), (state or 0) if is_start else -1)
        self.states, self.actions, self.rewards = [self.state], list[int](), list[float]()

    def move(self, action: int) -> dict[str, Any]:
        if self.ended or self.is_cut or action not in np.flatnonzero(self.available[self.state]):
            raise Refusal(NOT_NOW)
        reward, is_over = self.step(action), bool(self.ended or self.is_cut)
        self.actions.append(action)
        self.rewards.append(reward)
        # With no model, the state in which an episode stops may have no number.
        if model_of(self.world) or not is_over:
            self.states.append(self.state)
        return {"state": self.state, "reward": reward, "is_over": is_over}
