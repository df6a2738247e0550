"""One run of `mcframe run`, taken at a page's pace. Where it pauses changes no number."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from threading import Event
from typing import Any

import numpy as np

from mcframe.api.runner import Runner
from mcframe.judge.causes import warnings
from mcframe.judge.verdict import grader_for
from mcframe.learn.driver import Watcher, drive
from mcframe.learn.job import Job
from mcframe.learn.learner import Snapshot
from mcframe.learn.tracing import Tracer
from mcframe.report import wording
from mcframe.report.contents.verdicts import spent
from mcframe.report.viewer.commands import portable_command
from mcframe.report.viewer.frames import Framer

MOST_STEPS_SHOWN = 20_000
# Between the driver's marks a frame is sent this often, but takes at most this share of the time.
FRAME_SECONDS, FRAME_SHARE = 0.4, 0.05


class _PausedError(Exception):
    pass


class _Stepper(Tracer):
    """Keeps the driver from going past `limit`."""

    limit = 0

    def advance(self, until_steps: int) -> None:
        self.learner.advance(min(until_steps, self.limit))

    def one_episode(self, n_states: int) -> dict[str, Any]:
        """It is shown as far as it keeps to the first `n_states`, which the page has."""
        before = self.learner.clock.steps
        self.learner.advance(before + 1)
        path = self._last_path()
        new = np.flatnonzero(path.states >= n_states)
        most = min(MOST_STEPS_SHOWN, max(0, new[0] - 1)) if new.size else MOST_STEPS_SHOWN
        return {
            "states": path.states[: most + 1],
            **{k: getattr(path, k)[:most] for k in ("actions", "rewards", "returns", "is_sample")},
            "ended": path.ended,
            "n_steps": len(path.rewards),
            "n_unseen": self.learner.clock.steps - before - min(most, len(path.rewards)),
            "n_sampled": self.learner.episode.n_marked,
        }


class Session:
    """Single episodes are interpreted, so that they needn't wait for the compiler."""

    def __init__(self, job: Job, send: Callable[..., None]) -> None:
        self.job, self.send = job, send
        self.runner = Runner(job)
        self.learner = self.runner.learner
        self.stepper = _Stepper(self.learner, 0)
        self.is_compiled = self.has_started = False
        record = self.runner.record
        send(
            "begun",
            settings={key: value for key, value in record.items() if key != "initial_policy"},
            title=wording.plugins(record),
            command=portable_command(record, job.world, is_at_hand=True),
            notes=[*map(str, warnings(job))],
        )

    @cached_property
    def framer(self) -> Framer:
        world = self.job.world
        return Framer(world, grader_for(world, None), self.job.settings.algo.exploring_starts)

    def episode(self) -> None:
        self._start()
        if not self.learner.clock.is_over():
            self.send("episode", path=self.stepper.one_episode(self.job.world.model.n_states))
        self._show_the_present()

    def advance(self, until_steps: int | None, paused: Event) -> None:
        self._start()
        if not self.is_compiled:
            self.learner.compile(lambda: self.send("compiling"))
            self.is_compiled = True
        clock = self.learner.clock
        self.stepper.limit = clock.max_steps if until_steps is None else until_steps
        shown: list[Future[float]] = []
        last_shown = time.monotonic()

        # Machine code lets go of Python's lock, so a thread can grade while it learns.
        with ThreadPoolExecutor(1) as painter, suppress(_PausedError):

            def on_mark() -> None:
                shown.append(painter.submit(self._show, self.learner.snapshot()))

            def on_pause() -> None:
                nonlocal last_shown
                if paused.is_set() or clock.steps >= self.stepper.limit:
                    raise _PausedError
                if shown and shown[-1].done():
                    wait = max(FRAME_SECONDS, shown[-1].result() / FRAME_SHARE)
                    if time.monotonic() > last_shown + wait:
                        shown.append(painter.submit(self._show, self.learner.snapshot(), True))
                        last_shown = time.monotonic()

            drive(self.learner, on_pause, on_mark, self.stepper)
        for future in shown:
            future.result()
        self._show_the_present()

    def _start(self) -> None:
        if not self.has_started:
            self._show(self.learner.snapshot())
            self.has_started = True

    def _show(self, shot: Snapshot, is_passing: bool = False) -> float:
        """Returns the seconds that it took."""
        began = time.thread_time()
        self.send("frame", frame=self._frame(shot), is_passing=is_passing)
        return time.thread_time() - began

    def _frame(self, shot: Snapshot) -> dict[str, Any]:
        """A world with no model grows as it is learned. The page keeps its first states."""
        frame, (n, k) = self.framer.frame(shot), self.job.world.model.available.shape
        frame |= {name: frame[name][:n, :k] for name in ("q", "policy", "visits")}
        greedy = shot.greedy[:n]
        return frame | {"values": frame["values"][:n], "greedy": np.where(greedy < k, greedy, -1)}

    def _show_the_present(self) -> None:
        if not self.learner.clock.is_over():
            self._show(self.learner.snapshot())
            return
        self.is_compiled = True
        result = self.runner.grade(self.runner.learn(Watcher()), self.framer.grader)
        frame = self._frame(self.learner.snapshot())
        frame["verdict"] = " ".join([result.verdict, *result.notes])
        self.send("frame", frame=frame, is_passing=False)
        self.send("ended", notes=[spent(result)])
