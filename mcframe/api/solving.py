"""`solve`: the exact optimum."""

from collections.abc import Sequence
from itertools import islice
from typing import Literal

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.api.opening import WorldLike, load_world
from mcframe.learn.predicting import EPSILON as EPSILON
from mcframe.plugin import Option
from mcframe.results.series import RoundContext, trace_of
from mcframe.results.solution import Solution
from mcframe.worlds.policies import epsilon_greedy
from mcframe.worlds.world import known_model

HORIZON = Option("horizon", None, "Count only this many steps.", type=int, low=1, high=1_000_000)
TRACE = Option("trace", 0, "How many rounds of policy iteration to trace.", low=0, high=1000)
TRACED = 20


def solve(
    world: WorldLike,
    *,
    epsilon: float = 0.0,
    horizon: int | None = None,
    gamma: float | None = None,
    changes: str | Sequence[str] = (),
    trace: bool | int | Literal["whole"] = False,
) -> Solution:
    """The optimal values: of the best ε-greedy policy with `epsilon`, of T steps with `horizon`.

    `trace` keeps the first 20 rounds of policy iteration from the uniform policy, or so many.
    With "whole" it keeps them all, and shows every state of each.
    """
    from mcframe.judge.exact.optimal import optimum, policy_iteration_rounds

    world, epsilon = load_world(world, gamma=gamma, changes=changes), EPSILON.checked(epsilon)
    horizon = None if horizon is None else HORIZON.checked(horizon)
    whole = trace == "whole"
    n_rounds = TRACED if trace is True else TRACE.checked(TRACE.high if whole else trace or 0)
    if n_rounds and horizon:
        raise Refusal(
            "--trace shows policy iteration, and --horizon is solved without it, backward from "
            "the last step. Leave out one of them."
        )
    best = optimum(model := known_model(world), epsilon, horizon)
    policy = epsilon_greedy(model, best.greedy, epsilon)
    context = RoundContext(world, whole, policy=policy, epsilon=epsilon)
    return Solution(
        world=world,
        epsilon=epsilon,
        horizon=horizon,
        values=best.values,
        q=best.q,
        greedy=best.greedy,
        best_actions=best.best & (np.isfinite(best.values) | best.uncertain)[:, None],
        policy=policy,
        uncertain_states=np.flatnonzero(best.uncertain),
        trace=trace_of(islice(policy_iteration_rounds(model, epsilon), n_rounds), context),
    )
