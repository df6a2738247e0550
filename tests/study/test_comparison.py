"""The table, the verdict and the plot of runs whose numbers are made up here."""

import math

import pytest

import mcframe
from mcframe.report.contents import comparisons
from mcframe.storage.database import Combination
from mcframe.study.comparison import Comparison

TITLE = "w, 10 steps a run"


def ended(gap=1.0, start_gap=1.0, uncertain=False):
    exact = {
        "gap": gap,
        "start_gap": start_gap,
        "optimal_states": 0,
        "uncertain_states": [0] * uncertain,
    }
    curve = {"steps": [1, 10], "reachable_gap": [None, gap]}
    return {
        "exact": exact,
        "optimal": False,
        "steps_to_optimal": None,
        "stopped": "budget",
        "curve": curve,
    }


def study(**methods):
    settings = {"world": "w", "steps": 10, "versions": {}}
    return Comparison(
        [
            Combination("key", {**settings, "algo": algo}, dict(enumerate(runs)), None)
            for algo, runs in methods.items()
        ],
        [],
    )


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ([ended(start_gap=4)] * 6, [ended(start_gap=0)] * 6, "b ends with the smallest start gap"),
        ([ended(gap=None)] * 6, [ended()] * 6, "b ends with the smallest reachable gap"),
        ([ended(gap=None)] * 6, [ended(gap=None)] * 6, "overlaps"),
        ([ended(3, 1)] * 6, [ended(2, 2)] * 6, "no single winner"),
        ([ended(gap=9)] * 5, [ended()] * 5, "at least 6 seeds"),
        ([ended(gap=9)] * 7, [ended()] * 6 + [{"error": "!"}], "some runs failed"),
        ([ended(gap=9)] * 6, [ended(uncertain=True)] * 6, "can't be vouched for"),
    ],
)
def test_the_verdict_follows_from_the_table(a, b, words):
    assert words in study(a=a, b=b).verdicts[0]


def test_too_few_seeds_have_no_interval_and_the_legend_says_so():
    few, enough = study(a=[ended()] * 5), study(a=[ended()] * 5 + [ended(gap=None)])
    assert few.table[0]["reachable_gap_low"] is few.table[0]["reachable_gap_high"] is None
    assert [comparisons.tables(s)[TITLE][0][2] for s in (few, enough)] == ["1", "1 [1, ∞]"]
    assert ["no interval" in comparisons.legend(s) for s in (few, enough)] == [True, False]


def test_a_doubtful_grade_is_marked():
    found = study(a=[ended(uncertain=True), ended(uncertain=False)])
    assert [row["uncertain"] for row in found.rows] == [True, False]
    assert comparisons.tables(found)[TITLE][0][0] == "a (1 uncertain)"
    assert "in 1 run of a" in comparisons.notes(found)[0]


def ticks(axes):
    return {label.get_text(): label.get_position()[1] for label in axes.get_yticklabels()}


@pytest.mark.parametrize("last", [0, 0.5, 5000, None])
def test_an_infinite_gap_is_drawn_above_all_others(last):
    gaps = study(a=[ended(gap=last)] * 3).plot().axes[0]
    drawn, infinity = gaps.get_lines()[-2].get_ydata(), ticks(gaps)["∞"]
    assert (drawn[0], drawn[-1]) == (infinity, infinity if last is None else last)
    assert (last or 0) < infinity <= gaps.get_ylim()[1] < math.inf


def test_a_policy_that_never_ends_is_drawn_at_minus_infinity():
    axes = mcframe.run("cliff", algo="egreedy", steps=2000).plot().axes[-1]
    [exact] = [line for line in axes.get_lines() if "exactly" in line.get_label()]
    assert min(exact.get_ydata()) == ticks(axes)["−∞"] == min(ticks(axes).values())
