"""What `evaluate` says of a policy from the world's starts: exactly, or from fresh episodes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.api.policies.bins import with_policy_bins
from mcframe.api.policies.loading import PolicyLike, load_policy
from mcframe.api.policies.rules import policy_rule
from mcframe.api.preparing import binned
from mcframe.judge.exact.policy_values import evaluate_policy
from mcframe.judge.exact.time_limits import beside_estimate, reward_within_limit
from mcframe.judge.sampled import wording
from mcframe.judge.sampled.judging import usual_steps
from mcframe.judge.sampled.returns import MOST_EPISODES, Returns, play
from mcframe.judge.sampled.samplers import Policy, sampler_of
from mcframe.messages import Finding
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Findings
from mcframe.worlds.policies import soften, start_value
from mcframe.worlds.sampled.catalog import Catalog
from mcframe.worlds.sampled.sources import Simulator
from mcframe.worlds.sampled.values import flat
from mcframe.worlds.world import World, known_model, model_of, sampled_of

# Where a number of episodes is asked for, each may take so many steps on average.
EPISODE_STEPS = 2000


def exactly(evaluation: Evaluation, world: World, other: Floats | None) -> Evaluation:
    """`world` has the starts that count, and `other` is the policy to hold it against."""
    model, verdict = known_model(world), []
    exact = evaluate_policy(model, evaluation.policy)
    value = start_value(model, exact.values)
    evaluation = replace(evaluation, **exact._asdict())
    evaluation = replace(evaluation, start_value=value, start_interval=(value, value))
    if model.limit:
        verdict.append(found := reward_within_limit(model, evaluation.policy))
        earned = found.values["earned"]
        evaluation = replace(evaluation, reward=earned, reward_interval=(earned, earned))
    if other is not None:
        lead = value - start_value(model, evaluate_policy(model, other).values)
        evaluation = replace(evaluation, difference=lead, difference_interval=(lead, lead))
        verdict.append(wording.difference(lead if math.isfinite(lead) else None, None))
    return replace(evaluation, findings=evaluation.findings._replace(verdict=(*verdict,)))


def sees_within_bins(policy: PolicyLike, world: World) -> bool:
    """Whether the policy may tell apart states that the world's tables merge."""
    sampled = sampled_of(world)
    return bool(sampled and sampled.merges and (callable(policy) or isinstance(policy, Mapping)))


def world_for(policy: PolicyLike, world: World, bins: Any) -> World:
    """A function needs no bins, so for floats that have none, any will do."""
    world = with_policy_bins(world, policy)
    if bins is None and callable(policy) and (sampled := sampled_of(world)) and sampled.fault:
        has_floats = any(isinstance(part, float) for one in sampled.examples for part in flat(one))
        bins = 2 if has_floats and not sampled.bins else None
    return binned(world, bins)


def with_starts_of(judged: World, world: World) -> World:
    """`world` may have other bins than `judged`, so a simulator's own start is carried over."""
    theirs, ours = sampled_of(judged), sampled_of(world)
    if not (theirs and ours):
        return judged
    if isinstance(theirs.source, Simulator) and isinstance(ours.source, Simulator):
        ours = replace(ours, source=replace(ours.source, start=theirs.source.start))
    return replace(world, model=ours)


@dataclass(frozen=True)
class Trials:
    """Fresh episodes, whose seeds are the same for every policy. Without a number of `episodes`,
    there are as many as a few seconds allow.
    """

    seed: int
    episodes: int | None
    compiles: bool

    def played(self, world: World, policy: Policy) -> tuple[Returns, Floats]:
        """Also the policy's table, in the states that the world lists."""
        sampler = sampler_of(world.model, self.seed, self.compiles)
        sampler.follow(policy)
        table = sampler.table()[: world.model.n_states, : world.model.n_actions]
        needed = (self.episodes or 0) * (world.model.limit or EPISODE_STEPS)
        seeds = sampler.seeds(self.episodes or MOST_EPISODES)
        return play(sampler, max(usual_steps(sampler), needed), seeds), table


def followed(source: PolicyLike, world: World, epsilon: float = 0.0) -> Policy:
    if model := model_of(world):
        return Policy(soften(model, load_policy(source, world), epsilon))
    rule = policy_rule(source, world)

    def softened(catalog: Catalog, number: int, state: Any) -> Sequence[float]:
        actions = [catalog.controls[action] for action in catalog.offers[number]]
        return [(1 - epsilon) * chance + epsilon / len(actions) for chance in rule(state, actions)]

    return Policy(np.zeros((0, 0)), softened, sees_within_bins(source, world))


def by_episodes(
    evaluation: Evaluation, world: World, own: Returns, other: Returns | None
) -> Evaluation:
    found = own.estimate()
    verdict: list[Finding] = wording.earnings(found, own, is_greedy=False)
    difference, interval = own.less(other) if other else (None, None)
    if other:
        verdict.append(wording.difference(difference if interval else None, interval))
    if found.interval:
        verdict.append(wording.unseen_in_episodes(found))
    if model := model_of(world):
        verdict.append(beside_estimate(model, evaluation.policy))
    return replace(
        evaluation,
        start_value=found.value,
        start_interval=found.interval,
        reward=found.reward,
        reward_interval=found.reward_interval,
        difference=difference,
        difference_interval=interval,
        findings=Findings((*verdict,), evaluation.findings.notes),
    )
