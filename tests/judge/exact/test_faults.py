"""Small worlds that once gave a wrong number, each with the right one."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import mcframe
from tests.judge.exact.rational import Rational
from tests.support import gambler

PRIZE = "tile G reward 1 terminal"
POCKET = "gamma 1 / step -1 / tile G terminal / map / {} . G / # # # / . . #"
# The prize is worth 10⁻⁶⁰ less with each cell, so from s4 back no float holds its worth.
FAINT = f"gamma 1e-60 / actions left right / {PRIZE} / map / S........G"


def world(text):
    Path("w.world").write_text(text.replace(" / ", "\n"))
    return mcframe.load_world("w.world")


def always(action, model):
    return np.full(model.n_states, model.actions.index(action))


def titles(figure):
    return " ".join([figure.get_suptitle(), *(axes.get_title() for axes in figure.axes)])


@pytest.mark.parametrize("cells", [9, 12, 100, 400])
def test_a_walk_away_from_the_prize_still_gets_it(cells):
    line = f"{PRIZE} / map / S{'.' * cells}G"
    both = world(f"gamma 1 / actions left right / {line}")
    evaluated = mcframe.evaluate(both, always("left", both.model), epsilon=0.1)
    solved = mcframe.solve(world(f"gamma 1 / actions left / slip back 0.05 / {line}"))
    for found in (evaluated, solved):
        assert found.values[:-1] == pytest.approx(1, rel=1e-12)
        assert found.to_dict()["uncertain_states"] == []


def test_walking_away_from_the_cliffs_goal():
    model = mcframe.load_world("cliff").model
    left = always("left", model)
    found = mcframe.evaluate("cliff", left, epsilon=0.1).values
    exact = Rational(model, True)
    assert found == pytest.approx(exact.floats(exact.values(left, 0.1)), rel=1e-12)
    assert found @ model.start == pytest.approx(-6.186e19, rel=1e-4)


def test_a_small_loss_a_step_adds_up():
    rules = "gamma 0.99999 / actions stay down right left up / step 0.1 / boundary 0"
    found = mcframe.solve(world(f"{rules} / slip left 0.1 / map / # . / S S"))
    assert found.values == pytest.approx(0.1 / (1 - 0.99999), rel=1e-12)


@pytest.mark.parametrize("prize", ["1e9", "1e15", "1e20"])
def test_a_detour_to_a_huge_prize_is_not_optimal(prize):
    rules = f"gamma 1 / actions up right down left / step -1 / tile G reward {prize} terminal"
    found = world(f"{rules} / map / S . G / . . .")
    Path("detour").write_text("v > .\n> ^ ^")
    result = mcframe.run(
        found, algo="egreedy", epsilon=0, episodes=1, initial_policy="detour", interpret=True
    )
    assert result.exact.start_gap == pytest.approx(2)
    assert result.verdict.startswith("Not optimal")
    assert "largest loss is 2," in result.verdict
    assert mcframe.solve(found).best_actions[0].tolist() == [False, True, False, False]


def test_a_gambler_with_the_odds_plays_timidly():
    found, odds = mcframe.solve(gambler(heads=0.6)), Fraction(2, 3)
    right = [float((1 - odds**capital) / (1 - odds**100)) for capital in range(100)]
    assert found.values[:100] == pytest.approx(right, rel=1e-14)
    assert found.best_actions[1:100, 0].all()
    assert not found.best_actions[:, 1:].any()


def test_a_sealed_pocket_has_no_value_and_no_best_action(cli):
    world(POCKET.format("S"))
    found = cli("solve w.world --json").json
    assert found["values"] == [-2, -1, 0, None, None]
    assert found["best_actions"] == [[1], [1], [], [], []]
    assert (found["start_value"], found["unbounded_states"]) == (-2, [3, 4])
    shown = cli("solve w.world").words
    assert "No finite best value exists at s4 (3,1), s5 (3,2)" in shown
    assert "tie" not in shown


@pytest.mark.parametrize("start", "S.")
def test_a_run_beside_a_pocket_is_graded(start):
    result = mcframe.run(world(POCKET.format(start)), steps=20_000, interpret=True)
    assert (result.exact.gap, result.exact.start_gap) == (0, 0)
    assert result.to_dict()["codes"]["verdict"] == ["optimal", "some-not-graded"]
    assert "all 2 states" in result.verdict


@pytest.mark.parametrize("swept", [False, True])
@pytest.mark.parametrize(("gamma", "lost"), [("1e-60", 4), ("1e-200", 7)])
def test_values_that_underflow_are_uncertain(gamma, lost, swept, monkeypatch):
    if swept:
        monkeypatch.setattr("mcframe.judge.exact.optimal.SWEPT_STATES", 0)
    found = mcframe.solve(world(FAINT.replace("1e-60", gamma)))
    assert found.uncertain_states.tolist() == [*range(lost)]


@pytest.mark.parametrize("command", ["solve w.world", "evaluate w.world uniform"])
def test_an_uncertain_answer_is_not_called_exact(command, cli):
    world(FAINT)
    assert cli(f"{command} --json").json["uncertain_states"] == [0, 1, 2, 3]
    shown = cli(command).words
    assert "Uncertain: the numbers for s1 (1,1)" in shown
    assert "computed exactly" not in shown
    assert "computed exactly" in cli(f"{command} --gamma 0.5").words


def test_pictures_say_what_is_uncertain():
    for found in (mcframe.solve(world(FAINT)), mcframe.evaluate(world(FAINT), "uniform")):
        assert "uncertain in 4 states" in titles(found.plot())


def test_an_uncertain_grade_says_so_and_is_saved(cli):
    world(FAINT)
    found = cli("run w.world --steps 500 --interpret --out w.run --json").json
    assert found["exact"]["uncertain_states"][:4] == [0, 1, 2, 3]
    saved = mcframe.load("w.run")
    assert saved.exact.uncertain_states.tolist() == found["exact"]["uncertain_states"]
    assert saved.verdict.startswith("Uncertain")
    assert "Uncertain" in titles(saved.plot())


@pytest.mark.parametrize(
    ("gamma", "right"),
    [(1, 999_999), (0.5, 1), (0.999999, (0.999999 - 0.999999**1e6) / (1 - 0.999999))],
)
def test_a_long_horizon(gamma, right):
    found = mcframe.solve(world(f"gamma {gamma} / tile G reward 1 / map / S . G"), horizon=10**6)
    assert found.start_value == pytest.approx(right, rel=1e-9)


def test_large_worlds_agree_with_the_careful_way(monkeypatch):
    """A larger world leaves ties alone where it can show that they don't matter."""
    rows = " / ".join(["." * 25] * 24 + ["." * 24 + "G"])
    floor = world(f"gamma 0.999999999 / slip left 0.1 right 0.1 / {PRIZE} / map / {rows}")
    quick = mcframe.solve(floor)
    monkeypatch.setattr("mcframe.judge.exact.policy_iteration.SMALL_STATES", 1000)
    assert quick.values == pytest.approx(mcframe.solve(floor).values, rel=1e-11)
    assert not quick.uncertain_states.size


@pytest.mark.parametrize("horizon", [601, 700, 10**6])
@pytest.mark.parametrize("rules", [PRIZE, "step -1 / tile G terminal"])
def test_a_horizon_is_left_out_only_where_it_cannot_matter(rules, horizon, monkeypatch):
    line = world(f"gamma 1 / slip back 0.1 / {rules} / map / S{'.' * 598}G")
    found = mcframe.solve(line, horizon=horizon)
    monkeypatch.setattr("mcframe.judge.exact.optimal.SMALL_STATES", 1000)
    assert found.values == pytest.approx(mcframe.solve(line, horizon=horizon).values, rel=1e-10)


def test_a_horizon_long_after_the_end_adds_no_doubt():
    found = mcframe.solve("coins", horizon=10**6)
    assert found.values == pytest.approx(mcframe.solve("coins").values)
    assert not found.uncertain_states.size
