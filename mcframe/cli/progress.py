"""Tells a person who is waiting what the run is doing."""

import threading
from types import TracebackType
from typing import Self

from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from mcframe.cli import output
from mcframe.learn.driver import Watcher
from mcframe.learn.learner import Learner
from mcframe.messages import Message, words
from mcframe.report.terminal.screen import say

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
        self.task = self.bar.add_task("")
        # A timer, because one long call can't start the bar itself.
        self.timer = threading.Timer(QUIET_SECONDS, self.bar.start)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.timer.cancel()
        if self.timer.is_alive():
            self.timer.join()
        if self.bar.live.is_started:
            self.bar.stop()

    def compiling(self) -> None:
        say(self.console, words("Compiling these plugins, once; it takes a few seconds."), "dim")

    def learning(self, learner: Learner) -> None:
        self._show(words("Learning (Ctrl-C shows the result so far)"), learner.clock.progress(), 1)

    def solving(self) -> None:
        self.bar.remove_task(self.task)
        self.task = self.bar.add_task("", total=None)
        self._show(words("Finding the exact answer"), 0, None)

    def comparing(self, done: int, total: int) -> None:
        self._show(words("{done:,} of {total:,} runs", done=done, total=total), done, total)

    def warn(self, finding: Message) -> None:
        output.warn([finding])

    def _show(self, description: str, done: float, total: int | None) -> None:
        self.bar.update(self.task, description=description, completed=done, total=total)
        if self.timer.ident is None and self.console.is_terminal:
            self.timer.start()
