"""A run's grade, and the verdict that it comes to."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints, marked
from mcframe.judge.causes import causes, warnings
from mcframe.judge.exact.grade import Grade
from mcframe.judge.exact.grading import Grader
from mcframe.judge.exact.optimal import UnboundedError
from mcframe.judge.exact.time_limits import reward_within_limit
from mcframe.judge.near_ties import near_ties
from mcframe.judge.stochastic import stochastic_grade, stochastic_verdict
from mcframe.learn.job import Job
from mcframe.learn.learner import Learner
from mcframe.learn.snapshot import Snapshot
from mcframe.messages import Finding
from mcframe.plugin.faults import asking
from mcframe.plugin.kinds import described
from mcframe.worlds.model.model import Model
from mcframe.worlds.names import state_name, state_names
from mcframe.worlds.policies import epsilon_greedy
from mcframe.worlds.world import World, known_model

# Past this, solving takes longer than most runs, so it has to be asked for.
GRADED_STATES = 250_000
# The reasons for having no grader that leave samples to judge by.
SAMPLED = "not-graded-played", "not-graded-large", "not-graded-hidden"


def grader_for(world: World, exact: bool | None) -> Grader | Finding:
    """The world's grader, or the reason why it has none."""
    if exact is not None and not exact:
        return Finding("not-graded", "Not graded.")
    if not isinstance(world.model, Model):
        return Finding("not-graded-played", "Not graded: this world has no model.")
    if exact is None and world.model.n_states > GRADED_STATES:
        return Finding(
            "not-graded-large",
            "The exact answer of so large a world is slow to find. Add --exact to wait for it.",
        )
    try:
        return Grader(world.model)
    except UnboundedError:
        return Finding(
            "not-graded-unbounded",
            "Not graded: at γ = 1 some optimal values aren't finite. Try --gamma 0.99.",
        )


class Judgement(NamedTuple):
    grade: Grade | None
    verdict: tuple[Finding, ...]
    notes: tuple[Finding, ...]


def graded(last: Snapshot, learner: Learner, grader: Grader) -> Grade:
    if learner.settings.algo.learns_policy:
        return stochastic_grade(grader.model, last.policy, grader.grade(last.greedy))
    try:
        return grader.grade(last.greedy, _last_epsilon(learner))
    except UnboundedError:
        return grader.grade(last.greedy)


def judged(last: Snapshot, job: Job, learner: Learner, grader: Grader | Finding) -> Judgement:
    if isinstance(grader, Finding):
        return Judgement(None, (grader,), (*warnings(job),))
    grade = graded(last, learner, grader)
    if job.settings.algo.learns_policy:
        return Judgement(grade, (*stochastic_verdict(job.world, grade),), (*warnings(job),))
    epsilon, losses = _last_epsilon(learner), grader.losses(last.greedy)
    is_explained = grade.wrong_action.any() and not job.settings.no_model
    close = near_ties(last, job.settings.average, grader) if is_explained else None
    verdict = [*_verdict(job.world, grade, losses, close, job.settings.algo.exploring_starts)]
    if grade.soft_gap is not None and grade.soft_gap < np.inf:
        soft = {"epsilon": epsilon, "loss": grade.soft_gap}
        verdict.append(
            Finding(
                "soft-loss",
                "While it explores with ε = {epsilon:g}, it earns {loss:.3g} less than the best "
                "ε-greedy policy.",
                **soft,
            )
            if grade.soft_gap
            else Finding(
                "soft-best",
                "While it explores with ε = {epsilon:g}, it earns as much as any ε-greedy policy "
                "can.",
                **soft,
            )
        )
    if grader.model.limit:
        verdict.append(reward_within_limit(grader.model, epsilon_greedy(grader.model, last.greedy)))
    found = [] if close is None else causes(job, last, learner, grader, grade, close, epsilon)
    return Judgement(grade, (*verdict,), (*warnings(job), *found))


def interim(
    world: World, grader: Grader, greedy: Ints, exploring_starts: bool
) -> tuple[Grade, str]:
    """The grade and the verdict of a greedy policy that a run had on its way."""
    grade = grader.grade(greedy)
    return grade, " ".join(
        map(str, _verdict(world, grade, grader.losses(greedy), None, exploring_starts))
    )


def _last_epsilon(learner: Learner) -> float | None:
    """Of the policy that was learned, if its type declares that it is ε-greedy."""
    settings = learner.settings
    if not settings.policy or settings.algo.off_policy or not learner.improved().any():
        return None
    with asking(described(settings.policy)):
        options = settings.options[settings.policy]
        return settings.policy.epsilon_at(learner.clock.progress(), options) or None


