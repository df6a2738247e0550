"""Spends a budget of steps on measuring a world's model."""

import numpy as np

from mcframe._util.arrays import Floats, Ints
from mcframe.judge.exact.optimal import optimum
from mcframe.judge.sampled.bounds import NoBound, too_few_samples
from mcframe.judge.sampled.counts import NO_COUNTS, Counts, merged
from mcframe.judge.sampled.estimate import Ends
from mcframe.judge.sampled.kernel import FIRST
from mcframe.judge.sampled.measured import Measured
from mcframe.judge.sampled.returns import NO_RANGE, Returns
from mcframe.judge.sampled.samplers import Policy, Sampler
from mcframe.messages import Message
from mcframe.worlds.policies import epsilon_greedy, uniform_policy

# Past these, solving each resample takes longer than a run should wait.
MOST_PAIRS, MOST_OUTCOMES = 200_000, 2_000_000
# New states are looked for in so many rounds, with so many samples of each new pair.
SEARCH_ROUNDS, SEARCH_SAMPLES = 100, 32
MOST_STARTS = 100_000
# A world that must be played is explored in rounds, each toward the pairs with fewest samples.
PLAY_ROUNDS, PLAY_STEPS, PLAY_GAMMA, PLAY_EPSILON = 16, 200, 0.95, 0.3


def measure(
    sampler: Sampler, budget: int, played: Returns, reward_range: Ends = NO_RANGE
) -> Measured:
    """`played` shows which states matter most. The sampler may be left following another policy."""
    _check_size(sampler, NO_COUNTS)
    if sampler.available.sum() > budget or not len(played.rows):
        raise too_few_samples()
    gather = _stepped if sampler.starts_anywhere else _explored
    counts, starts = gather(sampler, sampler.steps + budget, played)
    _check_size(sampler, counts)
    return _measured(sampler, counts, starts, reward_range)


def too_large() -> NoBound:
    return NoBound(
        "no-bound-large",
        Message(
            "the world is too large to measure: the most is {pairs:,} pairs of state and action, "
            "with {outcomes:,} outcomes.",
            pairs=MOST_PAIRS,
            outcomes=MOST_OUTCOMES,
        ),
    )


def _measured(sampler: Sampler, counts: Counts, starts: Ints, reward_range: Ends) -> Measured:
    available = sampler.available
    began = np.bincount(starts, minlength=len(available)).astype(np.float64)
    return Measured(counts, began, available, sampler.gamma, sampler.limit, reward_range)


def _stepped(sampler: Sampler, last_step: int, played: Returns) -> tuple[Counts, Ints]:
    """Half of the steps go to all states alike, and half to those where the policy goes."""
    n_starts = min(MOST_STARTS, (last_step - sampler.steps) // 20)
    starts = sampler.episodes(sampler.seeds(n_starts), 0, 0).rows[:, FIRST].astype(np.int64)
    counts = _searched(sampler, NO_COUNTS, (3 * sampler.steps + last_step) // 4)
    available = sampler.available
    visits = np.sqrt(played.counts.by_pair(available.shape).sum(axis=1, keepdims=True))
    shares = _normalised(available.astype(np.float64)) + _normalised(visits * available)
    wanted = 0.95 * (last_step - sampler.steps) * _normalised(shares)
    counts = merged(counts, sampler.transitions(wanted.astype(np.int64)))
    return _searched(sampler, counts, last_step), np.append(starts, played.first_states)


def _searched(sampler: Sampler, counts: Counts, last_step: int) -> Counts:
    """Try the untried pairs, then those of the states that they lead to, and so on."""
    for _ in range(SEARCH_ROUNDS):
        _check_size(sampler, counts)
        untried = (available := sampler.available) & (counts.by_pair(available.shape) == 0)
        affordable = (last_step - sampler.steps) // max(1, int(untried.sum()))
        if not (untried.any() and affordable > 0):
            break
        each = min(SEARCH_SAMPLES, max(1, affordable // 4))
        counts = merged(counts, sampler.transitions(untried * each))
    return counts


def _explored(sampler: Sampler, last_step: int, played: Returns) -> tuple[Counts, Ints]:
    counts, starts = NO_COUNTS, played.first_states
    for left in range(PLAY_ROUNDS, 0, -1):
        _check_size(sampler, counts)
        sampler.follow(Policy(_explorer(_measured(sampler, counts, starts, NO_RANGE))))
        budget = (last_step - sampler.steps) // left
        horizon = min(sampler.limit or max(PLAY_STEPS, int(sampler.available.sum())), budget // 2)
        rows, more = sampler.episodes(sampler.seeds(budget), max(1, horizon), budget, True)
        counts, starts = merged(counts, more), np.append(starts, rows[:, FIRST].astype(np.int64))
    return counts, starts


def _explorer(measured: Measured) -> Floats:
    """The soft policy that is best if a pair pays more, the fewer samples it has."""
    counts = measured.counts
    if not len(counts.n):
        return uniform_policy(measured.model())
    bonus = 1 / measured.samples[counts.state, counts.action]
    paid = counts._replace(mean=bonus, highest=bonus)
    model = Measured(paid, measured.starts, measured.available, PLAY_GAMMA).model("high")
    return epsilon_greedy(model, optimum(model).greedy, PLAY_EPSILON)


def _normalised(weights: Floats) -> Floats:
    return weights / (weights.sum() or 1)


def _check_size(sampler: Sampler, counts: Counts) -> None:
    if sampler.available.sum() > MOST_PAIRS or len(counts.n) > MOST_OUTCOMES:
        raise too_large()
