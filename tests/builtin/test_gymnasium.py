import sys
from collections import defaultdict
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import mcframe
from mcframe.worlds.language.parsing import shipped_worlds
from mcframe.worlds.world import model_of
from tests.support import gambler, outcomes

TABLED = [
    "FrozenLake-v1",
    "FrozenLake8x8-v1",
    "CliffWalking-v1",
    "CliffWalkingSlippery-v1",
    "Taxi-v4",
]


def mean_return(env, greedy, episodes):
    """And its standard error."""
    env.reset(seed=0)
    returns = np.zeros(episodes)
    for episode in range(episodes):
        (state, _), ended = env.reset(), False
        while not ended:
            state, reward, ended, _, _ = env.step(int(greedy[state]))
            returns[episode] += reward
    return returns.mean(), returns.std(ddof=1) / np.sqrt(episodes)


@pytest.mark.parametrize("name", TABLED)
def test_a_learned_policy_earns_its_exact_value_in_the_real_environment(name):
    result = mcframe.run(f"gym:{name}", steps=50_000_000)
    start = result.world.model.start
    earned, best = (
        v[start > 0] @ start[start > 0] for v in (result.exact.values, result.exact.optimal_values)
    )
    assert earned == pytest.approx(best, rel=0.05)
    mean, error = mean_return(gymnasium.make(name).unwrapped, result.greedy, 400)
    # Where no episode differs, the rule of three bounds how often one could.
    assert mean == pytest.approx(earned, abs=4 * error or 3 / 400)


@pytest.mark.parametrize(
    ("ours", "theirs"), [("frozen-lake", TABLED[0]), ("frozen-lake-8x8", TABLED[1])]
)
def test_our_lakes_are_theirs(ours, theirs):
    ours, theirs = mcframe.load_world(ours).model, mcframe.load_world(f"gym:{theirs}").model
    assert np.array_equal(ours.available, theirs.available)
    for state, action in np.argwhere(ours.available):
        assert outcomes(ours, state, action) == pytest.approx(outcomes(theirs, state, action))


def test_traps_of_their_tables():
    cliff = mcframe.solve("gym:CliffWalking-v1")
    assert cliff.values[36] == pytest.approx(-13)
    slippery = mcframe.load_world("gym:CliffWalkingSlippery-v1").model
    assert outcomes(slippery, 36, 0) == pytest.approx(
        {(36, -1): 1 / 3, (24, -1): 1 / 3, (36, -100): 1 / 3}
    )
    assert not model_of(mcframe.load_world("gym:Taxi-v4,fickle_passenger=True"))


@pytest.mark.parametrize("rules", [{}, {"sab": False}, {"sab": False, "natural": True}], ids=str)
def test_the_model_of_their_blackjack_agrees_with_its_play(rules):
    env, returns = gymnasium.make("Blackjack-v1", **rules), defaultdict(list)
    world = mcframe.load_world(env)
    policy = [int(total < 18) for total, _, _ in world.model.states]
    exact, starts = mcframe.evaluate(world, policy).values, world.model.start
    env.reset(seed=0)
    for _ in range(8000):
        (first, _), ended = env.reset(), False
        seen = first
        while not ended:
            seen, reward, ended, _, _ = env.unwrapped.step(int(seen[0] < 18))
        returns[first[0], first[2]].append(reward)
    for (total, ace), own in returns.items():
        chances = starts * [(n, bool(a)) == (total, ace) for n, _, a in world.model.states]
        assert len(own) == pytest.approx(8000 * chances.sum(), abs=4 * len(own) ** 0.5)
        error = np.std(own) / len(own) ** 0.5
        assert np.mean(own) == pytest.approx(np.average(exact, weights=chances), abs=4 * error)


def test_their_blackjack_has_the_published_value():
    model = mcframe.load_world("gym:Blackjack-v1").model
    values = mcframe.evaluate(model, [int(label[0] < 20) for label in model.states]).values
    assert values[model.states.index((13, 2, 1))] == pytest.approx(-0.27726, abs=1e-4)


def test_a_soft_21_may_count_naturals_in():
    exact = mcframe.solve(world := mcframe.load_world("gym:Blackjack-v1"))
    table = dict(zip(world.model.states, exact.q, strict=True))
    for card in range(1, 11):
        table[21, card, 1] = 0.3 * table[21, card, 1] + 0.7 * table.pop((21, card, "natural"))
    assert mcframe.grade(world, table).passed
    table[21, 10, 1] += 0.1
    assert not mcframe.grade(world, table).passed


def test_a_run_that_played_blackjack_resumes_as_played(monkeypatch):
    with monkeypatch.context() as patch:
        # With another deck the model isn't used, as it wasn't in 0.2.
        patch.setattr("mcframe_builtin.gym_worlds.DECK", [])
        run = partial(mcframe.run, "gym:Blackjack-v1", algo="egreedy", exact=False)
        _, unbroken = run(episodes=200, out="a.run"), run(episodes=400)
    np.testing.assert_array_equal(mcframe.resume("a.run", episodes=400).q, unbroken.q)


@pytest.mark.parametrize(
    ("name", "words"),
    [("gym:Nope-v0", "doesn't exist"), ("gym", "gym:…")],
)
def test_refusals(name, words):
    with pytest.raises(mcframe.InputError, match=words):
        mcframe.load_world(name)


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    for attempt in (lambda: mcframe.load_world("gym:Taxi-v4"), lambda: mcframe.make_env("cliff")):
        with pytest.raises(mcframe.InputError, match=r"\[gym\]"):
            attempt()


@pytest.mark.parametrize("world", [*shipped_worlds(), "blackjack", gambler(6)], ids=str)
def test_our_worlds_pass_their_check(world):
    check_env(mcframe.make_env(world).unwrapped)


def test_our_environment_pays_the_exact_value():
    solution = mcframe.solve("russell-4x3")
    mean, error = mean_return(mcframe.make_env("russell-4x3"), solution.greedy, 2000)
    assert mean == pytest.approx(0.7453, abs=4 * error)
    env = mcframe.make_env("book-3x3", max_episode_steps=1)
    env.reset(seed=0)
    assert env.step(0)[2:4] == (False, True)
