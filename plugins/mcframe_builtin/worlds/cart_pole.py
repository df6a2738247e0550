"""The cart-pole of Barto, Sutton and Anderson (1983): a few coarse bins can balance it."""

import math
from typing import Any

from mcframe.plugin import Simulator

GRAVITY, CART, POLE, HALF_LENGTH, FORCE, SECONDS = 9.8, 1.0, 0.1, 0.5, 10.0, 0.02
TRACK, TILT = 2.4, math.radians(12)
State = tuple[float, float, float, float]


def step(state: State, push: int, rng: Any) -> tuple[State, float, bool]:
    x, speed, angle, spin = state
    sin, cos = math.sin(angle), math.cos(angle)
    pull = (push * FORCE + POLE * HALF_LENGTH * spin**2 * sin) / (CART + POLE)
    turn = (GRAVITY * sin - cos * pull) / (HALF_LENGTH * (4 / 3 - POLE * cos**2 / (CART + POLE)))
    gain = pull - POLE * HALF_LENGTH * turn * cos / (CART + POLE)
    x, angle = x + SECONDS * speed, angle + SECONDS * spin
    has_fallen = abs(x) > TRACK or abs(angle) > TILT
    return (x, speed + SECONDS * gain, angle, spin + SECONDS * turn), 1.0, has_fallen


def nearly_upright(rng: Any) -> State:
    near = 0.05
    x, speed = rng.uniform(-near, near), rng.uniform(-near, near)
    return x, speed, rng.uniform(-near, near), rng.uniform(-near, near)


def world() -> Simulator:
    """Each step that the pole stays up pays 1, for at most 500 steps."""
    return Simulator(
        step,
        actions=[-1, 1],
        start=nearly_upright,
        gamma=0.99,
        axes=["position", "velocity", "angle", "angular velocity"],
        action_axis="push",
        bins=6,
        limit=500,
    )
