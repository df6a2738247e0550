"""The texts of the files that a page offers, made by the same writers as the commands' files."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mcframe.api.logs.writing import WritingRunner
from mcframe.learn.driver import Watcher
from mcframe.learn.job import Job
from mcframe.play.driving import SteeredAgent
from mcframe.storage.logs.writing import LogWriter
from mcframe.storage.tables.policies import write_policy
from mcframe.worlds.names import written_states
from mcframe.worlds.world import World


def initial_policy(job: Job) -> str | None:
    if (policy := job.settings.initial_policy) is None:
        return None
    return _text(lambda path: write_policy(path, job.world, policy))


def run_log(job: Job, steps: int) -> str:
    """The run is played again, up to so many steps."""

    def write(path: Path) -> None:
        settings = replace(job.settings, interpret=True, stop_at=steps)
        WritingRunner(replace(job, settings=settings), path).learn(Watcher(), with_history=False)

    return _text(write)


def driven_log(world: World, drives: Sequence[SteeredAgent]) -> str:
    """An episode that was left before its end is marked as cut."""
    labels = written_states(world)

    def write(path: Path) -> None:
        with LogWriter(path) as writer:
            for drive in (drive for drive in drives if drive.rewards):
                states = [writer.cell(labels[state]) for state in drive.states]
                actions = [writer.cell(world.model.actions[action]) for action in drive.actions]
                writer.write(writer.rows(states, actions, drive.rewards, bool(drive.ended)))

    return _text(write)


def _text(write: Callable[[Path], None]) -> str:
    with TemporaryDirectory(prefix="mcframe-") as folder:
        write(path := Path(folder, "download.csv"))
        return path.read_bytes().decode()
