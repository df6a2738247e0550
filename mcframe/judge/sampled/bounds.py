"""What a measured model shows about the optimum, and about a policy's distance from it."""

import math
from itertools import islice
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.judge.exact.optimal import Optimum, UnboundedError, optimum
from mcframe.judge.exact.policy_values import evaluate_policy
from mcframe.judge.sampled.intervals import FEWEST, Interval
from mcframe.judge.sampled.measured import Measured
from mcframe.messages import Finding, Message
from mcframe.worlds.model.model import Model
from mcframe.worlds.policies import start_value

# One more draw exceeds the largest of 39 with a chance of 1 in 40.
RESAMPLES = 39
# Untried pairs don't matter if the best and the worst that they could do differ by this share.
NEGLIGIBLE = 1e-3


class NoBound(Exception):
    """`finding` is the verdict that says why."""

    def __init__(self, code: str, reason: Message) -> None:
        self.reason = reason
        self.finding = Finding(
            code, "Can't tell how far that is from the best, because {reason}", reason=reason
        )


def too_few_samples() -> NoBound:
    return NoBound(
        "no-bound-few-samples", Message("most actions have too few samples. Give more --steps.")
    )


class GapBound(NamedTuple):
    """`values` is the range of the policy's start value over the resamples."""

    gap: float
    values: Interval


def best_of(model: Model) -> Optimum:
    """Within the model's limit, if it has one. There the best policy may watch the clock."""
    try:
        return optimum(model, horizon=model.limit)
    except UnboundedError:
        raise NoBound(
            "no-bound-loop",
            Message("at γ = 1 a loop may pay or cost for ever. Try --gamma 0.99."),
        ) from None


def values_of(model: Model, policy: Floats) -> Floats:
    """Within the model's limit, if it has one."""
    return evaluate_policy(model, policy, model.limit).values


def gap_bound(
    measured: Measured,
    policy: Floats,
    rng: np.random.Generator,
    resamples: int = RESAMPLES,
    enough: float = math.inf,
) -> GapBound:
    """The largest v* − v from the starts in any resample, or the first one that is over `enough`.

    Each resample leans against the policy: its own pairs get a bad spare outcome, and the others a
    good one. It raises NoBound where none can be claimed.
    """
    values = _checked_optimum(measured, policy)
    gap, earned = 0.0, [start_value(model := measured.model(), values_of(model, policy))]
    for low, high in islice(measured.resamples(values, policy < 0.5, rng), resamples):
        own = values_of(low, policy)
        earned.append(start_value(low, own))
        if not math.isfinite(earned[-1]):
            raise NoBound("no-bound-endless", Message("the policy may never end."))
        began = low.start > 0
        losses = best_of(high).values[began] - own[began]
        # The starts get a spare sample too, at the one where the policy loses most.
        spare = rng.beta(1, measured.starts.sum())
        gap = max(gap, float((1 - spare) * low.start[began] @ losses + spare * losses.max()))
        if gap > enough:
            break
    return GapBound(gap, Interval(min(earned), max(earned)))


def optimum_interval(measured: Measured, policy: Floats, rng: np.random.Generator) -> Interval:
    """For the best start value. `policy` gives the low end, so it must come from other samples."""
    values, everywhere = _checked_optimum(measured, policy), measured.available
    gloomy = islice(measured.resamples(values, ~everywhere, rng), RESAMPLES)
    hopeful = islice(measured.resamples(values, everywhere, rng), RESAMPLES)
    return Interval(
        min(start_value(low, values_of(low, policy)) for low, _ in gloomy),
        max(start_value(high, best_of(high).values) for _, high in hopeful),
    )


def _checked_optimum(measured: Measured, policy: Floats) -> Floats:
    """The measured model's best values, unless a lack of samples or a loop could upset them."""
    if np.median(measured.samples[measured.samples > 0]) < FEWEST:
        raise too_few_samples()
    low = measured.model("low")
    best = best_of(low).values
    if measured.gamma == 1 and not measured.limit:
        best_of(measured.model("low", errors=3))
    if measured.untried.any():
        high = measured.model("high")
        doubt = start_value(low, best_of(high).values - best)
        with np.errstate(invalid="ignore"):
            doubt += start_value(low, values_of(high, policy) - values_of(low, policy))
        if doubt > NEGLIGIBLE * abs(start_value(low, best)):
            raise NoBound(
                "no-bound-untried",
                Message(
                    "states or actions that could matter have no samples yet. More "
                    "--steps may reach them."
                ),
            )
    return best
