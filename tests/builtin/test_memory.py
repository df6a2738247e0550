"""The plugins with tables or chance of their own."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import norm

import mcframe
from mcframe.plugin import Algorithm, PolicyType, Table
from tests.support import learner_of, played

WORLD = mcframe.load_world("russell-4x3", gamma=0.9)
SLOW = {"length": 5000, "interpret": True}


def test_reinforce_against_its_pseudocode_and_graded_as_stochastic():
    theta, baseline = np.zeros((11, 4)), np.zeros(11)
    asked = {"algo": "reinforce", "alpha": 0.5, "baseline_alpha": 0.25, "episodes": 20, **SLOW}
    for episode, _ in played(WORLD, **asked):
        g = 0
        for t, (state, action, reward) in reversed(list(enumerate(episode))):
            g = 0.9 * g + reward
            delta = g - baseline[state]
            baseline[state] += 0.25 * delta
            theta[state] += 0.5 * 0.9**t * delta * (np.eye(4)[action] - softmax(theta[state]))
    result, live = mcframe.run(WORLD, **asked), ~WORLD.model.terminal
    assert result.tables["preferences"][live] == pytest.approx(theta[live])
    assert result.tables["baseline"] == pytest.approx(baseline)
    assert result.policy[live] == pytest.approx(softmax(theta, axis=1)[live])
    losses = mcframe.solve(WORLD).values - mcframe.evaluate(WORLD, result.policy).values
    assert result.exact.start_gap == pytest.approx(WORLD.model.start @ losses)
    [run] = mcframe.compare(WORLD, **asked, seeds=1, jobs=1).runs
    assert run["curve"]["reachable_gap"][-1] == pytest.approx(losses.max())


@pytest.mark.parametrize("average", ["constant", "mean"])
def test_sarsa_lambda_against_its_pseudocode(average):
    q, n = np.zeros((11, 4)), np.zeros((11, 4))
    asked = {"algo": "sarsa-lambda", "lambda_": 0.7, "average": average, "epsilon": 0.5, **SLOW}
    for episode, snapshot in played(WORLD, **asked, episodes=15):
        traces = np.zeros((11, 4))
        for (state, action, reward), after in zip(episode, [*episode[1:], None], strict=True):
            delta = reward + (0 if after is None else 0.9 * q[after[:2]]) - q[state, action]
            traces[state, action] += 1
            n[state, action] += 1
            q += (0.01 if average == "constant" else 1 / n.clip(1)) * delta * traces
            traces *= 0.9 * 0.7
        assert np.nan_to_num(snapshot.q) == pytest.approx(q, abs=1e-4)
        assert np.array_equal(snapshot.visits, n)


@pytest.mark.parametrize(
    "asked", [{"algo": "reinforce"}, {"algo": "egreedy", "policy": "thompson"}]
)
@pytest.mark.slow
def test_the_defaults_come_near_the_optimum(asked):
    assert mcframe.run("russell-4x3", **asked, steps=20_000_000).exact.start_gap < 0.05


def test_epsilon_by_visits():
    result = mcframe.run(WORLD, algo="egreedy", policy="visits", n0=10, episodes=30, **SLOW)
    seen = result.visits.any(axis=1)
    assert 4 * result.policy[seen].min(axis=1) == pytest.approx(
        10 / (10 + result.visits[seen].sum(axis=1))
    )


def test_thompson_takes_an_action_as_often_as_it_may_be_best():
    def never_learns(run):
        run.rollout()

    bandit = mcframe.Model.from_outcomes({0: {a: [(1, 0, a, True)] for a in (0, 1)}}, gamma=1)
    algo = Algorithm("x", never_learns, compiled=False)
    result = mcframe.run(bandit, algo=algo, policy="thompson", initial_q=[[0, 1]], steps=4000)
    chance = norm.cdf(1 / np.hypot(2, 1))
    error = np.sqrt(chance * (1 - chance))
    assert result.returns.mean() == pytest.approx(chance, abs=4 * error / np.sqrt(4000))
    assert result.policy[0, 1] == pytest.approx(chance, abs=4 * error / np.sqrt(256))


def in_turn(probabilities, state, asked, rng):
    asked[state] += 1
    probabilities[:] = rng.random() / len(probabilities)
    probabilities[asked[state] % len(probabilities)] += 1 - probabilities.sum()


IN_TURN = PolicyType("turns", in_turn, tables=[Table("asked", "state", 0)], compiled=False)


def test_snapshots_change_neither_a_policy_types_tables_nor_its_chance():
    asked = {"algo": "egreedy", "policy": IN_TURN, "episodes": 4}
    often, seldom = (mcframe.run(WORLD, **asked, record_every=n) for n in (1, 4))
    assert np.array_equal(often.q, seldom.q, equal_nan=True)
    assert often.tables["asked"].sum() == seldom.tables["asked"].sum() == often.steps


def test_chance_is_that_of_the_step_itself():
    learner = learner_of(
        "book-3x3", algo="egreedy", policy="thompson", initial_q=np.zeros((9, 5)), interpret=True
    )
    learner.advance(1)
    assert {learner.run.chance(t) for t in range(learner.episode.n_steps)} == {1}
