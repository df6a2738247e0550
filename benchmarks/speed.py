"""A step against hand-written C, and whole commands against importing numba."""

import compileall
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import mcframe
import mcframe_builtin
from benchmarks.measure import (
    COMMAND,
    HERE,
    WORK,
    Ratio,
    Rows,
    process_seconds,
    ratio,
    seconds,
    step_time,
)
from mcframe.worlds.world import known_model

STEPS, EPSILON = 50_000_000, 0.2
TRACK_STEPS, LENGTH, TAIL = 20_000_000, 20, 30
AS_TRACK_DOES: dict[str, Any] = {
    "algo": "es",
    "average": "recent",
    "steps": TRACK_STEPS,
    "length": LENGTH,
    "tail": TAIL,
}


def step() -> Rows:
    limit = _built("limit")
    yield "Work", "Against", "Time ratio", "ns a step, each"
    for length in (100, 1000, 1_000_000):
        egreedy = partial(step_time, algo="egreedy", steps=STEPS, length=length)
        textbook = partial(egreedy, textbook=True, epsilon=EPSILON)
        defaults = partial(egreedy, tail=0, visit="first", policy="decay")
        for work, against, found in (
            (
                "`egreedy --textbook`",
                "`limit.c`",
                ratio(textbook, partial(limit, STEPS // length, length, EPSILON)),
            ),
            ("`recent`, `first`, `decay`", "`--textbook`", ratio(defaults, textbook)),
        ):
            yield _row(f"{work}, length {length:,}", against, found)
    track = _built("track")
    for name in ("racetrack-left", "racetrack-right"):
        es = partial(step_time, name, **AS_TRACK_DOES)
        found = ratio(es, partial(track, _exported(name), TRACK_STEPS, LENGTH, TAIL))
        yield _row(f"`es --tail {TAIL}` on `{name}`", "`track.c`", found)
    mine, built_in = (partial(step_time, algo=algo, steps=STEPS) for algo in (_tutorial(), "es"))
    yield _row("The tutorial's algorithm", "`es`", ratio(mine, built_in))
    yield _row(
        "Two runs in two threads", "one run", ratio(partial(_at_once, 2), partial(_at_once, 1))
    )


def start() -> Rows:
    # An installed package has its bytecode, as numba does. A checkout may not.
    for folder in (*mcframe.__path__, *mcframe_builtin.__path__):
        compileall.compile_dir(folder, quiet=1)
    baseline = partial(process_seconds, sys.executable, "-c", "import numba")
    command = partial(process_seconds, *COMMAND)
    tiny = partial(command, "run", "--steps", "1000")

    def first_run() -> float:
        with tempfile.TemporaryDirectory() as empty:
            return tiny("book-5x5", env={**os.environ, "MCFRAME_CACHE": empty})

    yield "Whole process", "Time over `import numba`", "Seconds, each"
    works: dict[str, Callable[[], float]] = {
        "`--help`": partial(command, "--help"),
        "`run --help`": partial(command, "run", "--help"),
        "`check cliff`": partial(command, "check", "cliff"),
        "`solve cliff`": partial(command, "solve", "cliff"),
        "A second `run`, tiny budget": partial(tiny, "book-5x5"),
        "The same on `blackjack`": partial(tiny, "blackjack"),
        "A first `run`, which compiles": first_run,
    }
    for name, work in works.items():
        found = ratio(work, baseline)
        yield name, str(found), f"{found.above:.2f}, {found.below:.2f}"


def _built(name: str) -> Callable[..., float]:
    """A C baseline, as a function from its arguments to its nanoseconds a step."""
    WORK.mkdir(exist_ok=True)
    program = str(WORK / name)
    subprocess.run(["cc", "-O3", "-march=native", HERE / f"{name}.c", "-o", program], check=True)
    return lambda *words: float(subprocess.check_output([program, *map(str, words)]).split()[0])


def _exported(name: str) -> Path:
    """For `track.c`: γ, the number of states, each state's first pair, each pair's first outcome,
    and the outcomes. A pair's likeliest come first, which suits a search from the front.
    """
    model = known_model(mcframe.load_world(name))
    counts = np.diff(model.offsets)
    pairs = np.repeat(np.arange(len(counts)), counts)
    order = np.lexsort((-model.probability, pairs))
    totals = np.append(0, model.probability[order].cumsum())
    outcomes = np.zeros(len(order), [("below", "u4"), ("next", "i4"), ("reward", "f8")])
    outcomes["below"] = (totals[1:] - totals[model.offsets[pairs]]) * 2.0**31
    outcomes["below"][model.offsets[1:][counts > 0] - 1] = 2**31
    outcomes["next"] = np.where(model.ends, -1, model.next_state)[order]
    outcomes["reward"] = model.reward[order]
    first_pairs, first_outcomes = model.available.sum(axis=1).cumsum(), counts[counts > 0].cumsum()
    sizes = np.concatenate([[len(first_pairs), 0], first_pairs, [0], first_outcomes], dtype="i4")
    path = WORK / f"{name}.model"
    path.write_bytes(np.float64(model.gamma).tobytes() + sizes.tobytes() + outcomes.tobytes())
    return path


def _at_once(threads: int) -> float:
    """Nanoseconds on the clock for a step of each. The GIL would make two take twice as long."""
    with ThreadPoolExecutor(threads) as pool:
        runs = partial(pool.map, lambda seed: step_time(algo="es", steps=STEPS, seed=seed))
        return 1e9 * seconds(lambda: list(runs(range(threads)))) / STEPS


def _row(work: str, against: str, found: Ratio) -> list[str]:
    return [work, against, str(found), f"{found.above:.1f}, {found.below:.1f}"]


def _tutorial() -> Any:
    page = (HERE.parent / "docs" / "plugins.md").read_text(encoding="utf-8")
    module: dict[str, Any] = {"__name__": "tutorial"}
    exec(re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0], module)
    return module["mcframe_plugins"]()[0]
