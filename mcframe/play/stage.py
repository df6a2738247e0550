"""The states of a run that its page has, and a frame's tables for just those."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from mcframe.learn.growing import GrowingLearner
from mcframe.learn.kernel.control import Control
from mcframe.learn.learner import Learner
from mcframe.report.viewer.layout import MOST_PAIRS, layout
from mcframe.worlds.world import World


class Stage:
    """In a world with no model, the page gets the states that the run meets, if it `grows`."""

    def __init__(self, world: World, learner: Learner, grows: bool) -> None:
        self.world, self.learner, self.grows = world, learner, grows
        self._laid_out: object = None

    def new_layout(self) -> dict[str, Any]:
        """A frame's field `layout`, if there are other states to show than in the last one."""
        learner = self.learner
        if not (self.grows and isinstance(learner, GrowingLearner)):
            return {}
        shot = learner.snapshot()
        shown = shot.q.shape, shot.visits.any(axis=1).sum(), int(shot.steps).bit_length()
        if shown == self._laid_out or shot.q.size > MOST_PAIRS:
            return {}
        self.world, self._laid_out = replace(self.world, model=learner.world()), shown
        return {
            "layout": layout(self.world, shot.visits, shot.values, shot.policy),
            "allowed": self.world.model.available,
        }

    def batch(self) -> dict[str, Any] | None:
        """What MC Basic has gathered since its last improvement."""
        learner, settings = self.learner, self.learner.settings
        if settings.algo.name != "basic":
            return None
        estimates, index = cast(Control, learner.run)._estimates, learner.action_index
        counts, totals = (
            index.unpack(sums.reshape(-1, estimates.width)[: index.shape[0], : index.shape[1]], 0)
            for sums in (estimates.weights, estimates.totals)
        )
        rollouts = settings.options[settings.algo]["rollouts"]
        return {
            "counts": counts,
            "means": totals / counts.clip(1),
            "episodes": learner.clock.episodes - learner.tables["algorithm.batch"][0],
            "size": rollouts and rollouts * learner.run.n_pairs,
        }

    def fitted(self, frame: dict[str, Any]) -> dict[str, Any]:
        """With a row for each state of the frame's `allowed`, whether the run has met it or not."""
        allowed = frame.pop("allowed")
        if allowed.shape == frame["q"].shape:
            return frame
        first_q = self.learner.settings.initial_q
        fills = {
            "q": np.where(allowed, first_q, np.nan),
            "policy": allowed / allowed.sum(axis=1, keepdims=True).clip(1),
            "visits": np.zeros(allowed.shape),
            "values": allowed.any(axis=1) * first_q,
            "greedy": np.full(len(allowed), -1),
        }
        frame |= {name: _over(fill, frame[name]) for name, fill in fills.items()}
        frame["greedy"][frame["greedy"] >= allowed.shape[1]] = -1
        if batch := frame["batch"]:
            sums = {k: _over(np.zeros(allowed.shape), batch[k]) for k in ("counts", "means")}
            frame["batch"] = batch | sums
        return frame


def _over(fill: NDArray[Any], table: NDArray[Any]) -> NDArray[Any]:
    common = tuple(map(slice, np.minimum(fill.shape, table.shape)))
    fill[common] = table[common]
    return fill
