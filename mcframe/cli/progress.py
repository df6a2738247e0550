"""Tells a person who is waiting what the run is doing."""

import time
from types import TracebackType
from typing import Self

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from mcframe.api.running import Watcher
from mcframe.cli import output
from mcframe.engine.learner import Learner
from mcframe.view.terminal import say

QUIET_SECONDS = 0.5


class ProgressBar(Watcher):
    """Appears only on a terminal, and only once a run has lasted long enough to need it."""

    def __init__(self) -> None:
        self.console = output.messages()
        self.bar = Progress(
            TextColumn("{task.description}"),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            console=self.console,
            transient=True,
            redirect_stdout=False,
            disable=not self.console.is_terminal,
        )
        self.task = self.bar.add_task("Learning (Ctrl-C shows the result so far)", total=1)
        self.began: float | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self.bar.live.is_started:
            self.bar.stop()

    def compiling(self) -> None:
        say(self.console, "Compiling these plugins, once; it takes a few seconds.", "dim")

    def learning(self, learner: Learner) -> None:
        self.began = self.began or time.monotonic()
        self.bar.update(self.task, completed=learner.clock.progress())
        if time.monotonic() - self.began > QUIET_SECONDS:
            self.bar.start()

    def grading(self) -> None:
        self.bar.remove_task(self.task)
        self.bar.add_task("Finding the exact answer", total=None)
