"""A 95% interval for a mean, which a rare large outcome widens."""

import math
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Floats

LEVEL = 0.975
# Fewer samples say too little about how far the next one may lie.
FEWEST = 10


class Interval(NamedTuple):
    low: float
    high: float


def mean_interval(
    samples: Floats, lowest: float = math.inf, highest: float = -math.inf
) -> Interval:
    """Each end is a quantile of the Bayesian bootstrap, with one more sample at that extreme.

    For samples of 0 and 1 that is Clopper and Pearson's interval, and for many normal ones it is
    Student's. `lowest` and `highest` are outcomes known to be possible, though none was drawn.
    With too few samples both ends are nan.
    """
    if len(samples) < FEWEST:
        return Interval(math.nan, math.nan)
    low = -_upper_end(-samples, -min(lowest, samples.min()))
    return Interval(low + 0.0, _upper_end(samples, max(highest, samples.max())))


def _upper_end(samples: Floats, highest: float) -> float:
    """The mean under Dirichlet(1, …, 1) weights has known moments. A gamma is fitted to three."""
    # It takes long to import, and an exact evaluation doesn't need it.
    from scipy.special import gammaincinv, ndtri, stdtrit

    below, n = np.append(samples - highest, 0), len(samples) + 1
    if not (scale := -float(below.min())):
        return float(highest)
    deviations = (below - below.mean()) / scale
    squares = deviations * deviations
    deviation = math.sqrt(squares.mean() / (n + 1))
    skew = 2 * (squares @ deviations) / (n * (n + 1) * (n + 2)) / deviation**3
    width = ndtri(LEVEL)
    if abs(skew) > 1e-3:
        shape = 4 / skew**2
        width = abs(gammaincinv(shape, LEVEL if skew > 0 else 1 - LEVEL) - shape) / math.sqrt(shape)
    # The scatter is itself only an estimate, which Student's factor allows for.
    width *= stdtrit(n - 2, LEVEL) / ndtri(LEVEL)
    return float(highest + min(0.0, below.mean() + width * deviation * scale))


def rarest_seen(n: int) -> float:
    """An event with a greater chance would show in `n` samples, 95 times in 100."""
    return 1 - math.pow(0.05, 1 / n) if n else 1.0
