"""Mistakes that other implementations made, each with its right value."""

from itertools import pairwise

import numpy as np
import pytest

import mcframe
from mcframe import Model
from mcframe.plugin import Algorithm, Environment
from tests.support import always, chain, numbers_of, outcomes, played, process, strict_json

LOOP = Model.from_outcomes({0: {"go": [(1, 0, 1)]}}, gamma=0.9)


def interpreted(world, **settings):
    return mcframe.run(world, **settings, interpret=True)


def bandit(*rewards):
    table = {0: {arm: [(1, 0, reward, True)] for arm, reward in enumerate(rewards)}}
    return Model.from_outcomes(table, gamma=1)


class OneTwoThree:
    def reset(self, seed):
        self.t = 0
        return 0

    def step(self, action):
        self.t += 1
        return 0, self.t, self.t == 3, False


@pytest.mark.parametrize(("visit", "value"), [("first", 6), ("every", 14 / 3)])
def test_first_visit_is_not_the_last(visit, value):
    world = Environment(gamma=1, actions=["go"], states=[0], player=OneTwoThree)
    assert mcframe.run(world, algo="egreedy", visit=visit, episodes=1).q[0, 0] == pytest.approx(
        value
    )


def test_not_only_the_starting_state_learns():
    assert mcframe.run(chain([1, 2]), algo="egreedy", episodes=1).values.tolist() == [3, 2, 0]


def test_either_of_two_tied_actions_wins_by_the_seed():
    settings = {
        "algo": "basic",
        "iterations": 1,
        "rollouts": 1,
        "initial_policy": [[0, 1, 0]],
        "exact": False,
    }
    chosen = [mcframe.run(bandit(1, 0, 1), seed=seed, **settings).greedy[0] for seed in range(200)]
    assert set(chosen) == {0, 2}
    assert chosen.count(0) == pytest.approx(100, abs=4 * np.sqrt(200 / 4))


@pytest.mark.parametrize("incumbent", [0, 1])
def test_rounding_noise_unseats_no_action(incumbent):
    result = mcframe.run(
        bandit(0.1 + 0.2, 0.3), algo="basic", initial_policy=np.eye(2)[[incumbent]]
    )
    assert result.greedy[0] == incumbent


def test_equal_policies_do_not_alternate_for_ever(cli):
    out = cli("run book-5x5 --algo basic").out
    assert "the policy is stable" in out
    assert "Actions tie in 2 states: s4 (1,4), s9 (2,4)." in out


def test_exploring_starts_misses_no_pair():
    assert len({episode[0][:2] for episode, _ in played("book-5x5", episodes=125)}) == 125


def test_a_greedy_episode_is_cut_and_counted():
    model = mcframe.load_world("cliff").model
    result = mcframe.run(
        model, algo="egreedy", initial_policy=always(model, "up"), episodes=1, length=30, tail=0
    )
    assert (result.steps, result.cut_episodes) == (30, 1)


def test_an_episode_that_ends_on_its_last_step_is_not_cut():
    assert (
        mcframe.run(chain([1, 2]), algo="egreedy", episodes=1, length=2, tail=0).cut_episodes == 0
    )


@pytest.mark.parametrize(
    ("settings", "value"),
    [
        ({"visit": "first", "textbook": True}, 6.5132),
        ({"textbook": True}, 4.1381),
        ({"tail": 200}, 10),
    ],
)
def test_a_cut_is_no_ending(settings, value):
    assert interpreted(LOOP, episodes=1, length=10, **settings).values[0] == pytest.approx(
        value, abs=5e-5
    )


def test_temporal_differences_look_past_a_cut():
    assert interpreted(LOOP, algo="qlearning", alpha=1, length=1, steps=300).values[
        0
    ] == pytest.approx(10)


