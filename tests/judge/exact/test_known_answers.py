import numpy as np
import pytest

import mcframe
from mcframe.book.report import PRINTED
from mcframe.worlds.language.parsing import shipped_worlds
from tests.reference import value_iteration
from tests.support import always, chain


def start_value(world):
    solution = mcframe.solve(world)
    return solution.values @ solution.world.model.start


def test_teleports():  # Sutton and Barto, Figure 3.5
    assert mcframe.solve("teleports").values[:5] == pytest.approx(
        [22.0, 24.4, 22.0, 19.4, 17.5], abs=0.05
    )


def test_russell_and_norvig():
    printed = [0.8516, 0.9078, 0.9578, 0, 0.8016, 0.7003, 0, 0.7453, 0.6953, 0.6514, 0.4279]
    assert mcframe.solve("russell-4x3").values == pytest.approx(printed, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("cliff", -13),
        ("windy", -15),
        ("windy-king", -7),
        ("frozen-lake", 0.542026),
        ("dyna-maze", 0.95**13),
    ],
)
def test_value_at_the_start(name, value):
    assert start_value(name) == pytest.approx(value, abs=5e-7)


def test_the_book_maze():
    assert mcframe.solve("book-5x5").values == pytest.approx(
        np.ravel(PRINTED["5.6"]["values"]["0"]), abs=0.05
    )


def test_the_dense_maze_has_the_optimal_policy_of_the_sparse_one():
    dense, sparse = mcframe.solve("book-5x5-dense"), mcframe.solve("book-5x5")
    assert not (dense.best_actions & ~sparse.best_actions).any()
    # From (5,5): 0.4, 0.4, and then 1 for ever.
    assert dense.values[24] == pytest.approx(0.4 + 0.9 * 0.4 + 0.81 * 10)


def test_four_rooms_has_its_published_size():
    assert mcframe.load_world("four-rooms").model.n_states == 104


@pytest.mark.parametrize("name", shipped_worlds())
def test_every_shipped_world_against_slow_value_iteration(name):
    world = mcframe.load_world(name)
    assert world.warnings == ()
    sweeps = 1000 if world.model.gamma == 0.99 else 200
    assert mcframe.solve(world).values == pytest.approx(
        value_iteration(world.model, sweeps), abs=1e-6
    )


def test_blackjack():  # Sutton and Barto, Example 5.4, whose figure is from 10⁸ episodes.
    model = mcframe.load_world("blackjack").model
    policy = [[1, 0] if total >= 20 else [0, 1] for total, _, _ in model.states]
    value = mcframe.evaluate(model, policy).values[model.states.index((13, 2, "usable ace"))]
    assert value == pytest.approx(-0.27726, abs=3 / np.sqrt(1e8))


def test_blackjack_strategy_chart():  # Sutton and Barto, Figure 5.2
    solution = mcframe.solve("blackjack")
    sticks = {
        s for s, a in zip(solution.world.model.states, solution.greedy, strict=True) if a == 0
    }
    for hand, lowest in {
        "usable ace": [19, 18, 18, 18, 18, 18, 18, 18, 19, 19],
        "no usable ace": [17, 13, 13, 12, 12, 12, 17, 17, 17, 17],
    }.items():
        assert [
            min(t for t, d, h in sticks if (d, h) == (card, hand)) for card in ["A", *range(2, 11)]
        ] == lowest


def test_a_terminal_is_worth_nothing():
    assert mcframe.solve(chain([1])).values.tolist() == [1, 0]


def test_a_soft_policy_is_not_worth_its_best_action():
    solution = mcframe.solve("book-5x5", epsilon=0.1)
    assert (solution.values[17], solution.q[17].max()) == pytest.approx((3.34, 4.01), abs=0.01)


def test_rounding_breaks_no_tie_and_a_small_difference_makes_none():
    def best(rival):
        table = {0: {"a": [(1, 1, 0.1)], "b": [(1, 2, rival)]}, 1: {"a": [(1, 2, 0.2)]}, 2: {}}
        return mcframe.solve(mcframe.Model.from_outcomes(table, gamma=1)).best_actions[0].tolist()

    assert (best(0.3), best(0.3 + 1e-9)) == ([True, True], [False, True])


def test_tiny_values_far_from_the_reward_still_point_the_way():
    solution = mcframe.solve("gamma 0.5\ntile G reward 1 terminal\nmap\n" + "." * 300 + "G")
    assert solution.values[0] == pytest.approx(0.5**299, rel=1e-9, abs=0)
    assert solution.best_actions[:-1].tolist() == [[False, True, False, False, False]] * 300


def test_a_policy_that_never_ends_has_no_finite_value():
    model = mcframe.load_world("cliff").model
    found = mcframe.evaluate(model, always(model, "up"))
    assert found.endless.tolist() == [True] * 47 + [False]
    assert found.to_dict()["values"] == [None] * 47 + [0]


def test_tied_actions_at_gamma_1_form_no_loop():
    world = mcframe.load_world("frozen-lake", gamma=1)
    solution = mcframe.solve(world)
    assert solution.ties_can_loop
    assert mcframe.evaluate(world, solution.policy).values[0] == pytest.approx(14 / 17)
    assert not mcframe.solve("cliff").ties_can_loop


@pytest.mark.parametrize(
    ("rewards", "values"),
    [
        ((0, 0), [0, 0]),
        ((1, -1), [0.5, -0.5]),
        ((2, -1), [np.inf] * 2),
        ((0.1, -0.2), [-np.inf] * 2),
    ],
)
def test_a_loop_at_gamma_1(rewards, values):
    table = {0: {"go": [(1, 1, rewards[0])]}, 1: {"go": [(1, 0, rewards[1])]}}
    found = mcframe.evaluate(mcframe.Model.from_outcomes(table, gamma=1), "uniform")
    assert found.values.tolist() == pytest.approx(values)


def test_an_unbounded_optimum_points_to_a_horizon():
    world = mcframe.load_world("book-3x3", gamma=1)
    with pytest.raises(mcframe.InputError, match="--horizon"):
        mcframe.solve(world)
    assert mcframe.solve(world, horizon=10).values[[0, 8]].tolist() == [7, 10]


def test_a_policy_that_takes_astronomically_long_is_very_bad():
    text = (
        "gamma 1\nstep -1\nactions left right\nslip back 0.1\ntile G terminal\nmap\n"
        + "." * 60
        + "G"
    )
    model = mcframe.load_world(text).model
    assert mcframe.evaluate(model, always(model, "left")).values[0] < -1e12
    assert -61 / 0.8 < mcframe.solve(model).values[0] < -60
