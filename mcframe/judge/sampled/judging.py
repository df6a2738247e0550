"""A policy's estimate: its value from fresh episodes, and its gap from a measured model."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mcframe._util.arrays import Floats, Ints, one_hot
from mcframe.judge.sampled import wording
from mcframe.judge.sampled.bounds import RESAMPLES, NoBound, gap_bound, values_of
from mcframe.judge.sampled.estimate import Ends, Estimate
from mcframe.judge.sampled.measured import Measured
from mcframe.judge.sampled.measuring import MOST_PAIRS, measure, too_large
from mcframe.judge.sampled.returns import NO_RANGE, Returns, play, widest
from mcframe.judge.sampled.samplers import Policy, Sampler
from mcframe.judge.sampled.within import Within
from mcframe.messages import Finding, Message
from mcframe.worlds.process import Process
from mcframe.worlds.sampled.acting import Chooser
from mcframe.worlds.sampled.catalog import Catalog
from mcframe.worlds.sampled.world import Sampled

# Judging takes no more steps than these, so that it is over in a few seconds.
FAST_STEPS, PYTHON_STEPS = 20_000_000, 300_000
# The share of them that goes to episodes, where the rest can go to a model.
EPISODE_SHARE = 0.3
# A run that looks up to ten times must be wrong ten times as seldom at each look.
LOOK_RESAMPLES = 199
# With more outcomes than this, a bound rests on the fewest resamples that give 95%.
MANY_OUTCOMES, FEW_RESAMPLES = 20_000, 19


class Judged(NamedTuple):
    estimate: Estimate
    verdict: tuple[Finding, ...]


def usual_steps(sampler: Sampler) -> int:
    return FAST_STEPS if sampler.is_fast else PYTHON_STEPS


def greedy_policy(world: Process, q: Floats, greedy: Ints) -> Policy:
    """What `Result.act` does, in new states too."""
    table = one_hot(greedy, world.n_actions).astype(np.float64)
    if not isinstance(world, Sampled):
        return Policy(table)
    chooser = Chooser(world, q, greedy)

    def rule(catalog: Catalog, state: int, _: Any) -> list[float]:
        offer = catalog.offers[state]
        known = [action for action in offer if action < world.n_actions]
        chosen = chooser.action(catalog.keys[state], known) if known else None
        return [float(action == (offer[0] if chosen is None else chosen)) for action in offer]

    return Policy(table, rule)


def obstacle(world: Process) -> NoBound | None:
    """Why no number of samples would give a bound."""
    if isinstance(world, Sampled) and world.merges:
        return NoBound(
            "no-bound-merged",
            Message(
                "bins or `observe` merge states, and a policy that tells them apart may do better."
            ),
        )
    if world.available.sum() > MOST_PAIRS:
        return too_large()
    return None


def judge(
    sampler: Sampler,
    policy: Policy,
    budget: int,
    no_bound: NoBound | None = None,
    reward_range: Ends = NO_RANGE,
    within: Within | None = None,
    is_last: bool = True,
) -> Judged:
    """In at most `budget` steps. `reward_range` is that of the rewards that learning met.

    A look that isn't the last gives up on the bound as soon as it is sure not to be `within`.
    """
    before = sampler.steps
    sampler.follow(policy)
    played = play(sampler, budget if no_bound else int(EPISODE_SHARE * budget), None, not no_bound)
    reward_range = widest(reward_range, played.reward_range)
    estimate, about_gap = played.estimate(reward_range), []
    if estimate.interval:
        try:
            if no_bound:
                raise no_bound
            measured = measure(sampler, budget - (sampler.steps - before), played, reward_range)
            sampler.follow(policy)
            estimate = _with_bound(played, measured, sampler, within, is_last)
            about_gap = wording.bound(estimate, measured)
        except NoBound as refused:
            about_gap = [refused.finding, wording.unseen_in_episodes(estimate)]
            if refused.finding.code == "no-bound-untried" and _only_cuts(sampler):
                about_gap.insert(1, wording.only_cuts())
    estimate = replace(estimate, steps=sampler.steps - before)
    return Judged(estimate, (*wording.earnings(estimate, played), *about_gap))


def _only_cuts(sampler: Sampler) -> bool:
    """Whether an environment's episodes may all be cut, by a limit that it doesn't declare."""
    pilot = getattr(sampler.world, "pilot", None)
    return bool(pilot and not (pilot.has_ended or sampler.starts_anywhere or sampler.limit))


def check_agreement(played: Ends, measured: Ends) -> None:
    """Both ranges are doubled, so that chance alone all but never parts them."""
    apart = abs(sum(played) - sum(measured)) / 2
    allowed = played[1] - played[0] + measured[1] - measured[0] + 1e-6 * abs(sum(played))
    if apart > allowed:
        raise NoBound(
            "no-bound-disagrees",
            Message(
                "the episodes' returns disagree with the model that was measured from single "
                "steps. The states seem to hide something that matters."
            ),
        )


def _with_bound(
    played: Returns, measured: Measured, sampler: Sampler, within: Within | None, is_last: bool
) -> Estimate:
    policy, value = sampler.table(), played.estimate().value or 0.0
    resamples = FEW_RESAMPLES if len(measured.counts.n) > MANY_OUTCOMES else RESAMPLES
    enough = math.inf if is_last or not within else within.allowed(value)
    found = gap_bound(
        measured, policy, sampler.rng, LOOK_RESAMPLES if within else resamples, enough
    )
    # The model knows which rare outcomes lie on the policy's own way.
    taken = played.counts.by_pair(policy.shape) > 0
    surprises = measured.surprises(values_of(measured.model(), policy), taken)
    estimate = played.estimate(surprises=surprises)
    if estimate.interval and found.gap <= enough:
        check_agreement(estimate.interval, found.values)
    return replace(estimate, gap_bound=found.gap, samples=int(measured.samples.sum()))
