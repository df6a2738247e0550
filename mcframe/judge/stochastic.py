"""The grade of an algorithm that learns probabilities, whose greedy policy would flatter it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mcframe._util.arrays import Floats, marked
from mcframe.judge.exact.grade import Grade
from mcframe.judge.exact.grading import Grader
from mcframe.judge.exact.policy_values import evaluate_policy
from mcframe.learn.snapshot import Snapshot
from mcframe.messages import Finding
from mcframe.worlds.model.model import Model
from mcframe.worlds.model.reach import reachable
from mcframe.worlds.names import state_names
from mcframe.worlds.world import World


def stochastic_grade(model: Model, policy: Floats, likeliest: Grade) -> Grade:
    """`likeliest` is the grade of its likeliest actions, and still says which of them are wrong."""
    values, _, _, uncertain = evaluate_policy(model, policy)
    uncertain[likeliest.uncertain_states if likeliest.uncertain_states is not None else []] = True
    losses, starts = _losses(likeliest.optimal_values, values), model.start > 0
    return replace(
        likeliest,
        gap=float(losses.max()),
        start_gap=float(model.start[starts] @ losses[starts]),
        optimal_states=int((losses == 0).sum()),
        soft_gap=None,
        unbounded_states=np.flatnonzero(~np.isfinite(values)),
        uncertain_states=np.flatnonzero(uncertain),
        values=values,
        optimal=losses == 0,
    )


def policy_losses(grader: Grader, policy: Floats) -> Floats:
    return _losses(grader.optimum.values, evaluate_policy(grader.model, policy).values)


def reachable_gaps(grader: Grader, history: Sequence[Snapshot]) -> Floats:
    """For each snapshot's policy, its largest v* − v among the states that a start can reach."""
    reached = reachable(grader.model)
    return np.array([policy_losses(grader, shot.policy)[reached].max() for shot in history])


def _losses(best: Floats, values: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        losses = np.where(np.isfinite(values), (best - values).clip(0), np.inf)
    return np.where(np.isfinite(best), losses, 0)


def stochastic_verdict(world: World, grade: Grade) -> Iterator[Finding]:
    if grade.uncertain_states is not None and grade.uncertain_states.size:
        uncertain = marked(grade.uncertain_states, world.model.n_states)
        yield Finding(
            "uncertain-grade",
            "Uncertain: this grade may be wrong, as the exact answer at {states} is beyond the "
            "computer's arithmetic.",
            states=state_names(world, uncertain),
        )
    if grade.start_gap < np.inf:
        yield Finding(
            "stochastic-loss",
            "Graded as the stochastic policy that it is: from the start it earns {loss:.3g} less "
            "than the optimal policy.",
            loss=grade.start_gap,
        )
    else:
        yield Finding(
            "stochastic-endless",
            "Graded as the stochastic policy that it is: from the start it has no finite value.",
        )
    judged = grade.reachable & ~world.model.terminal
    wrong = int((grade.wrong_action & judged).sum())
    yield Finding(
        "likeliest-wrong",
        "Its likeliest action is wrong in {wrong:,} of {n:state|states} that a start can reach.",
        wrong=wrong,
        n=int(judged.sum()),
    )
