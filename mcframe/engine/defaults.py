"""Defaults, from the size of a world and its γ alone."""

import math

NEGLIGIBLE = 1e-3


def steps(n_pairs: int) -> int:
    return 50_000_000


def length_and_tail(n_states: int, gamma: float, exploring_starts: bool) -> tuple[int, int]:
    """The steps that give samples, and the steps that complete their returns."""
    crossing = math.ceil(10 * math.sqrt(n_states))
    fade = math.ceil(math.log(NEGLIGIBLE) / math.log(gamma)) if 0 < gamma < 1 else 0
    tail = 0 if gamma == 0 else max(crossing, min(fade or 200, 20 * crossing))
    return (20 if exploring_starts else 2 * crossing), tail
