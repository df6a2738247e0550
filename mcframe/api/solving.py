"""Exact answers: `solve` and `evaluate`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mcframe.api import fields
from mcframe.api.loading import PolicyLike, WorldLike, load_policy, load_world
from mcframe.arrays import Bools, Floats, Ints
from mcframe.plugin import Option
from mcframe.world import World

EPSILON = Option("epsilon", 0.0, "The chance of a random action.", low=0, high=1)
HORIZON = Option("horizon", None, "Count only this many steps.", type=int, low=1)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Solution:
    """The best values, and `policy`, which attains them. `best_actions` marks all that tie."""

    world: World
    epsilon: float
    horizon: int | None
    values: Floats
    q: Floats
    greedy: Ints
    best_actions: Bools
    policy: Floats

    def __repr__(self) -> str:
        return f"<Solution of {self.world.name!r}>"

    def to_dict(self) -> dict[str, Any]:
        """What `solve --json` prints."""
        return {
            **fields.world_fields(self.world),
            "epsilon": self.epsilon,
            **({} if self.horizon is None else {"horizon": self.horizon}),
            "values": fields.numbers(self.values),
            "q": fields.by_pair(self.q, self.world),
            "greedy": fields.actions(self.greedy),
            "best_actions": [np.flatnonzero(row).tolist() for row in self.best_actions],
            "policy": fields.by_pair(self.policy, self.world),
        }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation:
    """A policy's exact values. `endless` marks the states from which it may never end."""

    world: World
    policy: Floats
    values: Floats
    q: Floats
    endless: Bools

    def __repr__(self) -> str:
        return f"<Evaluation on {self.world.name!r}>"

    def to_dict(self) -> dict[str, Any]:
        """What `evaluate --json` prints."""
        return {
            **fields.world_fields(self.world),
            "values": fields.numbers(self.values),
            "q": fields.by_pair(self.q, self.world),
            "policy": fields.by_pair(self.policy, self.world),
            "endless_states": np.flatnonzero(self.endless).tolist(),
        }


def solve(world: WorldLike, *, epsilon: float = 0.0, horizon: int | None = None) -> Solution:
    """The optimal values: of the best ε-greedy policy with `epsilon`, of T steps with `horizon`."""
    from mcframe import exact

    world, epsilon = load_world(world), EPSILON.checked(epsilon)
    horizon = None if horizon is None else HORIZON.checked(horizon)
    best = exact.optimum(world.model, epsilon, horizon)
    return Solution(
        world=world,
        epsilon=epsilon,
        horizon=horizon,
        values=best.values,
        q=best.q,
        greedy=best.greedy,
        best_actions=best.best,
        policy=exact.epsilon_greedy(world.model, best.greedy, epsilon),
    )


def evaluate(world: WorldLike, policy: PolicyLike, *, epsilon: float = 0.0) -> Evaluation:
    """The exact values of `policy`, which takes a random action instead with chance `epsilon`."""
    from mcframe import exact

    world = load_world(world)
    softened = exact.soften(world.model, load_policy(policy, world), EPSILON.checked(epsilon))
    found = exact.evaluate_policy(world.model, softened)
    return Evaluation(
        world=world, policy=softened, values=found.values, q=found.q, endless=found.endless
    )
