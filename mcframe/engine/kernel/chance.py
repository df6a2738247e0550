"""The one source of chance in a run."""

import numpy as np

ALL_64 = 2**64 - 1
ALL_32 = 2**32 - 1


class Chance:
    """SplitMix64 (Steele, Lea and Flood, 2014): small enough to inline, and the same anywhere."""

    def __init__(self, seed: int) -> None:
        self.counter = np.random.SeedSequence(seed).generate_state(1, np.uint64)

    def bits(self) -> int:
        """63 random bits."""
        mixed = (int(self.counter[0]) + 0x9E3779B97F4A7C15) & ALL_64
        self.counter[0] = mixed
        mixed = ((mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9) & ALL_64
        mixed = ((mixed ^ (mixed >> 27)) * 0x94D049BB133111EB) & ALL_64
        return int(np.int64((mixed ^ (mixed >> 31)) >> 1))

    def uniform(self) -> float:
        return (self.bits() >> 10) * 2.0**-53
