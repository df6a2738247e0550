"""Ctrl-C waits for the end of an episode, but not for ever. A second one doesn't wait.

Python handles signals only in its main thread, and not while that thread is in machine code. So
machine code runs in a thread of its own. Nothing can stop that thread, but it can be left behind.
"""

import signal
import threading
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Self

from mcframe.learn.settings import Settings
from mcframe.messages import Message

PATIENCE_SECONDS = 5.0
# A wait with no limit can't be interrupted on Windows.
POLL_SECONDS = 0.2


class Interrupts:
    """A context in which `pressed` says whether there has been a Ctrl-C."""

    def __init__(self, settings: Settings) -> None:
        self.pressed = False
        self._is_ours_to_handle = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        # A call to another thread would slow very short runs.
        may_hang = not (settings.interpret or settings.is_built_in)
        self._has_thread = may_hang and self._is_ours_to_handle
        self._deadline = float("inf")
        self._calls: SimpleQueue[tuple[Callable[[int], None], int] | None] = SimpleQueue()
        self._errors: SimpleQueue[BaseException | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self) -> Self:
        if self._has_thread:
            self._thread.start()
        if self._is_ours_to_handle:
            signal.signal(signal.SIGINT, self._note)
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_ours_to_handle:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self._has_thread:
            self._calls.put(None)
            self._thread.join(1.0)
            if self._thread.is_alive():
                warnings.warn(
                    str(
                        Message(
                            "The episode didn't end after Ctrl-C, so the run was abandoned. Does "
                            "a plugin have an endless loop? In a notebook, the loop keeps a "
                            "processor busy until the kernel is restarted."
                        )
                    ),
                    RuntimeWarning,
                    stacklevel=2,
                )

    def call(self, advance: Callable[[int], None], until_steps: int) -> None:
        """Raises KeyboardInterrupt if it has to give up. The learner is then of no more use."""
        if not self._has_thread:
            advance(until_steps)
            return
        self._calls.put((advance, until_steps))
        while True:
            with suppress(Empty):
                error = self._errors.get(timeout=POLL_SECONDS)
                break
            if time.monotonic() > self._deadline:
                raise KeyboardInterrupt
        if error is not None:
            raise error

    def _note(self, *_: object) -> None:
        self.pressed, self._deadline = True, time.monotonic() + PATIENCE_SECONDS
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def _serve(self) -> None:
        for advance, until_steps in iter(self._calls.get, None):
            try:
                advance(until_steps)
            except BaseException as error:
                self._errors.put(error)
            else:
                self._errors.put(None)
