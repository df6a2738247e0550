"""Backward induction: the best values with a fixed number of steps to go."""

import math
from functools import partial
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe._util.kernels import kernel
from mcframe.judge.exact.accuracy import ULP
from mcframe.judge.exact.chain import Chain
from mcframe.judge.exact.dynamics import Dynamics, expected
from mcframe.worlds.policies import epsilon_greedy, uniform_policy

# Steps are taken in blocks that most periods divide, and compiled once they add up to this much.
BLOCK, PLAIN_STEPS, PLAIN_OUTCOMES = 60, 480, 10_000_000
LARGE = 1000


def best_values(dynamics: Dynamics, epsilon: float, steps: int) -> tuple[Floats, Floats, int]:
    """The values with so many steps to go, the absolute rewards summed into them, and how many of
    the steps changed anything."""
    n, changing = dynamics.model.n_states, steps
    values, size, done = np.zeros(n), np.zeros(n), 0
    waits = _steps_to_a_reward(dynamics) if _is_long(dynamics, steps) else np.zeros(n)
    while steps:
        block = min(steps, BLOCK * max(1, done // (8 * BLOCK)))
        done += block
        take = partial(_compiled_steps, waits=waits) if _is_long(dynamics, done) else _steps
        before, size_before = values, size
        values, size, taken = take(dynamics, epsilon, values, size, block)
        steps, waits = steps - block, waits - block
        if np.array_equal(values, before):
            steps, changing = steps % block, min(changing, done)
        elif steps >= block and _is_steady(dynamics, epsilon, values - before, size, taken):
            repeats, steps = divmod(steps, block)
            waits = waits - float(repeats * block)
            times = _discounted_count(dynamics.model.gamma, block, repeats)
            values, size = (
                values + times * (values - before),
                size + times * np.abs(size - size_before),
            )
    return values, size, changing


def ends_in_time(
    dynamics: Dynamics, values: Floats, greedy: Ints, epsilon: float, horizon: int
) -> bool:
    """Whether a horizon leaves the best values at γ = 1 as they are, but for a chance of 10⁻³⁰⁰.

    It does if a clock that runs down by a step's worth on average can't last so long (Azuma's
    inequality). Where steps cost, the clock is the cost to come; where nothing does, the steps.
    """
    model = dynamics.model
    if dynamics.step_cost > 0:
        clock, ticks = -values / dynamics.step_cost, -model.reward / dynamics.step_cost
    else:
        chain = Chain(dynamics, epsilon_greedy(model, greedy, epsilon), 1.0)
        if model.reward.min() < 0 or chain.anchors.size:
            return False
        clock, ticks = chain.solver.durations, np.ones(1)
    clock = np.append(clock, 0)
    jump = 2 * np.abs(ticks + clock[dynamics.targets] - clock[dynamics.origins]).max()
    return bool(horizon - 1 - 2 * np.ptp(clock) > jump * math.sqrt(2 * 700 * horizon))


def _is_long(dynamics: Dynamics, steps: int) -> bool:
    return steps > PLAIN_STEPS or steps * len(dynamics.onward.targets) > PLAIN_OUTCOMES


def _steps_to_a_reward(dynamics: Dynamics) -> Floats:
    """For so many steps a state's value stays 0, and a large world can leave it out."""
    pays: Any = dynamics.size.any(axis=1)
    if len(pays) < LARGE or pays.all() or not pays.any():
        return np.zeros(len(pays))
    from scipy.sparse.csgraph import dijkstra

    back = dynamics.under(uniform_policy(dynamics.model)).T
    return dijkstra(back, indices=np.flatnonzero(pays), unweighted=True, min_only=True)


def _steps(
    dynamics: Dynamics, epsilon: float, values: Floats, size: Floats, steps: int
) -> tuple[Floats, Floats, Bools]:
    """The values and sizes so many steps later, and the pairs that were best on the way."""
    model, states = dynamics.model, np.arange(len(values))
    barred = np.where(model.available, 0, -np.inf)
    walk, taken = uniform_policy(model), np.zeros(model.available.shape, np.bool_)
    for _ in range(steps):
        q, before = dynamics.reward + dynamics.ahead(values), values
        sizes = dynamics.size + dynamics.ahead(size) if dynamics.is_mixed else np.abs(q)
        best = states, (q + barred).argmax(axis=1)
        values, size, taken[best] = q[best], sizes[best], True
        if epsilon:
            values = (1 - epsilon) * values + epsilon * expected(walk, q)
            size = (1 - epsilon) * size + epsilon * expected(walk, sizes)
        if (values == before).all():
            break
    return values, size, taken


def _is_steady(
    dynamics: Dynamics, epsilon: float, rise: Floats, size: Floats, taken: Bools
) -> bool:
    """Whether each block will add what the last did, discounted: the actions that were taken lead
    to states that rise as fast, and no other leads to any that rise faster."""
    available = dynamics.model.available
    ahead = dynamics.next_mean(rise)
    if epsilon:
        mean = ahead.sum(axis=1, keepdims=True) / available.sum(axis=1, keepdims=True).clip(1)
        ahead = (1 - epsilon) * ahead + epsilon * mean
    excess = ahead - rise[:, None]
    doubt = 32 * ULP * size[:, None]
    return not (available & ((excess > doubt) | (taken & (excess < -doubt)))).any()


def _discounted_count(gamma: float, block: int, repeats: int) -> float:
    """The sum of γ^(k × block), for k from 1 to `repeats`."""
    if gamma in (0, 1):
        return gamma * repeats
    rate = block * math.log(gamma)
    return math.exp(rate) * math.expm1(repeats * rate) / math.expm1(rate)


def _compiled_steps(
    dynamics: Dynamics, epsilon: float, values: Floats, size: Floats, steps: int, waits: Floats
) -> tuple[Floats, Floats, Bools]:
    model, onward = dynamics.model, dynamics.onward
    values, size, taken = values.copy(), size.copy(), np.zeros(model.available.shape, np.bool_)
    kernel(_back_up, _SIGNATURE, True)(
        onward.offsets.astype(np.uint32),
        onward.targets.astype(np.uint32),
        model.gamma * onward.chances,
        np.where(model.available, dynamics.reward, -np.inf),
        dynamics.size,
        values,
        size,
        taken,
        dynamics.is_mixed,
        epsilon,
        steps,
        waits,
    )
    # While a state waits, all its actions are worth 0, and the first is taken.
    taken[waits > 0, model.available.argmax(axis=1)[waits > 0]] = True
    return values, size if dynamics.is_mixed else np.abs(values), taken


_ROWS, _TABLE = "u4[::1], u4[::1], f8[::1]", "f8[:, ::1]"
_SIGNATURE = f"void({_ROWS}, {_TABLE}, {_TABLE}, f8[::1], f8[::1], b1[:, ::1], b1, f8, i8, f8[::1])"


def _back_up(
    offsets: Any,
    targets: Any,
    weights: Any,
    rewards: Any,
    sizes: Any,
    values: Any,
    size: Any,
    taken: Any,
    is_mixed: bool,
    epsilon: float,
    steps: int,
    waits: Any,
) -> None:
    """`size` is left alone unless rewards of both signs make it differ from that of `values`."""
    n_states, n_actions = rewards.shape
    later, later_size = values.copy(), size.copy()
    for step in range(steps):
        for state in range(n_states):
            later[state] = values[state]
        for state in range(n_states if is_mixed else 0):
            later_size[state] = size[state]
        # Unsigned indices spare the compiled code its test for negative ones.
        entry = after = np.uint64(0)
        for state in range(n_states):
            if step < waits[state]:
                after += np.uint64(n_actions)
                entry = np.uint64(offsets[after])
                continue
            top, best, total, count = -math.inf, 0, 0.0, 0
            for action in range(n_actions):
                q, after = rewards[state, action], after + np.uint64(1)
                while entry < offsets[after]:
                    q += weights[entry] * later[targets[entry]]
                    entry += np.uint64(1)
                if epsilon and q > -math.inf:
                    total, count = total + q, count + 1
                if q > top:
                    top, best = q, action
            if top == -math.inf:
                continue
            values[state] = (1 - epsilon) * top + epsilon * total / count if epsilon else top
            taken[state, best] = True
            if is_mixed:
                size[state] = 0
                for action in range(n_actions):
                    share = (1 - epsilon) * (action == best) + epsilon / max(count, 1)
                    if share:
                        pair, summed = state * n_actions + action, sizes[state, action]
                        for way in range(offsets[pair], offsets[pair + 1]):
                            summed += weights[way] * later_size[targets[way]]
                        size[state] += share * summed
