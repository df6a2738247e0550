"""Each step's return, as it should be worked out and as mistakes work it out."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Floats, Ints
from mcframe.worlds.log.episodes import Episodes

GAMMAS = (*(n / 100 for n in (*range(0, 70, 10), *range(70, 90, 5), *range(90, 101))), 0.995, 0.999)


class Returns(NamedTuple):
    """`values` are by step. `code` is the mistake that gives them, if any."""

    values: Floats
    gamma: float
    code: str = ""


def running_sums(amounts: Floats, factor: float, places: Ints) -> Floats:
    """g ← factor·g + amount, from first to last, with g = 0 wherever `places` is back at 0.

    Each pass doubles the number of amounts that a sum holds, so there is no loop over them.
    """
    sums, reach, most = amounts.astype(np.float64), 1, places.max(initial=0)
    while reach <= most and factor**reach > 1e-18:
        sums[reach:] += factor**reach * (sums[:-reach] * (places[reach:] >= reach))
        reach *= 2
    return sums


def right_returns(episodes: Episodes, gamma: float) -> Returns:
    return Returns(_backward(episodes.rewards, gamma, episodes.steps_left() - 1), gamma)


def mistaken_returns(episodes: Episodes, right: Returns) -> Iterator[Returns]:
    rewards, gamma, left = episodes.rewards, right.gamma, episodes.steps_left() - 1
    yield Returns(gamma * right.values, gamma, "late-reward")
    # Each step gets the sum so far, or the whole episode's, or the sums in reverse.
    forward, steps = running_sums(rewards, gamma, episodes.times), np.arange(len(rewards))
    for taken in (steps, steps + left, steps + left - episodes.times):
        yield Returns(forward[taken], gamma, "forward-returns")
    # Or the loop starts again at each step.
    yield Returns(_backward(rewards * gamma**left, 1, left), gamma, "forward-returns")
    firsts, lasts = episodes.firsts, episodes.lasts
    for shift, missing, opposite in ((1, firsts, lasts), (-1, lasts, firsts)):
        for stand_in in (0, rewards[missing], rewards[opposite]):
            shifted = np.roll(rewards, shift)
            shifted[missing] = stand_in
            yield Returns(_backward(shifted, gamma, left), gamma, "shifted-reward")
    for other in sorted({*GAMMAS, round(gamma**2, 12)} - {gamma}, reverse=True):
        yield Returns(_backward(rewards, other, left), other, "gamma")


def _backward(rewards: Floats, gamma: float, steps_left: Ints) -> Floats:
    return running_sums(rewards[::-1], gamma, steps_left[::-1].copy())[::-1]
