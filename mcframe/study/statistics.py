"""Summaries across seeds, with 95% intervals. What never happened counts as infinite."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mcframe._util.arrays import Floats

# Five values all fall on one side of their median once in 16 times, which is more than 5%.
FEWEST_FOR_MEDIAN = 6


class Interval(NamedTuple):
    value: float
    low: float | None
    high: float | None


MOST_POINTS = 500


def share(successes: int, n: int) -> Interval:
    """With Clopper and Pearson's interval, which covers any share at least 95% of the time."""
    from scipy.special import betaincinv

    failures = n - successes
    low = betaincinv(successes, failures + 1, 0.025) if successes else 0
    high = betaincinv(successes + 1, failures, 0.975) if failures else 1
    return Interval(successes / n, float(low), float(high))


@np.errstate(all="ignore")
def mean(values: Sequence[float]) -> Interval:
    """With Student's interval, which is too narrow where rare values are huge."""
    from scipy.special import stdtrit

    array, n = np.asarray(values, float), len(values)
    middle = float(array.mean())
    if n < 2 or not np.isfinite(spread := array.std(ddof=1)):
        return Interval(middle, None, None)
    margin = float(stdtrit(n - 1, 0.975) * spread / np.sqrt(n))
    return Interval(middle, middle - margin, middle + margin)


@np.errstate(all="ignore")
def rms(values: Sequence[float]) -> Interval:
    middle, *ends = mean(np.square(values).tolist())
    low, high = (end and max(end, 0) ** 0.5 for end in ends)
    return Interval(middle**0.5, low, high)


@np.errstate(all="ignore")
def variance(values: Sequence[Any]) -> Interval:
    """Across seeds. Where each seed has a row, it is the mean of the columns' variances."""
    if (n := len(values)) < 2 or len({np.size(row) for row in values}) > 1 or not np.size(values):
        return Interval(np.nan, None, None)
    array = np.reshape(values, (n, -1))
    middle, low, high = mean(
        (((array - array.mean(axis=0)) ** 2).mean(axis=1) * n / (n - 1)).tolist()
    )
    # Two values lie equally far from their mean, so they show no scatter.
    return Interval(middle, low and max(low, 0.0), high) if n > 2 else Interval(middle, None, None)


def median(values: Sequence[float]) -> Interval:
    """With two of the values, which enclose the true median at least 95% of the time.

    How many fall below it is binomial whatever their distribution, and ties only help.
    """
    from scipy.stats import binom

    ordered, n = np.sort(values).astype(float).tolist(), len(values)
    middle = (ordered[(n - 1) // 2] + ordered[n // 2]) / 2
    if np.isnan(ordered[-1]):
        return Interval(np.nan, None, None)
    if n < FEWEST_FOR_MEDIAN:
        return Interval(middle, None, None)
    outside = int(binom.ppf(0.025, n, 0.5)) - 1
    return Interval(middle, ordered[outside], ordered[-1 - outside])


AVERAGES: dict[str, Callable[[Sequence[float]], Interval]] = {
    "share": lambda values: share(int(sum(values)), len(values)),
    **{summary.__name__: summary for summary in (mean, median, rms, variance)},
}


def _rounds(counts: Sequence[Sequence[int]], first: int, last: int) -> list[int]:
    """Runs' checks wait for their episodes to end. At each of these, all have had one more."""
    points = [first]
    while points[-1] < last:
        later = (own[bisect_right(own, points[-1])] for own in counts if own[-1] > points[-1])
        points.append(min(max(later), last))
    return points


def shared_points(counts: Sequence[Sequence[int]], last: int) -> Floats:
    """Where to draw several runs' curves together, so that no check is skipped."""
    first = max(own[0] for own in counts)
    common = set.intersection(*map(set, counts))
    is_alike = common and len(common) >= min(map(len, counts)) - 1
    points = np.array(sorted(common) if is_alike else _rounds(counts, first, last), float)
    if len(points) <= MOST_POINTS:
        return points
    # Spaced evenly on either scale.
    ways = [way(1, len(points), MOST_POINTS // 2) for way in (np.linspace, np.geomspace)]
    return np.take(points, np.unique(np.concatenate(ways).round().astype(np.int64)) - 1)
