"""`compare`: plan the runs, do those that are missing, and gather them."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from mcframe._util.errors import PluginError, Refusal
from mcframe.api.opening import WorldLike
from mcframe.learn.driver import Watcher
from mcframe.learn.growing import new_learner
from mcframe.learn.job import Job, command
from mcframe.learn.settings import DECLARED, TABLES, Given, checked, drop_none
from mcframe.messages import Message, translatable
from mcframe.plugin import Metric, Option
from mcframe.plugin.registry import Registry, installed
from mcframe.results.result import Result, unless_interrupted
from mcframe.storage import database, run_file
from mcframe.study import workers
from mcframe.study.batches import Batch
from mcframe.study.charts import Chart, column, x_column
from mcframe.study.combinations import Axes, distinct_jobs
from mcframe.study.comparison import Comparison, charted
from mcframe.study.instances import Instance, pooled
from mcframe.study.labels import flat, with_parameters
from mcframe.study.measures import ESTIMATED, MEASURES, VARIANCE
from mcframe.study.metrics import (
    OF_PREDICTIONS,
    Asked,
    MetricLike,
    Metrics,
    asked_for,
    installed_name,
    named,
)
from mcframe.study.study_files import overridden, read_study
from mcframe.worlds.process import Gives
from mcframe.worlds.world import World, gives

MAX_RUNS = 1_000_000
SEEDS = Option("seeds", 10, "How many seeds, counted from --seed.", low=1, high=MAX_RUNS)
JOBS = Option("jobs", None, "Local processes. All cores by default.", type=int, low=1, high=1024)
# Short runs travel together, up to about this many steps, so that handing them over costs little.
BATCH_STEPS, BATCH_RUNS, USUAL_STEPS = 2_000_000, 50, 1000


@dataclass(frozen=True)
class Plan:
    worlds: Sequence[WorldLike]
    axes: Axes
    registry: Registry
    metrics: Mapping[str, MetricLike]
    chart: Chart
    seeds: int
    seed: int | None
    exact: bool | None
    jobs: int | None
    cluster: str | None
    out: Path | None


def compare(
    worlds: WorldLike | Sequence[WorldLike] | None = None,
    *,
    seeds: int | None = None,
    seed: int | None = None,
    exact: bool | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    out: str | os.PathLike[str] | None = None,
    metrics: Metrics | None = None,
    config: str | os.PathLike[str] | None = None,
    options: Mapping[str, object] | None = None,
    **settings: object,
) -> Comparison:
    """Run every combination of `settings` for each seed. They are those of `run` and `load_world`.

    A list or array is an axis, as in `visit=["first", "every"]`. There are 10 seeds by default,
    from 0. With `evaluate`, a policy, the runs are predictions. `metrics` are names, or a dict of
    functions of a snapshot and the exact answer. `config` is a study file, or the name of a shipped
    one, which the other arguments override. Ctrl-C raises `Interrupted`.
    """
    given = {**settings, **(options or {}), "worlds": worlds, "seeds": seeds, "seed": seed}
    given |= {"exact": exact, "jobs": jobs, "cluster": cluster, "out": out, "metrics": metrics}
    plan = planned(given, config, {}, installed())
    comparison = run_study(plan, Watcher(), _warn_of_world, _warn)
    return unless_interrupted(comparison, comparison.interrupted)


def planned(
    keywords: Given, config: str | os.PathLike[str] | None, plot: Given, registry: Registry
) -> Plan:
    """From the keywords of `compare`, over those of any study file, and of `Comparison.plot`."""
    written, registry = ({}, registry) if config is None else read_study(config, registry)
    chart = written.pop("plot", Chart()).changed(plot)
    given = overridden(written, drop_none(keywords))
    if not (worlds := _listed(given.pop("worlds", []))):
        raise Refusal(
            "Name a world to compare on, or give --config a study file that has `worlds`."
        )
    wanted, known = named(given.pop("metrics", None)), registry.named(Metric)
    # What is to be plotted has to be measured.
    wanted = {
        **wanted,
        **{y: y for y in chart.measures if installed_name(y, registry) in known},
        **wanted,
    }
    own = {name: given.pop(name, None) for name in ("seed", "exact", "jobs", "cluster")}
    seeds, out = given.pop("seeds", SEEDS.default), given.pop("out", None)
    axes = {name: _listed(value, name) for name, value in given.items()}
    path = None if out is None else Path(out)
    return Plan(worlds, axes, registry, wanted, chart, seeds, out=path, **own)


def load(path: str | os.PathLike[str]) -> Result | Comparison:
    """A saved run, or all that a study's file holds."""
    if not database.is_database(path := Path(path)):
        if path.is_file() and not run_file.is_saved_run(path):
            raise Refusal("{path} is neither a saved run nor an experiment.", path=str(path))
        return run_file.read(path)[0]
    with database.opened(path, creating=False) as store:
        for problem in store.problems():
            _warn(problem)
        return Comparison([*store.combinations().values()], store.commands())


