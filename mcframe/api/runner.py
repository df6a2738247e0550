"""The one way to perform a run, new or resumed, alone or in a study."""

import os
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from mcframe._util.errors import InputError, Refusal, message_of
from mcframe.api.loading import load_policy, load_q
from mcframe.api.opening import MadeWorld, open_world, runs_code
from mcframe.learn.checkpoint import load_state, save_state
from mcframe.learn.driver import Watcher, drive, most_recorded, next_mark
from mcframe.learn.job import Job, command
from mcframe.learn.kernel.episode import UNLIMITED
from mcframe.learn.kernel.improving import ImprovingPolicy
from mcframe.learn.learner import Learner
from mcframe.learn.predicting import target_of
from mcframe.learn.resolving import resolve
from mcframe.learn.settings import DECLARED, TABLES, Given, checked, drop_none
from mcframe.learn.snapshot import Snapshot
from mcframe.learn.tables import for_users
from mcframe.learn.tracing import MOST_ROUNDS, Tracer
from mcframe.messages import Finding, translatable
from mcframe.plugin import Option
from mcframe.plugin.hooks import PROJECT
from mcframe.plugin.kinds import ROLES, described
from mcframe.plugin.protocol import ANY
from mcframe.plugin.registry import Registry
from mcframe.results.result import Findings, Result, with_regret
from mcframe.results.series import RoundContext, trace_of
from mcframe.storage import run_file
from mcframe.storage.run_saver import RunSaver, version_of
from mcframe.worlds.model.model import Model
from mcframe.worlds.world import World, known_model

if TYPE_CHECKING:
    from mcframe.judge.exact.grading import Grader

TRACE = Option("trace", 0, "How many improvements to trace.", low=0, high=MOST_ROUNDS)
TRACED = 3
CHECKPOINT_SECONDS = 1.0

RESUME_TAKES_NO_SETTINGS = translatable(
    "--resume takes its world and settings from the file. Give no others, but for a new total of "
    "--steps or --episodes."
)


