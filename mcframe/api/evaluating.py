"""`evaluate`: a policy's values, exactly and by Monte Carlo."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.api.loading import PolicyLike, load_policy
from mcframe.api.opening import WorldLike, load_world
from mcframe.api.preparing import prepare
from mcframe.api.runner import Runner
from mcframe.api.solving import EPSILON
from mcframe.learn.driver import Watcher
from mcframe.learn.growing import GrowingLearner
from mcframe.learn.job import Job
from mcframe.learn.predicting import MONTE_CARLO, TARGETS_EPSILON
from mcframe.learn.settings import DECLARED, Given, drop_none, keywords
from mcframe.learn.starts import find_start
from mcframe.plugin import Algorithm, VisitStrategy
from mcframe.plugin.registry import Registry, installed
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Findings, unless_interrupted
from mcframe.worlds.policies import soften
from mcframe.worlds.process import Gives
from mcframe.worlds.world import World, gives, known_model, sampled_of

OFF_POLICY = MONTE_CARLO
WITHOUT_EPISODES = {"seed", "interpret", "start"}
UNRECORDED = (
    "policy",
    "textbook",
    "initial_policy",
    "initial_q",
    "evaluate",
    "behavior",
    "interpret",
)
SETTINGS = (*(name for name in DECLARED if name not in UNRECORDED), "options")
FROM_THE_RUN = (
    "visits",
    "steps",
    "episodes",
    "cut_episodes",
    "stopped",
    "history",
    "returns",
    "tables",
)


def evaluate(
    world: WorldLike,
    policy: PolicyLike,
    *,
    epsilon: float = 0.0,
    episodes: int | None = None,
    start: str | None = None,
    visit: str | VisitStrategy | None = None,
    length: int | None = None,
    tail: int | None = None,
    seed: int = 0,
    behavior: PolicyLike | None = None,
    algo: str | Algorithm = MONTE_CARLO,
    average: str | None = None,
    alpha: float | None = None,
    initial_v: float | None = None,
    bins: int | str | Sequence[Any] | None = None,
    record_every: int | None = None,
    gamma: float | None = None,
    changes: str | Sequence[str] = (),
    interpret: bool = False,
    options: Mapping[str, object] | None = None,
    **plugin_options: object,
) -> Evaluation:
    """The values of `policy`, which takes a random action instead with chance `epsilon`.

    With `episodes`, from each state or from `start`, `algo` estimates them too: by default,
    Monte Carlo. With `behavior`, that policy acts. The arguments are those of `mcframe evaluate`.
    """
    # Here `policy` is the one to evaluate, not the setting of a run.
    given = keywords(locals() | {"policy": None})
    opened = load_world(world, gamma=gamma, changes=changes)
    found = evaluate_in(opened, policy, epsilon, given, installed(), Watcher())
    return unless_interrupted(found, found.stopped == "interrupted")


def evaluate_in(
    world: World,
    policy: PolicyLike,
    epsilon: float,
    given: Given,
    registry: Registry,
    watcher: Watcher,
) -> Evaluation:
    if sampled_of(world) and "episodes" in given:
        asked = {**given, "evaluate": policy, TARGETS_EPSILON: EPSILON.checked(epsilon)}
        job = prepare(world, asked, registry)
        return _estimated(Evaluation(world=job.world, policy=np.zeros(0)), job, watcher)
    target = soften(world.model, loaded := load_policy(policy, world), EPSILON.checked(epsilon))
    evaluation = Evaluation(world=world, policy=target)
    if "episodes" not in given:
        is_usual = given.get("algo", MONTE_CARLO) == MONTE_CARLO
        for name in given.keys() - WITHOUT_EPISODES - ({"algo"} if is_usual else set()):
            raise Refusal(
                "--{name} is for sampling, so it needs --episodes N.", name=name.replace("_", "-")
            )
    if "start" in given:
        evaluation = replace(evaluation, start_state=find_start(given["start"], world)[0])
    if "episodes" not in given:
        seed = DECLARED["seed"].option.checked(given.get("seed", 0))
        chosen = {"seed": seed, "start": given.get("start")}
        return _solved(replace(evaluation, _paths_from=chosen), watcher)
    asked = {**given, "evaluate": loaded, TARGETS_EPSILON: epsilon}
    return _estimated(evaluation, prepare(world, asked, registry), watcher)


def _solved(evaluation: Evaluation, watcher: Watcher) -> Evaluation:
    # scipy takes long to import, and not every command needs it.
    from mcframe.judge.exact.policy_values import evaluate_policy

    watcher.solving()
    exact = evaluate_policy(known_model(evaluation.world), evaluation.policy)
    return replace(evaluation, **exact._asdict())


def _estimated(evaluation: Evaluation, job: Job, watcher: Watcher) -> Evaluation:
    result = (runner := Runner(job)).learn(watcher)
    if gives(job.world, Gives.PROBABILITIES):
        evaluation = _solved(evaluation, watcher)
    from mcframe.judge.standard_errors import state_estimates

    learner, world = runner.learner, evaluation.world
    if isinstance(learner, GrowingLearner):
        evaluation = replace(evaluation, world=result.world, policy=result.policy)
        world = replace(world, model=learner.world())
    found = state_estimates(world, learner, evaluation.values, evaluation.q)
    if isinstance(learner, GrowingLearner):
        by_state = learner.arrangement().by_state
        found.fields.update(
            {k: by_state(v) for k, v in found.fields.items() if isinstance(v, np.ndarray)}
        )

    return replace(
        evaluation,
        **found.fields,
        **{name: getattr(result, name) for name in FROM_THE_RUN},
        settings=drop_none({name: result.settings.get(name) for name in SETTINGS}),
        findings=Findings((), (*runner.warnings, *found.notes)),
    )
