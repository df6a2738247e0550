"""The parts that every JSON result shares. A number that doesn't exist is None."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats, Ints, listed
from mcframe.judge.exact.grade import Grade
from mcframe.judge.sampled.estimate import Estimate
from mcframe.learn.snapshot import Snapshot
from mcframe.worlds.names import state_labels
from mcframe.worlds.world import World

FORMAT = 1


class OfWorld:
    """What a result's JSON says of its world, as attributes."""

    world: World
    format = FORMAT

    @property
    def gamma(self) -> float:
        return self.world.model.gamma

    @property
    def states(self) -> list[Any] | None:
        """Each state's [row, column], from 1, or its label. None if they have only numbers."""
        return _labels(self.world) or None

    @property
    def axes(self) -> list[str]:
        return list(self.world.model.axes)

    @property
    def actions(self) -> list[str]:
        return list(self.world.model.actions)


def _labels(world: World) -> list[Any]:
    return [list(label) if isinstance(label, tuple) else label for label in state_labels(world)]


def world_fields(world: World) -> dict[str, Any]:
    labels = _labels(world)
    return {
        "format": FORMAT,
        "world": world.name,
        "gamma": world.model.gamma,
        **({"parameters": dict(world.parameters)} if world.parameters else {}),
        **({"states": labels} if labels else {}),
        **({"axes": list(world.model.axes)} if world.model.axes else {}),
        "actions": list(world.model.actions),
    }


def number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def ends(interval: tuple[float, float] | None) -> list[float] | None:
    return list(interval) if interval and all(map(math.isfinite, interval)) else None


def numbers(array: Floats) -> Any:
    return listed(array, np.isfinite(array))


def by_pair(array: Floats | Ints, world: World) -> Any:
    return listed(array, world.model.available & np.isfinite(array))


def actions(greedy: Ints) -> Any:
    return listed(greedy, greedy >= 0)


def recorded(history: Sequence[Snapshot], returns: Floats) -> dict[str, Any]:
    """These are long, so they are printed only where --record-every asks for them."""
    shots = [
        {"steps": shot.steps, "episodes": shot.episodes, "total_reward": number(shot.total_reward)}
        | ({"regret": number(shot.regret)} if shot.estimates is None else {})
        | {"values": numbers(shot.values)}
        for shot in history
    ]
    return {"history": shots, "returns": numbers(returns)}


def grade(graded: Grade) -> dict[str, Any]:
    return {
        "gap": number(graded.gap),
        "start_gap": number(graded.start_gap),
        "optimal_states": int(graded.optimal_states),
        **({} if graded.soft_gap is None else {"soft_gap": number(graded.soft_gap)}),
        "unbounded_states": graded.unbounded_states.tolist(),
        **uncertain(graded.uncertain_states),
    }


def estimate(found: Estimate) -> dict[str, Any]:
    return {k: list(v) if isinstance(v, tuple) else v for k, v in vars(found).items()}


def uncertain(states: Ints | None) -> dict[str, Any]:
    return {} if states is None else {"uncertain_states": states.tolist()}
