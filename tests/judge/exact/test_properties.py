from dataclasses import replace
from itertools import product
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcframe
from benchmarks.mazes import KINDS, field, maze
from mcframe.judge.exact.grading import Grader
from mcframe.judge.exact.optimal import UnboundedError
from mcframe.worlds.model.reach import reachable
from tests import reference
from tests.strategies import models, plans

epsilons = st.sampled_from([0, 0.1, 1])


@given(plans(), epsilons)
def test_the_optimum_satisfies_its_bellman_equation(plan, epsilon):
    solution = mcframe.solve(plan.text(), epsilon=epsilon)
    model, values = solution.world.model, solution.values
    assert reference.backup(model, values, epsilon) == pytest.approx(values, abs=1e-8)
    assert mcframe.evaluate(model, solution.policy).values == pytest.approx(values, abs=1e-8)
    for state in np.flatnonzero(~model.terminal):
        q = reference.action_values(model, values, state)
        assert solution.q[state] == pytest.approx(list(q.values()), abs=1e-8)
        assert all(
            q[a] > max(q.values()) - 1e-8 for a in np.flatnonzero(solution.best_actions[state])
        )


@given(plans(), st.integers(0, 99))
def test_a_policy_satisfies_its_bellman_equation(plan, seed):
    model = mcframe.load_world(plan.text()).model
    policy = np.random.default_rng(seed).dirichlet(np.ones(model.n_actions), model.n_states)
    values = mcframe.evaluate(model, policy).values
    for state, value in enumerate(values):
        q = reference.action_values(model, values, state)
        assert value == pytest.approx(sum(policy[state, a] * q[a] for a in q), abs=1e-8)


@given(plans(gammas=(0, 0.9, 1)), epsilons, st.integers(1, 6))
def test_a_horizon_is_that_many_backups(plan, epsilon, horizon):
    solution = mcframe.solve(plan.text(), epsilon=epsilon, horizon=horizon)
    expected = reference.value_iteration(solution.world.model, horizon, epsilon)
    assert solution.values == pytest.approx(expected, abs=1e-9)


def nearly_undiscounted(model, choices):
    """A deterministic policy's values at γ = 1 − 10⁻⁷, by a plain linear solve."""
    onward, paid = np.zeros((model.n_states,) * 2), np.zeros(model.n_states)
    for state, action in enumerate(choices):
        pair = state * model.n_actions + action
        for k in range(*model.offsets[pair : pair + 2]):
            paid[state] += model.probability[k] * model.reward[k]
            onward[state, model.next_state[k]] += model.probability[k] * (not model.ends[k])
    return np.linalg.solve(np.eye(model.n_states) - (1 - 1e-7) * onward, paid)


@settings(max_examples=150)
@given(models(gamma=1))
def test_at_gamma_1_the_optimum_is_the_limit_over_all_policies(model):
    every = list(product(*map(np.flatnonzero, model.available)))
    best = np.max([nearly_undiscounted(model, choices) for choices in every], axis=0)
    best = np.where(np.abs(best) > 1e4, np.copysign(np.inf, best), best)
    if best.max() == np.inf or best.max() == -np.inf:
        with pytest.raises(UnboundedError):
            mcframe.solve(model)
        return
    solution = mcframe.solve(model)
    finite = np.isfinite(best)
    assert solution.values == pytest.approx(best, abs=1e-3)
    earned = nearly_undiscounted(model, solution.greedy)
    assert earned[finite] == pytest.approx(best[finite], abs=1e-3)


@given(models(gamma=0.8), st.randoms())
def test_a_grade_is_the_loss_against_the_optimum(model, random):
    model = replace(model, start=np.eye(model.n_states)[0])
    greedy = np.array([random.choice(np.flatnonzero(row)) for row in model.available])
    earned = mcframe.evaluate(model, np.eye(model.n_actions)[greedy]).values
    losses = np.array(reference.value_iteration(model, 150)) - earned
    grade = Grader(model).grade(greedy)
    assert (grade.gap, grade.start_gap) == pytest.approx((losses.max(), losses[0]), abs=1e-8)
    assert grade.optimal_states == (losses < 1e-8).sum()


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize(
    ("make", "side", "epsilon"), [(field, 30, 0), (maze, 21, 0), (field, 12, 0.2)]
)
def test_sweeps_agree_with_policy_iteration(kind, make, side, epsilon, monkeypatch):
    world = mcframe.load_world(make(side, kind, 0))
    iterated = mcframe.solve(world, epsilon=epsilon)
    monkeypatch.setattr("mcframe.judge.exact.optimal.SWEPT_STATES", 0)
    swept = mcframe.solve(world, epsilon=epsilon)
    assert swept.values == pytest.approx(iterated.values, rel=1e-9, abs=0)
    assert mcframe.evaluate(world, swept.policy).values == pytest.approx(
        swept.values, rel=1e-8, abs=0
    )


def test_the_stationary_distribution_of_two_loops():
    table = {
        0: {"go": [(0.25, 1, 0), (0.75, 2, 0)]},
        1: {"go": [(1, 1, 0)]},
        2: {"go": [(0.5, 2, 0), (0.5, 3, 0)]},
        3: {"go": [(1, 2, 0)]},
    }
    found = mcframe.evaluate(mcframe.Model.from_outcomes(table, gamma=0.9, start=0), "uniform")
    assert found.stationary_distribution() == pytest.approx([0, 0.25, 0.5, 0.25])


@given(plans())
def test_both_searches_find_the_same_states(plan):
    model = mcframe.load_world(plan.text()).model
    plain = reachable(model)
    with mock.patch("mcframe.worlds.model.reach.FEW_EDGES", -1):
        assert np.array_equal(reachable(model), plain)


def test_sweeps_go_back_to_a_state_that_seemed_settled(monkeypatch):
    monkeypatch.setattr("mcframe.judge.exact.optimal.SWEPT_STATES", 0)
    table = {0: {"cash": [(1, 0, 2, True)], "wait": [(1, 1, 0)]}, 1: {"wait": [(1, 1, 1)]}}
    assert mcframe.solve(mcframe.Model.from_outcomes(table, gamma=0.8)).values == pytest.approx(
        [4, 5]
    )
