"""The same work in other libraries, which get a venv of their own. All keep to one core."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

import mcframe
from benchmarks.mazes import Kind, field
from benchmarks.measure import HERE, WORK, Ratio, Rows, ratio, seconds, step_time
from mcframe.worlds.world import known_model

PYTHON = WORK / "peers" / "bin" / "python"
STEPS, SEEDS, EPSILON = 10_000_000, 64, 0.2


def table() -> Rows:
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", PYTHON.parents[1]], check=True)
    install = [PYTHON, "-m", "pip", "install", "-q", "-r", HERE / "peers" / "requirements.txt"]
    subprocess.run(install, check=True, stdout=sys.stderr)  # type: ignore[arg-type]
    yield "Work", "Against", "Times as fast", "Theirs, ours"
    with _one_core():
        yield from _jax()
        with _peer("better.py") as theirs:
            ours = partial(
                step_time, "frozen-lake", algo="qlearning", alpha=0.1, length=100, steps=STEPS
            )
            yield _row(
                "Q-learning, FrozenLake", "bettermdptools", ratio(theirs, ours, 5), "ns a step"
            )
        yield from _quantecon()


def _jax() -> Rows:
    _export("book-5x5")
    for length in (100, 1000):
        asked: dict[str, Any] = {
            "algo": "egreedy",
            "textbook": True,
            "epsilon": EPSILON,
            "length": length,
        }
        with _peer("jax_mc.py", 1, STEPS // length, length, EPSILON) as theirs:
            found = ratio(theirs, partial(step_time, steps=STEPS, **asked))
        yield _row(f"One run, length {length:,}", "`jax.jit`, `lax.scan`", found, "ns a step")
        steps = STEPS // 10
        study = partial(
            mcframe.compare, "book-5x5", seeds=SEEDS, steps=steps, jobs=1, exact=False, **asked
        )
        with _peer("jax_mc.py", SEEDS, steps // length, length, EPSILON) as theirs:
            found = ratio(theirs, lambda: 1e9 * seconds(study) / (SEEDS * steps), 5)  # noqa: B023
        yield _row(f"{SEEDS} seeds, length {length:,}", "the same under `vmap`", found, "ns a step")


def _quantecon() -> Rows:
    for side in (100, 316):
        for kind in (Kind(True, 0.2, 0.9), Kind(True, 0.2, 0.99), Kind(False, 0.2, 0.99)):
            world = _export(field(side, kind))
            with _peer("quantecon_dp.py") as theirs:
                found = ratio(theirs, lambda: 1e3 * seconds(partial(mcframe.solve, world)), 5)  # noqa: B023
            yield _row(f"`solve`, {side}×{side}, {kind}", "QuantEcon", found, "ms")


def _export(source: str) -> mcframe.World:
    """The model for a peer to load, with our answer for it to check its own against."""
    world = mcframe.load_world(source)
    model = known_model(world)
    names = ("gamma", "offsets", "probability", "next_state", "reward", "available")
    arrays = {name: getattr(model, name) for name in names}
    np.savez(WORK / "model.npz", values=mcframe.solve(world).values, **arrays)
    return world


@contextmanager
def _peer(script: str, *arguments: object) -> Iterator[Callable[[], float]]:
    """A peer does its work once for each line that it reads, and prints its own time for it."""
    words = [str(word) for word in (PYTHON, HERE / "peers" / script, *arguments)]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=WORK, text=True
    ) as peer:

        def measure() -> float:
            assert peer.stdin
            assert peer.stdout
            print(file=peer.stdin, flush=True)
            return float(peer.stdout.readline())

        yield measure


@contextmanager
def _one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def _row(work: str, against: str, found: Ratio, unit: str) -> list[str]:
    return [work, against, str(found), f"{found.above:,.1f}, {found.below:,.1f} {unit}"]
