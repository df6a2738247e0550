"""Gymnasium's environments as worlds: `gym:ID`, or `gym:ID,KEY=VALUE` with arguments."""

import ast
import math
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any

from mcframe.plugin import Environment, InputError, Model, WorldSource, hookimpl

# Gymnasium's returns are plain sums.
GAMMA = 1.0
MOST_STATES = 4_000_000
ACTION_NAMES = {
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "TaxiEnv": ("south", "north", "east", "west", "pickup", "dropoff"),
    "BlackjackEnv": ("stick", "hit"),
}


def gym(argument: str) -> Model | Environment:
    env = make(argument)
    inner = env.unwrapped
    observations, actions = members(env.observation_space), members(env.action_space)
    names = ACTION_NAMES.get(type(inner).__name__, ())
    names = names if len(names) == len(actions) else tuple(map(str, actions))
    states, axes = _labels(inner, observations)
    if not _has_true_table(env):
        player = partial(GymPlayer, argument)
        return Environment(gamma=GAMMA, actions=names, states=states, axes=axes, player=player)

    label = dict(zip(observations, states, strict=True))
    starts = dict(zip(states, inner.initial_state_distrib, strict=True))
    table = {}
    for observation, state in label.items():
        row = {
            name: [(p, label[to], r, ends) for p, to, r, ends in inner.P[observation][action] if p]
            for name, action in zip(names, actions, strict=True)
        }
        is_dead_end = all(o[1:] == (state, 0, True) for found in row.values() for o in found)
        table[state] = {} if is_dead_end and not starts[state] else row
    return Model.from_outcomes(table, gamma=GAMMA, start=starts, axes=axes)


class GymPlayer:
    def __init__(self, argument: str) -> None:
        self.env = make(argument)
        self.actions = members(self.env.action_space)
        self.states = {seen: n for n, seen in enumerate(members(self.env.observation_space))}

    def reset(self, seed: int) -> int:
        return self.states[self.env.reset(seed=seed)[0]]

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        observation, reward, terminated, truncated, _ = self.env.step(self.actions[action])
        return self.states[observation], reward, terminated, truncated


def make(argument: str) -> Any:
    try:
        import gymnasium
    except ImportError:
        raise InputError(
            'gym: needs Gymnasium. Install mcframe\'s extra: pip install ".[gym]"'
        ) from None
    name, *assignments = argument.split(",")
    keywords: dict[str, Any] = {}
    for key, _, text in (assignment.partition("=") for assignment in assignments):
        keywords[key.strip()] = {"true": True, "false": False}.get(text, text)
        with suppress(ValueError, SyntaxError):
            keywords[key.strip()] = ast.literal_eval(text)
    return gymnasium.make(name, **keywords)


def members(space: Any) -> list[Any]:
    from gymnasium import spaces

    if isinstance(space, spaces.Discrete) and space.n <= MOST_STATES:
        return list(range(space.start, space.start + space.n))
    if isinstance(space, spaces.Tuple):
        parts = [members(part) for part in space.spaces]
        if math.prod(map(len, parts)) <= MOST_STATES:
            return list(product(*parts))
    raise InputError(
        f"A table needs Discrete spaces, or Tuples of them, with at most {MOST_STATES:,} members. "
        f"This environment has {space!s:.80}."
    )


def _has_true_table(env: Any) -> bool:
    """`P` describes the bare environment, and Taxi's leaves out a fickle passenger."""
    inner = env.unwrapped
    is_changed = env.spec.additional_wrappers or getattr(inner, "fickle_passenger", False)
    return hasattr(inner, "P") and hasattr(inner, "initial_state_distrib") and not is_changed


def _labels(inner: Any, observations: list[Any]) -> tuple[list[Any], tuple[str, ...]]:
    kind = type(inner).__name__
    if kind in ("FrozenLakeEnv", "CliffWalkingEnv"):
        rows, columns = inner.desc.shape if kind == "FrozenLakeEnv" else inner.shape
        return list(product(range(1, rows + 1), range(1, columns + 1))), ("row", "column")
    return observations, ("player", "dealer", "usable ace") if kind == "BlackjackEnv" else ()


@hookimpl
def mcframe_plugins() -> list[WorldSource]:
    return [WorldSource("gym", gym, "Any discrete Gymnasium environment, as gym:FrozenLake-v1")]
