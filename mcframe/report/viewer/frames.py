"""The exact answer and a run's snapshots, as the pages' scripts take them."""

from functools import cached_property
from typing import Any

import numpy as np

from mcframe._util.arrays import Ints
from mcframe.judge.exact.grading import Grader
from mcframe.judge.verdict import interim
from mcframe.learn.learner import Snapshot
from mcframe.messages import Finding, words
from mcframe.report import episodes, wording
from mcframe.report.layout import Layout, boards, layout_of
from mcframe.report.viewer.layout import pool
from mcframe.results import fields
from mcframe.worlds.policies import epsilon_greedy, start_value
from mcframe.worlds.world import World, model_of

SAMPLE_PATHS, PATH_STEPS = 5, 80


class Framer:
    """Grades what it is given. A policy that stays the same is graded once."""

    def __init__(
        self, world: World, grader: Grader | Finding, exploring_starts: bool = False
    ) -> None:
        self.world, self.grader, self.exploring_starts = world, grader, exploring_starts
        self._last: tuple[bytes, dict[str, Any]] = b"", {}

    def exact(self) -> dict[str, Any]:
        world, grader = self.world, self.grader
        if isinstance(grader, Finding):
            return {"tables": None, "uncertain": None, "text": str(grader)}
        best = grader.optimum
        worth = start_value(grader.model, best.values)
        sentences = [
            words("From the start, the best policy earns {worth:z.4g}.", worth=worth)
            if np.isfinite(worth)
            else None,
            wording.doubt(world, np.flatnonzero(best.uncertain)),
        ]
        if (unbounded := ~np.isfinite(best.values) & ~best.uncertain).any():
            sentences.append(wording.unbounded(world, unbounded))
        tables = {name: getattr(best, name) for name in ("q", "values", "greedy", "best")}
        return {
            "tables": tables | self._paths(best.greedy),
            "uncertain": best.uncertain,
            "text": " ".join(map(str, filter(None, sentences))),
        }

    def frame(self, shot: Snapshot) -> dict[str, Any]:
        if self._last[0] != (key := shot.greedy.tobytes()):
            self._last = key, self._judged(shot.greedy) | self._paths(shot.greedy)
        own = ("steps", "episodes", "q", "values", "greedy", "policy", "visits")
        return {name: getattr(shot, name) for name in own} | self._last[1]

    def _judged(self, greedy: Ints) -> dict[str, Any]:
        if isinstance(self.grader, Finding):
            return {"verdict": str(self.grader)}
        grade, verdict = interim(self.world, self.grader, greedy, self.exploring_starts)
        return {
            "verdict": verdict,
            "wrong": grade.wrong_action & (grade.reachable | self.exploring_starts),
            "gap": fields.number(self.grader.reachable_gaps([greedy])[0]),
        }

    def _paths(self, greedy: Ints) -> dict[str, Any]:
        if not (model := model_of(self.world)) or not self._layout.map:
            return {}
        policy = epsilon_greedy(model, greedy)
        if not (ground := self._layout.is_pooled and self._layout.ground):
            return {"path": np.array(episodes.likeliest_path(model, policy))}
        shape = ground.board.grid.tile_at.shape
        strokes = [
            [
                (*(row * shape[1] + column for row, column in (origin, target)), is_jump)
                for origin, target, is_jump in ground.strokes(episode)
            ]
            for episode in episodes.sample(self.world, policy, SAMPLE_PATHS, length=PATH_STEPS)
        ]
        busiest, met = np.full(shape[0] * shape[1], -1), boards.busiest(model, policy)
        busiest[pool(ground)[met]] = met
        return {"strokes": strokes, "busiest": busiest}

    @cached_property
    def _layout(self) -> Layout:
        return layout_of(self.world)
