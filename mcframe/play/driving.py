"""An agent that a person steers."""

from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.report.episodes import Agent
from mcframe.worlds.world import World


class SteeredAgent(Agent):
    """It starts in `state`, if it can, and otherwise where the world does."""

    def __init__(self, world: World, seed: int, state: int | None) -> None:
        self.available = world.model.available
        is_start = state is not None and state in np.flatnonzero(~world.model.terminal)
        super().__init__(world, np.random.default_rng(seed), (state or 0) if is_start else -1)

    def move(self, action: int) -> dict[str, Any]:
        if self.ended or self.is_cut or action not in np.flatnonzero(self.available[self.state]):
            raise Refusal("That can't be done now. Reset, and try again.")
        reward = self.step(action)
        return {"state": self.state, "reward": reward, "is_over": bool(self.ended or self.is_cut)}