def _verdict(
    world: World, grade: Grade, losses: Floats, close: Bools | None, exploring_starts: bool
) -> Iterator[Finding]:
    unbounded = ~np.isfinite(grade.optimal_values)
    if grade.uncertain_states is not None and grade.uncertain_states.size:
        uncertain = marked(grade.uncertain_states, len(losses))
        unbounded &= ~uncertain
        yield Finding(
            "uncertain-grade",
            "Uncertain: this grade may be wrong, as the exact answer at {states} is beyond the "
            "computer's arithmetic.",
            states=state_names(world, uncertain),
        )
    live = ~world.model.terminal & ~unbounded
    judged = live if exploring_starts else live & grade.reachable
    if (short := judged & ~grade.optimal).any():
        yield from _shortfall(world, grade, losses, close, judged, short)
    elif grade.optimal.all():
        yield Finding(
            "optimal",
            "Optimal: the greedy policy is the best possible in all {n:state|states}.",
            n=int(judged.sum()),
        )
    else:
        yield Finding(
            "optimal-in-reach",
            "Optimal in all {n:state|states} that a start can reach.",
            n=int(judged.sum()),
        )
    apart = int((live & ~grade.reachable & ~grade.optimal).sum())
    if apart and exploring_starts:
        yield Finding("some-out-of-reach", "No start can reach {n:,} of those states.", n=apart)
    elif apart:
        yield Finding(
            "others-out-of-reach",
            "It is not optimal in {n:other state|other states} that no start can reach, which "
            "only exploring starts can learn.",
            n=apart,
        )
    if unbounded.any():
        states = state_names(world, unbounded)
        yield Finding(
            "some-not-graded",
            "There is no finite best value at {states}, so the grade leaves out {n:state|states}.",
            states=states,
            n=int(unbounded.sum()),
        )


def _shortfall(
    world: World, grade: Grade, losses: Floats, close: Bools | None, judged: Bools, short: Bools
) -> Iterator[Finding]:
    wrong = grade.wrong_action & judged
    counts = {"wrong": int(wrong.sum()), "short": int(short.sum()), "n": int(judged.sum())}
    if grade.start_gap == 0:
        yield Finding(
            "optimal-from-start",
            "Optimal from the start, where it earns all that can be earned, but not off its path.",
            **counts,
        )
    else:
        yield Finding(
            "not-optimal", "Not optimal. {earns}", earns=_earnings(world, grade), **counts
        )
    if 0 < grade.start_gap < np.inf:
        yield Finding("start-loss", "That is a loss of {loss:.3g}.", loss=grade.start_gap)
    ties = 0 if close is None else int((wrong & close).sum())
    if 0 < ties < counts["wrong"]:
        yield Finding(
            "some-near-ties",
            "In {n:state|states} it has {real:real mistake|real mistakes}, and "
            "{ties:near-tie|near-ties} that its samples can't yet resolve.",
            ties=ties,
            real=counts["wrong"] - ties,
            **counts,
        )
    elif ties:
        yield Finding(
            "only-near-ties",
            "In {n:state|states} it has no real mistake, only {ties:near-tie|near-ties} that its "
            "samples can't yet resolve.",
            ties=ties,
            real=0,
            **counts,
        )
    else:
        yield Finding(
            "wrong-actions",
            "It has {wrong:wrong action|wrong actions} in {n:state|states}.",
            **counts,
        )
    if (endless := short & ~np.isfinite(grade.values)).any():
        yield Finding(
            "may-never-end",
            "From {states} it may never end, and has no finite value.",
            states=state_names(world, endless),
        )
    else:
        losses = np.where(short, losses, 0)
        worst = state_name(world, int(losses.argmax()))
        yield Finding(
            "largest-loss",
            "Its largest loss is {loss:.3g}, from {state}.",
            loss=float(losses.max()),
            state=worst,
        )


def _earnings(world: World, grade: Grade) -> Finding:
    """A share makes sense only between values of one sign. It is never rounded to perfection."""
    start = known_model(world).start * np.isfinite(grade.optimal_values)
    if not (grade.start_gap < np.inf and start.any()):
        return Finding("earns-no-value", "From the start, the greedy policy has no finite value.")
    best, earned = (
        float(np.average(values[start > 0], weights=start[start > 0]))
        for values in (grade.optimal_values, grade.values)
    )
    if best == 0 or earned < 0 < best:
        return Finding(
            "earns-less",
            "From the start, the greedy policy earns {earned:.4g}, where {best:.4g} is possible.",
            earned=earned,
            best=best,
        )
    lost = grade.start_gap / abs(best)
    places = int(np.clip(np.ceil(-np.log10(100 * lost)), 1, 10))
    earned, best = (float(f"{value:.{places + 3}g}") for value in (earned, best))
    if best < 0:
        return Finding(
            "costs-more",
            "From the start, the greedy policy costs {percent:,.12g}% more than the best "
            "possible: {earned:.13g} against {best:.13g}.",
            percent=round(100 * lost, places),
            earned=earned,
            best=best,
        )
    return Finding(
        "earns-share",
        "From the start, the greedy policy earns {percent:.12g}% of the best possible: "
        "{earned:.13g} of {best:.13g}.",
        percent=round(100 - 100 * lost, places),
        earned=earned,
        best=best,
    )
