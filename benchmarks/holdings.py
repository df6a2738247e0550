"""The time to build a map with a key and coins, and to refuse one with too many states."""

import subprocess
import sys
from functools import partial

import mcframe
from benchmarks.measure import PEAK_BYTES, Rows, ratio, seconds
from mcframe.worlds.world import known_model

# A fresh process, which prints its peak memory.
LOAD = f"""import contextlib, sys, mcframe
with contextlib.suppress(mcframe.InputError):
    mcframe.load_world(sys.stdin.read())
print({PEAK_BYTES})"""
MOVES = "actions up right down left\nslip left 0.1 right 0.1"
TILES = """tile K gives key
tile D needs key
tile c reward 1 once
tile G reward 10 terminal
"""


def coin_map(side: int, coins: int) -> str:
    """An open square with a key, evenly spread coins, and a door before its goal.

    Each coin doubles the number of states: with 9 coins, 30×30 has about a million.
    """
    cells = ["."] * side**2
    for coin in range(coins):
        cells[(coin + 1) * (side**2 - 2 * side) // (coins + 1) + 3] = "c"
    cells[0], cells[side - 1], cells[-side - 1], cells[-2], cells[-1] = "SK#DG"
    rows = ["".join(cells[row * side : (row + 1) * side]) for row in range(side)]
    return _world(rows, TILES)


def table() -> Rows:
    six_coins, nine_coins = coin_map(30, 6), coin_map(30, 9)
    yield "30×30 with a key", "Against", "Time ratio", "s, MB of the process"
    baselines = {"6 coins": six_coins, "a plain 1000×1000": _world(["." * 1000] * 1000)}
    for name, baseline in baselines.items():
        time = ratio(
            partial(_seconds_per_outcome, nine_coins), partial(_seconds_per_outcome, baseline), 3
        )
        yield "9 coins: an outcome", name, str(time), ""
    for name, text in {"9 coins": nine_coins, "40 coins: the refusal": coin_map(30, 40)}.items():
        peaks: list[float] = []
        time = ratio(
            partial(_seconds_to_load, text, peaks), partial(_seconds_to_load, six_coins, []), 1
        )
        yield name, "6 coins", f"{time.value:.1f}", f"{time.above:.2f}, {max(peaks) / 1e6:,.0f}"


def _world(rows: list[str], tiles: str = "") -> str:
    return "\n".join([MOVES, tiles, "map", *rows])


def _seconds_per_outcome(text: str) -> float:
    """The time to build the model, divided by the number of its transitions' outcomes."""
    sizes: list[int] = []
    took = seconds(lambda: sizes.append(len(known_model(mcframe.load_world(text)).reward)))
    return took / sizes[0]


def _seconds_to_load(text: str, peaks: list[float]) -> float:
    """In a fresh process, whose peak memory in bytes is appended to `peaks`."""
    load = partial(subprocess.check_output, [sys.executable, "-c", LOAD], input=text, text=True)
    return seconds(lambda: peaks.append(float(load())))
