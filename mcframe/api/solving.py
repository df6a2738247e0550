"""`solve`: the exact optimum, or where there is no model, that of a measured one."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, Literal

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.api.opening import WorldLike, load_world
from mcframe.api.preparing import binned
from mcframe.learn.predicting import EPSILON
from mcframe.learn.settings import checked
from mcframe.messages import Finding
from mcframe.plugin import Option
from mcframe.results.result import Findings
from mcframe.results.series import RoundContext, trace_of
from mcframe.results.solution import Solution
from mcframe.worlds.policies import epsilon_greedy, start_value
from mcframe.worlds.process import Gives
from mcframe.worlds.world import World, gives, known_model, logged_of, model_of, require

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
    bins: int | str | Sequence[Any] | None = None,
    no_model: bool = False,
    steps: int | None = None,
    seed: int = 0,
) -> Solution:
    """The optimal values: of the best ε-greedy policy with `epsilon`, of T steps with `horizon`.

    `trace` keeps the first 20 rounds of policy iteration from the uniform policy, or so many.
    With "whole" it keeps them all, and shows every state of each.

    With no model, or with `no_model`, one is measured in so many `steps`. A world with a time limit
    and no discount is solved at the γ whose policy earns most in time, unless `gamma` is given.
    """
    is_open = gamma is None and not isinstance(world, World)
    opened = load_world(world, gamma=gamma, changes=changes)
    return solve_in(opened, is_open, epsilon, horizon, trace, bins, no_model, steps, seed)


def solve_in(
    world: World,
    may_discount: bool,
    epsilon: float = 0.0,
    horizon: int | None = None,
    trace: bool | int | Literal["whole"] = False,
    bins: Any = None,
    no_model: bool = False,
    steps: int | None = None,
    seed: int = 0,
) -> Solution:
    if logged_of(world):
        require(world, Gives.PLAY)
    world, epsilon = binned(world, bins), EPSILON.checked(epsilon)
    if gives(world, Gives.PROBABILITIES) and not no_model:
        if steps is not None:
            raise Refusal("--steps is for measuring a model, so here it needs --no-model.")
        return replace(_exact(world, may_discount, epsilon, horizon, trace), _paths_seed=seed)
    if epsilon or horizon is not None or trace:
        raise Refusal("--epsilon, --horizon and --trace need a world whose model is known.")
    return _measured(world, checked("steps", steps), checked("seed", seed))


def _measured(world: World, steps: int | None, seed: int) -> Solution:
    from mcframe.judge.exact.time_limits import beside_estimate
    from mcframe.judge.sampled.samplers import sampler_of
    from mcframe.judge.sampled.solving import solve_by_samples

    found = solve_by_samples(sampler_of(world.model, seed), steps)
    policy, verdict = epsilon_greedy(found.world, found.greedy), found.verdict
    if model := model_of(world):
        verdict += (beside_estimate(model, policy),)
    return Solution(
        world=replace(world, model=found.world),  # type: ignore[arg-type]
        epsilon=0.0,
        horizon=None,
        values=found.values,
        q=found.q,
        greedy=found.greedy,
        best_actions=found.best_actions,
        policy=policy,
        start_value=np.nan if found.start_value is None else found.start_value,
        start_interval=found.start_interval,
        visits=found.visits,
        findings=Findings(verdict),
        _paths_seed=seed,
    )


def _exact(
    world: World,
    may_discount: bool,
    epsilon: float,
    horizon: int | None,
    trace: bool | int | Literal["whole"],
) -> Solution:
    from mcframe.judge.exact.optimal import optimum, policy_iteration_rounds
    from mcframe.judge.exact.time_limits import hurried_optimum, reward_within_limit

    horizon = None if horizon is None else HORIZON.checked(horizon)
    whole = trace == "whole"
    n_rounds = TRACED if trace is True else TRACE.checked(TRACE.high if whole else trace or 0)
    if n_rounds and horizon:
        raise Refusal(
            "--trace shows policy iteration, and --horizon is solved without it, backward from "
            "the last step. Leave out one of them."
        )
    model, verdict = known_model(world), []
    if may_discount and model.limit and model.gamma == 1 and not (epsilon or horizon):
        model, best = hurried_optimum(model)
        world = replace(world, model=model)
        if model.gamma < 1:
            verdict.append(
                Finding(
                    "discount-chosen",
                    "γ = {gamma:g} was chosen because its policy earns most before the limit. "
                    "Give --gamma for another.",
                    gamma=model.gamma,
                )
            )
    else:
        best = optimum(model, epsilon, horizon)
    policy, value = epsilon_greedy(model, best.greedy, epsilon), start_value(model, best.values)
    if model.limit and not horizon:
        verdict.append(reward_within_limit(model, policy))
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
        start_value=value,
        start_interval=(value, value),
        reward=verdict[-1].values["earned"] if verdict else None,
        findings=Findings((*verdict,)),
        uncertain_states=np.flatnonzero(best.uncertain),
        trace=trace_of(islice(policy_iteration_rounds(model, epsilon), n_rounds), context),
    )
