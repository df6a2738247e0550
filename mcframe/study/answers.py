"""The exact answer, as a metric sees it."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mcframe._util.arrays import Bools, Floats, read_only
from mcframe._util.errors import Refusal
from mcframe.learn.job import Job
from mcframe.learn.learner import Snapshot
from mcframe.messages import Finding
from mcframe.plugin.protocol import ANY
from mcframe.worlds.model.reach import reachable
from mcframe.worlds.world import known_model, model_of

if TYPE_CHECKING:
    from mcframe.judge.exact.grading import Grader


class Unknown:
    """There is none, but a metric that doesn't ask for it can be measured."""

    def __init__(self, reason: Finding) -> None:
        self.reason = reason

    def __getattr__(self, name: str) -> Any:
        raise Refusal("It needs the exact answer, and there is none. {reason}", reason=self.reason)


class Answer:
    """`mcframe.plugin.Exact` describes it. That of a prediction has no grader."""

    def __init__(
        self, job: Job, values: Floats, q: Floats, uncertain: Bools, grader: "Grader | None"
    ) -> None:
        self._model = model = known_model(job.world)
        self._learns_policy, self.grader = job.settings.algo.learns_policy, grader
        self._losses: tuple[bytes, Floats] | None = None
        self.v = self.values = read_only(values)
        self.q = read_only(np.where(model.available, q, np.nan))
        self.start = read_only(model.start)
        self.states = read_only(~model.terminal & np.isfinite(values))
        chosen = ~model.terminal & ((job.settings.start[0] == ANY) | (model.start > 0))
        self.judged = read_only(self.states & chosen)
        self.is_uncertain = bool(uncertain[chosen].any())

    @cached_property
    def reachable(self) -> Bools:
        return read_only(reachable(self._model))

    def losses(self, snapshot: Snapshot) -> Floats:
        if self.grader is None:
            raise Refusal("It grades a learned policy, and a prediction learns none.")
        key = (snapshot.policy if self._learns_policy else snapshot.greedy).tobytes()
        if self._losses is None or self._losses[0] != key:
            from mcframe.judge.stochastic import policy_losses

            if self._learns_policy:
                self._losses = key, policy_losses(self.grader, snapshot.policy)
            else:
                self._losses = key, self.grader.losses(snapshot.greedy.copy())
        return read_only(self._losses[1])


def answer_for(job: Job, exact: bool | None) -> Answer | Unknown:
    # scipy takes long to import, and commands that run nothing don't need it.
    from mcframe.judge.exact.policy_values import evaluate_policy
    from mcframe.judge.verdict import grader_for

    model, target = model_of(job.world), job.settings.target
    if target is not None and exact is not False and model is not None:
        values, q, _, uncertain = evaluate_policy(model, target)
        return Answer(job, values, q, uncertain, None)
    if job.settings.no_model and exact is not False:
        return Unknown(Finding("not-graded-hidden", "Not graded: --no-model hides the model."))
    if isinstance(grader := grader_for(job.world, exact), Finding):
        return Unknown(grader)
    best = grader.optimum
    return Answer(job, best.values, best.q, best.uncertain, grader)
