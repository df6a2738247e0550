"""Badly conditioned worlds, against fractions: what isn't flagged is right, and flags are rare."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcframe
from mcframe.judge.exact.grading import Grader
from mcframe.judge.exact.optimal import UnboundedError, optimum, policy_iteration_rounds
from mcframe.judge.exact.policy_values import evaluate_policy
from mcframe.worlds.policies import epsilon_greedy
from tests.judge.exact.rational import Rational

gammas = st.sampled_from([0.5, 0.9, 0.99999, 1 - 1e-10, 1 - 2**-53, 1, 1])
epsilons = st.sampled_from([0, 0, 0.1, 1e-9])
amounts = st.sampled_from([0, 0, 0, 1, -1, -1, 0.1, -0.3, 2, 1e-12, -1e-9, 1e9, -1e15, 1e30])
rare = st.sampled_from([0.5, 0.1, 1 / 3, 1e-5, 1e-12, 1e-20])


@st.composite
def tangles(draw):
    """A few states with loops, rare outcomes, and rewards of every size."""
    n = draw(st.integers(1, 5))
    outcome = st.tuples(st.integers(0, n - 1), amounts, st.sampled_from([False, False, True]))
    sure = outcome.map(lambda o: [(1, *o)])
    risky = st.builds(lambda p, a, b: [(p, *a), (1 - p, *b)], rare, outcome, outcome)
    row = st.dictionaries(st.sampled_from("abc"), sure | risky, min_size=1)
    return mcframe.Model.from_outcomes({s: draw(row) for s in range(n)}, gamma=draw(gammas))


@st.composite
def corridors(draw):
    """Every action may slip either way, so every policy ends, if only after 10¹⁵⁰ steps."""
    n, step, prize, fine = draw(st.integers(2, 30)), draw(amounts), draw(amounts), draw(amounts)
    has_two_ends = draw(st.booleans())
    slips = st.sampled_from([0.4, 0.05, 1e-5])
    chances = {"left": draw(slips), "right": draw(slips)}
    if draw(st.booleans()):
        chances["right"] = 1 - chances["right"]
    quits = draw(st.none() | amounts)

    def row(s):
        right = (s, prize, True) if s == n - 1 else (s + 1, step)
        left = (s - 1, step) if s else (s, fine, True) if has_two_ends else (s, step)
        moves = {name: [(p, *right), (1 - p, *left)] for name, p in chances.items()}
        return moves if quits is None else {"quit": [(1, s, quits, True)], **moves}

    return mcframe.Model.from_outcomes({s: row(s) for s in range(n)}, gamma=draw(gammas))


def assert_right(model, exact, found, right):
    """To nine digits of the value or, where gains and losses cancel, of the smallest reward."""
    sizes = np.abs(model.reward[model.reward != 0])
    cancels = model.reward.min() < 0 < model.reward.max()
    floor = 1e-9 * sizes.min() if cancels else 1e-200 * exact.is_limit
    sure = ~found.uncertain & ~np.isnan(found.values)
    right = np.array(exact.floats(right))
    assert found.values[sure] == pytest.approx(right[sure], rel=1e-9, abs=floor)


def any_policy(model, random):
    return np.array([random.choice(np.flatnonzero(row)) for row in model.available])


FAMILIES = pytest.mark.parametrize(
    ("worlds", "always_ends", "examples"),
    [(tangles(), False, 150), (corridors(), True, 50)],
    ids=["tangles", "corridors"],
)


@FAMILIES
def test_a_policys_values(worlds, always_ends, examples):
    flags = []

    @settings(max_examples=examples)
    @given(worlds, epsilons, st.randoms(use_true_random=True))
    def check(model, epsilon, random):
        greedy, exact = any_policy(model, random), Rational(model, always_ends)
        found = evaluate_policy(model, epsilon_greedy(model, greedy, epsilon))
        assert_right(model, exact, found, exact.values(greedy, epsilon))
        flags.append(found.uncertain.any())

    check()
    assert np.mean(flags) < 0.03


@FAMILIES
@pytest.mark.parametrize("swept", [False, True], ids=["iterated", "swept"])
def test_the_optimum(worlds, always_ends, examples, swept, monkeypatch):
    flags = []
    if swept:
        monkeypatch.setattr("mcframe.judge.exact.optimal.SWEPT_STATES", 0)
        monkeypatch.setattr("mcframe.judge.exact.policy_iteration.SMALL_STATES", 0)
        monkeypatch.setattr("mcframe.judge.exact.dynamics.DENSE_STATES", 0)

    @settings(max_examples=examples // (1 + swept))
    @given(worlds, epsilons)
    def check(model, epsilon):
        exact = Rational(model, always_ends)
        try:
            found = optimum(model, epsilon)
        except UnboundedError:
            right = exact.floats(exact.optimum(model.available.argmax(axis=1), epsilon))
            assert np.isinf(right).any()
            return
        assert_right(model, exact, found, exact.optimum(found.greedy, epsilon))
        assert_right(model, exact, found, exact.values(found.greedy, epsilon))
        flags.append(found.uncertain.any())

    check()
    assert np.mean(flags) < 0.03


@FAMILIES
def test_the_grade(worlds, always_ends, examples):
    @settings(max_examples=examples // 2)
    @given(worlds, st.randoms(use_true_random=True))
    def check(model, random):
        try:
            grader = Grader(model)
        except UnboundedError:
            return
        greedy, exact = any_policy(model, random), Rational(model, always_ends)
        assert grader.grade(grader.optimum.greedy).gap == 0
        grade = grader.grade(greedy)
        best, earned = exact.optimum(grader.optimum.greedy), exact.values(greedy)
        losses = np.array(exact.floats([b - e for b, e in zip(best, earned, strict=True)]))
        sure = np.isfinite(grade.optimal_values) & ~np.isnan(grade.values)
        sure[grade.uncertain_states] = False
        rounding = 1e-11 * grader.optimum.size + 1e-200
        assert (losses <= rounding)[sure & grade.optimal].all()
        assert (losses > 0)[sure & ~grade.optimal].all()
        if sure.all():
            assert grade.gap == pytest.approx(losses.max(), rel=1e-6, abs=rounding.max())

    check()


@given(tangles(), epsilons)
def test_textbook_rounds_end_at_the_optimum(model, epsilon):
    try:
        best = optimum(model, epsilon)
    except UnboundedError:
        return
    *earlier, last = policy_iteration_rounds(model, epsilon)
    sure = ~best.uncertain
    sure[last.uncertain_states] = False
    floor = 1e-13 * best.size.max()
    assert last.values[sure] == pytest.approx(best.values[sure], rel=1e-9, abs=floor, nan_ok=True)
    assert np.array_equal(last.policy, epsilon_greedy(model, last.greedy, epsilon))
    assert earlier[0].policy == pytest.approx(epsilon_greedy(model, last.greedy, 1))
    for before, after in zip(earlier, [*earlier[1:], last], strict=True):
        assert np.array_equal(after.policy, epsilon_greedy(model, before.greedy, epsilon))
