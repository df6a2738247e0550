"""What a worker does: one job's runs for some seeds, each reduced to its outcome."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mcframe._util.arrays import Floats, Ints
from mcframe._util.errors import InputError, Refusal
from mcframe.api.runner import Runner
from mcframe.learn.driver import Watcher
from mcframe.learn.job import Job, versions
from mcframe.learn.snapshot import Snapshot
from mcframe.messages import Message, languages
from mcframe.plugin.fingerprint import fingerprint
from mcframe.plugin.kinds import described
from mcframe.results import fields
from mcframe.results.result import Result, thinned, with_regret
from mcframe.storage import run_file
from mcframe.storage.database import Trial
from mcframe.study.answers import Answer, Unknown, answer_for
from mcframe.study.metrics import Asked, sealed

if TYPE_CHECKING:
    from mcframe.judge.exact.grading import Grader

# A page shows one run of each combination, if its world is no larger than this.
SAMPLE_PAIRS = 20_000
# It keeps every snapshot that fits in so many values, and at least so many snapshots.
SAMPLE_VALUES, SAMPLE_SNAPSHOTS = 20_000, 24


@dataclass(frozen=True)
class Batch:
    """For another process `job` and `metrics` are pickled, with the world and the code."""

    key: str
    job: Job | bytes
    record: Mapping[str, Any]
    seeds: Sequence[int]
    sample_seed: int
    exact: bool | None
    metrics: Sequence[Asked] | bytes = ()
    # A worker may have started before the language was chosen, or on another machine.
    language: str = field(default_factory=languages.language)
    translations: Sequence[Path] = field(default_factory=lambda: languages.folders[1:])


class Glimpse(NamedTuple):
    """The part of a snapshot that the curve of a greedy policy's gap needs."""

    steps: int
    episodes: int
    greedy: Ints


Shots = Sequence[Snapshot | Glimpse]


def run_batch(batch: Batch, watcher: Watcher | None = None) -> list[Trial]:
    for folder in batch.translations:
        languages.add_translations(folder)
    with languages.speaking(batch.language):
        return _trials(batch, watcher)


def _trials(batch: Batch, watcher: Watcher | None) -> list[Trial]:
    if any(batch.record["versions"][name] != versions()[name] for name in ("mcframe", "engine")):
        raise Refusal("A worker has another release of mcframe.")
    job, exact = _opened(batch.key, batch.job, batch.exact)
    for plugin in job.settings.options:
        if plugin.compiled and fingerprint(plugin.function) != batch.record["plugins"][str(plugin)]:
            raise Refusal(
                "A worker has other code for {plugin}. Was its file edited?",
                plugin=described(plugin),
            )
    metrics = _received(batch.metrics) if isinstance(batch.metrics, bytes) else batch.metrics
    trials, record = [], job.record()
    for seed in batch.seeds:
        seeded = replace(job, settings=replace(job.settings, seed=seed))
        try:
            runner = Runner(seeded, record=record | {"seed": seed})
            trials.append(_trial(batch, runner, exact, metrics, watcher or Watcher()))
        except (InputError, MemoryError) as error:
            cause = (
                error
                if isinstance(error, InputError)
                else Message("Out of memory. Use a smaller world, or shorter episodes.")
            )
            trials.append(Trial(batch.key, seed, {"error": str(cause)}))
    return trials


@lru_cache(maxsize=2)
def _received(sent: bytes) -> Sequence[Asked]:
    metrics: Sequence[Asked] = pickle.loads(sent)
    for metric in metrics:
        metric.check_code()
    return metrics


@lru_cache(maxsize=2)
def _opened(key: str, sent: Job | bytes, exact: bool | None) -> tuple[Job, Answer | Unknown]:
    """A pickle may only name a plugin, so the job's key is there to notice an edit."""
    job = pickle.loads(sent) if isinstance(sent, bytes) else sent
    return job, answer_for(job, exact)


def _trial(
    batch: Batch,
    runner: Runner,
    exact: Answer | Unknown,
    metrics: Sequence[Asked],
    watcher: Watcher,
) -> Trial:
    job, seed = runner.job, runner.job.settings.seed
    result, shots = _learned(runner, exact, watcher, seed == batch.sample_seed or bool(metrics))
    if result.stopped == "interrupted":
        raise KeyboardInterrupt
    counts = ("steps", "episodes", "cut_episodes", "stopped", "seconds")
    outcome = {name: getattr(result, name) for name in counts}
    curve = {name: [getattr(shot, name) for shot in shots] for name in counts[:2]}
    is_control = job.settings.target is None
    is_sample = is_control and seed == batch.sample_seed and result.q.size <= SAMPLE_PAIRS
    if isinstance(exact, Unknown):
        result = runner.grade(result, exact.reason)
        outcome |= {"estimate": fields.estimate(result.estimate)} if result.estimate else {}
        outcome |= {"grade_withheld": True} if batch.exact is False else {}
    elif exact.grader:
        from mcframe.judge.verdict import graded

        gaps = _gaps(job, result, shots, exact.grader)
        grade = graded(result.history[-1], runner.learner, exact.grader)
        if is_sample:
            result = runner.grade(result, exact.grader)
        elif metrics:
            result = with_regret(result, exact.v)
        settled = np.flatnonzero(gaps).max(initial=-1) + 1
        outcome |= {
            "exact": fields.grade(grade),
            "optimal": bool(gaps[-1] == 0),
            "steps_to_optimal": curve["steps"][settled] if gaps[-1] == 0 else None,
            "curve": curve | {"gap": fields.numbers(gaps)},
        }
    else:
        errors = result.values[exact.judged] - exact.v[exact.judged]
        outcome |= {"errors": errors.tolist(), "uncertain": exact.is_uncertain, "curve": curve}
    if metrics:
        history = [*map(sealed, result.history)]
        outcome.setdefault("curve", curve)
        outcome["metrics"] = {metric.name: metric.along(history, exact) for metric in metrics}
    if not is_sample:
        return Trial(batch.key, seed, outcome)
    most = max(SAMPLE_SNAPSHOTS, SAMPLE_VALUES // max(result.q.size, 100))
    kept = replace(result, history=thinned(result.history, most))
    run_file.write(sample := BytesIO(), kept, {})
    return Trial(batch.key, seed, outcome, sample.getvalue())


def _learned(
    runner: Runner, exact: Answer | Unknown, watcher: Watcher, reads_snapshots: bool
) -> tuple[Result, Shots]:
    """The run, and no more of its way there than will be read."""
    is_known = not isinstance(exact, Unknown)
    if reads_snapshots or not (is_known and exact.grader) or runner.job.settings.algo.learns_policy:
        result = runner.learn(watcher, with_history=reads_snapshots or is_known)
        return result, result.history
    learner, glimpses = runner.learner, []

    def look() -> None:
        glimpses.append(Glimpse(learner.clock.steps, learner.clock.episodes, learner.greedy()))

    result = runner.learn(watcher, look=look)
    return result, [*glimpses, *result.history]


def _gaps(job: Job, result: Result, shots: Shots, grader: "Grader") -> Floats:
    from mcframe.judge.stochastic import reachable_gaps

    if job.settings.algo.learns_policy:
        return reachable_gaps(grader, result.history)
    return grader.reachable_gaps([shot.greedy for shot in shots])
