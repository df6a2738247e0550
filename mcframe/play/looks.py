"""What samples alone say of a run's policy, each time that its steps have doubled."""

from collections.abc import Sequence
from typing import Any

from mcframe.api.estimating import by_samples
from mcframe.api.runner import Runner
from mcframe.judge.exact.grading import Grader
from mcframe.judge.exact.time_limits import beside_estimate
from mcframe.judge.sampled.estimate import Estimate, with_interval
from mcframe.messages import Finding
from mcframe.results.result import Result
from mcframe.worlds.world import model_of

# A look on the way takes at most this share of the steps that the last one may.
SHARE = 1 / 16


class Looks:
    """Only a run whose model is hidden, or that has none, is looked at."""

    def __init__(self, runner: Runner) -> None:
        self.runner, job = runner, runner.job
        self.is_on = bool(job.settings.no_model) or not model_of(job.world)
        self.last: dict[str, Any] | None = None

    def is_due(self) -> bool:
        steps, before = int(self.runner.learner.clock.steps), self.last["steps"] if self.last else 0
        return self.is_on and steps.bit_length() > before.bit_length()

    def take(self, grader: Grader | Finding) -> None:
        result = self.runner.result("interrupted")
        estimate, verdict = by_samples(result, self.runner.learner, share=SHARE)
        if isinstance(grader, Grader):
            verdict += (beside_estimate(grader.model, result.greedy_policy),)
        self._keep(result.steps, estimate, verdict)

    def conclude(self, result: Result) -> None:
        if result.estimate:
            self._keep(result.steps, result.estimate, result.findings.verdict)

    def _keep(self, steps: int, estimate: Estimate, verdict: Sequence[Finding]) -> None:
        """The exact answer is kept apart, since the page shows it only when it is asked to."""
        exact, bound = (
            next((found for found in verdict if found.code.startswith(code)), None)
            for code in ("exact-beside", "gap-bound")
        )
        value, interval = estimate.value, estimate.interval
        self.last = {
            "steps": int(steps),
            "value": value,
            "interval": interval,
            "bound": bound and bound.values["bound"],
            "earned": value is not None and interval and str(with_interval(value, interval)),
            "verdict": " ".join(str(found) for found in verdict if found is not exact),
            "exact": exact and {"text": str(exact), "value": exact.values.get("earned")},
        }
