"""The mountain car (Sutton and Barto, Example 10.1): exploring starts find a distant goal."""

import math
from typing import Any

from mcframe.plugin import Simulator

WALL, GOAL, TOP_SPEED = -1.2, 0.5, 0.07
State = tuple[float, float]


def step(state: State, throttle: int, rng: Any) -> tuple[State, float, bool]:
    x, speed = state
    speed = min(max(speed + 0.001 * throttle - 0.0025 * math.cos(3 * x), -TOP_SPEED), TOP_SPEED)
    x += speed
    if x < WALL:
        x, speed = WALL, 0.0
    return (x, speed), -1.0, x >= GOAL


def at_rest(rng: Any) -> State:
    return rng.uniform(-0.6, -0.4), 0.0


def world() -> Simulator:
    """The engine is too weak for the hill, so the car must first back away from its goal."""
    return Simulator(
        step,
        actions=[-1, 0, 1],
        start=at_rest,
        gamma=1,
        axes=["position", "velocity"],
        action_axis="throttle",
        bins=40,
        limit=200,
    )
