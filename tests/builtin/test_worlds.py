"""What the shipped Python worlds and racetracks say is optimal."""

from pathlib import Path

import numpy as np
import pytest

import mcframe
from mcframe.learn.job import MODEL_ARRAYS

NAMES = "gambler easy21 blackjack jacks-car-rental chase racetrack-left racetrack-right"


def solved(name, *changes):
    """The value of the starts, and each state's value and best action."""
    solution = mcframe.solve(name, changes=changes)
    model = solution.world.model
    values = dict(zip(model.states, solution.values, strict=True))
    best = {s: model.actions[a] for s, a in zip(model.states, solution.greedy, strict=True)}
    return solution.values @ model.start, values, best


def test_the_gambler():
    solution = mcframe.solve("gambler")
    assert solution.values[[25, 50, 99]] == pytest.approx([0.16, 0.4, 0.96433], abs=5e-6)
    assert (np.flatnonzero(solution.best_actions[64]) + 1).tolist() == [11, 14, 36]
    start, _, best = solved("gambler", "heads = 0.6", "goal = 10")
    assert (start, best[5]) == (pytest.approx((1 - (2 / 3) ** 5) / (1 - (2 / 3) ** 10)), "1")


def test_easy21():
    start, _, best = solved("easy21")
    assert start == pytest.approx(0.063076, abs=5e-7)
    hits = [[p for p in range(1, 22) if best[p, shown] == "hit"] for shown in (1, 10)]
    assert hits == [[10, 11, 12], [*range(7, 17)]]


def test_jacks_car_rental():
    _, values, best = solved("jacks-car-rental")
    expected = [421.414, 574.948, 636.990]
    assert [values[n, n] for n in (0, 10, 20)] == pytest.approx(expected, abs=5e-4)
    assert (best[20, 0], best[0, 20]) == ("5", "-4")


def test_the_chase():
    _, values, best = solved("chase", "pursuit = 1")
    # Beside the goal; and in a corner with the enemy next to you, where only one way is open.
    assert (values[5, 4, 3, 3], best[5, 4, 3, 3]) == (pytest.approx(10), "right")
    assert (best[1, 1, 1, 2], best[1, 1, 2, 1]) == ("down", "right")


@pytest.mark.parametrize("name", ["chase", "racetrack-left", "racetrack-right"])
def test_the_value_that_it_states(name, cli):
    assert f" {abs(solved(name)[0]):.2f}" in cli("worlds", name).out


@pytest.mark.parametrize("name", NAMES.split())
def test_a_copy_is_the_same_world(name, cli):
    Path("copy").write_text(cli("worlds", name).out, encoding="utf-8")
    copy = mcframe.load_world("track:copy" if "track" in name else "py:copy")
    world = mcframe.load_world(name)
    assert (copy.parameters, copy.model.states) == (world.parameters, world.model.states)
    for field in MODEL_ARRAYS:
        assert np.array_equal(getattr(copy.model, field), getattr(world.model, field))


def test_listings_show_parameters_and_build_nothing(cli, monkeypatch):
    monkeypatch.setattr(mcframe.Model, "__post_init__", lambda _: pytest.fail("it was built"))
    listed = {world["name"]: world["parameters"] for world in cli("worlds --json").json["worlds"]}
    assert (listed["gambler"], listed["ice"]) == (["heads", "goal"], ["slippery"])
    for command in ("worlds", "plugins", "run --help", "solve --help"):
        assert all(word in cli(command).out for word in ("track:FILE", "py:FILE", "branching"))
