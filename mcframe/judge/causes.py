"""Why a run can't learn much, and why one fell short."""

from collections.abc import Iterator

import numpy as np

from mcframe._util.arrays import Bools
from mcframe.judge.exact.grade import Grade
from mcframe.judge.exact.grading import Grader
from mcframe.judge.exact.policy_values import evaluate_policy
from mcframe.learn.job import Job
from mcframe.learn.kernel.episode import Clock
from mcframe.learn.learner import Learner
from mcframe.learn.snapshot import Snapshot
from mcframe.messages import Finding
from mcframe.plugin.protocol import ANY
from mcframe.worlds.names import state_names
from mcframe.worlds.policies import epsilon_greedy

FEW_SAMPLES = 100
# States times steps. Past this, it takes too long to check whether cuts are to blame.
MOST_BACKUPS = 50_000_000
NO_SAMPLES = Finding(
    "no-samples",
    "Likely cause: no sample was taken. A visit strategy must set `is_sample` in place.",
)


def warnings(job: Job) -> Iterator[Finding]:
    """What the choice of plugins alone tells."""
    algo, policy, visit = job.settings.algo, job.settings.policy, job.settings.visit
    if policy is None:
        return
    if algo.learns_policy and not any(table in algo.tables for table in policy.tables):
        yield Finding(
            "table-unread",
            "{algo} learns a policy in its own table, which {policy} doesn't read, so that has no "
            "effect. Leave out --policy.",
            algo=algo.name,
            policy=policy.name,
        )
    if algo.exploring_starts:
        if job.settings.start[0] != ANY:
            yield Finding(
                "start-only-grades",
                "{algo} starts from every pair, so --start changes only the grade.",
                algo=algo.name,
            )
        return
    if not policy.explores:
        yield Finding(
            "nothing-explores",
            "{algo} with {policy} can't learn much: nothing explores, so an action that looks "
            "worse once is never tried again. Use a soft policy type, or exploring starts.",
            algo=algo.name,
            policy=policy.name,
        )
    if visit and visit.only_start:
        yield Finding(
            "only-starts-learn",
            "{algo} with {visit} can't learn much: only the first step of an episode gives a "
            "sample, so only start states learn. Use a visit strategy that takes more.",
            algo=algo.name,
            visit=visit.name,
        )


def causes(
    job: Job,
    last: Snapshot,
    learner: Learner,
    grader: Grader,
    grade: Grade,
    close: Bools,
    epsilon: float | None,
) -> list[Finding]:
    """The likely causes of the wrong actions that the run could have got right.

    `close` marks the near-ties. A cause that explains the scarcity of samples is given alone.
    """
    settings, world = job.settings, job.world
    wrong = grade.wrong_action & (grade.reachable | settings.algo.exploring_starts)
    if not wrong.any():
        return []
    if not last.visits.any():
        return [NO_SAMPLES]
    if not learner.improved().any():
        return [
            Finding(
                "never-improved",
                "Likely cause: the run ended before its first improvement. Raise the budget or, if "
                "the algorithm is your own, see that it calls run.improve().",
            )
        ]
    is_best_soft = grade.soft_gap is not None and grade.soft_gap <= 0.05 * grade.start_gap < np.inf
    if grade.start_gap > 0 and (is_best_soft or grade.soft_gap == 0):
        return [
            Finding(
                "epsilon-itself",
                "Likely cause: ε itself. With this much exploring, the best policy is not the "
                "optimal one. Try a smaller ε, or one that decays.",
            )
        ]

    if root := _long_tail(job, learner.clock, grader) or _hopeful_q(job, last, grade, wrong):
        return [root]

    if settings.algo.off_policy and settings.visit and grade.start_gap == np.inf:
        return [
            Finding(
                "greedy-ends-only",
                "Likely cause: off-policy sampling learns only from the greedy end of each "
                "episode, so a greedy loop far from an ending is never corrected. Try an "
                "on-policy algorithm.",
            )
        ]

    found = []
    if (untried := world.model.available & (last.visits == 0) & wrong[:, None]).any():
        states = state_names(world, untried.any(axis=1))
        found.append(
            Finding(
                "pairs-unvisited",
                "Likely cause: pairs never visited. The states with a wrong action have {n:,}, at "
                "{states}. Raise the budget, or explore more.",
                n=int(untried.sum()),
                states=states,
            )
        )
    if learner.clock.cut_episodes and settings.visit:
        found += _cut_short(job, last, grader, wrong & ~close, learner.episode.horizon.steps)
    if settings.average == "mean" and settings.algo.average:
        found.append(
            Finding(
                "means-never-forget",
                "Likely cause: plain means never forget, so returns of abandoned policies outweigh "
                "new ones. Try --average recent.",
            )
        )
    walks_there = not settings.algo.exploring_starts and 0 < grade.start_gap < np.inf
    if walks_there and grader.nearby_gain(last.greedy) < 0.1 * grade.start_gap:
        found.append(
            Finding(
                "route-untried",
                "Likely cause: a better route that it seldom tries. No single change on its own "
                "path gains much, so that route takes several exploring actions in a row to find. "
                "Try exploring starts.",
            )
        )
        if epsilon and (tries := round((job.world.model.n_actions / epsilon) ** 2)) > last.episodes:
            found.append(
                Finding(
                    "beyond-epsilon",
                    "ε-greedy can't find it at ε = {epsilon:g}: two given exploring actions in a "
                    "row come once in {tries:,} tries, and the run had {n:episode|episodes}.",
                    epsilon=epsilon,
                    tries=tries,
                    n=last.episodes,
                )
            )
    samples = np.where(grader.optimum.best, last.visits, 0).max(axis=1)
    if (scarce := wrong & (samples > 0) & (samples < FEW_SAMPLES)).any():
        found.append(
            Finding(
                "few-samples",
                "Likely cause: too few samples. The best action has under {n} at {states}. Raise "
                "the budget.",
                n=FEW_SAMPLES,
                states=state_names(world, scarce),
            )
        )
    if found or settings.alpha:
        return found or [
            Finding(
                "step-size-noise",
                "Likely cause: a constant step size leaves noise in q for good. Try a smaller "
                "--alpha.",
            )
        ]
    are_close = 2 * (wrong & close).sum() >= wrong.sum()
    if are_close:
        return [
            Finding(
                "close-actions",
                "Likely cause: too few samples to tell close actions apart. Raise the budget.",
            )
        ]
    return [
        Finding(
            "estimates-lag",
            "Likely cause: the estimates still hold returns of earlier, worse policies. Raise the "
            "budget.",
        )
    ]


