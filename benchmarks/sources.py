"""Loading worlds from sources against solving them, and refusing those that are too large."""

from contextlib import suppress
from functools import partial

import numpy as np

import mcframe
from benchmarks.measure import WORK, Rows, ratio, seconds


def bend(side: int, width: int) -> str:
    rows = ["." * (side - 1) + "G"] * width + ["." * width + "#" * (side - width)] * (side - width)
    return "\n".join([*rows[:-1], rows[-1].replace(".", "S", 6)])


def ring(n: int) -> str:
    moves = (f"T: {a} : {s} : {(s + a) % n} 1\n" for a in range(4) for s in range(n))
    return f"discount: 0.9\nstates: {n}\nactions: 4\nR: * : * : 0 1\n" + "".join(moves)


def starred(n: int) -> str:
    moves = (f"T: * : {s} : {(s + d) % n} 0.5\n" for s in range(n) for d in (1, 7))
    rewards = (f"R: {a} : {s} : * : * {(s + a) % 5}\n" for a in range(4) for s in range(n))
    return f"discount: 0.9\nstates: {n}\nactions: 4\n" + "".join([*moves, *rewards])


def in_rows(n: int, is_dense: bool) -> str:
    def row(state: int) -> str:
        chances = np.arange(1.0, n + 1) if is_dense else np.arange(n) == 0
        return " ".join(f"{p:.6g}" for p in np.roll(chances / chances.sum(), state))

    rows = (f"T: {a} : {s}\n{row(s + a)}\n" for a in range(4) for s in range(n))
    return f"discount: 0.9\nstates: {n}\nactions: 4\nR: * : * : 0 1\n" + "".join(rows)


def saved(source: str, name: str, text: str) -> str:
    WORK.mkdir(exist_ok=True)
    (WORK / name).write_text(text, encoding="utf-8")
    return f"{source}:{WORK / name}"


def refuse(world: str) -> None:
    with suppress(mcframe.InputError):
        raise AssertionError(mcframe.load_world(world))


def table() -> Rows:
    yield "World", "States", "Seconds to load", "Over solving it"
    for name, source in {
        "A racetrack with free rules": saved("track", "bend", bend(34, 10)),
        "A Cassandra file, a line for each outcome": saved("cassandra", "ring", ring(10_000)),
        "The same with `*`": saved("cassandra", "starred", starred(10_000)),
        "A row for each pair": saved("cassandra", "rows", in_rows(300, True)),
        "The same, all zeros but one": saved("cassandra", "zeros", in_rows(300, False)),
        "jacks-car-rental": "jacks-car-rental",
    }.items():
        world = mcframe.load_world(source)
        load, solve = partial(mcframe.load_world, source), partial(mcframe.solve, world)
        found = ratio(partial(seconds, load), partial(seconds, solve), repeats=3)
        yield name, f"{world.model.n_states:,}", f"{found.above:.2f}", str(found)
    dense = "discount: 0.9 states: 1000000 actions: 4 T: * uniform"
    for name, source in {
        "An open 1000×1000 racetrack": saved("track", "open", bend(1000, 999)),
        "A million states, `uniform`": saved("cassandra", "dense", dense),
    }.items():
        yield name, "refused", f"{seconds(partial(refuse, source)):.2f}", ""
