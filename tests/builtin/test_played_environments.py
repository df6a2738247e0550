from collections import defaultdict

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import mcframe


class Picks(gymnasium.Env):
    """Pick two of three items, none twice. The observation only counts the picks."""

    observation_space, action_space = spaces.Discrete(3), spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.mask = np.ones(3, np.int8)
        return 0, {"action_mask": self.mask}

    def step(self, action):
        self.mask[action] = 0
        picks = 3 - int(self.mask.sum())
        return picks, [1, 2, 5][action], picks == 2, False, {"action_mask": self.mask}


class Loose:
    """No Env, and 21 of a billion states."""

    observation_space, action_space = spaces.Discrete(10**9), spaces.Discrete(2)

    def reset(self, seed=None):
        self.place = 0
        return 0, {}

    def step(self, action):
        self.place += 1
        return self.place * 1000, float(action), self.place == 21, False, {}


class Older(gymnasium.Env):
    observation_space, action_space = spaces.Discrete(2), spaces.Discrete(2)

    def reset(self):
        return 0

    def step(self, action):
        return 0, 0, True, {}


def test_a_mask_is_obeyed():
    result = mcframe.run(Picks(), steps=3000)
    assert result.estimate.value == 7
    assert (result.act(1, mask=[1, 1, 0]), result.act(1, mask=[1, 0, 1])) == (1, 2)


def test_memory_follows_the_states_met_in_any_object_that_can_be_played():
    result = mcframe.run(Loose(), steps=50_000, policy="epsilon")
    assert (result.q.shape, result.settings["algo"], result.act(5000)) == ((21, 2), "egreedy", 1)


def test_the_older_interface_is_named():
    with pytest.raises(mcframe.InputError, match=r"older Gym interface.*shimmy"):
        mcframe.run(Older())


@pytest.mark.parametrize(
    ("name", "flag", "counts"),
    [
        ("CartPole-v1", "", [6] * 4),
        ("CartPole-v1", "--bins 2,3,4,5", [2, 3, 4, 5]),
        ("Pendulum-v1", "", [11] * 3),
    ],
)
def test_floats_are_binned_and_the_edges_are_stored(name, flag, counts, cli):
    assert cli(f"run gym:{name} --steps 2000 --no-exact --out a.run {flag}").status == 0
    result, env = mcframe.load("a.run"), gymnasium.make(name)
    assert [len(cuts) + 1 for cuts in result.world.model.bins.cuts] == counts
    assert env.action_space.contains(result.act(env.reset(seed=0)[0]))
    assert cli("run --resume a.run --steps 4000 --no-exact --json").json["steps"] >= 4000


def test_a_world_keeps_its_discount_as_an_environment():
    assert mcframe.load_world(mcframe.make_env("book-5x5")).model.gamma == 0.9


def test_a_known_environment_acts_on_observations():
    result = mcframe.run("gym:CliffWalking-v1", out="a.run")
    assert result.act(36) == mcframe.load("a.run").act(np.int64(36)) == 0
    q = defaultdict(list, dict(enumerate(result.q)))
    assert mcframe.evaluate("gym:CliffWalking-v1", lambda s: np.argmax(q[s])).start_value == -13
