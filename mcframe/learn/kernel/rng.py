"""The one source of chance in a run."""

import math

import numpy as np

ALL_64 = 2**64 - 1
ALL_32 = 2**32 - 1


def folded_product(a: int, b: int) -> int:
    """The two halves of a 128-bit product, xored. The compiler has its own version of this."""
    product = a * b
    return (product >> 64 ^ product) & ALL_64


class Rng:
    """Wang Yi's wyrand: small enough to inline, and the same on any machine."""

    def __init__(self, seed: int) -> None:
        self.counter = np.random.SeedSequence(seed).generate_state(1, np.uint64)

    def bits(self) -> int:
        """63 random bits."""
        self.counter[0] = count = (int(self.counter[0]) + 0xA0761D6478BD642F) & ALL_64
        return int(np.int64(folded_product(count, count ^ 0xE7037ED1A0B428DB) >> 1))

    def uniform(self) -> float:
        return (self.bits() >> 10) * 2.0**-53

    def random(self) -> float:
        return self.uniform()

    def normal(self) -> float:
        """By the transform of Box and Muller."""
        radius = math.sqrt(-2.0 * math.log(1.0 - self.uniform()))
        return radius * math.cos(2.0 * math.pi * self.uniform())
