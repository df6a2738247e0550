import math
from fractions import Fraction

import numpy as np
import pytest

from mcframe.study import statistics

INF = math.inf


def test_a_shares_interval_has_its_closed_form_at_the_ends():
    assert statistics.share(0, 20) == pytest.approx([0, 0, 1 - 0.025 ** (1 / 20)])
    assert statistics.share(20, 20) == pytest.approx([1, 0.025 ** (1 / 20), 1])


@pytest.mark.parametrize("n", [1, 2, 5, 10, 20, 47, 100])
def test_a_shares_interval_covers_every_share_at_least_95_percent(n):
    _, low, high = np.array([statistics.share(k, n) for k in range(n + 1)]).T
    # Coverage is at its worst just outside an interval's end.
    for p in np.r_[low - 1e-9, high + 1e-9, 0.5].clip(0, 1):
        covering = np.flatnonzero((low <= p) & (p <= high)).tolist()
        assert sum(math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in covering) >= 0.95


def test_a_mean_an_rms_and_a_variance():
    # Student's 97.5% point for 2 degrees of freedom is 4.3027.
    margin = 4.3027 / math.sqrt(3)
    assert statistics.mean([1, 2, 3]) == pytest.approx([2, 2 - margin, 2 + margin], abs=1e-4)
    assert statistics.mean([1, INF]) == (INF, None, None)
    assert statistics.rms([1, 7]).value == 5
    assert statistics.variance([[1, 0], [2, 3], [3, 6]]).value == pytest.approx((1 + 9) / 2)


def test_what_never_happened_counts_against_the_median():
    assert statistics.median([1, 2, INF, INF, INF]).value == INF
    assert statistics.median([1, 2, 3, 1e200, 1e200, INF, INF]) == (1e200, 1, INF)


def test_a_medians_interval_is_the_narrowest_that_covers_95_percent():
    def coverage(n, outside):
        return Fraction(sum(math.comb(n, k) for k in range(outside + 1, n - outside)), 2**n)

    for n in range(1, 200):
        _, low, high = statistics.median(range(n))
        if low is None:
            assert coverage(n, 0) < 0.95
        else:
            assert high == n - 1 - low
            assert coverage(n, int(low) + 1) < 0.95 <= coverage(n, int(low))


@pytest.mark.parametrize("n", [6, 7, 17, 20])
@pytest.mark.parametrize(
    "shape", [lambda u: -np.log(u), lambda u: np.floor(5 * u), lambda u: np.where(u < 0.6, u, INF)]
)
def test_it_covers_in_simulation_with_skew_ties_and_infinities(n, shape):
    trials, truth = 1000, shape(0.5)
    intervals = map(statistics.median, shape(np.random.default_rng(0).random((trials, n))))
    covered = np.mean([low <= truth <= high for _, low, high in intervals])
    assert covered > 0.95 - 3 * math.sqrt(0.95 * 0.05 / trials)


@pytest.mark.parametrize("jitter", [0, 7])
def test_a_chart_of_several_runs_skips_no_check(jitter):
    checks = [10, 1000, 78_002, 92_708, 100_018]
    counts = [[step + seed * jitter for step in checks] for seed in range(3)]
    steps = statistics.shared_points(counts, counts[-1][-1])
    assert steps.tolist() == [step + 2 * jitter for step in checks]
