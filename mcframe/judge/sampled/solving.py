"""The best policy of a measured model, and what samples say that the optimum is."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints, one_hot
from mcframe._util.errors import Refusal
from mcframe.judge.exact.policy_values import evaluate_policy
from mcframe.judge.exact.time_limits import hurried_optimum
from mcframe.judge.sampled import wording
from mcframe.judge.sampled.bounds import NoBound, best_of, gap_bound, optimum_interval
from mcframe.judge.sampled.counts import merged
from mcframe.judge.sampled.estimate import Ends, with_interval
from mcframe.judge.sampled.judging import check_agreement, greedy_policy, obstacle
from mcframe.judge.sampled.measured import Measured
from mcframe.judge.sampled.measuring import measure
from mcframe.judge.sampled.returns import Returns, play
from mcframe.judge.sampled.samplers import Policy, Sampler
from mcframe.learn.arrangement import Arrangement
from mcframe.messages import Finding
from mcframe.worlds.policies import epsilon_greedy, start_value, uniform_policy
from mcframe.worlds.process import Process
from mcframe.worlds.sampled.world import Sampled

# Shares of the budget: a random walk, a first model, and episodes of that model's best policy.
WALK, FIRST_MODEL, EPISODES = 0.02, 0.45, 0.15
FAST_STEPS, PYTHON_STEPS = 20_000_000, 1_000_000


class MeasuredSolution(NamedTuple):
    """In the states of `world`. What has no samples is nan."""

    world: Process
    values: Floats
    q: Floats
    greedy: Ints
    best_actions: Bools
    visits: Ints
    start_value: float | None
    start_interval: Ends | None = None
    verdict: tuple[Finding, ...] = ()


def solve_by_samples(sampler: Sampler, steps: int | None) -> MeasuredSolution:
    """Its states are sorted, as those of a run are."""
    found = _solution(sampler, steps or (FAST_STEPS if sampler.is_fast else PYTHON_STEPS))
    if not isinstance(found.world, Sampled):
        return found
    order = Arrangement(found.world)
    greedy = order.by_pair(one_hot(found.greedy, found.world.n_actions), False)
    return found._replace(
        world=order.world,
        values=order.by_state(found.values),
        q=order.by_pair(found.q),
        greedy=np.where(greedy.any(axis=1), greedy.argmax(axis=1), -1),
        best_actions=order.by_pair(found.best_actions, False),
        visits=order.by_pair(found.visits, 0),
    )


def _solution(sampler: Sampler, budget: int) -> MeasuredSolution:
    """One model chooses a policy, and a second one judges it, so that luck isn't counted twice.

    Where the optimum can't be bounded, the start value is what that policy earns in fresh episodes.
    """
    sampler.follow(Policy(uniform_policy(sampler.world)))
    walk = play(sampler, max(1, int(WALK * budget)), with_counts=True)
    try:
        first = measure(sampler, int(FIRST_MODEL * budget), walk)
        found = _solved(first, sampler.met())
    except NoBound as refused:
        raise Refusal("It can't be solved, because {reason}", reason=refused.reason) from None
    sampler.follow(policy := greedy_policy(found.world, found.q, found.greedy))
    no_bound = obstacle(found.world)
    rest = budget - sampler.steps if no_bound else int(EPISODES * budget)
    played = play(sampler, rest, with_counts=not no_bound)
    estimate = played.estimate()
    try:
        if no_bound:
            raise no_bound
        return _bounded(sampler, budget, first, policy, played)
    except NoBound as refused:
        verdict = *wording.earnings(estimate, played), refused.finding
        return found._replace(
            start_value=estimate.value, start_interval=estimate.interval, verdict=verdict
        )


def _bounded(
    sampler: Sampler, budget: int, first: Measured, policy: Policy, played: Returns
) -> MeasuredSolution:
    second = measure(sampler, budget - sampler.steps, played)
    sampler.follow(policy)
    if earned := played.estimate().interval:
        check_agreement(earned, gap_bound(second, sampler.table(), sampler.rng).values)
    low, high = optimum_interval(second, sampler.table(), sampler.rng)
    both = replace(second, counts=merged(first.counts, second.counts))
    found = _solved(both, sampler.met())
    value = found.start_value or 0.0
    interval = min(low, value), max(high, value)
    verdict = Finding(
        "best-estimate",
        "The best policy earns {earned}, as far as {samples:,} samples of {n:pair|pairs} show.",
        earned=with_interval(value, interval),
        samples=int(both.samples.sum()),
        n=int(np.count_nonzero(both.samples)),
    )
    return found._replace(start_interval=interval, verdict=(verdict, wording.unseen_in_pairs(both)))


def _solved(measured: Measured, world: Process) -> MeasuredSolution:
    """An untried pair is taken at its worst, so the policy keeps to what has been measured."""
    model = measured.model("low")
    best = hurried_optimum(model)[1] if model.limit else best_of(model)
    values, q, ties = best.values, best.q, best.best
    if model.limit:
        values, q, _, _ = evaluate_policy(model, epsilon_greedy(model, best.greedy), model.limit)
        ties = one_hot(best.greedy, model.n_actions)
    is_tried = measured.samples > 0
    return MeasuredSolution(
        world,
        np.where(is_tried.any(axis=1) | model.terminal, values, np.nan),
        np.where(is_tried, q, np.nan),
        best.greedy,
        ties & is_tried,
        measured.samples.astype(np.int64),
        start_value(model, values),
    )
