"""The loop that plays episodes for the judge. It is compiled, so it holds only arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe.learn.kernel.samplers import FAILED, START
from mcframe.worlds.process import ENDS, GOES_ON

# The columns of an episode's row.
RETURN, TOTAL, LENGTH, FIRST, IS_CUT, LOWEST, HIGHEST, COLUMNS = range(8)


def play(
    ask: Callable[[int, int], int],
    context: int,
    seed_port: Ints,
    reward_port: Floats,
    model: tuple[Floats, Ints, Floats, Ints, Floats, Bools],
    policy: Floats,
    plans: Ints,
    gamma: float,
    horizon: int,
    budget: int,
    rows: Floats,
    log: Floats,
) -> tuple[int, int, bool]:
    """Returns how many episodes and steps were played, and whether the world failed.

    A plan is a seed, a start and a first action, where −1 leaves the choice open. Episodes begin
    while `horizon` more steps fit the `budget`. `policy` has running totals of probabilities.
    The world is the `model`, whose probabilities are running totals too, or if that is empty, a
    `Stepper`'s function. `log` gets each step's state, action, next state and reward, if it has
    room.
    """

    def uniform(seed: Any, count: int) -> Any:
        """SplitMix64, so that a draw depends only on its episode and its place there."""
        z = np.uint64(seed) + np.uint64(count) * np.uint64(0x9E3779B97F4A7C15)
        z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return ((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53

    def search(totals: Floats, low: int, high: int, drawn: float) -> int:
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if drawn < totals[middle - 1] else (middle, high)
        return low

    starts, offsets, chances, next_states, rewards, ends = model
    width, flat_policy, spent = policy.shape[1], policy.ravel(), 0
    for episode in range(len(plans)):
        seed, state, action = plans[episode, 0], plans[episode, 1], plans[episode, 2]
        if spent + horizon > budget:
            return episode, spent, False
        if not len(starts):
            seed_port[0] = seed
            answer = ask(context, START - 1 - state)
            if answer == FAILED:
                return episode, spent, True
            state = answer >> 2
        elif state < 0:
            state = search(starts, 0, len(starts), uniform(seed, 0))
        rows[episode, FIRST] = state
        t, fate, discount, gain, total, lowest, highest = 0, GOES_ON, 1.0, 0.0, 0.0, np.inf, -np.inf
        while fate == GOES_ON and t < horizon:
            first = state * width
            if t or action < 0:
                action = search(flat_policy, first, first + width, uniform(seed, 2 * t + 1)) - first
            if len(starts):
                low, high = np.int64(offsets[first + action]), np.int64(offsets[first + action + 1])
                outcome = search(chances, low, high, uniform(seed, 2 * t + 2))  # type: ignore[arg-type]
                after, reward = next_states[outcome], rewards[outcome]
                fate = ENDS if ends[outcome] else GOES_ON
            else:
                answer = ask(context, action)
                if answer == FAILED:
                    return episode, spent, True
                after, reward, fate = answer >> 2, reward_port[0], answer & 3
            if spent + t < log.shape[1]:
                log[0, spent + t], log[1, spent + t] = state, action
                log[2, spent + t], log[3, spent + t] = -1 if fate == ENDS else after, reward
            gain, total = gain + discount * reward, total + reward
            lowest, highest = min(lowest, reward), max(highest, reward)
            # A discount that underflows is slow to multiply.
            state, t, discount = after, t + 1, discount * gamma if discount > 1e-200 else 0.0
        rows[episode, RETURN], rows[episode, TOTAL], rows[episode, LENGTH] = gain, total, t
        rows[episode, LOWEST], rows[episode, HIGHEST] = lowest, highest
        rows[episode, IS_CUT], spent = fate == GOES_ON, spent + t
    return len(plans), spent, False
