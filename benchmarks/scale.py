"""What ten times the cells cost, and what an episode's length and number cost in memory."""

import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial

import mcframe
from benchmarks.mazes import Kind, field
from benchmarks.measure import COMMAND, WORK, Rows, ratio, seconds
from mcframe.worlds.language.rows import read_grid
from mcframe.worlds.language.source import Source
from mcframe.worlds.language.spec import Spec
from mcframe.worlds.language.statements import Reader

SIDES = (1000, 316)
BUDGET = 20_000_000
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"""


def open_ground(side: int) -> str:
    """With the default five actions, which take the most room."""
    return field(side, Kind(False, 0.2, 0.99)).replace("actions", "#")


def table() -> Rows:
    texts = [*map(open_ground, SIDES)]
    worlds = [mcframe.load_world(text) for text in texts]
    learn = partial(mcframe.run, steps=BUDGET, exact=False)
    yield "From 316×316 to 1000×1000", "Time ratio", "Memory ratio", "The million: s, MB"
    works: dict[str, list[Callable[[], object]]] = {
        "Reading": [partial(_read, text) for text in texts],
        "Reading and compiling": [partial(mcframe.load_world, text) for text in texts],
        f"A run of {BUDGET:,} steps": [partial(learn, world) for world in worlds],
    }
    for name, (large, small) in works.items():
        time, peak = ratio(partial(seconds, large), partial(seconds, small), 5), _peak(large)
        yield name, str(time), f"{peak / _peak(small):.1f}", f"{time.above:.2f}, {peak / 1e6:,.0f}"

    WORK.mkdir(exist_ok=True)
    (path := WORK / "million.grid").write_text(texts[0], encoding="utf-8")
    words = [sys.executable, "-c", PEAK, *COMMAND, "run", str(path), "--steps", str(BUDGET)]
    peaks: list[float] = []
    took = seconds(lambda: peaks.append(float(subprocess.check_output(words))))
    yield "The whole `mcframe run` process", "", "", f"{took:.2f}, {peaks[0] / 1e6:,.0f}"

    episodes = partial(mcframe.run, "book-5x5", tail=0, exact=False)
    longer = [_peak(partial(episodes, episodes=2, length=n)) for n in (10**7, 10**6)]
    yield "(`book-5x5`: episodes of 10⁷ steps, not 10⁶)", "", f"{longer[0] / longer[1]:.1f}", ""
    more = [_peak(partial(episodes, episodes=n, length=10)) for n in (10**7, 10**6)]
    yield "(`book-5x5`: 10⁷ episodes, not 10⁶)", "", f"{more[0] / more[1]:.1f}", ""


def _read(text: str) -> None:
    Reader(Source(text, "field"), spec := Spec(), is_change=False).read()
    assert spec.rows
    read_grid(spec.rows, spec)


def _peak(work: Callable[[], object]) -> int:
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