def run_study(
    plan: Plan, watcher: Watcher, warn: Callable[[World], None], tell: Callable[[Message], None]
) -> Comparison:
    from loky import cpu_count

    first = checked("seed", plan.seed)
    seeds = range(first, checked("seed", first + SEEDS.checked(plan.seeds) - 1) + 1)
    if plan.jobs is not None and plan.cluster is not None:
        raise Refusal("Give --jobs for this machine or --cluster for others, not both.")
    n_workers = cpu_count() if plan.jobs is None else JOBS.checked(plan.jobs)
    found = distinct_jobs(plan.worlds, plan.axes, seeds, plan.registry, warn)
    jobs = {job: job.unseeded_record() | {"world": name} for job, name in found.items()}
    if (total := sum(len(_seeds_of(job, seeds)) for job in jobs)) > MAX_RUNS:
        raise Refusal("These make {n:,} runs, and the limit is {most:,}.", n=total, most=MAX_RUNS)
    metrics = _metrics(plan, jobs)
    if plan.out:
        database.check_writable(plan.out)
    flags = {**plan.axes, "metric": [m for m in plan.metrics.values() if isinstance(m, str)]}
    flags |= {"plugin": plan.registry.files, "seed": [first], "seeds": [len(seeds)]}
    typed = command("compare", plan.worlds, flags)

    # A run that was stored whole may fail now, in a metric. That must show, and spoil nothing.
    failures: dict[tuple[str, int], dict[str, Any]] = {}
    with database.opened(plan.out, creating=True) as store:
        for problem in store.problems():
            tell(problem)
        store.plan(jobs, typed)
        batches = [b for j in jobs for b in _batches(j, seeds, metrics[j], plan, store, watcher)]
        done, interrupted = total - sum(len(batch.seeds) for batch in batches), False
        try:
            watcher.comparing(done, total)
            with closing(workers.trials(batches, n_workers, plan.cluster, tell)) as ending:
                for trials in ending:
                    store.add(trials)
                    failures |= {(t.key, t.seed): t.outcome for t in trials if "error" in t.outcome}
                    watcher.comparing(done := done + len(trials), total)
        except KeyboardInterrupt:
            interrupted = True
        stored = store.combinations({job.key for job in jobs})
    asked = []
    for job, record in jobs.items():
        outcomes = {}
        for seed, outcome in stored[job.key].outcomes.items():
            outcome = failures.get((job.key, seed), outcome)
            if seed in seeds and "error" in outcome:
                outcomes[seed] = outcome
            elif seed in seeds and _has(outcome, metrics[job]):
                own = {metric.name: outcome["metrics"][metric.name] for metric in metrics[job]}
                outcomes[seed] = outcome | {"metrics": own}
        asked.append(replace(stored[job.key], settings=record, outcomes=outcomes))
    return charted(Comparison(asked, [typed], interrupted), plan.chart)


def _seeds_of(job: Job, seeds: range) -> Sequence[int]:
    return [job.settings.seed] if isinstance(job, Instance) else seeds


