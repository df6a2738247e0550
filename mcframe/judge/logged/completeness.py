"""Whether a log's states are complete: if so, what follows a pair depends on nothing else."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtrc

from mcframe._util.arrays import Floats, Ints
from mcframe.judge.logged.model import Values
from mcframe.judge.logged.weights import FEWEST_EFFECTIVE, Weights, running_sums
from mcframe.messages import Message

# The chance that one test rejects complete states.
LEVEL = 0.002
FEWEST_STEPS, MOST_GROUPS, MOST_KINDS = 15, 4_000_000, 256


def hidden_cause(values: Values) -> Message | None:
    """What else the outcomes of a pair are seen to depend on, if anything."""
    model, residuals = values.model, values.residuals
    # Residuals that are only rounding errors have patterns of their own.
    floor = (1e-7 * np.abs(values.q).max()) ** 2 + 1e-300
    if values.variances.max() <= floor:
        return None
    # Only pairs with enough steps are told apart. The rest share a last number.
    tested = np.flatnonzero(model.samples.ravel() >= 2 * FEWEST_STEPS)
    numbers = np.full(model.size, len(tested))
    numbers[tested] = np.arange(len(tested))
    kinds = int(np.clip(MOST_GROUPS // (len(tested) + 1), 4, MOST_KINDS))
    places, squares, size = (numbers * kinds)[model.pairs], residuals**2, (len(tested) + 1) * kinds
    steps = model.samples.ravel()
    scatter = np.bincount(numbers, steps * values.variances.ravel())
    variances = (scatter / np.bincount(numbers, steps).clip(1))[:, None]
    for cause, context in _contexts(values, kinds):
        groups = places + context
        n, total, own = (
            np.bincount(groups, amounts, size).reshape(-1, kinds)
            for amounts in (None, residuals, squares)
        )
        # The larger of two variances, so that neither a rare outcome nor its absence counts.
        spread, free = np.maximum(own, n * variances), 1 - n / n.sum(axis=1, keepdims=True).clip(1)
        by_pair = np.array([n, total, spread, free * spread]) * (variances > floor)
        # A shift that all pairs share shows sooner in their sum.
        if _are_apart(*by_pair) or _are_apart(*by_pair.sum(axis=1)):
            return cause
    return None


def _are_apart(n: Floats, total: Floats, spread: Floats, expected: Floats) -> bool:
    """A χ² test of groups of residuals. By chance alone, `total`² would be about `expected`."""
    counts = (n >= FEWEST_STEPS) & (expected > 0)
    score, freedom = (
        (total[counts] ** 2 / spread[counts]).sum(),
        (expected / spread.clip(1e-300))[counts].sum(),
    )
    return bool(chdtrc(max(freedom, 1), score) < LEVEL)


def _contexts(values: Values, kinds: int) -> Iterator[tuple[Message, Ints]]:
    """Each sorts the steps into kinds, by something that was known before their outcomes."""
    model, episodes = values.model, values.model.episodes
    if episodes.probabilities is not None:
        halvings = (-2 * np.log2(episodes.probabilities)).astype(np.int32)
        yield Message("the probability that it was taken with"), halvings.clip(max=kinds - 1)
    if episodes.lengths.max() == 1:
        return
    yield Message("the step's number"), episodes.times.clip(max=kinds - 1)
    kind_of = (1 + np.arange(model.size) % (kinds - 1)).astype(np.uint8)[model.pairs]
    before = np.roll(kind_of, 1)
    before[episodes.firsts] = 0
    yield Message("the step before"), before
    yield Message("the episode's first step"), np.repeat(kind_of[episodes.firsts], episodes.lengths)
    is_lucky = np.roll(running_sums(values.residuals.copy(), episodes) > 0, 1).astype(np.uint8)
    is_lucky[episodes.firsts] = 2
    yield Message("how well the episode has gone so far"), is_lucky


def disagree(weights: Weights) -> bool:
    """Whether the weights correct the model's estimate by more than chance would."""
    if weights.effective(by_step=True) < FEWEST_EFFECTIVE:
        return False
    corrections = weights.corrections
    floor = len(corrections) * (1e-7 * np.abs(weights.values.q).max()) ** 2 + 1e-300
    return bool(chdtrc(1, corrections.sum() ** 2 / (corrections @ corrections + floor)) < 5 * LEVEL)
