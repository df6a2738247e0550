import random

import numpy as np
import pytest
from scipy import stats

import mcframe
from mcframe.worlds.sampled.chance import Chance

N = 4000


@pytest.fixture
def rng():
    (chance := Chance()).begin_step(1, 0)
    return chance


@pytest.mark.parametrize(
    ("method", "arguments", "law"),
    [
        ("random", (), stats.uniform()),
        ("uniform", (2, 5), stats.uniform(2, 3)),
        ("normal", (1, 3), stats.norm(1, 3)),
        ("gauss", (1, 3), stats.norm(1, 3)),
        ("lognormal", (1, 0.5), stats.lognorm(0.5, scale=np.e)),
        ("exponential", (4,), stats.expon(scale=4)),
        ("expovariate", (4,), stats.expon(scale=1 / 4)),
        ("gamma", (0.4, 2), stats.gamma(0.4, scale=2)),
        ("gammavariate", (7, 2), stats.gamma(7, scale=2)),
        ("beta", (2, 0.5), stats.beta(2, 0.5)),
        ("weibull", (2,), stats.weibull_min(2)),
        ("paretovariate", (3,), stats.pareto(3)),
    ],
)
def test_a_continuous_draw_has_its_librarys_law(rng, method, arguments, law):
    drawn = [getattr(rng, method)(*arguments) for _ in range(N)]
    assert stats.kstest(drawn, law.cdf).pvalue > 1e-3


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (lambda rng: rng.integers(1, 7), stats.randint(1, 7)),
        (lambda rng: rng.integers(1, 6, endpoint=True), stats.randint(1, 7)),
        (lambda rng: rng.randint(1, 6), stats.randint(1, 7)),
        (lambda rng: rng.randrange(2, 14, 2) // 2, stats.randint(1, 7)),
        (lambda rng: rng.choice(6), stats.randint(0, 6)),
        (lambda rng: rng.choice([0, 1], p=[0.7, 0.3]), stats.bernoulli(0.3)),
        (lambda rng: rng.choices([0, 1], weights=[7, 3])[0], stats.bernoulli(0.3)),
        (lambda rng: rng.choices([0, 1], cum_weights=[7, 10])[0], stats.bernoulli(0.3)),
        (lambda rng: rng.sample(range(6), 2)[1], stats.randint(0, 6)),
        (lambda rng: rng.poisson(4), stats.poisson(4)),
        (lambda rng: rng.poisson(500.5), stats.poisson(500.5)),
        (lambda rng: rng.poisson([1, 4])[1], stats.poisson(4)),
        (lambda rng: rng.binomial(9, 0.3), stats.binom(9, 0.3)),
        (lambda rng: rng.binomialvariate(2000, 0.3), stats.binom(2000, 0.3)),
        (lambda rng: rng.geometric(0.2), stats.geom(0.2)),
    ],
)
def test_a_discrete_draw_has_its_librarys_law(rng, draw, law):
    drawn = np.array([draw(rng) for _ in range(N)])
    values = np.arange(law.ppf(0.001) - 1, law.ppf(0.999) + 1)
    # The bound of Dvoretzky, Kiefer and Wolfowitz, at 0.1%.
    assert np.abs((drawn[:, None] <= values).mean(axis=0) - law.cdf(values)).max() < 1.95 / N**0.5


def test_sizes_and_other_libraries_get_numpys_generator(rng):
    assert rng.normal(0, 1, 3).shape == rng.random(3).shape == rng.choice(6, 3).shape == (3,)
    assert rng.integers(0, 2, 5).shape == stats.norm.rvs(size=5, random_state=rng).shape == (5,)


def test_a_call_that_the_libraries_read_differently_is_refused(rng):
    with pytest.raises(mcframe.InputError, match="different orders"):
        rng.triangular(0, 1, 2)
    assert 0 <= rng.triangular(low=0, high=2, mode=1) <= 2


def test_one_seed_gives_one_result_with_the_global_generators_too():
    def step(state, action, rng):
        return random.randint(0, 3), np.random.normal(action)  # noqa: NPY002

    world = mcframe.Simulator(step, actions=[0, 1], start=0, gamma=0.5)
    q = [mcframe.run(world, steps=3000, seed=s, exact=False, **more).q.tolist()
         for s, more in [(0, {}), (0, {"record_every": 7}), (1, {})]]  # fmt: skip
    assert q[0] == q[1] != q[2]
