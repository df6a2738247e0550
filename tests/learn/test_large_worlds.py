from functools import partial

import numpy as np
import pytest

import mcframe
from benchmarks.mazes import KINDS, maze
from mcframe.api.preparing import prepare
from mcframe.learn.learner import Learner
from mcframe.plugin.registry import installed
from tests.support import numbers_of

ADAPTIVE = {"horizon": "adaptive", "focus": 0.5, "optimism": 1, "average": "forgiving"}


def settings_of(world, **given):
    return prepare(mcframe.load_world(world), given, installed()).settings


def learner_of(world, **given):
    job = prepare(mcframe.load_world(world), {"interpret": True, **given}, installed())
    return Learner(job.world.model, job.settings)


@pytest.mark.parametrize(
    ("world", "given", "expected"),
    [
        ("racetrack-left", {}, ("adaptive", 0.6, "recent")),
        ("racetrack-left", {"start": "s1"}, ("adaptive", None, "recent")),
        ("racetrack-left", {"tail": 30}, (None, None, "recent")),
        ("racetrack-left", {"textbook": True}, (None, None, "mean")),
        ("gambler", {}, ("adaptive", None, "recent")),
        (maze(30, KINDS[3], 0), {}, ("adaptive", None, "forgiving")),
        ("gambler", {"alpha": 0.1}, ("adaptive", None, "constant")),
        ("book-5x5", {}, (None, None, "recent")),
    ],
    ids=lambda value: str(value)[:20],
)
def test_only_a_large_world_adapts_and_only_where_nothing_else_was_asked(world, given, expected):
    settings = settings_of(world, **given)
    assert (settings.horizon, settings.focus, settings.average) == expected


@pytest.mark.parametrize(
    ("world", "given", "expected"),
    [
        ("frozen-lake-8x8", {}, 2),
        ("gambler", {}, 2),
        ("frozen-lake-8x8", {"textbook": True}, None),
        ("frozen-lake-8x8", {"alpha": 0.1}, None),
        ("frozen-lake-8x8", {"visit": "initial"}, None),
        ("russell-4x3", {}, None),
        ("windy", {}, None),
    ],
)
def test_optimism_is_for_close_calls(world, given, expected):
    assert settings_of(world, **given).optimism == expected


def test_optimism_samples_a_close_rival_far_more_and_a_poor_action_no_more():
    def spin(chance):
        return [(0.9 * chance, 0, 1), (0.9 * (1 - chance), 0, 0), (0.1, 0, 0, True)]

    table = {0: {"best": spin(0.5), "close": spin(0.5), "poor": [(1, 0, -50, True)]}}
    run = partial(mcframe.run, mcframe.Model.from_outcomes(table, gamma=1), interpret=True)
    plain, hopeful = (run(episodes=600, optimism=errors) for errors in (0, 3))
    # Its 200 starts aside, a rival is sampled within episodes.
    assert hopeful.visits[0, :2].min() > 2 * 200
    assert hopeful.visits[0, 2] == pytest.approx(plain.visits[0, 2], abs=3)
    assert sorted(hopeful.policy[0]) == [0, 0, 1]
    assert hopeful.policy[0].argmax() == hopeful.q[0].argmax()


def test_offpolicy_is_pessimistic_on_a_track_unless_told_otherwise():
    assert settings_of("racetrack-left", algo="offpolicy").initial_q == -1e6
    for given in ({"initial_q": 0}, {"textbook": True}, {"alpha": 0.1}):
        assert settings_of("racetrack-left", algo="offpolicy", **given).initial_q == 0


@pytest.mark.parametrize("given", [{"focus": 0.5}, {"horizon": "adaptive"}])
def test_an_algorithm_refuses_what_it_would_ignore(given):
    with pytest.raises(mcframe.InputError, match=next(iter(given))):
        settings_of("book-3x3", algo="sarsa", **given)


def test_every_pair_keeps_its_turn_under_a_focus():
    learner = learner_of("book-3x3", focus=0.75, visit="initial", episodes=4 * 45 * 2, tail=0)
    learner.advance(10**9)
    assert learner.snapshot().visits.min() >= 2
    assert learner.snapshot().visits.max() > 10


def test_where_nothing_ends_the_tail_grows_with_the_root_of_the_steps_up_to_its_limit():
    learner = learner_of("recycling-robot", horizon="adaptive", tail=40)
    for steps, tail in ((100, 20), (5 * 30**2, 30), (5 * 50**2, 40)):
        learner.advance(steps)
        learner.advance(learner.clock.steps + 1)
        assert learner.episode.n_steps == 20 + tail


def test_the_tail_grows_to_what_the_episodes_that_end_need():
    corridor = "gamma 1\nactions right\ntile G terminal\nmap\n" + "." * 100 + "G"
    learner = learner_of(corridor, horizon="adaptive")
    learner.advance(40_000)
    cuts = learner.clock.cut_episodes
    learner.advance(50_000)
    assert learner.clock.cut_episodes == cuts > 0


def test_a_beaten_action_weighs_only_as_its_starts_and_keeps_its_mean():
    estimates = learner_of("book-3x3", average="forgiving").policy.estimates
    estimates.forgive(0, is_best=True)
    for _ in range(99):
        estimates.add(0, 0, -4.0, 1.0)
    estimates.forgive(0, is_best=False)
    estimates.add(0, 0, 2.0, 1.0)
    estimates.settle(0)
    assert estimates.q[0] == pytest.approx((-4 + 2) / 2)


def test_compiled_interpreted_and_extended_runs_agree():
    whole = mcframe.run("frozen-lake", **ADAPTIVE, steps=6000)
    mcframe.run("frozen-lake", **ADAPTIVE, steps=2500, interpret=True, out="a.run")
    extended = mcframe.resume("a.run", steps=6000)
    assert numbers_of(extended) == numbers_of(whole)
    assert np.array_equal(extended.visits, whole.visits)
