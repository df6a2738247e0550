import tracemalloc
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcframe
from tests.strategies import plans
from tests.support import learner_of, numbers_of

ALGOS, POLICIES, VISITS = (
    ("basic", "es", "egreedy"),
    ("greedy", "epsilon", "decay"),
    ("initial", "every", "first"),
)
# Every two plugins of different kinds meet once.
MIXES = [(ALGOS[a], POLICIES[p], VISITS[(a + p) % 3]) for a, p in product(range(3), repeat=2)]
MIXES += [
    ("offpolicy", "epsilon", "every"),
    ("sarsa", "epsilon", None),
    ("qlearning", "epsilon", None),
]


@pytest.mark.parametrize(("algo", "policy", "visit"), list(product(ALGOS, POLICIES, VISITS)))
def test_every_combination_runs_and_says_if_it_cannot_learn(algo, policy, visit):
    result = mcframe.run(
        "russell-4x3", algo=algo, policy=policy, visit=visit, steps=2500, interpret=True
    )
    assert result.visits.any()
    is_handicapped = algo == "egreedy" and (policy == "greedy" or visit == "initial")
    assert any("can't learn much" in note for note in result.notes) == is_handicapped


@pytest.mark.parametrize(("algo", "policy", "visit"), MIXES)
@settings(max_examples=5)
@given(plan=plans(gammas=(0, 0.9, 1)), seed=st.integers(0, 2**63 - 1), textbook=st.booleans())
def test_compiled_equals_interpreted(algo, policy, visit, plan, seed, textbook):
    asked = {"algo": algo, "policy": policy, "visit": visit, "seed": seed, "textbook": textbook}
    compiled, interpreted = (
        mcframe.run(
            plan.text(),
            **asked,
            steps=1500,
            length=5,
            tail=2 * bool(visit),
            exact=False,
            interpret=interpret,
        )
        for interpret in (False, True)
    )
    assert not compiled.settings["interpret"]
    assert numbers_of(compiled) == numbers_of(interpreted)


def test_where_the_pauses_fall_changes_nothing():
    def learned(stretch):
        learner = learner_of("frozen-lake", algo="egreedy", policy="decay", steps=20_000)
        while not learner.clock.is_over():
            learner.advance(learner.clock.steps + stretch)
            last = learner.snapshot()
        return last.q.tobytes(), last.policy.tobytes(), last.steps

    assert learned(1) == learned(777) == learned(10**9)


def test_memory_does_not_grow_with_the_episodes():
    def peak(episodes):
        learner = learner_of("book-5x5", episodes=episodes)
        tracemalloc.start()
        learner.advance(10**12)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(100_000) < peak(100) + 10_000


@pytest.mark.parametrize("name", ["book-5x5", "cliff", "windy", "russell-4x3", "teleports"])
def test_the_defaults_find_the_optimum(name):
    result = mcframe.run(name)
    assert result.steps < 50_001_000
    assert result.exact.gap == 0


@pytest.mark.parametrize("algo", ["offpolicy", "sarsa", "qlearning"])
def test_the_other_algorithms_learn_with_their_defaults(algo):
    assert mcframe.run("russell-4x3", algo=algo).exact.start_gap < 0.05


@pytest.mark.parametrize(
    ("world", "algo", "gap", "bar"),
    [("russell-4x3", "offpolicy", "start_gap", 0.05), ("cliff", "egreedy", "soft_gap", 10)],
)
def test_no_seed_is_trapped_in_a_loop(world, algo, gap, bar):
    gaps = [
        getattr(mcframe.run(world, algo=algo, steps=3_000_000, seed=seed).exact, gap)
        for seed in range(8)
    ]
    assert max(gaps) < bar


def test_defaults_come_from_size_and_gamma_alone():
    def defaults(text):
        settings = learner_of(text).settings
        return settings.steps, settings.length, settings.tail

    assert defaults("book-5x5") == defaults("step -3\nmap\n" + "." * 25)
