"""How good a run's policy is where no exact answer may be used, and whether `--within` is met."""

from functools import cached_property

from mcframe._util.errors import Refusal
from mcframe.judge.exact.grading import Grader
from mcframe.judge.sampled.judging import Judged, greedy_policy, judge, obstacle, usual_steps
from mcframe.judge.sampled.returns import NO_RANGE
from mcframe.judge.sampled.samplers import sampler_of
from mcframe.judge.sampled.within import Within
from mcframe.judge.verdict import grader_for
from mcframe.learn.growing import GrowingLearner
from mcframe.learn.learner import Learner
from mcframe.messages import Finding
from mcframe.results.result import Result
from mcframe.worlds.policies import start_value
from mcframe.worlds.world import World

# A stop rests on enough samples to have shown a pair's rarer outcomes.
STEPS_A_PAIR, LATEST_FIRST_LOOK = 4000, 2**22


def by_samples(
    result: Result,
    learner: Learner,
    spent: int = 0,
    within: Within | None = None,
    is_last: bool = True,
    share: float = 1.0,
) -> Judged:
    """With the steps that earlier looks have `spent`, it takes no more than learning did.

    A quick look takes at most a `share` of the usual steps.
    """
    world, settings = result.world, learner.settings
    sampler = sampler_of(world.model, (settings.seed, result.steps), not settings.interpret)
    budget = (
        result.steps - spent if within else min(result.steps, int(share * usual_steps(sampler)))
    )
    seen = NO_RANGE
    if isinstance(learner, GrowingLearner):
        _, lowest, highest = learner.ports.rewards.tolist()
        seen = lowest, highest
    policy = greedy_policy(world.model, result.q, result.greedy)
    return judge(sampler, policy, budget, obstacle(world.model), seen, within, is_last)


class Stopping:
    """Looks at a run each time that its steps have doubled. `judged` is of the look that passed."""

    def __init__(self, world: World, learner: Learner) -> None:
        self.world, self.learner = world, learner
        self.within = Within.parsed(learner.settings.within)
        self.judged: Judged | None = None
        self._steps, self._spent = learner.clock.steps, 0
        if self._grader is None and (no_bound := obstacle(world.model)):
            raise Refusal(
                "--within needs a bound on the gap, and there can be none, because {reason}",
                reason=no_bound.reason,
            )

    def is_due(self) -> bool:
        """The second half of the budget pays for the look at its end."""
        clock, before = self.learner.clock, self._steps
        self._steps = clock.steps
        has_doubled = clock.steps.bit_length() > before.bit_length()
        if not has_doubled or self._grader:
            return has_doubled
        n_pairs = int(self.learner.action_index.used.sum())
        return (
            clock.steps >= min(STEPS_A_PAIR * n_pairs, LATEST_FIRST_LOOK)
            and clock.progress() <= 0.5
        )

    def is_met(self, result: Result, is_last: bool = False) -> bool:
        gap: float | None
        if grader := self._grader:
            gap = grader.grade(result.greedy).start_gap
            return gap <= self.within.allowed(start_value(grader.model, grader.optimum.values))
        judged = by_samples(result, self.learner, self._spent, self.within, is_last)
        self._spent += judged.estimate.steps
        gap, value = judged.estimate.gap_bound, judged.estimate.value
        is_met = gap is not None and gap <= self.within.allowed(value or 0)
        self.judged = judged if is_met or is_last else None
        return is_met

    def verdict(self, result: Result) -> Finding:
        """A run that wasn't stopped gets its last look here."""
        named = {"within": str(self.within), "n": result.steps}
        if result.stopped == "within" or self.is_met(result, is_last=True):
            return Finding("within", "That is within {within}, after {n:step|steps}.", **named)
        return Finding(
            "not-within",
            "After {n:step|steps} it isn't known to be within {within}. Give more --steps.",
            **named,
        )

    @cached_property
    def _grader(self) -> Grader | None:
        grader = None if self.learner.settings.no_model else grader_for(self.world, None)
        return grader if isinstance(grader, Grader) else None
