"""A run's grade, and the verdict that it comes to."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints, marked
from mcframe.judge.causes import causes, warnings
from mcframe.judge.exact.grade import Grade
from mcframe.judge.exact.grading import Grader
from mcframe.judge.exact.optimal import UnboundedError
from mcframe.judge.near_ties import near_ties
from mcframe.judge.stochastic import stochastic_grade, stochastic_verdict
from mcframe.learn.job import Job
from mcframe.learn.learner import Learner, Snapshot
from mcframe.messages import Finding
from mcframe.results.result import Findings, Result
from mcframe.worlds.model.model import Model
from mcframe.worlds.names import state_name, state_names
from mcframe.worlds.policies import epsilon_greedy
from mcframe.worlds.world import World, known_model

# Past this, solving takes longer than most runs, so it has to be asked for.
GRADED_STATES = 250_000


def grader_for(world: World, exact: bool | None) -> Grader | Finding:
    """The world's grader, or the reason why it has none."""
    if exact is not None and not exact:
        return Finding("not-graded")
    if not isinstance(world.model, Model):
        return Finding("not-graded-played")
    if exact is None and world.model.n_states > GRADED_STATES:
        return Finding("not-graded-large")
    try:
        return Grader(world.model)
    except UnboundedError:
        return Finding("not-graded-unbounded")


def graded(
    result: Result, job: Job, learner: Learner, grader: Grader | Finding, with_causes: bool
) -> Result:
    """The result with its grade and its findings."""
    if isinstance(grader, Finding):
        return replace(result, findings=Findings((grader,), (*warnings(job),)))
    if job.settings.algo.learns_policy:
        grade = stochastic_grade(grader.model, result.policy, grader.grade(result.greedy))
        findings = Findings((*stochastic_verdict(job.world, grade),), (*warnings(job),))
        return replace(result, exact=grade, findings=findings)
    epsilon = _epsilon(grader.model, result.history[-1], learner.policy.is_improved)
    try:
        grade = grader.grade(result.greedy, epsilon)
    except UnboundedError:
        grade = grader.grade(result.greedy)
    losses = grader.losses(result.greedy)
    is_explained = with_causes and grade.wrong_action.any()
    close = near_ties(result, grader) if is_explained else None
    verdict = [*_verdict(job.world, grade, losses, close, job.settings.algo.exploring_starts)]
    if grade.soft_gap is not None and grade.soft_gap < np.inf:
        code = "soft-loss" if grade.soft_gap else "soft-best"
        verdict.append(Finding(code, epsilon=epsilon, loss=grade.soft_gap))
    found = [] if close is None else causes(job, result, learner, grader, grade, close)
    return replace(result, exact=grade, findings=Findings((*verdict,), (*warnings(job), *found)))


def interim(
    world: World, grader: Grader, greedy: Ints, exploring_starts: bool
) -> tuple[Grade, str]:
    """The grade and the verdict of a greedy policy that a run had on its way."""
    grade = grader.grade(greedy)
    return grade, " ".join(
        map(str, _verdict(world, grade, grader.losses(greedy), None, exploring_starts))
    )


def _epsilon(model: Model, last: Snapshot, improved: Bools) -> float | None:
    """ε, if the policy is ε-greedy with one ε > 0 in every state that was improved.

    A policy type only gives probabilities, so they are all that can tell, whoever wrote it.
    """
    sizes = model.available.sum(axis=1)
    telling = np.flatnonzero(improved & (sizes > 1))
    if not telling.size:
        return None
    state = telling[0]
    epsilon = float(f"{last.policy[state, model.available[state]].min() * sizes[state]:.12g}")
    if not 0 < epsilon <= 1:
        return None
    expected = epsilon_greedy(model, last.greedy, epsilon)
    fits = np.allclose(last.policy[improved], expected[improved], rtol=1e-9, atol=0)
    return epsilon if fits else None


def _verdict(
    world: World, grade: Grade, losses: Floats, close: Bools | None, exploring_starts: bool
) -> Iterator[Finding]:
    unbounded = ~np.isfinite(grade.optimal_values)
    if grade.uncertain_states is not None and grade.uncertain_states.size:
        uncertain = marked(grade.uncertain_states, len(losses))
        unbounded &= ~uncertain
        yield Finding("uncertain-grade", states=state_names(world, uncertain))
    live = ~world.model.terminal & ~unbounded
    judged = live if exploring_starts else live & grade.reachable
    if (short := judged & ~grade.optimal).any():
        yield from _shortfall(world, grade, losses, close, judged, short)
    else:
        yield Finding("optimal" if grade.optimal.all() else "optimal-in-reach", n=int(judged.sum()))
    if apart := int((live & ~grade.reachable & ~grade.optimal).sum()):
        yield Finding("some-out-of-reach" if exploring_starts else "others-out-of-reach", n=apart)
    if unbounded.any():
        states = state_names(world, unbounded)
        yield Finding("some-not-graded", states=states, n=int(unbounded.sum()))


def _shortfall(
    world: World, grade: Grade, losses: Floats, close: Bools | None, judged: Bools, short: Bools
) -> Iterator[Finding]:
    wrong = grade.wrong_action & judged
    counts = {"wrong": int(wrong.sum()), "short": int(short.sum()), "n": int(judged.sum())}
    if grade.start_gap == 0:
        yield Finding("optimal-from-start", **counts)
    else:
        yield Finding("not-optimal", earns=_earnings(world, grade), **counts)
    if 0 < grade.start_gap < np.inf:
        yield Finding("start-loss", loss=grade.start_gap)
    if ties := 0 if close is None else int((wrong & close).sum()):
        real = counts["wrong"] - ties
        yield Finding(
            "some-near-ties" if real else "only-near-ties", ties=ties, real=real, **counts
        )
    else:
        yield Finding("wrong-actions", **counts)
    if (endless := short & ~np.isfinite(grade.values)).any():
        yield Finding("may-never-end", states=state_names(world, endless))
    else:
        losses = np.where(short, losses, 0)
        worst = state_name(world, int(losses.argmax()))
        yield Finding("largest-loss", loss=float(losses.max()), state=worst)


def _earnings(world: World, grade: Grade) -> Finding:
    """A share makes sense only between values of one sign. It is never rounded to perfection."""
    start = known_model(world).start * np.isfinite(grade.optimal_values)
    if not (grade.start_gap < np.inf and start.any()):
        return Finding("earns-no-value")
    best, earned = (
        float(np.average(values[start > 0], weights=start[start > 0]))
        for values in (grade.optimal_values, grade.values)
    )
    if best == 0 or earned < 0 < best:
        return Finding("earns-less", earned=earned, best=best)
    lost = grade.start_gap / abs(best)
    places = int(np.clip(np.ceil(-np.log10(100 * lost)), 1, 10))
    earned, best = (float(f"{value:.{places + 3}g}") for value in (earned, best))
    if best < 0:
        return Finding("costs-more", percent=round(100 * lost, places), earned=earned, best=best)
    return Finding("earns-share", percent=round(100 - 100 * lost, places), earned=earned, best=best)