def _long_tail(job: Job, clock: Clock, grader: Grader) -> Finding | None:
    """Most steps went to tails far longer than the optimal policy needs, and left few episodes."""
    settings = job.settings
    share = clock.cut_episodes * settings.tail / clock.steps
    are_few = clock.episodes < FEW_SAMPLES * job.world.model.available.sum()
    if settings.horizon == "adaptive" or share < 0.5 or not are_few or settings.episodes:
        return None
    if settings.tail <= 10 * max(grader.longest_episode(), settings.length / 10):
        return None
    return Finding(
        "tail-ate-budget",
        "Likely cause: the tail ate the budget. {share:.0%} of all steps went to tails of "
        "{tail:step|steps} that never ended, far more than a good policy needs. Try --horizon "
        "adaptive, or a shorter --tail.",
        share=share,
        tail=settings.tail,
    )


def _hopeful_q(job: Job, last: Snapshot, grade: Grade, wrong: Bools) -> Finding | None:
    """In most wrong states that have samples, an action is greedy only because it has none."""
    chosen = np.arange(len(wrong)), last.greedy
    sampled = wrong & last.visits.any(axis=1)
    hopeful = sampled & (last.visits[chosen] == 0) & (last.q[chosen] > grade.optimal_values)
    if job.settings.algo.exploring_starts or 2 * hopeful.sum() <= sampled.sum():
        return None
    loops = not np.isfinite(grade.values[hopeful]).all()
    states = state_names(job.world, hopeful)
    if loops:
        return Finding(
            "initial-q-loops",
            "Likely cause: the initial q keeps loops alive. At {states}, an action that has no "
            "sample looks better than those that have. Set --initial-q below any return.",
            states=states,
        )
    return Finding(
        "initial-q-hopeful",
        "Likely cause: the initial q is too high. At {states}, an action that has no sample looks "
        "better than those that have. Set --initial-q below any return.",
        states=states,
    )


def _cut_short(
    job: Job, last: Snapshot, grader: Grader, wrong: Bools, horizon: int
) -> Iterator[Finding]:
    """A cut is to blame where it hides more of the optimal value than the wrong action loses."""
    model, best = grader.model, grader.optimum
    if horizon * max(model.n_states, 1000) > MOST_BACKUPS:
        return
    seen = evaluate_policy(model, epsilon_greedy(model, best.greedy), horizon).values
    loss = best.regret[np.arange(model.n_states), last.greedy]
    hidden = wrong & (np.abs(best.values - seen) > loss) & (loss > 0)
    if (unpaid := hidden & (seen == 0)).any():
        yield Finding(
            "cut-before-reward",
            "Likely cause: episodes cut before any reward. From {states}, {steps:step is|steps "
            "are} too few. Raise --length or --tail.",
            steps=horizon,
            states=state_names(job.world, unpaid),
        )
    elif hidden.any():
        yield Finding(
            "cut-too-soon",
            "Likely cause: episodes cut before enough of the return. From {states}, {steps:step "
            "is|steps are} too few. Raise --length or --tail.",
            steps=horizon,
            states=state_names(job.world, hidden),
        )
