"""A world as an environment, to which the view adds `render`. Importing it needs Gymnasium."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from mcframe._util.errors import Refusal
from mcframe.worlds.names import Names
from mcframe.worlds.world import World, known_model


class WorldEnv(gymnasium.Env[int, int]):
    """`info["action_mask"]` marks A(s). An action outside it stands for the first one inside."""

    def __init__(self, world: World) -> None:
        self.world, self.model = world, known_model(world)
        self.gamma = self.model.gamma
        self.observation_space: Any = gymnasium.spaces.Discrete(self.model.n_states)
        self.action_space: Any = gymnasium.spaces.Discrete(self.model.n_actions)
        self.state = int(self.model.start.argmax())

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """`options={"state": …}` starts there: at an observation, or at a label such as "high"."""
        super().reset(seed=seed)
        if (given := (options or {}).get("state")) is None:
            self.state = self.model.draw_start(self.np_random)
        else:
            self.state = self._find(given)
        return self.state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        model, available = self.model, self.model.available[self.state]
        if not self.action_space.contains(action):
            raise Refusal(
                "An action is a number from 0 to {last}, not {found}.",
                last=model.n_actions - 1,
                found=repr(action),
            )
        if model.terminal[self.state]:
            return self.state, 0.0, True, False, self._info()
        allowed = int(action) if available[int(action)] else int(available.argmax())
        self.state, reward, ends = model.draw(self.state, allowed, self.np_random)
        return self.state, reward, ends, False, self._info()

    def _find(self, given: Any) -> int:
        """A whole number is an observation, even where labels are numbers too."""
        last, names = self.model.n_states - 1, self._names
        if isinstance(given, np.ndarray):
            given = given.tolist()
        if isinstance(given, int | np.integer) and not isinstance(given, bool):
            found = int(given) if 0 <= given <= last else None
        else:
            labelled = names.by_label(given)
            found = names.find(given) if labelled is None else labelled
        if found is None:
            example, guess = (
                repr(names.labels[0] if names.labels else "s1"),
                names.suggestion(given),
            )
            raise Refusal(
                "The state must be a number from 0 to {last}, or a label such as {example}, not "
                "{found}.{guess:?}",
                last=last,
                example=example,
                found=repr(given),
                guess=guess,
            )
        return found

    @cached_property
    def _names(self) -> Names:
        return Names.of_states(self.world)

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.model.available[self.state].astype(np.int8)}
