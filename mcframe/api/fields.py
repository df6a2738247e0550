"""The parts that every JSON result shares. A number that doesn't exist is None."""

import math
from typing import Any

import numpy as np

from mcframe.arrays import Floats, Ints
from mcframe.world import World

FORMAT = 1


def world_fields(world: World) -> dict[str, Any]:
    states = {"states": (world.grid.cells + 1).tolist()} if world.grid else {}
    return {
        "format": FORMAT,
        "world": world.name,
        "gamma": world.model.gamma,
        **states,
        "actions": list(world.model.actions),
    }


def number(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def numbers(array: Floats) -> Any:
    return _or_none(array, np.isfinite(array))


def by_pair(array: Floats | Ints, world: World) -> Any:
    return _or_none(array, world.model.available & np.isfinite(array))


def actions(greedy: Ints) -> Any:
    return _or_none(greedy, greedy >= 0)


def _or_none(array: Any, exists: Any) -> Any:
    return np.ma.masked_array(array, ~exists).tolist()
