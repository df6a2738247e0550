"""Simulators and environments: what a step costs, how memory grows, and how well they learn."""

import json
import random
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import gymnasium
import numba
import numpy as np

import mcframe
from benchmarks.measure import Rows, ratio, seconds, step_time
from mcframe_builtin.worlds import cart_pole
from tests.builtin import optima

STEPS, PYTHON_STEPS, SEEDS = 10_000_000, 100_000, 10
LENGTH, EPSILON, GAMMA = 200, 0.1, 0.95
AS_BY_HAND: dict[str, Any] = {"algo": "egreedy", "textbook": True, "length": LENGTH}


def queue(waiting: int, desks: int, rng: Any) -> tuple[int, float]:
    served = rng.binomial(min(waiting, desks), 0.6)
    return min(50, waiting - served + rng.poisson(1.5)), -waiting - 2.0 * desks


def _by_hand(start: Any, step: Any, key: Any, actions: tuple[int, ...]) -> Callable[[], float]:
    """MC ε-Greedy in one numba function, which finds a state's row in a dict."""
    start, step, key = map(numba.njit, (start, step, key))

    def learn(rng: Any) -> None:
        rows = {key(start(rng)): 0}
        q, counts = np.zeros((10_000, len(actions))), np.zeros((10_000, len(actions)))
        path, rewards, steps = np.zeros((LENGTH, 2), np.int64), np.zeros(LENGTH), 0
        while steps < STEPS:
            state, t, ends = start(rng), 0, False
            while t < LENGTH and not ends:
                row = rows.setdefault(key(state), len(rows))
                is_random = rng.random() < EPSILON
                action = int(rng.random() * len(actions)) if is_random else q[row].argmax()
                state, rewards[t], ends = step(state, actions[action], rng)
                path[t, 0], path[t, 1] = row, action
                t += 1
            steps, g = steps + t, 0.0
            for back in range(t - 1, -1, -1):
                row, action, g = path[back, 0], path[back, 1], GAMMA * g + rewards[back]
                counts[row, action] += 1
                q[row, action] += (g - q[row, action]) / counts[row, action]

    compiled = numba.njit(learn)
    return lambda: 1e9 * seconds(lambda: compiled(np.random.default_rng(0))) / STEPS


def _pole_bins(state: cart_pole.State) -> int:
    key = 0
    for part, reach in ((state[0], 0.5), (state[1], 1.5), (state[2], 0.2), (state[3], 2.0)):
        key = 6 * key + min(5, max(0, int(3 * (part / reach + 1))))
    return key


def _slow(stock: int, order: int, rng: Any) -> tuple[int, float]:
    """About 10 µs of work that numba can't compile."""
    demand = len(json.dumps([*range(100)])) % 3 + int(7 * rng.random())
    sold = min(stock + order, demand)
    return min(20, stock + order - sold), 5.0 * sold - 2 * order


def _bare_simulator() -> float:
    rng, stock, began = random.Random(0), 0, time.perf_counter()
    for t in range(PYTHON_STEPS):
        stock, _ = _slow(stock, t % 6, rng)
    return 1e9 * (time.perf_counter() - began) / PYTHON_STEPS


def _bare_environment(name: str) -> float:
    """Random actions, as an early policy takes them."""
    env, actions = gymnasium.make(name), np.random.default_rng(0).integers(2, size=PYTHON_STEPS)
    env.reset(seed=0)
    began = time.perf_counter()
    for action in actions.tolist():
        _, _, ended, cut, _ = env.step(action)
        if ended or cut:
            env.reset()
    return 1e9 * (time.perf_counter() - began) / PYTHON_STEPS


def speed() -> Rows:
    def learned(world: Any, steps: int) -> Callable[[], float]:
        return partial(step_time, mcframe.load_world(world), steps=steps, **AS_BY_HAND)

    compiled_queue = numba.njit(queue)
    desks, pole = (1, 2, 3, 4), (cart_pole.nearly_upright, cart_pole.step, _pole_bins, (-1, 1))
    line = lambda rng: 0, lambda s, a, rng: (*compiled_queue(s, a, rng), False), lambda s: s, desks
    waiting = mcframe.Simulator(queue, actions=desks, start=0, gamma=GAMMA)
    slow = mcframe.Simulator(_slow, actions=range(6), start=0, gamma=GAMMA)
    rows: list[tuple[str, str, Callable[[], float], Callable[[], float]]] = [
        ("A queue, compiled", "numba by hand", learned(waiting, STEPS), _by_hand(*line)),
        ("`cart-pole`, compiled", "numba by hand", learned("cart-pole", STEPS), _by_hand(*pole)),
        ("A simulator in Python", "a bare loop", learned(slow, PYTHON_STEPS), _bare_simulator),
        *(
            (f"`gym:{name}`", "a bare loop", learned(f"gym:{name}", PYTHON_STEPS), bare)
            for name in ("CartPole-v1", "MountainCar-v0")
            for bare in [partial(_bare_environment, name)]
        ),
    ]
    yield "A step of", "Against", "Time ratio", "ns a step, each"
    for name, against, ours, theirs in rows:
        found = ratio(ours, theirs, repeats=3)
        yield name, against, str(found), f"{found.above:,.0f}, {found.below:,.0f}"


def memory() -> Rows:
    def peak(n: int) -> tuple[int, float]:
        def hop(state: int, action: int, rng: Any) -> tuple[int, float]:
            return 10**9 * rng.randrange(n), float(action)

        world = mcframe.Simulator(hop, actions=range(4), start=0, gamma=0.5)
        tracemalloc.start()
        result = mcframe.run(world, algo="egreedy", steps=10**6, exact=False)
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        return len(result.q), megabytes

    peak(10)
    yield "States met, each a multiple of 10⁹", "Peak MB"
    for states, megabytes in map(peak, (3000, 30_000)):
        yield f"{states:,}", f"{megabytes:.0f}"


def learning() -> Rows:
    yield "World", "Bar", f"Seeds of {SEEDS} that pass", "Worst", "Slowest whole run, s"
    bars = {"inventory": -1, "queue": -1, "mountain-car": -150, "cart-pole": 475}
    for name, bar in (bars | {"gym:CartPole-v1": 475}).items():
        scores, times = [], []
        for seed in range(SEEDS):
            began = time.process_time()
            result: Any = mcframe.run(name, seed=seed, exact=False if bar == -1 else None)
            times.append(time.process_time() - began)
            exact = getattr(optima, name, None)
            scores.append(-100 * optima.loss(exact(), result) if exact else result.estimate.reward)
        unit, passed = "%" * (bar == -1), sum(score >= bar for score in scores)
        yield (
            f"`{name}`",
            f"{bar}{unit}",
            str(passed),
            f"{min(scores):.3g}{unit}",
            f"{max(times):.0f}",
        )
