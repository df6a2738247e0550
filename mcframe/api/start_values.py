"""What `evaluate` says of a policy from the world's starts: exactly, or from fresh episodes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal
from mcframe.api.policies.bins import with_policy_bins
from mcframe.api.policies.loading import PolicyLike, as_result, load_policy
from mcframe.api.policies.rules import Guess, policy_rule
from mcframe.api.preparing import binned
from mcframe.judge.exact.policy_values import evaluate_policy
from mcframe.judge.exact.time_limits import beside_estimate, reward_within_limit
from mcframe.judge.sampled import wording
from mcframe.judge.sampled.judging import usual_steps
from mcframe.judge.sampled.returns import MOST_EPISODES, Returns, play
from mcframe.judge.sampled.samplers import Policy, Sampler, sampler_of
from mcframe.learn.settings import Rule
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
# So many steps show how often a policy meets states that it lacks. A table may lack this share.
PROBE_STEPS, MOST_GUESSED = 50_000, 0.01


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

    def played(self, world: World, policy: Policy) -> tuple[Returns, Floats, list[Finding]]:
        """Also the policy's table, in the states that the world lists, and what it had to guess."""
        sampler = sampler_of(world.model, self.seed, self.compiles)
        sampler.follow(policy)
        table = sampler.table()[: world.model.n_states, : world.model.n_actions]
        needed = (self.episodes or 0) * (world.model.limit or EPISODE_STEPS)
        seeds = sampler.seeds(self.episodes or MOST_EPISODES)
        returns = play(sampler, max(usual_steps(sampler), needed), seeds)
        if isinstance(policy.rule, _Softened) and policy.rule.guessed:
            return returns, table, policy.rule.guesses(sampler)
        return returns, table, []


def followed(source: PolicyLike, world: World, epsilon: float = 0.0) -> Policy:
    if model := model_of(world):
        return Policy(soften(model, load_policy(source, world), epsilon))
    rule = _Softened(policy_rule(source, world), epsilon, is_run=bool(as_result(source)))
    return Policy(np.zeros((0, 0)), rule, sees_within_bins(source, world))


@dataclass
class _Softened:
    """`guessed` has the label of each state that the policy doesn't know, by its number."""

    rule: Rule
    epsilon: float
    is_run: bool
    guessed: dict[int, Any] = field(default_factory=dict)

    def __call__(self, catalog: Catalog, number: int, state: Any) -> Sequence[float]:
        actions = [catalog.controls[action] for action in catalog.offers[number]]
        if isinstance(row := self.rule(state, actions), Guess) and len(row) > 1:
            self.guessed[number] = catalog.labels[number]
        return [(1 - self.epsilon) * chance + self.epsilon / len(row) for chance in row]

    def guesses(self, sampler: Sampler) -> list[Finding]:
        """A run's guesses are those of `act`, but a table's are nobody's policy."""
        counts = play(sampler, PROBE_STEPS, with_counts=True).counts
        by_state = np.bincount(counts.state, counts.n * np.isin(counts.state, [*self.guessed]))
        if not by_state.any():
            return []
        most_met = [n for n in np.argsort(-by_state, kind="stable")[:3].tolist() if by_state[n]]
        found = Finding(
            "unknown-states",
            "The policy takes {share:.2%} of its steps in states that it has no action for, such "
            "as {states}. There it takes the first action.",
            share=(share := by_state.sum() / counts.n.sum()),
            states=[str(self.guessed[state]) for state in most_met],
        )
        if share > MOST_GUESSED and not self.is_run:
            raise Refusal(
                "The policy has no action for {states}. The state `*` stands for all that aren't "
                "listed.",
                states=found.values["states"],
            )
        return [found]


def by_episodes(
    evaluation: Evaluation,
    world: World,
    own: Returns,
    other: Returns | None,
    guesses: list[Finding],
) -> Evaluation:
    found = own.estimate()
    verdict: list[Finding] = wording.earnings(found, own, is_greedy=False)
    difference, interval = own.less(other) if other else (None, None)
    if other:
        verdict.append(wording.difference(difference if interval else None, interval))
    verdict += guesses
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
