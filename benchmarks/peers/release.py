"""Times one piece of work in whichever release of mcframe is first on the path."""

import json
import sys
import tempfile
import time

import mcframe

SEEDS, BUDGET = 600, 20_000_000


def study(world: str) -> dict[str, float]:
    mcframe.compare(world, steps=1000, seeds=2, jobs=1)
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        runs = mcframe.compare(world, steps=1000, seeds=SEEDS, jobs=1, out=f"{folder}/a.db").runs
        took = time.perf_counter() - began
    return {"time": 1e3 * (took - sum(run["seconds"] for run in runs)) / SEEDS}


def run(path: str) -> dict[str, float]:
    mcframe.run(world := mcframe.load_world(path), steps=1000, exact=False)
    began = time.perf_counter()
    result = mcframe.run(world, steps=BUDGET, exact=False, seed=0)
    return {
        "time": time.perf_counter() - began,
        "learning": result.seconds,
        "episodes": result.episodes,
        "pairs": int((result.visits > 0).sum()),
    }


if __name__ == "__main__":
    figures = {"study": study, "run": run}[sys.argv[1]](sys.argv[2])
    print(json.dumps(figures | {"package": mcframe.__file__}))
