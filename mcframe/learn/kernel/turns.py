"""The order in which pairs take their turns as exploring starts."""

import math

import numpy as np

from mcframe._util.arrays import Ints
from mcframe.learn.kernel.hints import index


class Turns:
    """Any `size` turns in a row give each of the first `size` pairs once.

    `met[0]` pairs are filled in. It rises where states are found as they are met.
    """

    def __init__(self, pairs: Ints, met: int) -> None:
        self.pairs = pairs
        self.met = np.array([met])
        self.size = self.first_size = met

    def pair(self, turn: int) -> int:
        return int(self.pairs[index(turn % self.size)])

    def widen(self, episodes: int) -> int:
        """Slowly, since each start at the edge of an unbounded world finds yet more states."""
        if self.size < self.met[0]:
            self.size = min(self.met[0], self.first_size + int(4 * math.sqrt(episodes)))
        return self.size
