"""Intervals, counts and bounds, against closed forms and by their coverage."""

import numpy as np
import pytest
from scipy import stats

from benchmarks import calibration
from mcframe.judge.sampled.bounds import NoBound, gap_bound
from mcframe.judge.sampled.counts import END, counted, merged
from mcframe.judge.sampled.estimate import with_interval
from mcframe.judge.sampled.intervals import mean_interval
from mcframe.judge.sampled.measured import Measured


@pytest.mark.parametrize("hits", [1, 2, 7, 5000])
def test_zeros_and_ones_get_clopper_and_pearsons_interval(hits):
    low, high = mean_interval(1.0 * (np.arange(10_000) < hits))
    exact = stats.binomtest(hits, 10_000).proportion_ci()
    assert (low, high) == pytest.approx((exact.low, exact.high), rel=0.01, abs=1e-6)


def test_many_normal_samples_get_students_interval():
    samples = np.random.default_rng(0).normal(1e6, 2, 100_000)
    exact = stats.ttest_1samp(samples, 0).confidence_interval()
    assert mean_interval(samples) == pytest.approx(exact, abs=2e-4)


def test_an_outcome_that_was_never_drawn_widens_only_its_own_side():
    assert mean_interval(np.zeros(1000)) == (0, 0)
    assert mean_interval(np.zeros(1000), highest=1000) == pytest.approx((0, 3.68), abs=0.02)
    assert np.isnan(mean_interval(np.arange(9.0))).all()


@pytest.mark.parametrize("n", [10, 30, 1000])
def test_skewed_samples_are_covered(n):
    draws = np.random.default_rng(n).exponential(size=(1000, n))
    held = [low <= 1 <= high for low, high in map(mean_interval, draws)]
    assert calibration.p_value(held) > 0.001


@pytest.mark.parametrize("spacing", [1, 100_000])
def test_counts_in_parts_are_those_of_the_whole(spacing):
    rng = np.random.default_rng(0)
    states, actions, after = rng.integers(3, size=(3, 500)) * [[spacing], [1], [1]] - [
        [0],
        [0],
        [1],
    ]
    steps = states, actions, after, rng.normal(1e9, 1, 500)
    counts = merged(*(counted(*(column[k::2] for column in steps)) for k in (0, 1)))
    assert counts.n.sum() == 500
    for state, action, following, n, mean, scatter, low, high in zip(*counts, strict=True):
        own = steps[3][(states == state) & (actions == action) & (after == following)]
        assert (n, low, high) == (len(own), own.min(), own.max())
        assert (mean - own.mean(), scatter) == pytest.approx((0, n * own.var()), abs=1e-4)


def bandit(*arms, after=END, gamma=1.0):
    actions = np.repeat(np.arange(len(arms)), [*map(len, arms)])
    counts = counted(0 * actions, actions, 0 * actions + after, np.concatenate(arms))
    return Measured(counts, np.array([1000.0]), np.ones((1, len(arms)), bool), gamma)


def test_a_bound_lies_a_few_standard_errors_above_the_gap():
    rng = np.random.default_rng(0)
    arms = rng.normal(0, 1, 20_000), rng.normal(0.5, 1, 20_000)
    seen = arms[1].mean() - arms[0].mean()
    assert 0.01 < gap_bound(bandit(*arms), np.array([[1.0, 0]]), rng).gap - seen < 0.04
    assert gap_bound(bandit(*arms), np.array([[0, 1.0]]), rng).gap == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    ("measured", "code"),
    [
        (bandit(np.ones(50), np.zeros(0), gamma=0.9), "no-bound-untried"),
        (bandit(np.zeros(50), np.resize([1, -1.1], 50), after=0), "no-bound-loop"),
    ],
)
def test_no_bound_is_claimed_where_samples_cannot_give_one(measured, code):
    with pytest.raises(NoBound) as raised:
        gap_bound(measured, np.array([[1.0, 0]]), np.random.default_rng(0))
    assert raised.value.finding.code == code


@pytest.mark.parametrize(
    ("value", "ends", "text"),
    [
        (207.4321, (207.1234, 207.7391), "207.43 (95%: 207.12 to 207.74)"),
        (-1234.5, (-1300.2, -1170.1), "-1,234 (95%: -1,301 to -1,170)"),
        (500.0, (500.0, 500.0), "500 (95%: 500 to 500)"),
        (0.0, (0.0, 3.68e-5), "0 (95%: 0 to 3.7e-05)"),
    ],
)
def test_an_interval_is_rounded_outward(value, ends, text):
    assert str(with_interval(value, ends)) == text


def test_claims_hold_on_generated_worlds():
    trials = [
        calibration.trial(family, seed, 30_000)
        for family in calibration.FAMILIES
        for seed in range(calibration.FIRST_SEED, calibration.FIRST_SEED + 8)
    ]
    for held in map(list, zip(*trials, strict=True)):
        assert calibration.p_value(held) > 0.01
        assert held.count(None) <= 4
