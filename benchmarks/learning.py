"""How well the defaults learn. Tune them on seeds from 1000 up: these count from 0."""

import math
import time
from collections.abc import Mapping
from statistics import median
from typing import Any

import mcframe
from benchmarks.mazes import KINDS, maze
from benchmarks.measure import Rows
from benchmarks.sources import saved
from benchmarks.tracks import track
from benchmarks.wards import ward
from mcframe.api.preparing import prepare
from mcframe.api.runner import Runner
from mcframe.judge.exact.grading import Grader
from mcframe.learn.driver import Watcher
from mcframe.plugin.registry import installed
from mcframe.report.text import brief
from mcframe.worlds.world import known_model

WORLDS = [
    "book-3x3",
    "book-5x5",
    "book-5x5-mild",
    "cliff",
    "frozen-lake",
    "russell-4x3",
    "teleports",
    "windy",
]
SEEDS, BUDGET, MAZES, WARDS = 10, 50_000_000, 10, 4
BARS: list[tuple[str, dict[str, Any], str, float]] = [
    *((f"`es`, `{v}`", {"visit": v}, "gap", 1e-6) for v in ("initial", "first", "every")),
    ("`basic`", {"algo": "basic"}, "start_gap", 0.01),
    ("`egreedy`, ε = 0.1", {"algo": "egreedy"}, "soft_gap", 0.1),
    ("`egreedy`, `decay`", {"algo": "egreedy", "policy": "decay"}, "start_gap", 0.1),
]
OTHERS = ("offpolicy", "sarsa", "qlearning")
OTHER_WORLDS = """
gambler chase blackjack easy21 four-rooms garnet coins dyna-maze
book-5x5-dense cs188-book cs188-bridge cs188-discount ice key-and-door recycling-robot student
windy-king
"""
LOSSES = f"Seeds of {SEEDS} within it", "Worst loss", "Slowest, s"


def worlds() -> Rows:
    yield f"Seeds of {SEEDS}", "With", *WORLDS
    for name, settings, measure, bar in BARS:
        cells = [_under(bar, measure, world, settings) for world in WORLDS]
        yield name, f"`{measure}` < {bar:g}", *cells
    for algo in OTHERS:
        cells = [
            _under(0.05, "start_gap", w, {"algo": algo}) if w == "russell-4x3" else ""
            for w in WORLDS
        ]
        yield f"`{algo}`", "`start_gap` < 0.05", *cells


def efficiency() -> Rows:
    yield "World", "`es`", "`es --textbook`", "`qlearning`", "Textbook over defaults"
    for world in WORLDS:
        rows = [
            mcframe.compare(world, seeds=SEEDS, steps=BUDGET, **settings).table[0]
            for settings in ({}, {"textbook": True}, {"algo": "qlearning"})
        ]
        steps = [n if (n := row["steps_to_optimal"]) < float("inf") else 0 for row in rows]
        cells = [
            f"{brief(n) if n else 'never'} ({row['optimal'] * SEEDS:.0f})"
            for n, row in zip(steps, rows, strict=True)
        ]
        gain = f"{steps[1] / steps[0]:,.0f}" if steps[1] else f"over {BUDGET / steps[0]:,.0f}"
        yield f"`{world}`", *cells, gain


def mazes() -> Rows:
    yield f"Mazes of {MAZES} that got 99% of the way", "15×15", "Slowest, s", "30×30", "Slowest, s"
    for kind in KINDS:
        cells = []
        for side in (15, 30):
            found = [mcframe.load_world(maze(side, kind, seed)) for seed in range(MAZES)]
            runs = mcframe.compare(found, seeds=1).runs
            got = sum(
                _gap(run, "start_gap") <= 0.01 * _way(world)
                for run, world in zip(runs, found, strict=True)
            )
            cells += [str(got), f"{max(run['seconds'] for run in runs):.1f}"]
        yield str(kind), *cells


def tracks() -> Rows:
    yield "World", "`--algo`", "Steps", "Bar", *LOSSES
    for algo, steps in (("basic", None), ("egreedy", 30_000_000), ("offpolicy", 30_000_000)):
        for name in ("racetrack-left", "racetrack-right"):
            cells = _losses(mcframe.load_world(name), 5, algo=algo, steps=steps)
            yield f"`{name}`", f"`{algo}`", *cells
    world = mcframe.load_world(saved("track", "bends", track(38, 8, seed=0)))
    name = f"A random track, {world.model.n_states:,} states"
    yield name, "`es`", *_losses(world, 1, steps=100_000_000)


def close_calls() -> Rows:
    yield "World", "Seeds", "Steps", "Bar", "Seeds within it", *LOSSES[1:]
    for name in ("frozen-lake-8x8", "jacks-car-rental"):
        yield f"`{name}`", "20", *_losses(mcframe.load_world(name), 0.5, seeds=20)
    for number in range(WARDS):
        yield f"Ward {number}", "1", *_losses(mcframe.load_world(ward(number)), 1, seeds=1)


def others() -> Rows:
    yield "World", "Steps", "Bar", *LOSSES
    for name in OTHER_WORLDS.split():
        yield f"`{name}`", *_losses(mcframe.load_world(name), 1)


def _losses(world: mcframe.World, bar: float, seeds: int = SEEDS, **settings: Any) -> list[str]:
    """In percent of the optimal value of the starts. The world is solved once for all seeds."""
    grader, losses, seconds = Grader(known_model(world)), [], []
    best = abs(grader.model.start @ grader.optimum.values)
    for seed in range(seeds):
        runner = Runner(prepare(world, {**settings, "seed": seed}, installed()))
        runner.learner.compile()
        began = time.process_time()
        result = runner.learn(Watcher())
        seconds.append(time.process_time() - began)
        losses.append(100 * grader.grade(result.greedy).start_gap / best)
    passed = sum(loss <= bar for loss in losses)
    budget = brief(result.settings["steps"])
    return [budget, f"{bar:g}%", str(passed), f"{max(losses):.2f}%", f"{max(seconds):.1f}"]


def _under(bar: float, measure: str, world: str, settings: Mapping[str, Any]) -> str:
    runs = mcframe.compare(world, seeds=SEEDS, **settings).runs
    assert all(run["settings"]["steps"] <= BUDGET for run in runs)
    gaps = [_gap(run, measure) for run in runs]
    passed = sum(gap < bar for gap in gaps)
    return str(passed) if 2 * passed > SEEDS else f"{passed} (median {median(gaps):.3g})"


def _gap(run: Mapping[str, Any], measure: str) -> float:
    gap: float | None = run["exact"][measure]
    return math.inf if gap is None else gap


def _way(world: mcframe.World) -> float:
    """From the uniform policy's value at the start to the optimal one."""
    uniform = mcframe.evaluate(world, "uniform").values
    assert uniform is not None
    return float(known_model(world).start @ (mcframe.solve(world).values - uniform))