class Runner:
    """One run, from where it stands to its end. With `out`, it is saved as it goes."""

    def __init__(self, job: Job, out: Path | None = None) -> None:
        self.job, self.record = job, job.record()
        self.saver = RunSaver(out) if out else None
        self.learner = Learner(job.world.model, job.settings)
        self.history: list[Snapshot] = []
        self.warnings: list[Finding] = []
        self._moves: list[Finding] = []
        self._next_checkpoint = 0.0
        every, episodes = job.settings.record_every, self.learner.clock.max_episodes
        if every and episodes < UNLIMITED and episodes // every > most_recorded(self.learner):
            most = most_recorded(self.learner)
            raise Refusal(
                "--record-every {every:,} would take {n:,} snapshots, and in this world a run "
                "keeps at most {most:,}. Record less often.",
                every=every,
                n=episodes // every,
                most=most,
            )

    def run(
        self, watcher: Watcher, exact: bool | None, trace: int = 0, whole: bool = False
    ) -> Result:
        if self.job.settings.target is not None:
            raise Refusal(
                "`run` learns a policy. To estimate a given one's values, use `evaluate`."
            )
        result = replace(self.learn(watcher, trace, whole), _state=save_state(self.learner))
        self._save(result, watcher)
        try:
            # scipy takes long to import, and commands that run nothing don't need it.
            from mcframe.judge.verdict import grader_for

            watcher.solving()
            result = self.grade(result, grader_for(self.job.world, exact))
        except KeyboardInterrupt:
            findings = Findings((Finding("not-graded-interrupted", "Not graded: interrupted."),))
            return replace(result, stopped="interrupted", findings=findings)
        self._save(result, watcher)
        verdict, notes = result.findings
        return replace(result, findings=Findings(verdict, (*notes, *self._moves)))

    def learn(
        self, watcher: Watcher, trace: int = 0, whole: bool = False, with_history: bool = True
    ) -> Result:
        learner, trace = self.learner, TRACED if trace is True else TRACE.checked(trace or 0)
        if self.saver:
            run_file.check_replaceable(self.saver.path)
        learner.compile(watcher.compiling)
        tracer = Tracer(learner, trace, whole) if trace or whole else None
        if self.saver and self.saver.path.exists():
            # The first save waits, so that a run that fails at once moves no older file.
            self._next_checkpoint = time.monotonic() + CHECKPOINT_SECONDS

        def on_pause() -> None:
            watcher.learning(learner)
            if self.saver and (began := time.monotonic()) > self._next_checkpoint:
                self._save(self._result("interrupted"), watcher)
                took = time.monotonic() - began
                self._next_checkpoint = began + max(CHECKPOINT_SECONDS, 20 * took)

        def on_mark() -> None:
            self.history.append(learner.snapshot())

        stopped = drive(learner, on_pause, on_mark if with_history else None, tracer)
        every, most = self.job.settings.record_every, most_recorded(learner)
        if every and learner.clock.episodes > every * (most + 1):
            self.warnings.append(
                Finding(
                    "history-full",
                    "Snapshots stopped after {most:,}, which is all that a run keeps in this "
                    "world. Raise --record-every.",
                    most=most,
                )
            )
        context = RoundContext(
            self.job.world, whole, "visit" in self.record, learner.clock.episodes
        )
        return replace(
            self._result(stopped), trace=trace_of(tracer.rounds if tracer else (), context)
        )

    def grade(self, result: Result, grader: "Grader | Finding", with_causes: bool = True) -> Result:
        """A prediction learns no policy to grade, so it gains only its regret."""
        from mcframe.judge.verdict import judged

        if not isinstance(grader, Finding):
            result = with_regret(result, grader.optimum.values)
        if self.job.settings.target is not None:
            return replace(result, findings=Findings((), tuple(self.warnings)))
        last = result.history[-1]
        grade, verdict, notes = judged(last, self.job, self.learner, grader, with_causes)
        return replace(result, exact=grade, findings=Findings(verdict, (*self.warnings, *notes)))

    def _result(self, stopped: str) -> Result:
        return Result(
            world=self.job.world,
            cut_episodes=self.learner.clock.cut_episodes,
            stopped=stopped,
            seconds=self.learner.seconds,
            settings=self.record,
            exact=None,
            findings=Findings(
                (
                    Finding(
                        "not-graded-yet",
                        "Not graded: it was saved before its end. Go on with `mcframe run "
                        "--resume`.",
                    ),
                )
            ),
            history=(*self.history, self.learner.snapshot()),
            returns=self.learner.returns(),
            tables=for_users(self.learner.tables, self.learner.action_index),
        )

    def _save(self, result: Result, watcher: Watcher) -> None:
        if self.saver and (move := self.saver.save(result, save_state(self.learner))):
            self._moves.append(move)
            watcher.warn(move)


def prepare(world: World, given: Given, registry: Registry) -> Job:
    tables = drop_none({name: given.get(name) for name in TABLES})
    read = {k: (load_q if k == "initial_q" else load_policy)(v, world) for k, v in tables.items()}
    named = {k: str(v) for k, v in tables.items() if isinstance(v, str | os.PathLike)}
    files = {
        k: v for k, v in named.items() if np.ndim(read[k]) and "\n" not in v and v != "uniform"
    }
    is_uniform = isinstance(policy := tables.get("initial_policy"), str) and policy == "uniform"
    settings = resolve(
        {**given, **read, **({"initial_policy": None} if is_uniform else {})}, world, registry
    )
    settings = replace(settings, target=target_of(settings, world.model))
    if (start := settings.start[0]) != ANY:
        only = (np.arange(world.model.n_states) == start).astype(np.float64)
        world = replace(world, model=replace(known_model(world), start=only))
    origins = {str(plugin): registry.origin(plugin) for plugin in settings.options}
    needed = {*origins.values(), world.package if isinstance(world, MadeWorld) else None}
    return Job(
        world=world,
        settings=settings,
        files=files,
        plugin_files=tuple(path for path in registry.files if path in needed),
        built_in=frozenset(plugin for plugin, origin in origins.items() if origin == PROJECT),
    )


