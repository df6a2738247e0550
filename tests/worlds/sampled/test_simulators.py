import enum
import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import mcframe
from mcframe.learn.kernel.compiled_walker import Glue
from mcframe.learn.stepper import compiled_glue
from mcframe.plugin import Algorithm, PolicyType, VisitStrategy
from mcframe.plugin.registry import installed
from tests.support import numbers_of


def walk(place, move, rng):
    """The end is 300 places away from a walk that mostly falls back, so the pilot sees few."""
    place = max(0, place + (move if rng.random() < 0.9 else -3))
    return place, -1.0, place >= 300


def moves(place):
    return range(-1, 2 + (place > 150))


FAR = mcframe.Simulator(walk, actions=moves, start=0, gamma=0.999)
SHORT = {"steps": 20_000, "exact": False}


class Side(enum.Enum):
    LEFT, RIGHT = -1, 1


@dataclass
class Cart:
    place: int
    trail: list


def in_a_list(state, side, rng):
    state[0] = min(3, max(0, state[0] + side))
    return state, 1.0 * (state[0] == 3)


def in_an_object(cart, side, rng):
    cart.place = min(3, max(0, cart.place + side.value))
    cart.trail[:] = [cart.place]
    return cart, float(cart.place == 3)


def in_a_dict(state, side, rng):
    place = min(3, max(0, state["place"] + (1 if side == "right" else -1)))
    return {"place": place}, float(place == 3)


KINDS = [
    (in_a_list, [-1, 1], [0, 7], True),
    (in_a_list, [-1, 1], np.array([0.0, 0.5]), True),
    (in_an_object, Side, Cart(0, [0]), False),
    (in_a_dict, ["left", "right"], lambda rng: {"place": 0}, False),
]


@pytest.mark.parametrize(("step", "actions", "start", "compiles"), KINDS)
def test_any_kind_of_state_is_learned_saved_and_resumed(step, actions, start, compiles):
    simulator = mcframe.Simulator(step, actions=actions, start=start, gamma=0.5)
    world = mcframe.load_world(simulator)
    assert isinstance(compiled_glue(world.model), Glue) == compiles
    whole = mcframe.run(world, steps=4000, exact=False)
    assert whole.act(start(None) if callable(start) else start) == [*actions][1]
    # From the first place, two steps pay nothing, and then each pays 1.
    assert whole.values[0] == pytest.approx(0.5**2 / (1 - 0.5), abs=1e-3)
    mcframe.run(world, steps=1000, out="a.run", exact=False)
    resumed = mcframe.resume("a.run", world=simulator, steps=4000, exact=False)
    assert resumed.q.tolist() == whole.q.tolist()


@pytest.mark.parametrize("world", ["inventory", "queue", "mountain-car", FAR])
def test_compiled_and_interpreted_give_the_same_numbers(world):
    world = mcframe.load_world(world)
    assert isinstance(compiled_glue(world.model), Glue)
    fast, slow = (mcframe.run(world, **SHORT, interpret=is_slow) for is_slow in (False, True))
    assert (fast.states, fast.visits.tolist()) == (slow.states, slow.visits.tolist())
    assert fast.q == pytest.approx(slow.q, nan_ok=True)


def test_tables_grow_in_states_and_in_actions_and_the_optimum_is_found():
    assert mcframe.load_world(FAR).model.n_states < 150
    result = mcframe.run(FAR, exact=False)
    assert result.states == [*range(300)]
    assert [result.act(place) for place in (0, 100, 200, 290)] == [1, 1, 2, 2]


@pytest.mark.parametrize("world", ["queue", "mountain-car"])
def test_a_resumed_run_equals_an_unbroken_one(world):
    whole = mcframe.run(world, steps=300_000, exact=False)
    mcframe.run(world, steps=100_000, out="a.run", exact=False)
    assert numbers_of(mcframe.resume("a.run", steps=300_000, exact=False)) == numbers_of(whole)


