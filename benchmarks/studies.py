"""What `compare` gains from a second core, and what it adds to each run."""

import json
import subprocess
import tempfile
from functools import partial

from benchmarks.measure import COMMAND, Rows, process_seconds, ratio, seconds

TINY_RUNS = 10_000


def table() -> Rows:
    yield "Study", "Result", "Seconds"
    study = partial(process_seconds, *COMMAND, "compare", "book-5x5", "--seeds", "80", "--jobs")
    found = ratio(partial(study, "1"), partial(study, "2"), 3)
    yield (
        "80 default runs, two jobs against one",
        f"{found} times as fast",
        f"{found.above:.0f}, {found.below:.0f}",
    )
    for world in ("book-5x5", "cliff"):
        overhead, took = _overhead(world)
        yield (
            f"{TINY_RUNS:,} runs of 1,000 steps on `{world}`, one job, stored",
            f"{overhead:.1f} ms of overhead a run",
            f"{took:.0f}",
        )


def _overhead(world: str) -> tuple[float, float]:
    """All of the command's time that isn't learning: start-up, grading, the store and the table."""
    flags = f"compare {world} --steps 1000 --seeds {TINY_RUNS} --jobs 1 --json --out a.db".split()
    printed: list[bytes] = []
    with tempfile.TemporaryDirectory() as folder:
        took = seconds(
            lambda: printed.append(subprocess.check_output([*COMMAND, *flags], cwd=folder))
        )
    learning = sum(run["seconds"] for run in json.loads(printed[0])["runs"])
    return 1e3 * (took - learning) / TINY_RUNS, took
