"""Each algorithm against its pseudocode, written out slowly and fed the same episodes."""

from collections import defaultdict

import numpy as np
import pytest

import mcframe
from tests.support import played

WORLDS = ["book-3x3", "russell-4x3"]


def samples(episode, gamma, visit, length=None):
    """Each sampled step's pair and return, straight from the definitions."""
    pairs = [step[:2] for step in episode]
    for t, pair in enumerate(pairs[:length]):
        if {"initial": t == 0, "first": pair not in pairs[:t], "every": True}[visit]:
            yield pair, sum(gamma**k * reward for k, (_, _, reward) in enumerate(episode[t:]))


def assert_improved(snapshot, q, states, epsilon):
    assert np.nan_to_num(snapshot.q) == pytest.approx(q, abs=1e-9)
    for state in states:
        best, n = snapshot.greedy[state], q.shape[1]
        assert q[state, best] == pytest.approx(q[state].max(), abs=1e-9)
        expected = [1 - (n - 1) / n * epsilon if a == best else epsilon / n for a in range(n)]
        assert snapshot.policy[state] == pytest.approx(expected)


@pytest.mark.parametrize("name", WORLDS)
@pytest.mark.parametrize("visit", ["initial", "first", "every"])
def test_algorithm_5_1(name, visit):
    model = mcframe.load_world(name).model
    pairs, rollouts = [tuple(pair) for pair in np.argwhere(model.available).tolist()], 2
    q, returns, starts = np.zeros(model.available.shape), defaultdict(list), []
    policy, batches = model.available / model.n_actions, 0
    settings = {"rollouts": rollouts, "iterations": 4, "length": 8, "interpret": visit != "initial"}
    for episode, snapshot in played(name, algo="basic", visit=visit, textbook=True, **settings):
        assert all(policy[state, action] > 0 for state, action, _ in episode[1:])
        starts.append(episode[0][:2])
        for pair, g in samples(episode, model.gamma, visit):
            returns[pair].append(g)
        if len(starts) < rollouts * len(pairs):
            assert np.array_equal(snapshot.policy, policy)
            continue
        assert sorted(starts) == sorted(pairs * rollouts)
        for pair in pairs:
            q[pair] = np.mean(returns[pair])
        assert_improved(snapshot, q, {state for state, _ in pairs}, epsilon=0)
        policy, returns, starts, batches = snapshot.policy, defaultdict(list), [], batches + 1
    assert batches >= 2


@pytest.mark.parametrize("name", WORLDS)
@pytest.mark.parametrize("visit", ["initial", "first", "every"])
@pytest.mark.parametrize(("algo", "epsilon"), [("es", 0), ("egreedy", 0.3)])
def test_algorithms_5_2_and_5_3(name, visit, algo, epsilon):
    model = mcframe.load_world(name).model
    q, total, count = (np.zeros(model.available.shape) for _ in range(3))
    policy, improved = model.available / model.n_actions, set()
    settings = {
        "episodes": 120,
        "length": 12,
        "epsilon": epsilon or None,
        "interpret": visit == "initial",
    }
    for episode, snapshot in played(name, algo=algo, visit=visit, textbook=True, **settings):
        assert all(policy[state, action] > 0 for state, action, _ in episode[1:])
        for pair, g in samples(episode, model.gamma, visit):
            total[pair] += g
            count[pair] += 1
            q[pair] = total[pair] / count[pair]
            improved.add(pair[0])
        assert_improved(snapshot, q, improved, epsilon)
        assert np.array_equal(snapshot.visits, count)
        untouched = sorted(set(range(model.n_states)) - improved)
        assert np.array_equal(snapshot.policy[untouched], policy[untouched])
        policy = snapshot.policy
    assert snapshot.episodes == 120


@pytest.mark.parametrize("average", ["recent", "constant", "fresh"])
def test_the_other_averages_and_the_tail(average):
    q, kept = np.full((9, 5), 2.0), defaultdict(list)
    settings = {"episodes": 100, "length": 4, "tail": 5, "average": average, "initial_q": 2}
    alpha = 0.3 if average == "constant" else None
    for k, (episode, snapshot) in enumerate(played("book-3x3", alpha=alpha, **settings), 1):
        assert len(episode) == 9
        for pair, g in reversed(list(samples(episode, 0.9, "every", length=4))):
            kept[pair].append((k, g))
            episodes, returns = np.array(kept[pair]).T
            q[pair] = {
                "recent": np.average(returns, weights=episodes**4),
                "constant": q[pair] + 0.3 * (g - q[pair]),
                "fresh": returns[episodes == k].mean(),
            }[average]
        assert snapshot.q == pytest.approx(q)


@pytest.mark.parametrize("algo", ["sarsa", "qlearning"])
def test_temporal_differences(algo):
    world, q = mcframe.load_world("russell-4x3", gamma=0.9), np.zeros((11, 4))
    for episode, snapshot in played(
        world, algo=algo, alpha=0.25, epsilon=0.5, episodes=60, length=5000
    ):
        for (state, action, reward), after in zip(episode, [*episode[1:], None], strict=True):
            later = 0 if after is None else q[after[:2]] if algo == "sarsa" else q[after[0]].max()
            q[state, action] += 0.25 * (reward + 0.9 * later - q[state, action])
        assert np.nan_to_num(snapshot.q) == pytest.approx(q)


@pytest.mark.parametrize("sampling", ["weighted", "ordinary"])
def test_off_policy_control(sampling):
    """Sutton and Barto, section 5.7. Rewards that never repeat leave no ties to break."""
    step = " or ".join(map(str, np.random.default_rng(0).normal(size=200)))
    world = mcframe.load_world(
        "russell-4x3", changes=[f"step {step}", "actions up right"], gamma=0.9
    )
    q, total, weight = (np.zeros((11, 2)) for _ in range(3))
    behaviour, best = np.full((11, 2), 0.5), None
    for episode, snapshot in played(
        world, algo="offpolicy", sampling=sampling, textbook=True, episodes=80
    ):
        g, w = 0, 1
        best = snapshot.greedy.copy() if best is None else best
        for state, action, reward in reversed(episode):
            g = 0.9 * g + reward
            total[state, action] += w * g
            weight[state, action] += w if sampling == "weighted" else 1
            q[state, action] = total[state, action] / weight[state, action]
            best[state] = best[state] if q[state, 0] == q[state, 1] else q[state].argmax()
            w *= (action == best[state]) / behaviour[state, action]
            if w == 0 and sampling == "weighted":
                break
        assert np.nan_to_num(snapshot.q) == pytest.approx(q)
        improved = weight.any(axis=1)
        behaviour[improved] = 0.05 + 0.9 * np.eye(2)[best[improved]]
