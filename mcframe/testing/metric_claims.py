"""What the contract asks of a metric."""

from collections.abc import Callable
from functools import cache

from mcframe._util.errors import Refusal
from mcframe.api.opening import load_world
from mcframe.api.preparing import prepare
from mcframe.api.runner import Runner
from mcframe.learn.driver import Watcher
from mcframe.learn.learner import Snapshot
from mcframe.messages import words
from mcframe.plugin import Metric
from mcframe.plugin.pickling import dumps
from mcframe.plugin.registry import Registry
from mcframe.results.result import with_regret
from mcframe.study.answers import Answer, Unknown, answer_for
from mcframe.study.metrics import Asked, asked_for, sealed
from mcframe.testing.tiny import ROUGH

Claims = dict[str, Callable[[], object]]


def metric_claims(metric: Metric, registry: Registry) -> tuple[Claims, Claims]:
    """Those that the rest depend on, and the rest."""
    asked = Asked(metric.name, metric, "")

    @cache
    def run() -> tuple[list[Snapshot], Answer | Unknown]:
        job = prepare(load_world(ROUGH), {"steps": 2000, "length": 10, "interpret": True}, registry)
        result, exact = Runner(job).learn(Watcher()), answer_for(job, True)
        if isinstance(exact, Answer) and exact.grader:
            result = with_regret(result, exact.v)
        return [*map(sealed, result.history)], exact

    def repeats() -> None:
        if asked.along(*run()) != asked.along(*run()):
            raise Refusal(
                "It gave other numbers for the same snapshots. It must keep no state, and draw no "
                "chance."
            )

    return {words("it gives a number for each snapshot"): lambda: asked.along(*run())}, {
        words("one snapshot gives one number"): repeats,
        words("its name is free for a column"): lambda: asked_for(
            {metric.name: metric}, registry, set()
        ),
        words("it can be sent to a worker"): lambda: dumps(metric),
    }
