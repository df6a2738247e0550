"""Plays an environment through its `reset` and `step`."""

import inspect
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers

from mcframe.plugin import InputError, words
from mcframe_builtin.gym_spaces import Numbering, controls, is_listed


class GymPlayer:
    """States are numbered where the space is small enough to list, and else left as they come."""

    def __init__(self, make: Callable[[], Any], seed_shift: int = 0) -> None:
        self.env, self.seed_shift = quiet(make()), seed_shift
        space = self.env.observation_space
        self.number = Numbering(space).number if is_listed(space) else None
        self.controls = controls(self.env.action_space)[0]
        self.mask = None

    def reset(self, seed: int) -> Any:
        # Small seeds are the audit's, and must stay distinct.
        answer = self.env.reset(seed=seed if seed < 2**31 else seed >> self.seed_shift)
        if not (isinstance(answer, tuple) and len(answer) == 2 and isinstance(answer[1], dict)):
            raise older_interface()
        self.mask = answer[1].get("action_mask")
        return self.number(answer[0]) if self.number else answer[0]

    def step(self, action: int) -> tuple[Any, float, bool, bool]:
        answer = self.env.step(self.controls[action])
        if len(answer) != 5:
            raise older_interface()
        seen, reward, terminated, truncated, info = answer
        self.mask = info.get("action_mask") if info else None
        return self.number(seen) if self.number else seen, reward, terminated, truncated


class Adapted(gymnasium.Env[Any, Any]):
    """Any object with Gymnasium's `reset` and `step`. It needs no space of observations."""

    def __init__(self, inner: Any) -> None:
        self.inner = inner
        self.observation_space = _space(inner, "observation_space")
        if self.observation_space is None:
            self.observation_space = spaces.Space()
        if (actions := _space(inner, "action_space")) is None:
            raise InputError(
                words(
                    "An environment needs an `action_space`, such as gymnasium.spaces.Discrete(3)."
                )
            )
        self.action_space = actions

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        check_interface(self.inner)
        return self.inner.reset(seed=seed)

    def step(self, action: Any) -> Any:
        return self.inner.step(action)


def _space(inner: Any, name: str) -> Any:
    space = getattr(inner, name, None)
    if isinstance(space, spaces.Space):
        return space
    return spaces.Discrete(space.n) if space is not None and hasattr(space, "n") else None


def check_interface(env: Any) -> None:
    parameters = inspect.signature(env.reset).parameters
    if "seed" not in parameters and all(p.kind != p.VAR_KEYWORD for p in parameters.values()):
        raise older_interface()


def older_interface() -> InputError:
    return InputError(
        words(
            "This environment has the older Gym interface. In Gymnasium's, `reset(seed=…)` returns "
            "(observation, info), and `step` returns (observation, reward, terminated, truncated, "
            "info). Change it so, or wrap it in shimmy.GymV21CompatibilityV0(env=env)."
        )
    )


def wrappers_of(env: Any) -> Iterator[Any]:
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


def quiet(env: Any) -> Any:
    """With no window, and no checker to warn of lists and the like, which `check_env` accepts."""
    check_interface(env.unwrapped)
    if env.unwrapped.render_mode == "human":
        env.unwrapped.render_mode = None
    for layer in wrappers_of(env):
        if type(layer.env) is wrappers.PassiveEnvChecker:
            layer.env = layer.env.env
    return env.env if type(env) is wrappers.PassiveEnvChecker else env


@contextmanager
def seeded_globals() -> Iterator[None]:
    """As in a run, where the global generators follow the seed."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(0)
    np.random.seed(0)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002
