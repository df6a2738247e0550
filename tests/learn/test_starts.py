import pytest

import mcframe
from tests.support import gambler

ROBOT = {
    "high": {"wait": [(1, "high", 1)]},
    "low": {"wait": [(1, "low", 0)], "go": [(1, "high", 0)]},
}


def first_state(world, start):
    result = mcframe.run(world, start=start, steps=1, interpret=True, exact=False)
    return result.to_dict()["states"][result.world.model.start.argmax()], result.settings["start"]


@pytest.mark.parametrize(
    ("world", "start", "label", "recorded"),
    [
        ("book-3x3", "2,3", [2, 3], "s6"),
        ("book-3x3", "(2, 3), down", [2, 3], "s6,a3"),
        ("book-3x3", (2, 3), [2, 3], "s6"),
        ("book-3x3", "（S6，a3）", [2, 3], "s6,a3"),
        ("book-3x3", "s6,down", [2, 3], "s6,a3"),
        (gambler(), "50", 50, "s51"),
        (gambler(), 50, 50, "s51"),
        (gambler(), "50,25", 50, "s51,a25"),
        (mcframe.Model.from_outcomes(ROBOT, gamma=0.5), "Low,go", "low", "s2,a2"),
        ("blackjack", "13, 2, usable ace", [13, 2, "usable ace"], "s30"),
        ("blackjack", "(13, 2, 'usable ace'),hit", [13, 2, "usable ace"], "s30,a2"),
    ],
)
def test_a_label_works_wherever_a_number_does(world, start, label, recorded):
    assert first_state(world, start) == (label, recorded)


def test_a_label_that_looks_like_another_states_number():
    table = {name: {"go": [(1, "s0", 1)]} for name in ("s0", "s1")}
    assert first_state(mcframe.Model.from_outcomes(table, gamma=0.5), "s1") == ("s1", "s2")


@pytest.mark.parametrize(
    ("start", "words"),
    [("hihg", "Did you mean `high`"), ("s3", "s1 to s2"), ("high,go", "no action go. It has wait")],
)
def test_a_start_that_isnt_there(start, words):
    with pytest.raises(mcframe.InputError, match=words):
        first_state(mcframe.Model.from_outcomes(ROBOT, gamma=0.5), start)
