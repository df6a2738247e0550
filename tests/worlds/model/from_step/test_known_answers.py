import math
import random
from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import mcframe
from mcframe import Model, tabulated


def values(model):
    return dict(zip(model.states, mcframe.solve(model).values, strict=True))


def chances(draw):
    """Of each number that `draw(rng)` gives, read from the rewards of a world with one pair."""
    model = Model.from_step(lambda s, a, rng: (s, draw(rng)), actions=[0], start=0, gamma=0.5)
    assert len(set(model.reward)) == len(model.reward)
    return dict(zip(model.reward.tolist(), model.probability.tolist(), strict=True))


def test_the_gambler():
    def step(capital, stake, rng):
        capital += stake if rng.random() < 0.4 else -stake
        return capital, float(capital == 100)

    model = Model.from_step(
        step, actions=lambda c: range(1, min(c, 100 - c) + 1), start=50, gamma=1
    )
    assert model.states == tuple(range(101))
    solution = mcframe.solve(model)
    assert solution.values[[25, 50, 99]] == pytest.approx([0.16, 0.4, 0.96433], abs=5e-6)
    ties = np.flatnonzero(np.abs(solution.q[64] - solution.values[64]) < 1e-9)
    assert [model.actions[action] for action in ties] == ["11", "14", "36"]


def test_easy21_with_a_dealer_who_calls_himself():
    def card(rng):
        return rng.randint(1, 10) * rng.choice([1, 1, -1])

    @tabulated
    def dealer(total, rng):
        if not 1 <= total <= 21:
            return 0
        return total if total >= 17 else dealer(total + card(rng), rng)

    def step(state, action, rng):
        player, shown = state
        if action == "stick":
            return None, np.sign(player - dealer(shown, rng)), True
        player += card(rng)
        return ((player, shown), 0) if 1 <= player <= 21 else (None, -1, True)

    def deal(rng):
        return rng.randint(1, 10), rng.randint(1, 10)

    model = Model.from_step(step, actions=["hit", "stick"], start=deal, gamma=1)
    assert mcframe.solve(model).values @ model.start == pytest.approx(0.063076, abs=5e-7)


@pytest.mark.slow
def test_jacks_car_rental():
    @cache
    def poisson(mean, most):
        return [*stats.poisson.pmf(range(most), mean), stats.poisson.sf(most - 1, mean)]

    @cache
    def rent(cars, mean):
        return 10 * float(np.dot(range(cars + 1), poisson(mean, cars)))

    @tabulated
    def day(cars, asked, returned, rng):
        cars -= rng.choices(range(cars + 1), poisson(asked, cars))[0]
        return cars + rng.choices(range(21 - cars), poisson(returned, 20 - cars))[0]

    def step(lots, moved, rng):
        a, b = min(lots[0] - moved, 20), min(lots[1] + moved, 20)
        return (day(a, 3, 3, rng), day(b, 4, 2, rng)), rent(a, 3) + rent(b, 4) - 2 * abs(moved)

    def moves(lots):
        return range(-min(lots[1], 5), min(lots[0], 5) + 1)

    found = values(Model.from_step(step, actions=moves, start=(0, 0), gamma=0.9))
    expected = [421.414, 574.948, 636.990]
    assert [found[n, n] for n in (0, 10, 20)] == pytest.approx(expected, abs=5e-4)


def test_a_chase():
    """A mouse that is caught with 1/4 at each try, after two moves to reach it."""

    def step(state, move, rng):
        cat, mouse = state
        cat = max(0, min(2, cat + move))
        return (cat, mouse), -1, cat == mouse and rng.randrange(4) == 0

    model = Model.from_step(step, actions=(-1, 0, 1), start={(0, 2): 1}, gamma=1)
    assert values(model)[0, 2] == pytest.approx(-5)


def test_one_random_number_can_be_compared_many_times():
    def draw(rng):
        u = rng.random()
        return (u < 0.1 + 0.2) + (u <= 0.3) + 10 * (0.2 < u < np.float32(0.5)) + 100 * (u >= 1)

    assert chances(draw) == pytest.approx({2: 0.2, 12: 0.1, 10: 0.2, 0: 0.5})


def test_a_helper_may_call_itself_twice():
    @tabulated
    def parity(rng):
        return 1 if rng.random() < 0.75 else parity(rng) ^ parity(rng)

    # The root of p = 3/4 + p(1 − p)/2.
    odd = (math.sqrt(7) - 1) / 2
    assert chances(parity) == pytest.approx({1: odd, 0: 1 - odd})


def test_a_helper_may_go_deeper_than_python_does():
    @tabulated
    def walk(place, rng):
        return place if place in (0, 1500) else walk(place + rng.choice([-1, 1]), rng=rng)

    assert chances(lambda rng: walk(300, rng)) == pytest.approx({0: 0.8, 1500: 0.2})


@tabulated
def reroll(sides, rng):
    return rng.randrange(sides) or reroll(sides, rng)


def band(cuts, rng):
    u = rng.random()
    return sum(u > cut for cut in cuts)


def shuffled(n, rng):
    rng.shuffle(deck := list(range(n)))
    return deck[0] - deck[-1]


SIZES = st.integers(2, 4)
WEIGHTS = st.lists(st.integers(0, 5), min_size=1, max_size=4).filter(any)
DRAWS = st.one_of(
    st.tuples(st.just(band), st.lists(st.floats(-0.1, 1.1), max_size=3)),
    st.tuples(st.sampled_from([reroll, shuffled]), SIZES),
    st.tuples(st.just(lambda n, rng: rng.randint(-1, n)), SIZES),
    st.tuples(st.just(lambda n, rng: rng.randrange(1, 2 * n, 3) + rng.getrandbits(1)), SIZES),
    st.tuples(st.just(lambda n, rng: sum(rng.sample(range(n), 2))), SIZES),
    st.tuples(st.just(lambda w, rng: rng.choice(w)), WEIGHTS),
    st.tuples(st.just(lambda w, rng: sum(rng.choices(range(len(w)), w, k=2))), WEIGHTS),
    st.tuples(st.just(lambda w, rng: rng.choices(w, cum_weights=np.cumsum(w))[0]), WEIGHTS),
)


@given(st.lists(DRAWS, min_size=1, max_size=3))
def test_outcomes_are_as_frequent_as_on_a_real_generator(draws):
    def step(state, action, rng):
        total = state
        for draw, argument in draws[action:]:
            total += draw(argument, rng)
            if total % 4 == 3:
                break
        return total % 3, total // 3, total == 2

    model = Model.from_step(step, actions=[0, 1], start=0, gamma=0.9)
    rng, n = random.Random(0), 1500
    for pair in np.flatnonzero(model.available):
        state, action = divmod(int(pair), 2)
        seen = Counter(step(model.states[state], action, rng) for _ in range(n))
        for k in range(*model.offsets[pair : pair + 2]):
            outcome = model.states[model.next_state[k]], model.reward[k], model.ends[k]
            p = model.probability[k]
            # Five standard errors, and three counts more for the skew of rare outcomes.
            assert abs(seen.pop(outcome, 0) - n * p) <= 5 * math.sqrt(abs(n * p * (1 - p))) + 3
        assert not seen
