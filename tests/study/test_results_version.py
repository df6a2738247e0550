"""Stored studies are reused while RESULTS_VERSION stands, so the numbers must stand as long.

After a change that is meant, raise the version, and add its numbers to golden.json with
`python -m tests.study.test_results_version`. Those of an older version are never rewritten.
"""

import json
from pathlib import Path

import pytest

import mcframe
from mcframe.learn import job

GOLDEN = Path(__file__).with_name("golden.json")
RUNS = [
    ("book-5x5", {}),
    ("frozen-lake", {"algo": "basic"}),
    ("russell-4x3", {"algo": "egreedy", "textbook": True}),
    ("teleports", {"algo": "egreedy", "policy": "decay", "visit": "first"}),
    ("book-3x3", {"policy": "softmax", "average": "fresh"}),
    ("blackjack", {"algo": "offpolicy"}),
    ("windy-king", {"algo": "sarsa"}),
    ("cliff", {"algo": "qlearning"}),
]


def numbers(world, settings):
    study = mcframe.compare(world, **settings, steps=8000, seeds=1, seed=3, jobs=1, interpret=True)
    [run] = study.runs
    result = mcframe.run(world, **settings, steps=8000, seed=3, interpret=True, exact=False)
    exact = [run["exact"].get(name) for name in ("gap", "start_gap", "soft_gap", "optimal_states")]
    found = [run["steps"], run["episodes"], run["settings"]["length"], run["settings"]["tail"]]
    found += [result.values.sum(), result.greedy.sum(), result.visits.std(), *exact]
    return [
        None if n is None else float(f"{n:.10g}")
        for n in [*found, *run["curve"]["reachable_gap"][-3:]]
    ]


@pytest.mark.parametrize(("world", "settings"), RUNS, ids=[world for world, _ in RUNS])
def test_results_change_only_with_their_version(world, settings):
    golden = json.loads(GOLDEN.read_text())[job.RESULTS_VERSION][world]
    expected = [n and pytest.approx(n, rel=1e-8) for n in golden]
    assert numbers(world, settings) == expected, __doc__


def test_stored_runs_go_by_that_version_and_not_by_the_release(monkeypatch):
    def stored():
        mcframe.compare("book-3x3", steps=9, seeds=1, out="a.db")
        return len(mcframe.load("a.db").runs)

    assert stored() == 1
    monkeypatch.setitem(job.versions(), "mcframe", "99")
    monkeypatch.setitem(job.versions(), "numba", "99")
    assert stored() == 1
    monkeypatch.setattr(job, "RESULTS_VERSION", "99")
    assert stored() == 2


if __name__ == "__main__":
    kept = json.loads(GOLDEN.read_text())
    kept.setdefault(job.RESULTS_VERSION, {world: numbers(world, given) for world, given in RUNS})
    GOLDEN.write_text(json.dumps(kept).replace("], ", "],\n ").replace("}, ", "},\n") + "\n")
