import math
from pathlib import Path

import numpy as np
import pytest

import mcframe
from mcframe.plugin import Metric
from mcframe.testing import check_plugin

RUN = {"algo": "egreedy", "episodes": 12, "length": 8, "tail": 0, "interpret": True}
FEW = {**RUN, "seeds": 2, "jobs": 1}
PREDICTION = {"evaluate": "uniform", "episodes": 5, "length": 100, "tail": 0, "interpret": True}


def test_the_built_in_metrics_agree_with_a_single_run():
    names = ["gap", "start-gap", "return", "regret", "rms_error"]
    study = mcframe.compare("book-3x3", **FEW, record_every=4, metrics=names)
    run = mcframe.run("book-3x3", **RUN, record_every=4, seed=1)
    curve, row = study.runs[1]["curve"], study.rows[1]
    assert curve["episodes"] == [4, 8, 12]
    assert curve["return"] == pytest.approx(run.returns.reshape(3, 4).mean(axis=1))
    assert curve["regret"] == pytest.approx([shot.regret for shot in run.history])
    assert curve["start_gap"][-1] == pytest.approx(run.exact.start_gap)
    assert "gap" not in curve
    errors = run.values - mcframe.solve("book-3x3").values
    assert row["rms_error"] == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_a_lambda_is_a_curve_and_a_column_on_workers_too():
    metrics = {"Q error": lambda s, e: abs(s.q - e.q).max()}
    asked = {**FEW, "epsilon": [0.1, 0.5], "metrics": metrics}
    here, there = (mcframe.compare("book-3x3", **asked | {"jobs": n}) for n in (1, 2))
    expected = abs(mcframe.run("book-3x3", **RUN).q - mcframe.solve("book-3x3").q).max()
    assert here.rows[0]["Q error"] == here.runs[0]["curve"]["Q error"][-1] == expected
    assert here.table == there.table


def test_a_stored_run_is_reused_only_with_the_same_metric():
    def values(name, function, **more):
        study = mcframe.compare("book-3x3", **FEW | more, out="a.db", metrics={name: function})
        return [row.get(name) for row in study.rows]

    def counted(snapshot, exact):
        with Path("calls").open("a") as file:
            file.write(".")
        return 1

    mcframe.compare("book-3x3", **FEW, out="a.db")
    assert values("one", counted) == [1, 1]
    calls = Path("calls").read_text()
    assert values("m", lambda s, e: 2) == [2, 2]
    assert values("m", lambda s, e: math.inf) == [math.inf] * 2
    assert values("one", counted) == [1, 1]
    assert Path("calls").read_text() == calls
    assert values("m", lambda s, e: 1 / 0) == [None, None]
    assert [(row["one"], row["m"]) for row in mcframe.load("a.db").rows] == [(1, math.inf)] * 2
    assert values("m", lambda s, e: 3, seeds=1) == [3]
    [entry] = mcframe.load("a.db").table
    assert "m" not in entry
    assert sum(name.startswith("m@") for name in entry) == 6


@pytest.mark.parametrize(
    ("function", "more", "said"),
    [
        (lambda s, e: s.q, {}, "one number"),
        (lambda s, e: s.nothing, {}, "test_metrics.py"),
        (lambda s, e: s.q.fill(0), {}, "read-only"),
        (lambda s, e: e.v[0], {"exact": False}, "needs the exact answer"),
    ],
)
def test_a_faulty_metric_fails_its_runs_with_the_cause(function, more, said):
    study = mcframe.compare("book-3x3", **FEW, **more, metrics={"m": function})
    assert said in study.rows[0]["error"]


@pytest.mark.parametrize(
    "metrics", [{"steps": lambda s, e: 0}, {"m": lambda s: 0}, "regrett", [lambda s, e: 0], 3]
)
def test_unclear_metrics_are_refused(metrics):
    with pytest.raises(mcframe.InputError):
        mcframe.compare("book-3x3", **FEW, metrics=metrics)


def test_what_was_earned_needs_no_exact_answer():
    [entry] = mcframe.compare("book-3x3", **FEW, exact=False, metrics="return").table
    assert (entry["graded"], math.isfinite(entry["return"])) == (0, True)


def test_metrics_are_listed_started_and_checked(cli):
    assert {"kind": "metric", "name": "regret"}.items() <= next(
        p for p in cli("plugins --json").json["plugins"] if p["name"] == "regret"
    ).items()
    assert cli("plugins new metric mine").status == 0
    assert cli("plugins check mine --plugin mcframe-mine/mcframe_mine.py").status == 0
    rng = np.random.default_rng(0)
    with pytest.raises(AssertionError, match="other numbers"):
        check_plugin(Metric("noise", lambda s, e: rng.random()))


@pytest.mark.parametrize(("start", "states"), [(None, slice(1, 6)), ("B", slice(2, 3))])
def test_bias_variance_and_rms_error_of_predictions(start, states):
    study = mcframe.compare("random-walk", **PREDICTION, start=start, seeds=4, jobs=1, out="a.db")
    asked = {name: value for name, value in PREDICTION.items() if name != "evaluate"}
    runs = [
        mcframe.evaluate("random-walk", "uniform", **asked, start=start, seed=s) for s in range(4)
    ]
    errors = (np.array([run.estimates for run in runs]) - np.arange(7) / 6)[:, states]
    [entry] = study.table
    assert entry["bias"] == pytest.approx(errors.mean())
    assert entry["variance"] == pytest.approx(errors.var(axis=0, ddof=1).mean())
    assert entry["rms_error"] == pytest.approx(np.sqrt((errors**2).mean()))
    assert mcframe.load("a.db").table == study.table


def test_behavior_and_sampling_are_axes(cli):
    Path("mostly").write_text(
        "high search 0.8\nhigh wait\nlow recharge 0.5\nlow wait\nlow search\n"
    )
    flags = "--behavior uniform --behavior mostly --sampling weighted --sampling ordinary"
    small = "--episodes 2 --length 5 --tail 0 --interpret --seeds 2 --jobs 1 --html a.html --json"
    table = cli(f"compare recycling-robot --evaluate uniform {flags} {small}").json["table"]
    assert len({entry["label"] for entry in table}) == 4
    assert "Variance" in Path("a.html").read_text(encoding="utf-8")
