"""Workers of a Dask cluster."""

import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any

from mcframe._util.errors import Refusal, message_of
from mcframe.learn.driver import Watcher
from mcframe.learn.learner import Learner
from mcframe.messages import Message
from mcframe.storage.database import Trial
from mcframe.study.batches import Batch, run_batch

CONNECT_SECONDS = 10
RECOUNT_SECONDS = 1.0


class Cluster:
    def __init__(self, address: str, tell: Callable[[Message], None]) -> None:
        try:
            import distributed
        except ImportError:
            raise Refusal(
                'This needs {library}. In the clone of mcframe, run: pip install ".[{extra}]"',
                library="Dask",
                extra="cluster",
            ) from None
        connect: Any = distributed.Client
        try:
            self._client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise Refusal(
                "Can't reach a Dask scheduler at {address}: {cause}",
                address=address,
                cause=str(error),
            ) from None
        try:
            # A scheduler unpickles each task, and so imports what the task names.
            self._client.run_on_scheduler(_is_here)
        except Exception as error:
            self.close()
            cause = message_of(error)
            raise Refusal(
                "The scheduler at {address} can't load mcframe. Install this release there, as on "
                "its workers. {cause}",
                address=address,
                cause=cause,
            ) from None
        self._executor = self._client.get_executor(pure=False)
        self._address, self._tell = address, tell
        self._threads: int | None = None
        self._next_count = 0.0

    def room(self) -> int:
        """A batch for each thread: Dask blames a crash on those that wait at the worker, too."""
        if time.monotonic() > self._next_count:
            # If the scheduler has gone, the batches will be cancelled.
            with suppress(OSError):
                before, self._threads = self._threads, sum(self._client.nthreads().values())
                if self._threads == 0 and before != 0:
                    self._tell(
                        Message(
                            "The scheduler at {address} has no workers, so the runs are waiting. "
                            "Start one with `dask worker {address}`, or press Ctrl-C.",
                            address=self._address,
                        )
                    )
            self._next_count = time.monotonic() + RECOUNT_SECONDS
        # A cluster that grows on demand has to see some.
        return self._threads or 8

    def submit(self, batch: Batch) -> Future[list[Trial]]:
        future: Future[list[Trial]] = self._executor.submit(_run_while_wanted, batch)
        return future

    def close(self) -> None:
        self._client.close()


def _is_here() -> None:
    """Only a process that has mcframe can be asked to call this."""


def _run_while_wanted(batch: Batch) -> list[Trial]:
    return run_batch(batch, _WhileWanted())


class _WhileWanted(Watcher):
    """Dask can't stop a task's thread. When its client leaves, it only marks it as cancelled."""

    def __init__(self) -> None:
        from distributed import get_worker

        worker = get_worker()
        self._task = worker.state.tasks[worker.get_current_task()]

    def learning(self, learner: Learner) -> None:
        if self._task.state == "cancelled":
            raise CancelledError