def test_joining_the_last_episodes_path_changes_no_return(monkeypatch):
    asked = {"episodes": 1000, "horizon": "fixed", "exact": False, "interpret": True}
    joined = mcframe.run("inventory", **asked)
    monkeypatch.setattr("mcframe.learn.growing.GrowingLearner._merges_states", lambda _: True)
    played = mcframe.run("inventory", **asked)
    assert joined.q == pytest.approx(played.q, nan_ok=True)
    assert joined.returns == pytest.approx(played.returns)
    assert joined.steps < played.steps / 2


def plugins():
    named = {kind: installed().named(kind) for kind in (Algorithm, PolicyType, VisitStrategy)}
    yield from ({"algo": name} for name, algo in named[Algorithm].items() if algo.control)
    yield from ({"algo": "egreedy", "policy": name} for name in named[PolicyType])
    yield from ({"visit": name} for name in named[VisitStrategy])


@pytest.mark.parametrize("method", [*plugins()], ids=str)
def test_every_plugin_works_on_tables_that_grow(method, monkeypatch):
    def step(n, action, rng):
        return (n + 1 if rng.random() < 0.3 else 0), float(action == n % 2)

    monkeypatch.setattr("mcframe.worlds.sampled.pilot.STEPS", 10)
    monkeypatch.setattr("mcframe.learn.growing.LEAST_ROOM", 2)
    world = mcframe.load_world(mcframe.Simulator(step, actions=[0, 1], start=0, gamma=0.3))
    result = mcframe.run(world, **method, steps=8000, interpret=True, exact=False)
    assert len(result.states) > 2 * world.model.n_states
    assert [result.act(0), result.act(1)] == [0, 1]


def test_bins_observe_and_a_saved_runs_act():
    def step(state, push, rng):
        return (rng.uniform(-1, 1), state[1] + 1), push * state[0]

    simulator = mcframe.Simulator(
        step,
        actions=[-1, 1],
        start=(0.5, 0),
        gamma=0.1,
        observe=lambda state: state[0],
        bins=[[-0.5, 0, 0.5, 7, 8]],
    )
    result = mcframe.run(simulator, **SHORT, out="a.run")
    assert result.states == ["..-0.5", "-0.5..0", "0..0.5", "0.5..7"]
    assert [result.act((x, 99)) for x in (-3, -0.1, 0, 100)] == [-1, -1, 1, 1]
    with pytest.raises(mcframe.InputError, match="Give the world"):
        mcframe.load("a.run").act((0.3, 0))
    assert mcframe.load("a.run").act((0.3, 0), world=simulator) == 1


def test_a_state_never_seen_gets_its_first_allowed_action():
    result = mcframe.run(FAR, **SHORT)
    assert (result.act(10**6), result.act(0, mask=[1, 0, 0, 0][: len(result.actions)])) == (-1, -1)


def test_an_action_that_was_never_tried_has_no_value_and_is_never_the_answer():
    world = mcframe.Simulator(lambda s, a, rng: (0, -1, True), actions=range(50), start=0, gamma=1)
    result = mcframe.run(world, algo="egreedy", episodes=5, interpret=True, exact=False)
    assert np.isnan(result.q[result.visits == 0]).all()
    assert (result.values[0], result.visits[0, result.act(0)] > 0) == (-1, True)


@pytest.mark.parametrize("world", ["inventory", "mountain-car"])
def test_the_policy_that_is_written_out_is_the_one_that_acts(world):
    result = mcframe.run(world, steps=10**6, exact=False, policy_out="a.csv")
    asked = {"episodes": 20, "interpret": True}
    read, called = (mcframe.evaluate(world, p, **asked) for p in ("a.csv", result.act))
    assert read.start_value == pytest.approx(called.start_value)


