"""An estimate with the sources of its error kept apart, so that two can be subtracted."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from mcframe._util.arrays import Floats
from mcframe.judge.sampled.estimate import Ends
from mcframe.judge.sampled.intervals import FEWEST, LEVEL, mean_interval


class Estimated(NamedTuple):
    """`value` is off by about the mean of `errors`, which are independent samples.

    doubts        standard errors of what those samples can't show
    below, above  how far steps that the log lacks could move the value
    """

    value: float
    errors: Floats
    doubts: Floats = np.zeros(1)
    below: float = 0.0
    above: float = 0.0

    def interval(self) -> Ends | None:
        if len(self.errors) < FEWEST:
            return None
        low, high = mean_interval(self.errors - self.errors.mean())
        doubt = ndtri(LEVEL) * float(np.linalg.norm(self.doubts))
        return (
            float(self.value - math.hypot(low, doubt) - self.below),
            float(self.value + math.hypot(high, doubt) + self.above),
        )

    def less(self, other: "Estimated") -> "Estimated":
        """Both must come from the same episodes."""
        is_paired = self.errors.shape == other.errors.shape
        is_alike = self.doubts.shape == other.doubts.shape
        return Estimated(
            self.value - other.value,
            self.errors - other.errors if is_paired else np.zeros(0),
            self.doubts - other.doubts if is_alike else np.append(self.doubts, other.doubts),
            self.below + other.above,
            self.above + other.below,
        )
