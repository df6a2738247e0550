"""Workers on this machine. Unlike multiprocessing, loky doesn't run the user's script in each."""

import os
import signal
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe, resource_tracker
from typing import Any

from loky import ProcessPoolExecutor
from loky.backend import resource_tracker as loky_tracker
from loky.backend.context import LokyContext
from loky.backend.process import LokyProcess

from mcframe.storage.database import Trial
from mcframe.study.batches import Batch, run_batch

IDLE_SECONDS = 20
# Without it, Python looks for modules in the current folder first, which may hold anyone's files.
SAFE_PATH = "PYTHONSAFEPATH"


class Processes:
    def __init__(self, jobs: int) -> None:
        # Workers have no children, so it does no harm that loky can't list them.
        warnings.filterwarnings("ignore", "Failed to kill subprocesses", module="loky")
        self._jobs, self._lifeline = jobs, Pipe(duplex=False)
        _start_trackers()
        with _ctrl_c_deferred():
            self._executor = ProcessPoolExecutor(
                jobs,
                timeout=IDLE_SECONDS,
                context=_Context(),
                initializer=_begin_work,
                initargs=(self._lifeline[0],),
                env={"OPENBLAS_NUM_THREADS": "1", SAFE_PATH: "1"},
            )

    def room(self) -> int:
        return 2 * self._jobs

    def submit(self, batch: Batch) -> Future[list[Trial]]:
        future: Future[list[Trial]] = Future()
        with _ctrl_c_deferred():
            try:
                future = self._executor.submit(run_batch, batch)
            except BrokenExecutor as error:
                future.set_exception(error)
        return future

    def close(self) -> None:
        with _ctrl_c_deferred():
            self._executor.shutdown(kill_workers=True)
            for end in self._lifeline:
                end.close()


class _Process(LokyProcess):
    def kill(self) -> None:
        """With neither psutil nor pgrep loky falls back on this, which its own class can't do."""
        self.terminate()


class _Context(LokyContext):
    Process = _Process


def _start_trackers() -> None:
    """Left to the first worker, they would start without SAFE_PATH, and unblock Ctrl-C."""
    before = os.environ.get(SAFE_PATH)
    os.environ[SAFE_PATH] = "1"
    try:
        if os.name == "posix":
            resource_tracker.ensure_running()
        loky_tracker.ensure_running()
    finally:
        if before is None:
            del os.environ[SAFE_PATH]
        else:
            os.environ[SAFE_PATH] = before


def _begin_work(lifeline: Any) -> None:
    def end_with_parent() -> None:
        # Nothing is ever sent. On any system, the pipe closes however the parent ends.
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """A terminal sends Ctrl-C to workers too. Those that start in here inherit its blocking."""
    pressed = []
    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            handler = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
            undo.callback(signal.signal, signal.SIGINT, handler)
        if hasattr(signal, "pthread_sigmask"):
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
    if pressed:
        signal.raise_signal(signal.SIGINT)