def test_epsilon_is_the_chance_of_a_random_action():
    n = 200_000
    result = mcframe.run(
        bandit(0, 0, 1, 0, 0), algo="egreedy", epsilon=0.2, episodes=n, initial_q=2
    )
    expected = np.array([0.04, 0.04, 0.84, 0.04, 0.04])
    assert result.policy[0] == pytest.approx(expected)
    assert result.values[0] == pytest.approx(0.84)
    assert (
        np.abs(result.visits[0] - n * expected) < 4 * np.sqrt(n * expected * (1 - expected))
    ).all()


def test_epsilon_decays_between_episodes_alone():
    seen = []

    def watch(run):
        state, chances = run.begin(), set()
        while not run.over:
            chances.add(run.policy(state).min())
            run.update(state, run.act(state), 0.0)
            run.improve()
            _, state = run.step(0)
        seen.append(chances)

    algo = Algorithm("watch", watch, compiled=False)
    result = mcframe.run(
        "book-3x3",
        algo=algo,
        policy="decay",
        epsilon_end=0.05,
        episodes=10,
        length=5,
        tail=0,
        start="s1",
    )
    assert [len(chances) for chances in seen] == [1] * 10
    assert all(min(a) > min(b) for a, b in pairwise(seen))
    assert result.policy[0].min() == pytest.approx(0.05 / 5)


def test_basic_does_not_stop_while_epsilon_decays():
    result = mcframe.run(bandit(0, 1), algo="basic", policy="decay", rollouts=1, steps=20_000)
    assert result.stopped == "budget"


def test_the_first_actions_ratio_is_not_applied_to_q():
    result = interpreted(
        bandit(1, 0), algo="offpolicy", sampling="ordinary", epsilon=1, episodes=50
    )
    assert result.q[0, 0] == pytest.approx(1)


def test_one_seed_gives_one_result_in_two_processes():
    def run(seed, hashing):
        done = process(
            f"run frozen-lake --steps 1e5 --json --seed {seed}", env={"PYTHONHASHSEED": hashing}
        )
        return numbers_of(strict_json(done.stdout))

    assert run(3, "1") == run(3, "2") != run(4, "1")


def test_the_simulator_draws_by_the_probabilities():
    chances = np.array([0.1, 0, 0.2, 0.3, 0.15, 0.25, 0])
    table = {s: {"go": [(p, to, to) for to, p in enumerate(chances)]} for s in range(7)}
    model = Model.from_outcomes(table, gamma=0, start=dict(enumerate(chances[::-1])))
    assert outcomes(model, 0, 0)[1, 1] == 0
    n = 100_000
    for length, episodes, expected in ((1, n, chances[::-1]), (n, 1, chances)):
        visits = mcframe.run(model, algo="egreedy", length=length, episodes=episodes).visits[:, 0]
        assert (
            np.abs(visits - n * expected) <= 1 + 4 * np.sqrt(n * expected * (1 - expected))
        ).all()


def test_an_uneven_policy_is_followed():
    n, policy = 100_000, np.array([0.2, 0, 0.5, 0.3])
    visits = mcframe.evaluate(bandit(0, 0, 0, 0), [policy], episodes=n).visits[0]
    assert (np.abs(visits - n * policy) <= 4 * np.sqrt(n * policy * (1 - policy))).all()


def test_softmax():
    result = interpreted(bandit(0, 1, 1000), policy="softmax", temperature=500, episodes=3)
    weights = np.exp(np.array([0, 1, 1000]) / 500)
    assert result.policy[0] == pytest.approx(weights / weights.sum())


def test_basic_does_not_take_a_few_empty_batches_for_stability():
    table = {0: {"sure": [(1, 0, 0.01, True)], "rare": [(0.05, 0, 1, True), (0.95, 0, 0, True)]}}
    runs = [
        mcframe.run(Model.from_outcomes(table, gamma=1), algo="basic", steps=10**5, seed=s)
        for s in range(10)
    ]
    assert [run.greedy[0] for run in runs] == [1] * 10
