"""Value iteration, which carries news across a world faster than rounds of policy iteration do.

States are swept in place, outward from where the reward is, so that one sweep carries its news
across the whole world. Values start too low, so that stale ones never win the max.
"""

import math
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.kernels import kernel
from mcframe.judge.exact.routes import Routes

# Sweeps have settled when none moves a value by more than this share of it.
SETTLED = 1e-15
# After each sweep, so many more keep to the actions that it found best.
FOLLOWING = 4


class Sweeps:
    """Only `routes.safe` pairs are weighed, and a state without any keeps the value 0."""

    def __init__(self, routes: Routes, epsilon: float, *, compiles: bool) -> None:
        dynamics, model = routes.dynamics, routes.dynamics.model
        self._order = order = np.argsort(routes.to_reward, kind="stable")
        self._rank = np.empty(model.n_states, np.uint32)
        self._rank[order] = np.arange(model.n_states)
        offsets, targets, chances = dynamics.onward
        counts = np.diff(offsets).reshape(model.n_states, -1).take(order, axis=0)
        self._arrays = (
            np.append(np.uint32(0), counts.cumsum(dtype=np.uint32)),
            np.empty(len(targets), np.uint32),
            np.empty(len(targets)),
            np.where(routes.safe, dynamics.reward, -np.inf).take(order, axis=0).ravel(),
        )
        given = offsets[:: model.n_actions].astype(np.uint32), targets.astype(np.uint32), chances
        kernel(_renumber, _RENUMBER, compiles)(*given, self._rank, model.gamma, *self._arrays[:3])
        # About as many as take the time of one round of policy iteration.
        self.between_rounds = 40 if compiles else 2
        self._epsilon, self._sweep = epsilon, kernel(_sweep, _SIGNATURE, compiles)

    def __call__(self, values: Floats, most: int, *, both_ways: bool) -> tuple[Floats, bool]:
        """The values after at most so many sweeps, and whether they settled."""
        values = values[self._order]
        settled = self._sweep(*self._arrays, values, self._epsilon, SETTLED, most, both_ways)
        return values[self._rank], settled


_RENUMBER = "void(u4[::1], u4[::1], f8[::1], u4[::1], f8, u4[::1], u4[::1], f8[::1])"
_SIGNATURE = "b1(u4[::1], u4[::1], f8[::1], f8[::1], f8[::1], f8, f8, i8, b1)"


def _renumber(
    firsts: Any,
    old_targets: Any,
    chances: Any,
    rank: Any,
    gamma: float,
    offsets: Any,
    targets: Any,
    weights: Any,
) -> None:
    """Lays the pairs out in the order in which they are swept, and discounts their chances."""
    n_actions = (len(offsets) - 1) // len(rank)
    for state in range(len(rank)):
        place = np.uint64(offsets[rank[state] * n_actions])
        for entry in range(firsts[state], firsts[state + 1]):
            targets[place], weights[place] = rank[old_targets[entry]], gamma * chances[entry]
            place += np.uint64(1)


def _sweep(
    offsets: Any,
    targets: Any,
    weights: Any,
    rewards: Any,
    values: Any,
    epsilon: float,
    tolerance: float,
    most: int,
    both_ways: bool,
) -> bool:
    n_states, first = len(values), 0
    n_actions = len(rewards) // n_states
    chosen = np.zeros(n_states, np.uint64)
    following = 0 if both_ways or epsilon else FOLLOWING
    for sweep in range(most // (1 + following)):
        first_moved, inward = n_states, both_ways and sweep % 2 == 1
        for place in range(first, n_states):
            state = n_states - 1 - place if inward else place
            top, total, count = -math.inf, 0.0, 0
            # Unsigned indices spare the compiled code its test for negative ones.
            best = pair = np.uint64(state * n_actions)
            for _ in range(n_actions):
                q, after = rewards[pair], pair + np.uint64(1)
                if q > -math.inf:
                    for entry in range(offsets[pair], offsets[after]):
                        q += weights[entry] * values[targets[entry]]
                    best = pair if q > top else best
                    top, total, count = max(top, q), total + q, count + 1
                pair = after
            chosen[state] = best
            if count == 0:
                top = 0.0
            elif epsilon:
                top += epsilon * (total / count - top)
            if state < first_moved and abs(top - values[state]) > tolerance * abs(top) + 1e-305:
                first_moved = state
            # Floats this small are slow, and a discount no longer shrinks them.
            values[state] = top if abs(top) > 1e-305 else 0.0
        if first_moved == n_states and first == 0:
            return True
        # The nearest states settle first, and are left alone until a last sweep checks them all.
        first = 0 if both_ways else first_moved % n_states
        # Best actions seldom change, and it is quicker to follow them than to weigh them all.
        for _ in range(following if first_moved < n_states else 0):
            for state in range(first, n_states):
                pair = chosen[state]
                q = rewards[pair]
                for entry in range(offsets[pair], offsets[pair + np.uint64(1)]):
                    q += weights[entry] * values[targets[entry]]
                values[state] = q if 1e-305 < abs(q) < math.inf else 0.0
    return False
