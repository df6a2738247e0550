"""Ratios of things that are measured turn about, so that the machine's mood hits both alike."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import mcframe

HERE = Path(__file__).parent
WORK = HERE / ".work"
COMMAND = [sys.executable, "-m", "mcframe"]
# For a fresh process to evaluate. `ru_maxrss` would count its parent's memory too.
PEAK_BYTES = '1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])'

Rows = Iterator[Sequence[str]]


class Ratio(NamedTuple):
    """The median of the repeats' ratios, their range, and the medians of the two sides."""

    value: float
    low: float
    high: float
    above: float
    below: float

    def __str__(self) -> str:
        places = 0 if self.value >= 100 else 2
        return "{:,.{p}f} ({:,.{p}f} to {:,.{p}f})".format(*self[:3], p=places)


def ratio(above: Callable[[], float], below: Callable[[], float], repeats: int = 9) -> Ratio:
    """One turn of each, which may compile or fill a cache, is left out."""
    pairs = [(above(), below()) for _ in range(1 + repeats)][1:]
    ratios = [a / b for a, b in pairs]
    return Ratio(median(ratios), min(ratios), max(ratios), *map(median, zip(*pairs, strict=True)))


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def process_seconds(*words: str, **keywords: Any) -> float:
    return seconds(lambda: subprocess.run(words, check=True, capture_output=True, **keywords))


def step_time(world: Any = "book-5x5", **settings: Any) -> float:
    """Nanoseconds a step of learning, as a run reports them."""
    result = mcframe.run(world, exact=False, **settings)
    return 1e9 * result.seconds / result.steps
