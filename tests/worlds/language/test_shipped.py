"""What the shipped worlds' comments say is optimal."""

import pytest

import mcframe


def from_the_start(name, *changes):
    """The start's value, and the best first action."""
    solution = mcframe.solve(mcframe.load_world(name, changes=changes))
    model = solution.world.model
    start = model.start.argmax()
    return solution.values[start], model.actions[solution.greedy[start]]


@pytest.mark.parametrize(
    ("name", "changes", "value", "actions"),
    [
        ("key-and-door", [], -(3 + 4 + 4), "down left"),
        ("coins", [], 2 * 6 + 10 - 6, "left"),
        ("ice", [], -8, "up"),
        ("ice", ["slippery = 0"], -4, "right"),
        ("cs188-discount", ["noise = 0"], 10 * 0.9**5, "right"),
        ("cs188-discount", ["noise = 0", "gamma 0.31"], 0.31**3, "right"),
        ("cs188-discount", ["noise = 0", "gamma 0.32"], 10 * 0.32**5, "right"),
        ("cs188-bridge", [], 0.9 * (0.8 * 1 + 0.2 * -100), "left"),
        ("cs188-bridge", ["noise = 0"], 10 * 0.9**5, "right"),
        ("cs188-bridge", ["noise = 0", "living = -5"], -5 + 0.9, "left"),
        ("recycling-robot", [], 1 / (1 - 0.9 * 0.3 - 0.9**2 * 0.7), "search"),
    ],
)
def test_values_derived_by_hand(name, changes, value, actions):
    found, action = from_the_start(name, *changes)
    assert (found, action in actions.split()) == (pytest.approx(value), True)


def test_where_the_best_way_changes():
    assert from_the_start("cs188-book")[1] == from_the_start("cs188-discount")[1] == "up"
    assert [from_the_start("ice", f"slippery = {p}")[1] for p in (0.06, 0.07)] == ["right", "up"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("cs188-book", [0.64, 0.74, 0.85, 1]),
        ("recycling-robot", [6.13, 5.52]),
        ("student", [6, 6, 8, 10, 0]),
    ],
)
def test_published_values(name, values):
    assert mcframe.solve(name).values[: len(values)].round(2).tolist() == values


def test_values_of_a_given_policy():
    uniform = mcframe.evaluate("student", "uniform").values
    assert uniform == pytest.approx([-30 / 13, -17 / 13, 35 / 13, 96 / 13, 0])
    walk = mcframe.load_world("random-walk")
    assert mcframe.solve(walk).values * 6 == pytest.approx([0, 1, 2, 3, 4, 5, 0])
    assert walk.model.states[walk.model.start.argmax()] == "C"
