import enum
import json
from collections import namedtuple
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest

import mcframe
from mcframe import Model

Place = namedtuple("Place", "row column")
Light = enum.Enum("Light", "RED AMBER GREEN")


@dataclass(frozen=True)
class Hero:
    place: Place
    bag: frozenset


def chain(states, **given):
    def step(state, action, rng):
        place = states.index(state) + (action is Light.GREEN and rng.random() < 0.5)
        return states[place], -1, place == len(states) - 1

    return Model.from_step(step, actions=Light, start=states[0], gamma=0.9, **given)


@pytest.mark.parametrize(
    "states",
    [
        [None, "None", 1, "1", 0.5, (), (1, (2, 3)), b"x", Fraction(1, 3), object(), object(), 1j],
        [Place(0, 0), Place(0, 1), Place(1, 1)],
        [Place(0, 0), Place(0, 1), "done"],
        [Hero(Place(0, 0), frozenset(bag)) for bag in ("", "k", "kc")],
        [(0.5, True, None), (0.5, False, "钥匙"), (np.int64(2), True, "[/b]")],
        [10**30, -1, 0],
        list(Light),
    ],
)
def test_any_hashable_states_are_solved_learned_and_saved(states, cli):
    model = chain(states)
    assert (model.n_states, model.actions) == (len(states), ("RED", "AMBER", "GREEN"))
    solution = mcframe.solve(model)
    # Each link is passed after a geometric wait, which discounts by 0.45 / 0.55.
    assert solution.values @ model.start == pytest.approx(-10 * (1 - (9 / 11) ** (len(states) - 1)))
    result = mcframe.run(model, episodes=20, interpret=True, out="run.npz")
    for answer in (solution, result, mcframe.evaluate(model, solution.policy)):
        labels = json.loads(json.dumps(answer.to_dict(), allow_nan=False))["states"]
        assert len(set(map(repr, labels))) == len(states)
        assert str(answer)
    assert mcframe.load("run.npz").world.model.states == model.states
    assert cli("show run.npz").status == 0


def test_fields_name_the_axes():
    model = chain([Hero(Place(0, 1), frozenset(bag)) for bag in ("kc", "")])
    assert model.axes == ("place", "bag")
    assert model.states == (("(0, 1)", "{}"), ("(0, 1)", "{c, k}"))


def test_a_saved_run_keeps_the_map_and_the_cells():
    model = chain([(1, 0, 5), (0, 1, 5), None], map=["#.", "S#"], cell=lambda car: car[:2])
    mcframe.run(model, episodes=20, gamma=0.5, interpret=True, out="run.npz")
    stored = mcframe.load("run.npz").world.model
    assert stored.map == ("#.", "S#")
    assert stored.cells.tolist() == [[0, 1], [1, 0], [-1, -1]]