FAULTY = """
import mcframe

def step(n, action, rng):
    if n == 200:
        {line}
    return n + action * (rng.random() < 0.3), 1.0 * action

def world():
    return mcframe.Simulator(step, actions=[0, 1], start=0, gamma=0.99)
"""


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("return n, 1 / (n - 200)", "ZeroDivisionError"),
        ("return n, float('nan')", "finite number, not nan"),
        ("return n", "must return (next state, reward)"),
    ],
)
def test_a_step_that_fails_shows_its_line_and_keeps_what_was_learned(line, cause, cli):
    Path("w.py").write_text(FAULTY.format(line=line))
    done = cli("run py:w.py --out a.run")
    assert done.status == 2
    for part in ("w.py:6", line, "state 200", "action", cause):
        assert part in " ".join(done.err.split())
    assert mcframe.load("a.run").visits.sum() > 0


ticks = itertools.count()


@pytest.mark.parametrize(
    ("step", "part"),
    [
        (lambda s, a, rng: ((s[0] + rng.normal(), 0), 0), "`x` took"),
        (lambda s, a, rng: ((a, s[1] + 1), a), "`time` keeps growing"),
        (lambda s, a, rng: ((a, next(ticks)), a, a), "`time` keeps growing"),
    ],
)
def test_states_that_never_repeat_are_refused(step, part):
    world = mcframe.Simulator(step, actions=[0, 1], start=(0, 0), gamma=0.9, axes=("x", "time"))
    with pytest.raises(mcframe.InputError, match=part):
        mcframe.run(world)


def test_a_clock_with_a_limit_and_floats_with_bins_are_learned():
    def step(state, action, rng):
        return (rng.normal(), state[1] + 1), float(action)

    world = mcframe.Simulator(step, actions=[0, 1], start=(0.0, 0), gamma=1, limit=5)
    result = mcframe.run(world, bins=3, steps=50_000, interpret=True)
    assert (result.estimate.value, result.settings["bins"]) == (5, "3")


def test_a_start_is_where_the_value_is_judged_from():
    def down(height, _, rng):
        return height - 1, 1.0, height == 1

    stairs = mcframe.Simulator(down, actions=["down"], start=5, gamma=1)
    asked = {"start": "2", "episodes": 20, "interpret": True}
    assert mcframe.run(stairs, **asked).estimate.value == 2
    assert mcframe.evaluate(stairs, "uniform", **asked).start_value == 2


class Tank:
    """It has a generator and a count of its own, and perhaps its level too."""

    def __init__(self, remembers, new_generator):
        self.remembers, self.new_generator = remembers, new_generator
        self.rng, self.level, self.calls = np.random.default_rng(1), 0, 0

    def step(self, level, valve, rng):
        self.calls += not self.new_generator
        rng = np.random.default_rng() if self.new_generator else self.rng
        level = min(5, max(0, (self.level if self.remembers else level) + valve - rng.integers(2)))
        if self.remembers:
            self.level = level
        return level, -abs(level - 3)


@pytest.mark.parametrize("new_generator", [False, True])
def test_a_step_may_have_chance_of_its_own_but_no_memory(new_generator):
    def opened(remembers):
        step = Tank(remembers, new_generator).step
        return mcframe.load_world(mcframe.Simulator(step, actions=[0, 1], start=0, gamma=0.9))

    assert opened(remembers=False).model.n_states == 6
    with pytest.raises(mcframe.InputError, match="remembers something between calls"):
        opened(remembers=True)


def test_a_dict_of_news_is_no_end():
    world = mcframe.Simulator(lambda s, a, rng: (s, 1, {"a": 1}), actions=[0], start=0, gamma=0.9)
    with pytest.raises(mcframe.InputError, match="must return"):
        mcframe.load_world(world)


def test_resuming_says_if_the_rewards_have_changed():
    def paying(reward):
        return mcframe.Simulator(lambda s, a, rng: (s, reward), actions=[0], start=0, gamma=0.5)

    for reward in (1, 2):
        mcframe.run(paying(1), steps=100, out=f"{reward}.run", exact=False, interpret=True)
        found = mcframe.resume(f"{reward}.run", world=paying(reward), steps=200, exact=False)
        assert any("plays differently" in note for note in found.notes) == (reward == 2)
