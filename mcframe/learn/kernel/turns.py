"""The order in which pairs take their turns as exploring starts."""

from mcframe._util.arrays import Ints
from mcframe.learn.kernel.hints import index


class Turns:
    """Any `size` turns in a row give each of the first `size` pairs once."""

    def __init__(self, pairs: Ints) -> None:
        self.pairs = pairs
        self.size = len(pairs)

    def pair(self, turn: int) -> int:
        return int(self.pairs[index(turn % self.size)])
