"""The one way to perform a run, new or resumed, alone or in a study."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcframe._util.errors import Refusal, StepError
from mcframe.learn.arrangement import as_tried, with_neighbours
from mcframe.learn.checkpoint import save_state
from mcframe.learn.driver import HISTORY_PAIRS, Watcher, drive, most_recorded
from mcframe.learn.growing import GrowingLearner, new_learner
from mcframe.learn.job import Job
from mcframe.learn.kernel.episode import UNLIMITED
from mcframe.learn.learner import Learner
from mcframe.learn.snapshot import Snapshot
from mcframe.learn.stepper import compiled_glue
from mcframe.learn.tracing import MOST_ROUNDS, Tracer
from mcframe.messages import Finding, Message
from mcframe.plugin import Option
from mcframe.results.result import Findings, Result, thinned, with_regret
from mcframe.results.series import RoundContext, trace_of
from mcframe.storage import run_file
from mcframe.storage.run_saver import RunSaver

if TYPE_CHECKING:
    from mcframe.api.estimating import Stopping
    from mcframe.judge.exact.grading import Grader

TRACE = Option("trace", 0, "How many improvements to trace.", low=0, high=MOST_ROUNDS)
TRACED = 3
CHECKPOINT_SECONDS = 1.0


class _NearEnough(Exception):
    """Ends a run that has met `--within`."""


class Runner:
    """One run, from where it stands to its end. With `out`, it is saved as it goes.

    `record` is the job's, from a caller that has it already.
    """

    def __init__(
        self, job: Job, out: Path | None = None, room: int = 0, record: dict[str, Any] | None = None
    ) -> None:
        self.job, self.record = job, record or job.record()
        self.saver = RunSaver(out) if out else None
        self.learner = new_learner(job.world.model, job.settings, room)
        self.history: list[Snapshot] = []
        self.warnings: list[Finding] = []
        self._moves: list[Finding] = []
        self._next_checkpoint = 0.0
        self._stopping: Stopping | None = None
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
        result = replace(self.learn(watcher, trace, whole), _state=self._state())
        self._save(result, watcher)
        try:
            # scipy takes long to import, and commands that run nothing don't need it.
            from mcframe.judge.verdict import grader_for

            watcher.solving()
            result = self.grade(result, grader_for(self.job.world, exact))
        except StepError as error:
            error.result = result
            raise
        except KeyboardInterrupt:
            findings = Findings((Finding("not-graded-interrupted", "Not graded: interrupted."),))
            return replace(result, stopped="interrupted", findings=findings)
        self._save(result, watcher)
        verdict, notes = result.findings
        return replace(result, findings=Findings(verdict, (*notes, *self._moves)))

    def learn(
        self,
        watcher: Watcher,
        trace: int = 0,
        whole: bool = False,
        with_history: bool = True,
        look: Callable[[], None] | None = None,
    ) -> Result:
        """`look` is called in place of taking each snapshot but the last."""
        learner, trace = self.learner, TRACED if trace is True else TRACE.checked(trace or 0)
        if self.saver:
            run_file.check_replaceable(self.saver.path)
        if self.job.settings.within is not None:
            from mcframe.api.estimating import Stopping

            self._stopping = Stopping(self.job.world, learner)
        stopping = self._stopping
        learner.compile(watcher.compiling)
        tracer = Tracer(learner, trace, whole) if trace or whole else None
        if self.saver and self.saver.path.exists():
            # The first save waits, so that a run that fails at once moves no older file.
            self._next_checkpoint = time.monotonic() + CHECKPOINT_SECONDS

        def on_pause() -> None:
            watcher.learning(learner)
            if self.saver and (began := time.monotonic()) > self._next_checkpoint:
                self._save(self.result("interrupted"), watcher)
                took = time.monotonic() - began
                self._next_checkpoint = began + max(CHECKPOINT_SECONDS, 20 * took)

        def on_mark() -> None:
            if stopping and stopping.is_due() and stopping.is_met(self.result("within")):
                raise _NearEnough
            if look:
                look()
            else:
                self.history.append(learner.snapshot())

        try:
            marked = on_mark if with_history or stopping else None
            stopped = drive(learner, on_pause, marked, tracer.advance if tracer else None)
        except _NearEnough:
            stopped = "within"
        except StepError as error:
            error.result = replace(self.result("interrupted"), _state=self._state())
            if self.job.settings.target is None:
                self._save(error.result, watcher)
            raise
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
        result, rounds = self.result(stopped), tracer.rounds if tracer else []
        if rounds and isinstance(learner, GrowingLearner):
            rounds = [*map(learner.arrangement().round, rounds)]
        context = RoundContext(result.world, whole, "visit" in self.record, learner.clock.episodes)
        return replace(result, trace=trace_of(rounds, context))

    def grade(self, result: Result, grader: "Grader | Finding") -> Result:
        """A prediction learns no policy to grade, so it gains only its regret."""
        from mcframe.judge.verdict import SAMPLED, judged

        if not isinstance(grader, Finding):
            result = with_regret(result, grader.optimum.values)
        if self.job.settings.target is not None:
            return replace(result, findings=Findings((), tuple(self.warnings)))
        last, is_hidden = result.history[-1], self.job.settings.no_model
        grade, verdict, notes = judged(last, self.job, self.learner, grader)
        stop: tuple[Finding, ...] = ()
        is_withheld = isinstance(grader, Finding) and grader.code == "not-graded"
        if self._stopping and not is_withheld and result.stopped != "interrupted":
            stop = (self._stopping.verdict(result),)
        if not is_withheld and (
            is_hidden or (isinstance(grader, Finding) and grader.code in SAMPLED)
        ):
            result, verdict = self._estimated(result, grader, stop)
        else:
            verdict += stop
        first = _simulator_findings(self.learner)
        findings = Findings((*first.verdict, *verdict), (*self.warnings, *first.notes, *notes))
        return replace(result, exact=grade, findings=findings)

    def _estimated(
        self, result: Result, grader: "Grader | Finding", stop: tuple[Finding, ...]
    ) -> tuple[Result, tuple[Finding, ...]]:
        """The verdict from samples. It ends with the exact answer, if that was only hidden."""
        from mcframe.api.estimating import by_samples
        from mcframe.judge.exact.time_limits import beside_estimate

        last_look = self._stopping and self._stopping.judged
        estimate, verdict = last_look or by_samples(result, self.learner)
        verdict += stop
        if not isinstance(grader, Finding):
            verdict += (beside_estimate(grader.model, result.greedy_policy),)
        elif grader.code == "not-graded-large":
            verdict += (grader,)
        return replace(result, estimate=estimate), verdict

    def result(self, stopped: str) -> Result:
        """As it stands, ungraded."""
        learner, world = self.learner, self.job.world
        history, tables = (*self.history, learner.snapshot()), learner.plugin_tables()
        if isinstance(learner, GrowingLearner):
            order = learner.arrangement()
            world, tables = replace(world, model=order.world), order.tables(tables)
            if not self.job.settings.record_every:
                history = thinned(history, 1 + HISTORY_PAIRS // order.world.allowed.size)
            *earlier, last = (as_tried(order.snapshot(shot)) for shot in history)
            history = *earlier, with_neighbours(last, order.world)
        return Result(
            world=world,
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
            history=history,
            returns=self.learner.returns(),
            tables=tables,
        )

    def _state(self) -> dict[str, Any]:
        learner = self.learner
        return learner.saved() if isinstance(learner, GrowingLearner) else save_state(learner)

    def _save(self, result: Result, watcher: Watcher) -> None:
        if self.saver and (move := self.saver.save(result, self._state())):
            self._moves.append(move)
            watcher.warn(move)


def _simulator_findings(learner: Learner) -> Findings:
    """What comes before the verdict of a world with no model, and before its notes."""
    if not isinstance(learner, GrowingLearner):
        return Findings(())
    verdict, notes = [], []
    if learner.has_seen_nothing:
        verdict.append(
            Finding(
                "nothing-seen",
                "Nothing was learned: no episode ended, and every step paid the same. Try more "
                "--steps, starts nearer to the goal, or rewards that show progress.{hint:?}",
                hint=None
                if learner.settings.algo.exploring_starts
                else Message(
                    "Exploring starts (--algo es) search further, and need the world as a "
                    "Simulator."
                ),
            )
        )
    if not learner.settings.interpret and isinstance(why := compiled_glue(learner.model), Message):
        notes.append(
            Finding(
                "not-compiled",
                "The simulator isn't compiled, so it runs more slowly: {why}",
                why=str(why),
            )
        )
    return Findings((*verdict,), (*notes,))
