"""`rng` draws as the real generators do."""

import math
import random
from collections import Counter

import numpy as np
import pytest

import mcframe
from mcframe import InputError, Model

P = np.float64(0.3)
NUMPYS = [
    lambda rng: ~(rng.random() < P),
    lambda rng: ~(rng.random() < P),
    lambda rng: (rng.random() < P) + (rng.random() >= P),
    lambda rng: (rng.random() < np.array(0.3)) + (rng.random() < np.float32(0.5)),
    lambda rng: (rng.random(3) < 0.3).sum(),
    lambda rng: rng.uniform() < 0.3,
    lambda rng: ~(rng.uniform(-3, 1) > -P),
    lambda rng: rng.integers(3),
    lambda rng: (rng.integers(1, 3, endpoint=True) > 1) + (rng.integers(2) > 0),
    lambda rng: rng.integers([1, 2], 4).sum(),
    lambda rng: rng.choice(6),
    lambda rng: rng.choice(["a", "b", "c"], p=[0.2, 0, 0.8]),
    lambda rng: tuple(rng.choice(3, 2, replace=False, p=[0.6, 0.3, 0.1]).tolist()),
    lambda rng: rng.binomial(3, 0.2, size=2).max(),
    lambda rng: tuple(rng.multinomial(2, [0.2, 0.5, 0.3]).tolist()),
    lambda rng: rng.hypergeometric(3, 2, 3),
    lambda rng: tuple(rng.permutation(3).tolist()),
]
PYTHONS = [
    lambda rng: rng.choices("abc", weights=[0.8, 0.2, 1 - 0.8 - 0.2])[0],
    lambda rng: tuple(rng.sample("ab", 2, counts=iter([2, 1]))),
    lambda rng: rng.uniform(2, 6) <= 3,
]


def exact(draw):
    model = Model.from_step(lambda *_: (0, 0, True), actions=[0], start=draw, gamma=1)
    return {s: p for s, p in zip(model.states.originals, model.start, strict=True) if p}


@pytest.mark.parametrize("draw", NUMPYS + PYTHONS)
def test_the_model_is_what_sampling_gives(draw):
    rng, n = np.random.default_rng(0) if draw in NUMPYS else random.Random(0), 3000
    counts, found = Counter(draw(rng) for _ in range(n)), exact(draw)
    assert found.keys() == counts.keys()
    for value, p in found.items():
        assert abs(counts[value] / n - p) <= 4.5 * math.sqrt(p * (1 - p) / n)


@pytest.mark.parametrize(("n", "p"), [(5000, 0.3), (4, 0), (4, 1), (0, 0.5)])
def test_a_binomial_has_its_mean_and_variance(n, p):
    found = exact(lambda rng: rng.binomialvariate(n, p))
    assert sum(k * w for k, w in found.items()) == pytest.approx(n * p)
    assert sum((k - n * p) ** 2 * w for k, w in found.items()) == pytest.approx(n * p * (1 - p))


def test_a_tabulated_helper_tells_equal_values_of_different_types_apart():
    text = mcframe.tabulated(lambda value, rng: repr(value))
    one = mcframe.tabulated(lambda rng: rng.choice([1, True, 1.0]))
    ones = [1, True, 1.0, (1,), (True,), frozenset([1]), frozenset([1.0])]
    assert exact(lambda rng: text(rng.choice(ones), rng)).keys() == {*map(repr, ones)}
    assert exact(lambda rng: repr(one(rng))).keys() == {"1", "True", "1.0"}


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.poisson(4),
        lambda rng: rng.normal(),
        lambda rng: rng.triangular(0, 1, 2),
        lambda rng: rng.uniform(1, 0) < 0.5,
        lambda rng: rng.uniform(0, 2) + 1,
        lambda rng: rng.shuffle(np.eye(2)),
        lambda rng: rng.randn(),
        lambda rng: random.random() < 0.5,
    ],
)
def test_a_refusal_names_the_simulator(draw):
    with pytest.raises(InputError, match=r"mcframe\.Simulator"):
        exact(draw)
