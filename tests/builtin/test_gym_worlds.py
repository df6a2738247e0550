"""Environments as people write them: which are trusted, which are played, and how."""

import functools
import pickle
import subprocess
import sys
import threading
from itertools import product

import cloudpickle
import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers
from gymnasium.envs.toy_text import FrozenLakeEnv

import mcframe
from mcframe.plugin import Environment, InputError, Model
from mcframe_builtin.gym import gym


class Corners(gymnasium.Env):
    """Sutton and Barto's Example 4.1. Its corners never end an episode."""

    observation_space, action_space = spaces.Discrete(16), spaces.Discrete(4)

    def __init__(self, stated_slip=0.0, slip=0.0, starts=(3,)):
        self.slip, self.starts = slip, starts
        self.P = {
            s: {
                a: [(1 - stated_slip, *self.move(s, a), False), (stated_slip, *self.move(s), False)]
                for a in range(4)
            }
            for s in range(16)
        }

    def move(self, s, a=4):
        if s in (0, 15):
            return s, 0
        row, column = s // 4 + (a == 2) - (a == 0), s % 4 + (a == 1) - (a == 3)
        return 4 * row + column if 0 <= row < 4 and 0 <= column < 4 else s, -1

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.s = self.starts[self.np_random.integers(len(self.starts))]
        return self.s, {}

    def step(self, a):
        self.s, reward = self.move(self.s, 4 if self.np_random.random() < self.slip else a)
        return self.s, reward, False, False, {}


def lake(change=lambda env, outcome: outcome, start=0):
    class Lake(FrozenLakeEnv):
        def reset(self, **keywords):
            super().reset(**keywords)
            self.s, self.t = start, 0
            return start, {}

        def step(self, a):
            self.t += 1
            return change(self, super().step(a))

    return Lake()


def paying(when):
    return lake(lambda env, outcome: (outcome[0], -1, *outcome[2:]) if when(env) else outcome)


def patched():
    env = gymnasium.make("FrozenLake-v1")
    step = env.unwrapped.step
    env.unwrapped.step = functools.wraps(step)(lambda a: (step(a)[0], -1, False, False, {}))
    return env


@pytest.mark.parametrize(
    "make",
    [
        lambda: paying(lambda env: True),
        lambda: paying(lambda env: env.s == 15),
        lambda: paying(lambda env: env.t > 300),
        lambda: lake(start=2),
        lambda: lake(lambda env, outcome: (*outcome[:3], env.t == 5, {})),
        patched,
        lambda: wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), lambda r: r - 1),
        lambda: gymnasium.make("FrozenLake-v1", max_episode_steps=3),
        lambda: Corners(stated_slip=0.2, slip=0.23),
        lambda: Corners(starts=(3, 5)),
    ],
)
def test_a_table_that_leaves_something_out_is_not_trusted(make):
    assert isinstance(gym(make()), Environment)


def test_a_true_table_is_trusted():
    theirs = gym("FrozenLake-v1")
    for model in (gym(lake()), gym(gymnasium.make("FrozenLake-v1"))):
        for name in ("start", "probability", "next_state", "reward", "ends"):
            assert np.array_equal(getattr(model, name), getattr(theirs, name))
    # Three moves, each of which takes 1 / 0.8 tries.
    assert mcframe.solve(gym(Corners(0.2, 0.2))).values[3] == pytest.approx(-3 / 0.8)


def test_episodes_end_in_corners_that_only_lead_to_themselves():
    model = gym(Corners())
    assert np.flatnonzero(model.terminal).tolist() == [0, 15]
    assert mcframe.evaluate(model, "uniform").values[:4] == pytest.approx([0, -14, -20, -22])


def test_runs_neither_share_nor_disturb_the_users_object():
    env = patched()
    env.reset(seed=1)
    before = env.unwrapped.np_random.bit_generator.state, type(env.unwrapped).step
    world = gym(env)
    one, other = world.player(), world.player()
    assert one.reset(0) == other.reset(0)
    assert [one.step(2) for _ in range(9)] == [other.step(2) for _ in range(9)]
    assert one.step(0)[1] == -1
    assert (env.unwrapped.np_random.bit_generator.state, type(env.unwrapped).step) == before
    assert env.unwrapped.s == 0


class Echo(gymnasium.Env):
    """Shows the action that it was given, in the form that `disguise` gives it."""

    def __init__(self, space, disguise=lambda value: value):
        self.observation_space = self.action_space = space
        self.disguise = disguise

    def reset(self, *, seed=None, options=None):
        self.action_space.seed(seed)
        return self.disguise(self.action_space.sample()), {}

    def step(self, action):
        assert action in self.action_space
        return self.disguise(action), 0, False, False, {}


