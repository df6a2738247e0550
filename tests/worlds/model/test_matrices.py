import numpy as np
import pytest
from scipy import sparse

import mcframe
from mcframe import InputError, Model

# pymdptoolbox's small example and its forest, by action, state and next state.
SMALL = np.array([[[0.5, 0.5], [0.8, 0.2]], [[0, 1], [0.1, 0.9]]])
SMALL_PAYS = [[5, 10], [-1, 2]]
FOREST = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
FOREST_PAYS = np.array([[0, 0], [0, 1], [4, 2]])
BY_NEXT_STATE = FOREST_PAYS.T[:, :, None] * np.ones(3)


def values(*arrays, gamma=0.9, **keywords):
    return mcframe.solve(Model.from_arrays(*arrays, gamma=gamma, **keywords)).values


def test_a_shape_that_fits_both_layouts_needs_one():
    assert values(SMALL, SMALL_PAYS, layout="ass") == pytest.approx([42.44, 36.05], abs=0.005)
    for transitions in (SMALL, [*map(sparse.csr_array, SMALL)]):
        with pytest.raises(InputError, match='layout="ass"'):
            values(transitions, SMALL_PAYS)


@pytest.mark.parametrize("gamma", [1, 0.5])
@pytest.mark.parametrize("rewards", [[-1, -0.04, 1], [[-1, -1], [-0.04, -0.04], [1, -np.inf]]])
def test_a_state_that_leads_nowhere_pays_once(rewards, gamma):
    transitions = np.zeros((3, 2, 3))
    transitions[1, 0, 0] = transitions[1, 1, 2] = 1
    model = Model.from_arrays(transitions, rewards, gamma=gamma)
    assert mcframe.solve(model).values == pytest.approx([-1, gamma - 0.04, 1])
    assert model.start.tolist() == [0, 1, 0]


def test_a_reward_for_an_action_that_leads_nowhere_is_refused():
    with pytest.raises(InputError, match="a2 of state s1 has the reward 7"):
        values([[[1], [0]]], [[1, 7]])


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_a_markov_reward_process(kind):
    chain = np.array([[0.5, 0.5], [0.2, 0.8]])
    expected = np.linalg.solve(np.eye(2) - 0.9 * chain, [1, 2])
    for rewards in ([1, 2], [[1], [2]], kind([[0, 2], [10, 0]])):
        assert values(kind(chain), rewards) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("transitions", "rewards", "layout"),
    [
        (FOREST, FOREST_PAYS, "ass"),
        (FOREST, BY_NEXT_STATE, "ass"),
        (FOREST.astype(np.float32), FOREST_PAYS, "ass"),
        (FOREST.swapaxes(0, 1), BY_NEXT_STATE.swapaxes(0, 1), None),
        ([*map(sparse.csr_matrix, FOREST)], sparse.csr_matrix(FOREST_PAYS), None),
        (np.array([*map(sparse.csc_matrix, FOREST)]), BY_NEXT_STATE, "ass"),
        (tuple(map(sparse.coo_array, FOREST)), [*map(sparse.lil_array, BY_NEXT_STATE)], None),
        ([*map(sparse.csr_array, FOREST.swapaxes(0, 1))], FOREST_PAYS, None),
    ],
)
def test_the_forest_however_it_is_written(transitions, rewards, layout):
    assert values(transitions, rewards, layout=layout) == pytest.approx([26.244, 29.484, 33.484])


def test_sparse_matrices_are_never_made_dense():
    n = 300_000
    ring = sparse.eye_array(n, k=1) + sparse.eye_array(n, k=1 - n)
    model = Model.from_arrays([ring, sparse.eye_array(n)], [ring, ring], gamma=0.5)
    assert model.next_state[-2:].tolist() == [0, n - 1]
    assert model.reward[-2:].tolist() == [1, 0]


def test_rewards_by_state():
    assert values([[[0, 1]], [[0, 1]]], [3, 1], gamma=0.5) == pytest.approx([4, 2])


def test_minus_infinity_forbids_an_action_whatever_its_row():
    # Puterman's two states, as QuantEcon writes them.
    transitions = [[[0.5, 0.5], [0, 1]], [[0, 1], [0.5, 0.7]]]
    found = values(transitions, [[5, 10], [-1, -np.inf]], gamma=0.95, layout="sas")
    assert found == pytest.approx([-60 / 7, -20])


def test_rounded_probabilities_are_rescaled_and_right_ones_left_alone():
    rows = [[[0.333333] * 3], [[0.7, 0.2, 0.1]], [[0, 0, 1]]]
    model = Model.from_arrays(rows, [1, 2, 3], gamma=0.5, start=np.float32([0.1, 0.8, 0.1]))
    assert model.probability[:3] == pytest.approx([1 / 3] * 3, abs=1e-15)
    assert model.probability[3:].tolist() == [0.7, 0.2, 0.1, 1]
    assert model.start.sum() == pytest.approx(1, abs=1e-15)
    table = {state: {"go": [(0.016667, to, 1) for to in range(60)]} for state in range(60)}
    model = Model.from_outcomes(table, gamma=0.5, start=dict.fromkeys(range(3), 0.333333))
    assert mcframe.solve(model).values == pytest.approx(2, abs=1e-12)


def test_at_gamma_one_episodes_end_where_nothing_more_can_happen():
    rows, pays = [[[0.5, 0.5]], [[0, 1]]], [-1, 0]
    assert Model.from_arrays(rows, pays, gamma=1).ends.tolist() == [False, True, True]
    assert not Model.from_arrays(rows, pays, gamma=0.9).ends.any()
    assert not Model.from_arrays(rows, [-1, -1], gamma=1).ends.any()
    table = {0: {"go": [(1, 1, -1, False)]}, 1: {"go": [(1, 1, 0, False)]}}
    assert Model.from_outcomes(table, gamma=1).ends.all()


@pytest.mark.parametrize(
    ("transitions", "rewards", "layout", "words"),
    [
        (FOREST, FOREST_PAYS, None, 'Pass layout="ass"'),
        (FOREST.swapaxes(0, 1), FOREST_PAYS, "ass", 'Pass layout="sas"'),
        (FOREST, FOREST_PAYS, "sa", "`layout` is"),
        (FOREST, FOREST_PAYS.T, "ass", r"\(3,\) or \(3, 2\) or \(2, 3, 3\), not \(2, 3\)"),
        (FOREST[0, :2], FOREST_PAYS, None, "fits none"),
        (sparse.eye_array(10**6), [1], None, "shape must be"),
        (FOREST * 0.997, FOREST_PAYS, "ass", "sum to 0.997"),
        (FOREST * 0, FOREST_PAYS, "ass", "at least one outcome"),
        (FOREST, [0, -np.inf, 0], "ass", "Every action of state s2"),
        (FOREST, [0, np.inf, 0], "ass", "reward must be"),
        ([sparse.eye_array(2), sparse.eye_array(3)], [0, 0], None, "one shape"),
        ([[[1], [1, 0]]], [0], None, "arrays of numbers"),
    ],
)
def test_refusals(transitions, rewards, layout, words):
    with pytest.raises(InputError, match=words):
        Model.from_arrays(transitions, rewards, gamma=0.9, layout=layout)
