"""What keys and coins cost: an outcome against a plain map's, and a refusal against a million."""

import subprocess
import sys
from functools import partial

import mcframe
from benchmarks.measure import Rows, ratio, seconds
from mcframe.worlds.world import known_model

# A fresh process, whose last line is its peak memory.
LOAD = """import contextlib, resource, sys, mcframe
with contextlib.suppress(mcframe.InputError):
    mcframe.load_world(sys.stdin.read())
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024)"""
RULES = """actions up right down left
slip left 0.1 right 0.1
tile K gives key
tile D needs key
tile c reward 1 once
tile G reward 10 terminal
"""


def treasure(side: int, coins: int) -> str:
    """A field with a key, and a door before its goal."""
    cells = ["."] * side**2
    for coin in range(coins):
        cells[(coin + 1) * (side**2 - 2 * side) // (coins + 1) + 3] = "c"
    cells[0], cells[side - 1], cells[-side - 1], cells[-2], cells[-1] = "SK#DG"
    return _world(["".join(cells[row * side : (row + 1) * side]) for row in range(side)])


def table() -> Rows:
    million, eighth = treasure(30, 9), treasure(30, 6)
    yield "30×30 with a key", "Against", "Time ratio", "s, MB of the process"
    others = {"6 coins": eighth, "a plain 1000×1000": _world(["." * 1000] * 1000)}
    for name, other in others.items():
        time = ratio(partial(_an_outcome, million), partial(_an_outcome, other), 3)
        yield "9 coins: an outcome", name, str(time), ""
    for name, text in {"9 coins": million, "40 coins: the refusal": treasure(30, 40)}.items():
        peaks: list[float] = []
        time = ratio(partial(_process, text, peaks), partial(_process, eighth, []), 1)
        yield name, "6 coins", f"{time.value:.1f}", f"{time.above:.2f}, {max(peaks) / 1e6:,.0f}"


def _world(rows: list[str]) -> str:
    return "\n".join([RULES, "map", *rows])


def _an_outcome(text: str) -> float:
    sizes: list[int] = []
    took = seconds(lambda: sizes.append(len(known_model(mcframe.load_world(text)).reward)))
    return took / sizes[0]


def _process(text: str, peaks: list[float]) -> float:
    load = partial(subprocess.check_output, [sys.executable, "-c", LOAD], input=text, text=True)
    return seconds(lambda: peaks.append(float(load())))