@pytest.mark.parametrize(
    ("space", "disguise", "labels"),
    [
        (spaces.Discrete(3, start=-1), np.array, [-1, 0, 1]),
        (spaces.MultiDiscrete([2, 2], start=[1, 5]), list, product((1, 2), (5, 6))),
        (spaces.MultiBinary([2, 1]), np.ndarray.tolist, product((0, 1), (0, 1))),
        (spaces.Box(-1, 0, (2,), np.int8), np.copy, product((-1, 0), (-1, 0))),
        (spaces.Box(0, 1, (), np.int64), np.copy, [0, 1]),
        (
            spaces.Dict(a=spaces.Discrete(2), b=spaces.Discrete(1)),
            lambda value: dict(reversed(value.items())),
            [(0, 0), (1, 0)],
        ),
        (
            spaces.Tuple([spaces.Discrete(1), spaces.Tuple([spaces.Discrete(2)])]),
            list,
            [(0, "(0,)"), (0, "(1,)")],
        ),
    ],
)
def test_every_finite_space(space, disguise, labels):
    world = gym(wrappers.PassiveEnvChecker(Echo(space, disguise)))
    assert world.states == tuple(labels)
    player = world.player()
    player.reset(0)
    assert [player.step(a)[0] for a in range(len(world.actions))] == [*range(len(world.states))]


class Old(Echo):
    def reset(self, *, seed=None, options=None):
        return np.random.RandomState(seed).randint(1000), {}


def test_seeds_are_shortened_only_where_they_must_be():
    seeds = [2**62 + 2**40 * k for k in range(20)]
    assert len(set(map(gym(Old(spaces.Discrete(1000))).player().reset, seeds))) > 15
    world, env = gym("Blackjack-v1", played=True), gymnasium.make("Blackjack-v1")
    player = world.player()
    assert [world.states[player.reset(s)] for s in seeds] == [env.reset(seed=s)[0] for s in seeds]


def test_an_environment_that_ignores_its_seed_gets_a_warning():
    with pytest.warns(UserWarning, match="can't be repeated"):
        gym(Echo(spaces.Discrete(9), lambda value: np.random.default_rng().integers(9)))


def test_changes_to_an_environment_that_pickles_its_arguments_are_kept():
    class Easy(Echo, gymnasium.utils.EzPickle):
        def __init__(self):
            Echo.__init__(self, spaces.Discrete(9))
            gymnasium.utils.EzPickle.__init__(self)

    env = Easy()
    env.disguise = lambda value: 7
    assert gym(env).player().reset(0) == 7


def test_objects_that_cant_be_used():
    locked = Echo(spaces.Discrete(2))
    locked.lock = threading.Lock()
    for env, words in [
        (locked, "can't be copied"),
        (Corners, "one instance"),
        (Echo(spaces.Discrete(2), lambda value: 2), "outside its space"),
        (Echo(spaces.MultiBinary(2000)), "at most"),
    ]:
        with pytest.raises(InputError, match=words):
            gym(env)


SCRIPT = """
import sys, cloudpickle, gymnasium
from mcframe_builtin.gym import gym

class Mine(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)
    def __init__(self, pay=1):
        self.pay = pay
    def reset(self, *, seed=None, options=None):
        return 0, {}
    def step(self, action):
        return 1, self.pay, True, False, {}

gymnasium.register("Mine-v0", "__main__:Mine")
step = Mine.step
worlds = [gym("Mine-v0,pay=2"), gym(Mine(3)), gym(gymnasium.make("Mine-v0", pay=4))]
assert Mine.step is step
sys.stdout.buffer.write(cloudpickle.dumps(worlds))
"""


def test_a_class_from_the_users_script_travels_to_another_process():
    worlds = pickle.loads(subprocess.check_output([sys.executable, "-c", SCRIPT]))
    for pay, world in enumerate(pickle.loads(cloudpickle.dumps(worlds)), 2):
        player = world.player()
        assert (player.reset(0), player.step(0)) == (0, (1, pay, True, False))


@pytest.mark.parametrize(
    "arguments",
    [
        'desc=["SF","FG"],is_slippery=FALSE',
        " is_slippery = false , desc=[SF, FG],",
        "desc=('SF','FG'),success_rate=3/3,reward_schedule=(1,0,0),max_episode_steps=-1",
    ],
)
def test_arguments_as_people_type_them(arguments):
    model = gym(f"FrozenLake-v1,{arguments}")
    assert isinstance(model, Model)
    assert (model.n_states, set(model.probability)) == (4, {1})


def test_a_time_limit_that_is_asked_for_is_kept():
    player = gym("FrozenLake-v1,is_slippery=False,max_episode_steps=3").player()
    player.reset(0)
    assert [player.step(0)[3] for _ in range(3)] == [False, False, True]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("is_slippery=flase", "True or False"),
        ("is_slipery=False", "no argument is_slipery. It has .*is_slippery"),
        ("is_slippery", "KEY=VALUE"),
        ("desc=SF,FG", "in brackets"),
        ("desc=[SF,FG", "don't pair up"),
        ("is_slippery=0,is_slippery=1", "twice"),
        ("success_rate=high", "a number"),
        ("map_name=5x5", "can't be made with map_name='5x5'"),
        ("max_episode_steps=0", "can't be made with"),
        ("map_name=None", "another world each time"),
        ("map_name=None,max_episode_steps=9", "another world each time"),
    ],
)
def test_arguments_that_are_refused(arguments, words):
    with pytest.raises(InputError, match=words):
        gym(f"FrozenLake-v1,{arguments}")
