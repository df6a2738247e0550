"""One run of `mcframe run`, taken at a page's pace. Where it pauses changes no number."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from threading import Event
from typing import Any

from mcframe.api.runner import Runner
from mcframe.judge.causes import warnings
from mcframe.judge.verdict import grader_for
from mcframe.learn.driver import drive, next_mark
from mcframe.learn.job import Job
from mcframe.learn.kernel.episode import UNLIMITED
from mcframe.learn.learner import Snapshot
from mcframe.play import downloads
from mcframe.play.looks import Looks
from mcframe.play.stage import Stage
from mcframe.play.updates import Recorder
from mcframe.report import wording
from mcframe.report.contents.verdicts import spent
from mcframe.report.viewer.commands import portable_command
from mcframe.report.viewer.frames import Framer

# Between the driver's marks a frame is sent this often, but takes at most this share of the time.
FRAME_SECONDS, FRAME_SHARE = 0.4, 0.05
# An improvement that is no more steps away needn't wait for the compiler.
INTERPRETED_STEPS = 10_000

Moment = tuple[Snapshot, dict[str, Any]]
"""A snapshot, and the fields of its frame that can't be worked out from it later."""


class _PausedError(Exception):
    pass


class Session:
    """Single episodes are interpreted, so that their updates can be recorded.

    The driver's marks are the checks of the page's curve, which is thus the same at any pace.
    """

    def __init__(self, job: Job, send: Callable[..., None], grows: bool) -> None:
        self.job, self.send = job, send
        self.runner = Runner(job)
        self.learner = self.runner.learner
        self.stage, self.looks = Stage(job.world, self.learner, grows), Looks(self.runner)
        self.has_started = False
        record, settings = self.runner.record, job.settings
        send(
            "begun",
            settings={key: value for key, value in record.items() if key != "initial_policy"},
            title=wording.plugins(record),
            averaging=wording.averaging(settings.average),
            follows_q=not settings.algo.learns_policy,
            is_off_policy=settings.algo.off_policy,
            command=portable_command(record, job.world, is_at_hand=True),
            paused_command=portable_command(self._paused(record), job.world, is_at_hand=True),
            policy=downloads.initial_policy(job),
            notes=[*map(str, warnings(job))],
        )

    @cached_property
    def framer(self) -> Framer:
        world = self.job.world
        return Framer(world, grader_for(world, None), self.job.settings.algo.exploring_starts)

    def episode(self) -> None:
        self._start()
        learner, clock = self.learner, self.learner.clock
        mark, _ = next_mark(learner, clock.steps, clock.episodes)
        if not clock.is_over():
            before, more = self._moment()
            (recorder := Recorder(learner)).play()
            if layout := self.stage.new_layout():
                self._show((before, more | layout))
            path = recorder.told(self.stage.world.model.n_states, clock.steps - before.steps)
            self.send("episode", path=path)
        self._show_the_present(is_check=clock.steps >= mark)

    def improve(self, paused: Event) -> None:
        """To the end of the episode that next improves the policy."""
        self._start()
        learner, improvements = self.learner, self.learner.policy.improvements

        def is_done() -> bool:
            return paused.is_set() or learner.policy.improvements > improvements

        learner.loop.pauses_on_improvement = True
        if learner.settings.length < INTERPRETED_STEPS:
            self._drive(learner.clock.steps + INTERPRETED_STEPS, is_done)
        if not (is_done() or learner.clock.is_over()):
            self._compile()
            self._drive(UNLIMITED, is_done)
        learner.loop.pauses_on_improvement = False
        self._show_the_present()

    def advance(self, until_steps: int | None, paused: Event) -> None:
        self._start()
        self._compile()
        self._drive(UNLIMITED if until_steps is None else until_steps, paused.is_set)
        self._show_the_present()

    def _paused(self, record: dict[str, Any]) -> dict[str, Any]:
        """The record of this run up to step 0, in whose place the page puts the step shown."""
        reads_progress = getattr(self.learner.policy, "reads_progress", False)
        if reads_progress or self.job.settings.algo.follows_budget:
            return record | {"stop_at": 0}
        return {key: value for key, value in record.items() if key != "episodes"} | {"steps": 0}

    def _start(self) -> None:
        if not self.has_started:
            self._show(self._moment(is_check=True))
            self.has_started = True

    def _compile(self) -> None:
        if not self.learner._is_compiled:
            self.learner.compile(lambda: self.send("compiling"))

    def _drive(self, limit: int, is_done: Callable[[], bool]) -> None:
        learner, last_shown = self.learner, time.monotonic()
        shown: list[Future[float]] = []

        # Machine code lets go of Python's lock, so a thread can grade while it learns.
        with ThreadPoolExecutor(1) as painter, suppress(_PausedError):

            def on_mark() -> None:
                layout = self.stage.new_layout() if self.looks.is_due() else {}
                shot, more = self._moment(is_check=True)
                shown.append(painter.submit(self._show, (shot, more | layout)))

            def on_pause() -> None:
                nonlocal last_shown
                if is_done() or learner.clock.steps >= limit:
                    raise _PausedError
                if shown and shown[-1].done():
                    wait = max(FRAME_SECONDS, shown[-1].result() / FRAME_SHARE)
                    if time.monotonic() > last_shown + wait:
                        shown.append(painter.submit(self._show, self._moment(is_passing=True)))
                        last_shown = time.monotonic()

            drive(learner, on_pause, on_mark, lambda until: learner.advance(min(until, limit)))
        for future in shown:
            future.result()

    def _moment(self, is_check: bool = False, is_passing: bool = False) -> Moment:
        if is_check and self.looks.is_due():
            self.looks.take(self.framer.grader)
        return self.learner.snapshot(), {
            "is_check": is_check,
            "is_passing": is_passing,
            "improvements": self.learner.policy.improvements,
            "batch": self.stage.batch(),
            "look": self.looks.last,
            "allowed": self.stage.world.model.available,
        }

    def _show(self, moment: Moment) -> float:
        """Returns the seconds that it took."""
        began, (shot, more) = time.thread_time(), moment
        self.send("frame", frame=self.stage.fitted(self.framer.frame(shot) | more))
        return time.thread_time() - began

    def _show_the_present(self, is_check: bool = False) -> None:
        layout = self.stage.new_layout()
        if not self.learner.clock.is_over():
            shot, more = self._moment(is_check)
            self._show((shot, more | layout))
            return
        result = self.runner.grade(self.runner.result(self._why_it_ended()), self.framer.grader)
        self.looks.conclude(result)
        shot, more = self._moment()
        more |= {"is_check": True, "verdict": " ".join([result.verdict, *result.notes])}
        self._show((shot, more | layout))
        self.send("ended", notes=[spent(result)])

    def _why_it_ended(self) -> str:
        return "stable" if self.learner.clock.is_stable else "budget"
