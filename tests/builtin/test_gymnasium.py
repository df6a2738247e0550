import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import mcframe
from mcframe.worlds.language.parsing import shipped_worlds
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
    with pytest.raises(mcframe.InputError, match="can only be played"):
        mcframe.solve("gym:Taxi-v4,fickle_passenger=True")


def test_their_blackjack_agrees_with_ours_and_with_the_published_value():
    theirs, ours = (mcframe.load_world(name).model for name in ("gym:Blackjack-v1", "blackjack"))
    policies = [
        [[1, 0] if label[0] >= 20 else [0, 1] for label in m.states] for m in (theirs, ours)
    ]
    played = mcframe.evaluate(theirs, policies[0], episodes=60_000)
    exact = mcframe.evaluate(ours, policies[1]).values
    scores = []
    for (total, dealer, hand), value in zip(ours.states, exact, strict=True):
        # Theirs doesn't tell a natural from another 21 with an ace.
        if (total, hand) not in ((21, "natural"), (21, "usable ace")):
            state = theirs.states.index(
                (total, 1 if dealer == "A" else dealer, int(hand == "usable ace"))
            )
            scores.append((played.estimates[state] - value) / played.standard_errors[state])
    assert np.mean(np.square(scores)) == pytest.approx(
        1, abs=4 * np.std(np.square(scores)) / np.sqrt(len(scores))
    )
    state = theirs.states.index((13, 2, 1))
    assert played.estimates[state] == pytest.approx(-0.27726, abs=4 * played.standard_errors[state])


def test_an_environment_without_a_table_is_learned_but_not_graded(cli):
    done = cli("run gym:Blackjack-v1 --algo egreedy --steps 3000")
    assert "Not graded" in done.out
    assert "needs exploring starts" in cli("run gym:Blackjack-v1 --algo es").err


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
