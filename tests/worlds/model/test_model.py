from dataclasses import replace

import numpy as np
import pytest

import mcframe
from mcframe import InputError, Model
from tests.support import chain, gambler


def test_the_gambler_plays_boldly():
    # Staking all that can be used: v(50) = p, v(25) = p², v(75) = p + (1 − p)p.
    assert mcframe.solve(gambler()).values[[25, 50, 75]] == pytest.approx([0.16, 0.4, 0.64])


def test_states_with_different_actions_are_learned():
    model = gambler(goal=8)
    result = mcframe.run(model, steps=3_000_000)
    assert result.exact.gap == 0
    assert not result.visits[~model.available].any()
    assert result.to_dict()["q"][1] == [pytest.approx(0.4**3, abs=0.01), None, None, None]


def test_from_arrays():
    transitions = [[[0.5, 0.5], [0, 0]], [[0, 0], [0, 0]]]
    for rewards in ([[2, 0], [0, 0]], [[[1, 3], [0, 0]], [[0, 0], [0, 0]]]):
        model = Model.from_arrays(transitions, rewards, gamma=1, layout="sas")
        assert model.available.tolist() == [[True, False], [False, False]]
        assert mcframe.solve(model).values.tolist() == pytest.approx([4, 0])


@pytest.mark.parametrize(
    "fault",
    [
        {"next_state": [1, 3]},
        {"next_state": [1, -1]},
        {"next_state": [1.5, 2]},
        {"offsets": [0, 2, 1, 2]},
        {"offsets": [0, 1, 2, 9]},
        {"offsets": [0, 1, 2]},
        {"probability": [1, 0.5]},
        {"probability": [1, np.nan]},
        {"reward": [1, np.inf]},
        {"reward": [1, 1e308]},
        {"reward": [1]},
        {"reward": [[1, 2]]},
        {"start": [0, 0, 1]},
        {"start": [np.nan, 0, 0]},
        {"start": []},
        {"gamma": np.nan},
        {"gamma": "1"},
        {"actions": ()},
        {"states": "aab"},
        {"axes": ("row", "column")},
        {"axes": ("row",), "states": None},
    ],
    ids=str,
)
def test_no_model_can_lead_compiled_code_astray(fault):
    with pytest.raises(InputError):
        replace(chain([1, 2]), **fault)


def test_changing_the_callers_arrays_later_changes_nothing():
    arrays = {"next_state": np.array([1, 2], np.int32), "start": np.array([1.0, 0, 0])}
    model = replace(chain([1, 2]), **arrays)
    arrays["next_state"][:], arrays["start"][:] = 10**9, 0
    assert mcframe.run(model, algo="egreedy", steps=10).values.tolist() == [3, 2, 0]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ([], "dict by state"),
        ({0: {}}, "at least one outcome"),
        ({0: {"go": [(1, 5, 0)]}}, "5, which is no state"),
        ({0: {"go": (1, 0, 0)}}, "must be a list of"),
        ({0: {"go": [(0.9, 0, 0)]}}, "sum to 0.9"),
    ],
)
def test_bad_outcome_lists(table, words):
    with pytest.raises(InputError, match=words):
        Model.from_outcomes(table, gamma=1)