def resumed(
    path: Path,
    registry: Registry,
    out: Path | None = None,
    *,
    named: str | None = None,
    budget: Given | None = None,
) -> Runner:
    """`named` is the world as the user gave it. That alone lets its code be run.

    `budget` may hold a new total of `steps` or of `episodes`.
    """
    if named is not None and not runs_code(named, registry):
        raise Refusal(RESUME_TAKES_NO_SETTINGS)
    version, (result, state) = version_of(path), run_file.read(path)
    saved, world = result.settings, result.world
    if named not in (None, world.name):
        raise Refusal(RESUME_TAKES_NO_SETTINGS)
    try:
        for role in saved.keys() & ROLES.values():
            if all(plugin.name != saved[role] for plugin in registry.learners):
                raise Refusal(
                    "it needs the plugin {name!r}. A saved run holds no code, so install that "
                    "plugin or give its file with --plugin.",
                    name=saved[role],
                )
        if not isinstance(world.model, Model):
            if runs_code(world.name, registry) and not named:
                typed = command("run", [world.name], {"resume": [path]})
                raise Refusal(
                    "going on would run the code of {name!r}, and a saved run alone can't ask for "
                    "that. If you trust that file, name it yourself: {command} (in Python, "
                    "world={name!r})",
                    name=world.name,
                    command=typed,
                )
            world = open_world(world.name, world.model.gamma, world.changes, lambda: registry)
        given = {name: saved.get(name) for name in DECLARED} | saved["options"]
        if budget:
            given |= {"steps": None, "episodes": None, **budget}
            for name in budget:
                if checked(name, budget[name]) < (spent := getattr(result, name)):
                    raise Refusal(
                        "--{name} is the total, and the run has had {spent:,} already.",
                        name=name,
                        spent=spent,
                    )
        job = prepare(replace(world, source=saved.get("source")), given, registry)
        job = replace(job, files=drop_none({name: saved.get(f"{name}_file") for name in TABLES}))
        runner = Runner(job)
        load_state(runner.learner, state)
        now, then = runner.record, saved
        changed = [
            p for p in job.settings.options if now["plugins"][str(p)] != then["plugins"].get(str(p))
        ]
        # Our own plugins change with an upgrade, which must never lock a run in.
        edited = [plugin for plugin in changed if str(plugin) not in job.built_in]
        if edited and all(
            now["versions"][k] == then["versions"].get(k) for k in ("python", "engine")
        ):
            raise Refusal("{plugin} has changed since it was saved.", plugin=described(edited[0]))
        # Hashes from another Python or release can't tell an edit, so the old file is then kept.
        goes_on_in_place = not edited and (out is None or out.resolve() == path.resolve())
        runner.saver = RunSaver(out or path, version if goes_on_in_place else None)
        if changed or now["versions"] != then["versions"]:
            runner.warnings.append(
                Finding(
                    "other-versions",
                    "It was saved by other versions, so it may differ from an unbroken run.",
                )
            )
    except InputError as error:
        raise Refusal(
            "Can't resume {path}: {cause}", path=str(path), cause=message_of(error)
        ) from None
    runner.learner.seconds, runner.history = result.seconds, list(result.history[:-1])
    if any(runner.record.get(name) != saved.get(name) for name in ("steps", "episodes")):
        _extend(runner, result.history[-1])
    return runner


def _extend(runner: Runner, last: Snapshot) -> None:
    """Make it as like one run with the new budget as it can be."""
    learner, earlier = runner.learner, runner.history[-1:]
    counts = (earlier[0].steps, earlier[0].episodes) if earlier else (0, 0)
    steps, episodes = next_mark(learner, *counts)
    if (last.steps >= steps or last.episodes == episodes) and not learner.clock.is_over():
        runner.history.append(last)
    policy = cast(ImprovingPolicy, learner.policy)
    if policy.reads_progress or learner.settings.algo.follows_budget:
        runner.warnings.append(
            Finding(
                "budget-changed",
                "These plugins follow the share of the budget that is spent, so the numbers differ "
                "from those of one run with the new budget.",
            )
        )
        # A schedule only moves forward, and now less of the budget is spent.
        policy.progress, policy.has_moved = -1.0, True
