import itertools
import random
import time

import numpy as np
import pytest

from mcframe import InputError, Model, tabulated
from mcframe.worlds.model.from_step import growth, searching

OWN, NUMPYS, TICKS = random.Random(1), np.random.default_rng(1), itertools.count()


def refusal(step, **given):
    with pytest.raises(InputError) as caught:
        Model.from_step(step, **{"actions": ["go"], "start": 0, "gamma": 0.9} | given)
    return str(caught.value)


def tosses(rng):
    n = 0
    while rng.random() > 0.5:
        n += 1
    return n


def forgiving(rng):
    try:
        return rng.random() * 2
    except Exception:
        return 0


@tabulated
def counted(rng):
    return 0 if rng.random() < 0.5 else 1 + counted(rng)


@tabulated
def stuck(n, rng):
    return stuck(n, rng)


@pytest.mark.parametrize(
    ("step", "says"),
    [
        (lambda s, a, rng: (0, random.random() < 1e-9), "another generator"),
        (lambda s, a, rng: (0, np.random.rand() < 1e-9), "another generator"),  # noqa: NPY002
        (lambda s, a, rng: (0, OWN.random() < 1e-9), "another generator"),
        (lambda s, a, rng: (0, NUMPYS.random() < 1e-9), "another generator"),
        (lambda s, a, rng: (0, random.Random().random() < 1e-9), "another generator"),
        (lambda s, a, rng: (0, np.random.default_rng().random() < 1e-9), "another generator"),
        (lambda s, a, rng: (min(s + 1, 5000), s == 4321 and random.random() < 0), "another gen"),
        (lambda s, a, rng: (0, time.perf_counter_ns()), "another result"),
        (lambda s, a, rng: (0, next(TICKS)), "another result"),
        (lambda s, a, rng: (object(), 0), "compare by value"),
        (lambda s, a, rng: (int(rng.random() * 6), 0), "only be compared"),
        (lambda s, a, rng: (0, rng.random()), "only be compared"),
        (lambda s, a, rng: (0, np.log(rng.random())), "only be compared"),
        (lambda s, a, rng: (0, forgiving(rng)), "only be compared"),
        (lambda s, a, rng: (0, rng.gauss(0, 1)), "return its mean"),
        (lambda s, a, rng: (rng.randn(3), 0), "has no `randn`"),
        (lambda s, a, rng: (rng.choices([0, 1], [1])[0], 0), "a number for each"),
        (lambda s, a, rng: (0, tosses(rng)), "@mcframe.tabulated"),
        (lambda s, a, rng: (0, rng.shuffle(list(range(52)))), "shuffled deck"),
        (lambda s, a, rng: (0, counted(rng)), "keeps giving new results"),
        (lambda s, a, rng: (0, stuck(1, rng)), "stuck(1, rng) may call itself for ever"),
        (lambda s, a, rng: (0, stuck([1], rng)), "must be hashable"),
        (lambda s, a, rng: ([s], 0), "isn't hashable"),
        (lambda s, a, rng: None, "must return (next state, reward)"),
        (lambda s, a, rng: (0, 0, False, False), "must return (next state, reward)"),
        (lambda s, a, rng: (0, 0, False, False, {}), "must return (next state, reward)"),
        (lambda s, a, rng: (0, "high"), "comes second"),
        (lambda s, a, rng: (0, float("nan")), "comes second"),
        (lambda s, a, rng: (0, 0, 0.5), "True or False"),
        (lambda s, a: (0, 0), "takes 2 positional"),
    ],
)
def test_a_mistake_is_refused_with_its_line_and_its_cause(step, says):
    message = refusal(step)
    assert says in message
    assert f"{__file__}:" in message


def test_an_exception_names_the_line_the_state_and_the_action():
    def step(state, action, rng):
        return state + 1, 1 / (3 - state)

    message = refusal(step)
    assert "1 / (3 - state)\nIn state 3, with action 'go': ZeroDivisionError" in message


def test_a_state_must_not_be_changed_in_place():
    class Car:
        def __init__(self):
            self.place = 0

    def step(car, action, rng):
        car.place = min(car.place + 1, 5)
        return car, -1

    assert "changed the state" in refusal(step, start=Car())


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"actions": 4}, "`actions` must be"),
        ({"actions": [[0, 1]]}, "`actions` must be"),
        ({"actions": itertools.count()}, "at most 100,000"),
        ({"actions": []}, "terminal"),
        ({"start": [0, 1]}, "rng.choice(starts)"),
        ({"start": {0: 0.5}}, "sum to 1"),
        ({"gamma": 2}, "from 0 to 1"),
        ({"map": ["."]}, "both or neither"),
        ({"map": [".", ".."], "cell": lambda s: (0, 0)}, "one length"),
        ({"map": ["."], "cell": lambda s: (1, 1)}, "counted from 0"),
    ],
)
def test_a_wrong_argument(given, says):
    assert says in refusal(lambda s, a, rng: (s, 0), **given)


def test_the_part_that_has_no_end_is_named(monkeypatch):
    def step(state, action, rng):
        return (rng.randrange(3), state[1] + 1), 0

    monkeypatch.setattr(growth, "MAX_STATES", 5000)
    assert "is `time`" in refusal(step, start=(0, 0), axes=("place", "time"))


def test_a_history_in_the_state_is_named():
    assert "`state[1]`" in refusal(lambda s, a, rng: ((0, (*s[1], a)), 0), start=(0, ()))


def test_too_much_work_is_seen_ahead():
    calls = itertools.count()

    def step(state, action, rng):
        next(calls)
        return rng.randrange(10_000), 0

    assert "50,000,000 calls" in refusal(step)
    assert next(calls) < searching.MAX_CALLS / 100
