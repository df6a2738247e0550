"""Which runner a run gets: the usual one, one that also writes a log, or one that reads a log."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.api.preparing import prepare
from mcframe.api.runner import Runner
from mcframe.learn.driver import Watcher
from mcframe.learn.growing import GrowingLearner
from mcframe.learn.settings import Given
from mcframe.learn.watching import Played, WatchedSampler
from mcframe.plugin.registry import Registry
from mcframe.results.result import Result
from mcframe.storage.logs.writing import LogWriter
from mcframe.worlds.names import written_states
from mcframe.worlds.world import World, logged_of

LogPath = str | os.PathLike[str] | None


def new_runner(
    world: World, given: Given, registry: Registry, out: Path | None = None, log_to: LogPath = None
) -> "Runner | LogRunner":
    if logged_of(world) and log_to is None:
        return LogRunner(world, given, registry, out)
    return playing_runner(world, given, registry, out, log_to)


def playing_runner(
    world: World, given: Given, registry: Registry, out: Path | None = None, log_to: LogPath = None
) -> Runner:
    if log_to is None:
        return Runner(prepare(world, given, registry), out)
    # Writing takes longer than learning does, even in Python, where a run can be watched.
    job = prepare(world, {**given, "interpret": True}, registry)
    if not (given.get("steps") or given.get("episodes")):
        raise Refusal("--log-to writes a row for each step, so it needs --steps or --episodes.")
    if out and out.resolve() == Path(log_to).resolve():
        raise Refusal("--log-to and --out need different files.")
    runner = WritingRunner(job, out)
    runner.log_path = log_to
    return runner


class WritingRunner(Runner):
    log_path: str | os.PathLike[str]

    def learn(self, watcher: Watcher, *arguments: Any, **keywords: Any) -> Result:
        learner, world = self.learner, self.job.world
        writer = LogWriter(self.log_path, has_probabilities=True)
        if writer.move:
            watcher.warn(writer.move)
        labels = written_states(world)
        catalog = learner.catalog if isinstance(learner, GrowingLearner) else None

        @cache
        def label_cell(state: int) -> Any:
            return writer.cell((catalog.labels if catalog else labels)[state])

        def state_cell(state: int) -> Any:
            """A log holds floats as they were before they were binned."""
            if not (isinstance(learner, GrowingLearner) and learner.catalog.bins):
                return label_cell(state)
            walker = learner.walker
            observe = getattr(walker, "observe", None)
            return writer.cell(observe(walker.state) if observe else walker.state)

        @cache
        def action_cell(state: int, slot: int) -> Any:
            offer = (
                catalog.offers[state] if catalog else np.flatnonzero(world.model.available[state])
            )
            names = world.model.actions
            is_new = catalog and offer[slot] >= len(names)
            return writer.cell(
                catalog.controls[offer[slot]] if catalog and is_new else names[offer[slot]]
            )

        def keep(played: Played) -> None:
            # A simulator's last state isn't numbered, if its episode ended.
            states = played.seen[: -1 if catalog and played.ended else None]
            actions = [*map(action_cell, played.states, played.slots)]
            writer.write(writer.rows(states, actions, played.rewards, played.ended, played.chances))

        watched = WatchedSampler(learner, state_cell, keep)
        with writer:
            try:
                return super().learn(watcher, *arguments, **keywords)
            finally:
                watched.finish()


@dataclass
class LogRunner:
    world: World
    given: Given
    registry: Registry
    out: Path | None

    def run(
        self, watcher: Watcher, exact: bool | None, trace: int = 0, whole: bool = False
    ) -> Result:
        # scipy takes long to import.
        from mcframe.api.logs.running import run_log

        given = {**self.given, "trace": trace or whole or None}
        return run_log(self.world, given, self.registry, watcher, self.out, exact)
