"""Runs batches here, in local processes or on a Dask cluster. All three give the same numbers."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from typing import Protocol

from mcframe._util.errors import message_of
from mcframe.messages import Message
from mcframe.storage.database import Trial
from mcframe.study.batches import Batch, run_batch
from mcframe.study.cluster import Cluster

TRIES_ALONE = 2
# A wait with no limit can't be interrupted on Windows, nor notice that a cluster has emptied.
POLL_SECONDS = 0.5


class Pool(Protocol):
    def room(self) -> int:
        """How many batches to keep under way."""

    def submit(self, batch: Batch) -> Future[list[Trial]]: ...

    def close(self) -> None:
        """Stop whatever is still running."""


def trials(
    batches: list[Batch], jobs: int, cluster: str | None, tell: Callable[[Message], None]
) -> Generator[list[Trial]]:
    """Each batch's trials, as it ends."""
    from mcframe.plugin.pickling import dumps
    from mcframe.study.processes import Processes

    jobs = min(jobs, len(batches))
    if cluster is None and jobs <= 1:
        yield from map(run_batch, batches)
        return
    pickled = cache(dumps)
    packed = [
        replace(batch, job=pickled(batch.job), metrics=pickled(batch.metrics)) for batch in batches
    ]
    yield from _pooled(
        packed, partial(Processes, jobs) if cluster is None else partial(Cluster, cluster, tell)
    )


def _pooled(batches: Iterable[Batch], open_pool: Callable[[], Pool]) -> Iterator[list[Trial]]:
    waiting = deque(batches)
    while waiting:
        lost: list[Batch] = []
        with closing(open_pool()) as pool:
            running: dict[Future[list[Trial]], Batch] = {}
            while running or (waiting and not lost):
                room = pool.room()
                while waiting and not lost and len(running) < room:
                    batch = waiting.popleft()
                    running[pool.submit(batch)] = batch
                for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                    batch = running.pop(future)
                    if _is_lost(future):
                        lost.append(batch)
                    elif future.exception() and batch.seeds[1:] and not _is_final(future):
                        waiting.extendleft(_single_runs(batch))
                    else:
                        yield _ended(batch, future)
        for batch in lost:
            yield from _one_by_one(batch, open_pool)


def _one_by_one(batch: Batch, open_pool: Callable[[], Pool]) -> Iterator[list[Trial]]:
    """A worker died. With nothing else running, a run that kills one again is to blame."""
    runs, deaths = deque(_single_runs(batch)), 0
    while runs:
        with closing(open_pool()) as pool:
            is_whole = True
            while runs and is_whole:
                future = pool.submit(runs[0])
                while not wait([future], POLL_SECONDS).done:
                    pool.room()
                is_whole = not _is_lost(future)
                if is_whole or (deaths := deaths + 1) == TRIES_ALONE:
                    yield _ended(runs.popleft(), future)
                    deaths = 0


def _single_runs(batch: Batch) -> list[Batch]:
    return [replace(batch, seeds=[seed]) for seed in batch.seeds]


def _is_lost(future: Future[list[Trial]]) -> bool:
    return future.cancelled() or isinstance(future.exception(), BrokenExecutor)


def _is_final(future: Future[list[Trial]]) -> bool:
    """Dask has tried it on several workers already, and it killed them all."""
    return type(future.exception()).__name__ == "KilledWorker"


def _ended(batch: Batch, future: Future[list[Trial]]) -> list[Trial]:
    if future.cancelled():
        cause = Message("The cluster cancelled it.")
    elif (error := future.exception()) is None:
        return future.result()
    elif _is_final(future):
        cause = Message("It, or a run sent with it, crashed every worker that Dask tried it on.")
    else:
        cause = Message("Its worker failed. {cause}", cause=message_of(error))
    return [Trial(batch.key, seed, {"error": str(cause)}) for seed in batch.seeds]
