"""Runs on worlds with no model, whose states are many and sparse."""

import re
from pathlib import Path

import numpy as np
import pytest

import mcframe
from mcframe.report.layout import layout_of
from tests.support import panel

DIALS = """
import mcframe

def draw(rng):
    return tuple(rng.randrange(n) for n in (6, 3, 6, 60))

def step(state, action, rng):
    return state, (action == (state[1] > 0)) + state[3] / 10, True

def world():
    axes = ("noise", "switch", "more noise", "level")
    return mcframe.Simulator(step, actions=[0, 1], start=draw, gamma=1, axes=axes)
"""
QUICK = {"algo": "egreedy", "episodes": 4000, "interpret": True}


@pytest.fixture
def result():
    Path("dials.py").write_text(DIALS)
    return mcframe.run("py:dials.py", **QUICK)


def test_the_chart_is_over_the_parts_that_matter_and_shows_the_most_visited(result):
    exact = np.array([1 + level / 10 for *_, level in result.world.model.states])
    right = np.array([(s == 0, s > 0) for _, s, *_ in result.world.model.states], float)
    [board] = layout_of(result.world, right, result.visits, exact).charts
    assert (board.axes, board.rows) == (("switch", "level"), ["0", "1", "2"])
    assert board.columns[:2] == ["0..4", "5..9"]
    visits, labels = result.visits.sum(axis=1), result.world.model.states
    fellows = [s for s, label in enumerate(labels) if label[1] == 2 and 5 <= label[3] <= 9]
    assert visits[board.grid.state_at[2, 1]] == visits[fellows].max()


def test_the_terminal_lists_the_most_visited_and_the_picture_has_the_returns(result, cli):
    result.save("a.run")
    out = cli("show a.run --html a.html").out
    listed = [int(n) for n in re.findall(r"(?m)^s\d+ \(.* (\d+)$", out)]
    assert listed == sorted(result.visits.sum(axis=1), reverse=True)[:10]
    line, *_ = panel(result.plot(), "Returns while learning").get_lines()
    assert line.get_ydata() == pytest.approx(result.returns.reshape(40, -1).mean(axis=1))
    assert 'alt="Returns while learning"' in Path("a.html").read_text("utf-8")


def test_a_policy_is_written_for_evaluate_and_replaces_nothing(cli):
    ran = cli("run book-3x3 --steps 300 --interpret --json --policy-out p.csv").json
    assert (
        np.argmax(cli("evaluate book-3x3 p.csv --json").json["policy"], 1).tolist() == ran["greedy"]
    )
    before = Path("p.csv").read_bytes()
    assert cli("run book-3x3 --steps 9 --initial-policy p.csv --policy-out p.csv").status == 2
    assert Path("p.csv").read_bytes() == before
