"""A run that writes its episodes to a log."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.api.runner import Runner
from mcframe.learn.driver import Watcher
from mcframe.learn.growing import GrowingLearner
from mcframe.learn.job import Job
from mcframe.learn.watching import Played, WatchedSampler
from mcframe.results.result import Result
from mcframe.storage.logs.writing import LogWriter
from mcframe.worlds.names import written_states


class WritingRunner(Runner):
    """Its job must be interpreted: only in Python can a run be watched."""

    def __init__(self, job: Job, log_path: Path, out: Path | None = None) -> None:
        if out and out.resolve() == log_path.resolve():
            raise Refusal("--log-to and --out need different files.")
        super().__init__(job, out)
        self.log_path = log_path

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
