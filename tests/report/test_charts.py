from pathlib import Path

import numpy as np
import pytest

import mcframe
from mcframe.plugin import Algorithm, Option

TINY = {"jobs": 1, "interpret": True, "seeds": 3, "episodes": 6, "length": 10}


def drawn(figure):
    labels = [text.get_text() for text in figure.legends[0].texts]
    return dict(zip(labels, (line.get_xydata() for line in figure.axes[0].lines), strict=True))


def test_seeds_are_averaged_by_episode():
    study = mcframe.compare("book-3x3", **TINY, algo="sarsa", record_every=2, metrics="return")
    means = np.mean([run["curve"]["return"] for run in study.runs], axis=0)
    assert drawn(study.plot())["sarsa"] == pytest.approx(np.c_[[2, 4, 6], means])


@pytest.mark.parametrize(
    ("x", "sweep", "values"),
    [
        ("alpha", {"alpha": [0.5, 0.1]}, [0.1, 0.5]),
        ("epsilon", {"epsilon": [0.1, 0.3]}, [0.1, 0.3]),
        ("gamma", {"gamma": [0.5, 0.8]}, [0.5, 0.8]),
        ("episodes", {"episodes": [2, 4]}, [2, 4]),
        ("size", {"changes": ["size = 4", "size = 6"]}, [4, 6]),
    ],
)
def test_against_a_swept_number(x, sweep, values):
    study = mcframe.compare("garnet", **TINY | sweep, algo=["sarsa", "qlearning"], metrics="regret")
    lines = drawn(study.plot(x=x, y="regret"))
    assert [*lines] == ["sarsa", "qlearning"]
    for algo, points in lines.items():
        assert points[:, 0].tolist() == values
        assert {*points[:, 1]} == {e["regret"] for e in study.table if e["algo"] == algo}


@pytest.mark.parametrize(
    ("x", "others"), [("alpha", ["td0"]), ("alpha", []), ("n", ["tdn"]), ("n", [])]
)
def test_a_flag_that_several_plugins_share_is_one_axis(x, others):
    def guess(run, alpha, n):
        run.rollout()
        run.v[:] = alpha * n

    options = [Option("alpha", 0.5, "Any."), Option("n", 1, "Any.")]
    own = [Algorithm(name, guess, options=options, control=False) for name in ("one", "two")]
    values = {"alpha": [0.1, 0.2], "n": [2, 3]}[x]
    study = mcframe.compare(
        "random-walk", **TINY, evaluate="uniform", algo=own + others, **{x: values}
    )
    lines = drawn(study.plot(x=x, y="rms_error"))
    assert [*lines] == ["one", "two", *others]
    for algo, points in lines.items():
        errors = [entry["rms_error"] for entry in study.table if entry["algo"] == algo]
        assert points.T.tolist() == [values, errors]


def test_a_method_that_lacks_the_setting_is_level():
    asked = {**TINY, "evaluate": "uniform", "algo": ["td0", "tdn"], "n": [2, 3]}
    level = drawn(mcframe.compare("random-walk", **asked).plot(x="n", y="rms_error"))["td0"]
    assert (level[:, 0].tolist(), level[0, 1]) == ([2, 3], level[1, 1])


def test_a_stored_study_is_drawn_or_says_what_it_lacks(cli):
    mcframe.compare(
        "book-3x3", **TINY, algo="sarsa", out="a.db", metrics={"$m$": lambda s, e: np.nan}
    )
    assert (
        cli("show a.db --plot a.svg --plot-y reachable-gap --plot-y $m$ --plot-x steps").status == 0
    )
    assert "<!-- Reachable gap -->" in Path("a.svg").read_text(encoding="utf-8")
    assert "--metric" in cli("show a.db --plot a.svg --plot-y regret").err
    assert "--plot FILE" in cli("show a.db --plot-y reachable-gap").err
