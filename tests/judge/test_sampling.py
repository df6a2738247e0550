import numpy as np
import pytest
from scipy.stats import binom

import mcframe
from mcframe.plugin import Algorithm
from tests.support import chain

ARROWS = "v v v\n> > v\n> > o"


def one_step(rewards_by_action):
    table = {a: [(1 / len(r), 0, x, True) for x in r] for a, r in enumerate(rewards_by_action)}
    return mcframe.Model.from_outcomes({0: table}, gamma=1)


def assert_covers(runs, state=0):
    claimed = [run for run in runs if np.isfinite(run.intervals[state]).all()]
    hits = sum(r.intervals[state, 0] <= r.values[state] <= r.intervals[state, 1] for r in claimed)
    assert len(claimed) > len(runs) / 2
    assert hits >= binom.ppf(0.001, len(claimed), 0.95)


@pytest.mark.parametrize("episodes", [2, 5])
def test_intervals_of_few_episodes_cover(episodes):
    model = one_step([np.random.default_rng(0).normal(size=400)])
    runs = [mcframe.evaluate(model, "uniform", episodes=episodes, seed=s) for s in range(200)]
    assert_covers(runs)


@pytest.mark.parametrize("chance", [0.001, 0.0004])
def test_intervals_cover_where_a_reward_is_rare_and_large(chance):
    outcomes = [(chance, 0, 1000, True), *[((1 - chance) / 2, 0, r, True) for r in (-1, 1)]]
    model = mcframe.Model.from_outcomes({0: {"go": outcomes}}, gamma=1)
    assert_covers([mcframe.evaluate(model, "uniform", episodes=1000, seed=s) for s in range(200)])


def test_an_off_policy_interval_covers_or_is_not_given():
    world = mcframe.load_world(
        "gamma 0.9\nstates a b t\nterminal t\na x -> a 0.5 reward 1, b 0.4 reward 0, t 0.1 reward "
        "3\na y -> b reward -1\nb x -> a 0.7 reward 2, t 0.3 reward -4\nb y -> b 0.5 reward 1, t "
        "0.5 reward 0"
    )
    policy, asked = [[0.8, 0.2], [0.7, 0.3], [0, 0]], {"behavior": "uniform", "episodes": 1000}
    runs = [mcframe.evaluate(world, policy, **asked, seed=seed) for seed in range(40)]
    missed = [r.intervals[0, 0] > r.values[0] or r.values[0] > r.intervals[0, 1] for r in runs]
    assert sum(missed) <= binom.ppf(0.99, len(runs), 0.05)
    assert all(run.notes for run in runs if np.isnan(run.intervals[0]).any())


@pytest.mark.parametrize("sampling", ["weighted", "ordinary"])
def test_off_policy_intervals_cover(sampling):
    best = mcframe.solve("russell-4x3").policy
    acting = mcframe.evaluate("russell-4x3", best, epsilon=0.2).policy
    asked = {"behavior": acting, "sampling": sampling, "episodes": 2000, "start": "s1"}
    assert_covers([mcframe.evaluate("russell-4x3", best, **asked, seed=s) for s in range(100)])


@pytest.mark.parametrize("sampling", ["weighted", "ordinary"])
def test_collapsed_weights_claim_no_error_and_blame_no_cut(sampling, cli):
    command = (
        f"evaluate book-3x3 --epsilon 0.5 --behavior uniform --episodes 2000 --sampling {sampling}"
    )
    found = cli(f"{command} --json", ARROWS).json
    assert found["codes"]["notes"] == ["weights-collapsed"]
    assert found["standard_errors"] == [None] * 9
    assert max(found["effective_sample_sizes"]) < 100
    shown = cli(command, ARROWS).words
    assert "collapsed" in shown
    assert "Effective sample sizes" in shown
    assert "95%" not in shown


def test_the_effective_size_counts_the_episodes_that_follow_a_greedy_policy():
    model = one_step([[0, 1], [5]])
    found = mcframe.evaluate(model, [0], behavior="uniform", episodes=1000)
    assert found.effective_sample_sizes[0] == pytest.approx(found.visits[0, 0])
    assert found.notes == ()


def test_a_mean_ratio_far_from_1_is_a_collapse_though_the_weights_are_equal():
    found = mcframe.evaluate(
        one_step([[0, 1], [50]]), "uniform", behavior=[[1 - 1e-9, 1e-9]], episodes=500
    )
    assert found.effective_sample_sizes[0] == pytest.approx(500)
    assert found.codes["notes"] == ["weights-collapsed"]


def test_the_tail_outlasts_a_discount_near_1_or_the_bias_is_given():
    loop = mcframe.Model.from_outcomes({0: {"go": [(1, 0, 1)]}}, gamma=0.9999)
    whole = mcframe.evaluate(loop, "uniform", episodes=2)
    assert (whole.estimates[0], whole.notes) == (pytest.approx(10_000, rel=1e-6), ())
    [note] = mcframe.evaluate(loop, "uniform", episodes=2, length=1, tail=999).findings.notes
    assert (note.code, note.values["bias"]) == ("cut-shows", pytest.approx(0.9999**1000 * 10_000))


def test_a_start_gives_the_last_line(cli):
    exact = mcframe.evaluate("book-3x3", "uniform").values[0]
    for more in ("", "--episodes 100"):
        last = cli(f"evaluate book-3x3 uniform --start s1 {more}").out.splitlines()[-1]
        assert last.startswith("Value at s1")
        assert last.endswith(f"{exact:.6g}")


def test_an_algorithm_with_no_visit_strategy_or_tail_predicts():
    def predict(run):
        run.average(0, run.rewards[: run.rollout()].sum())

    algo = Algorithm("x", predict, prediction=predict, visit=None, tail=False, compiled=False)
    found = mcframe.evaluate(chain([1, 2]), "uniform", behavior="uniform", algo=algo, episodes=2)
    assert found.estimates.tolist() == [3, 2, 0]


def test_each_json_field_is_an_attribute():
    found = mcframe.evaluate("blackjack", "uniform", episodes=2, start="s1,a1")
    assert [name for name in found.to_dict() if not hasattr(found, name)] == []
