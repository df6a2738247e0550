"""Where episodes are cut."""

import math

LEAST, GROWTH, SHRINKAGE = 20.0, 1.02, 0.998


class Horizon:
    """`steps` is the length plus the tail. An adaptive tail is only as long as episodes need.

    `need` tracks twice the 91st percentile of the lengths of the episodes that end: it grows by 2%
    after an episode that took over half of it, and shrinks by 0.2% after any other.
    """

    def __init__(self, length: int, tail: int, n_pairs: int, adapts: bool) -> None:
        self.length, self.most = length, length + tail
        self.n_pairs = n_pairs
        self.adapts = adapts
        self.need = LEAST
        self.steps = self.most

    def note_ending(self, steps: int) -> None:
        need = self.need * (GROWTH if 2 * steps > self.need else SHRINKAGE)
        self.need = max(LEAST, min(need, float(self.most)))

    def plan(self, steps_spent: int) -> None:
        """The root keeps growing, so nothing stays hidden for good where episodes seldom end."""
        tail = max(self.need, math.sqrt(steps_spent / self.n_pairs))
        self.steps = min(self.most, self.length + int(tail))
