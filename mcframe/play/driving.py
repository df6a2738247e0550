"""An agent that a person steers, through the simulator that learners use."""

from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.kernel.rng import Rng
from mcframe.learn.kernel.samplers import GOES_ON, ModelSampler, PlayerSampler
from mcframe.plugin.protocol import ANY
from mcframe.worlds.model.model import Model
from mcframe.worlds.world import World


class SteeredAgent:
    """It starts in `state`, if it can, and otherwise where the world does."""

    def __init__(self, world: World, seed: int, state: int | None) -> None:
        model, rng = world.model, Rng(seed)
        self.action_index = ActionIndex(model.available)
        self.sampler = (
            ModelSampler(model, self.action_index, rng)
            if isinstance(model, Model)
            else PlayerSampler(model, rng)
        )
        may_choose = self.sampler.offers_starts and state in np.flatnonzero(~model.terminal)
        self.state = self.sampler.start(state if may_choose and state is not None else ANY)
        self.is_over = False

    def move(self, action: int) -> dict[str, Any]:
        if self.is_over or action not in np.flatnonzero(self.action_index.available[self.state]):
            raise Refusal("That can't be done now. Reset, and try again.")
        pair = self.state * self.action_index.shape[1] + self.action_index.slot(self.state, action)
        self.state, reward, fate = self.sampler.step(pair)
        self.is_over = fate != GOES_ON
        return {"state": self.state, "reward": float(reward), "is_over": self.is_over}