def _metrics(plan: Plan, jobs: Mapping[Job, Given]) -> dict[Job, tuple[Asked, ...]]:
    """Each job's. A plot that couldn't be drawn is refused now, before the work."""
    entries = with_parameters(
        flat(job.settings) for job in pooled([*map(_without_runs, jobs.values())])
    )
    taken = {name for entry in entries for name in entry} | {*DECLARED}
    asked = tuple(asked_for(plan.metrics, plan.registry, taken))
    usual = {name: name for name in OF_PREDICTIONS}
    with_errors = tuple(asked_for(usual | dict(plan.metrics), plan.registry, taken))
    has_errors = {
        job: job.settings.target is not None
        and plan.exact is not False
        and gives(job.world, Gives.PROBABILITIES)
        for job in jobs
    }
    if plan.chart.x:
        x_column(plan.chart.x, entries)
    always = [*OF_PREDICTIONS, VARIANCE.name] if any(has_errors.values()) else []
    always += [] if all(has_errors.values()) else [m.name for m in (*MEASURES, *ESTIMATED)]
    for name in plan.chart.measures:
        column(
            name,
            dict.fromkeys([*always, *(metric.name for metric in asked)]),
            translatable(
                "This study has no measure named {name!r}.{guess:?} It has: {known}. `compare "
                "--metric` adds more."
            ),
        )
    return {job: with_errors if has_errors[job] else asked for job in jobs}


def _without_runs(record: Given) -> database.Combination:
    return database.Combination("", dict(record), {}, None)


def _batches(
    job: Job,
    seeds: range,
    metrics: tuple[Asked, ...],
    plan: Plan,
    store: database.Store,
    watcher: Watcher,
) -> Iterator[Batch]:
    outcomes, settings, own = store.outcomes(job.key), job.settings, _seeds_of(job, seeds)
    if not (missing := [s for s in own if not _is_done(outcomes.get(s), plan.exact, metrics)]):
        return
    if plan.cluster is None and own[0] == seeds[0]:
        # Compiled here, once, for every worker to load. If that fails, each run will say why.
        with suppress(PluginError):
            new_learner(job.world.model, settings).compile(watcher.compiling)
    record = job.record()
    episodes = settings.episodes or settings.own_episodes or 0
    # Most episodes end long before they are cut.
    steps = settings.steps or episodes * min(settings.length + settings.tail, USUAL_STEPS)
    size = max(1, min(BATCH_RUNS, BATCH_STEPS // (steps * (1000 if settings.interpret else 1))))
    for place in range(0, len(missing), size):
        chosen = missing[place : place + size]
        yield Batch(job.key, job, record, chosen, seeds[0], plan.exact, metrics)


def _is_done(outcome: Given | None, exact: bool | None, metrics: Sequence[Asked]) -> bool:
    if outcome is None or "error" in outcome or not _has(outcome, metrics):
        return False
    is_wanted = exact or (exact is None and outcome.get("grade_withheld"))
    is_judged = "exact" in outcome or "errors" in outcome or (not exact and "estimate" in outcome)
    return is_judged or not is_wanted


def _has(outcome: Given, metrics: Sequence[Asked]) -> bool:
    stored = outcome.get("metrics", {})
    return all(stored.get(metric.name, {}).get("code") == metric.code for metric in metrics)


def _listed(value: Any, name: str = "") -> list[Any]:
    """The values of an axis, as Python's own. A policy, or a table of q, is one value."""
    is_policy = name in TABLES and name != "initial_q"
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        is_one = array.ndim < 3 if is_policy else name in TABLES and array.ndim == 2
        return [value] if is_one else np.atleast_1d(array).tolist()
    if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
        return [value]
    values = sorted(value, key=str) if isinstance(value, Set) else [*value]
    if is_policy and values and all(isinstance(item, Real) for item in values):
        return [values]
    return [item.item() if isinstance(item, np.generic) else item for item in values]


def _warn_of_world(world: World) -> None:
    for text in world.warnings:
        _warn(text)


def _warn(message: Message | str) -> None:
    warnings.warn(str(message), RuntimeWarning, stacklevel=3)
