"""`evaluate`: a policy's values, exactly and by Monte Carlo."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mcframe._util.errors import Refusal
from mcframe.api.opening import WorldLike, load_world
from mcframe.api.policies.loading import PolicyLike, as_result, load_policy
from mcframe.api.runner import Runner
from mcframe.api.running import LogPath, playing_runner
from mcframe.learn.driver import Watcher
from mcframe.learn.predicting import EPSILON, MONTE_CARLO, TARGETS_EPSILON
from mcframe.learn.settings import DECLARED, Given, checked, drop_none, keywords
from mcframe.learn.starts import find_start, with_start
from mcframe.messages import translatable
from mcframe.plugin import Algorithm, VisitStrategy
from mcframe.plugin.protocol import ANY
from mcframe.plugin.registry import Registry, installed
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Result, unless_interrupted
from mcframe.worlds.process import Gives
from mcframe.worlds.world import World, gives, logged_of, sampled_of

WITHOUT_ESTIMATES = {"seed", "interpret", "start", "episodes", "bins", "no_model"}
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
    against: PolicyLike | None = None,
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
    no_model: bool = False,
    record_every: int | None = None,
    gamma: float | None = None,
    changes: str | Sequence[str] = (),
    interpret: bool = False,
    log_to: LogPath = None,
    options: Mapping[str, object] | None = None,
    **plugin_options: object,
) -> Evaluation:
    """The values of `policy`, which takes a random action instead with chance `epsilon`.

    With `episodes`, from each state or from `start`, `algo` estimates them too: by default,
    Monte Carlo. With `behavior`, that policy acts. The arguments are those of `mcframe evaluate`.
    With no model, or with `no_model`, the start value comes from fresh episodes. `against` is
    another policy, whose start value is subtracted for `difference`.
    """
    # Here `policy` is the one to evaluate, not the setting of a run.
    given = keywords(locals() | {"policy": None, "no_model": no_model or None})
    policy = as_result(policy) or policy
    gamma = gamma if isinstance(world, World) else gamma_for(policy, gamma, changes)
    opened = load_world(world, gamma=gamma, changes=changes)
    found = evaluate_in(opened, policy, epsilon, given, installed(), Watcher(), against, log_to)
    return unless_interrupted(found, found.stopped == "interrupted")


def gamma_for(
    policy: PolicyLike, gamma: float | None, changes: str | Sequence[str]
) -> float | None:
    """A run's policy was made for the run's γ, so that is used unless another is given."""
    if gamma is not None or "gamma" in str(changes):
        return gamma
    return policy.gamma if isinstance(policy, Result) else None


def evaluate_in(
    world: World,
    policy: PolicyLike,
    epsilon: float,
    given: Given,
    registry: Registry,
    watcher: Watcher,
    against: PolicyLike | None = None,
    log_to: LogPath = None,
) -> Evaluation:
    # scipy takes long to import, and not every command needs it.
    from mcframe.api import start_values as starts

    epsilon, bins = EPSILON.checked(epsilon), given.get("bins")
    given = {**given, **drop_none({"log_to": log_to})}
    if logged_of(world):
        from mcframe.api.logs.evaluating import evaluate_log

        return evaluate_log(world, policy, epsilon, given, against)
    own = starts.world_for(policy, world, bins)
    chosen = {"seed": checked("seed", given.get("seed")), "start": given.get("start")}
    has_estimates = "episodes" in given and not starts.sees_within_bins(policy, own)
    _check_sampling(given, has_estimates)
    start = find_start(given.get("start"), own)[0]
    judged = own if start == ANY else with_start(own, start)
    followed = starts.followed(policy, own, epsilon)
    evaluation = Evaluation(
        world=own,
        policy=followed.table,
        start_state=None if start == ANY else start,
        _paths_from=chosen,
    )
    is_exact = gives(own, Gives.PROBABILITIES) and not given.get("no_model")
    if has_estimates:
        table = load_policy(policy, own) if gives(own, Gives.PROBABILITIES) else policy
        asked = {**given, "evaluate": table, TARGETS_EPSILON: epsilon}
        runner = playing_runner(world, asked, registry, log_to=asked.pop("log_to", None))
        result = runner.learn(watcher)
    watcher.solving()
    if is_exact:
        other = None if against is None else load_policy(against, own)
        evaluation = starts.exactly(evaluation, judged, other)
    else:
        episodes = checked("episodes", given.get("episodes"))
        trials = starts.Trials(chosen["seed"], episodes, not given.get("interpret"))
        returns, table, notes = trials.played(judged, followed)
        others = None
        if against is not None:
            theirs = starts.with_starts_of(judged, starts.world_for(against, world, bins))
            others, _, more = trials.played(theirs, starts.followed(against, theirs))
            notes += more
        evaluation = replace(evaluation, policy=table)
        evaluation = starts.by_episodes(evaluation, judged, returns, others, notes)
    return _with_estimates(evaluation, runner, result) if has_estimates else evaluation


def _check_sampling(given: Given, has_estimates: bool) -> None:
    is_usual = given.get("algo", MONTE_CARLO) == MONTE_CARLO
    stray = given.keys() - WITHOUT_ESTIMATES - ({"algo"} if is_usual else set())
    for name in () if has_estimates else sorted(stray):
        raise Refusal(
            translatable(
                "--{name} is for estimates by state, and this policy is a function that may tell "
                "apart states which the world's bins or `observe` merge. Leave it out, or give a "
                "saved run or a table."
            )
            if "episodes" in given
            else translatable("--{name} is for sampling, so it needs --episodes N."),
            name=name.replace("_", "-"),
        )


def _with_estimates(evaluation: Evaluation, runner: Runner, result: Result) -> Evaluation:
    from mcframe.judge.standard_errors import state_estimates

    found = state_estimates(result.world, runner.learner, evaluation.values, evaluation.q)
    if sampled_of(result.world):
        evaluation = replace(evaluation, world=result.world, policy=result.policy)
    return replace(
        evaluation,
        **found.fields,
        **{name: getattr(result, name) for name in FROM_THE_RUN},
        settings=drop_none({name: result.settings.get(name) for name in SETTINGS}),
        findings=evaluation.findings._replace(notes=(*runner.warnings, *found.notes)),
    )
