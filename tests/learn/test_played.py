"""Worlds that can only be played, given as objects: to one run, and to a study."""

import subprocess
import sys
from pathlib import Path

import gymnasium
import pytest

import mcframe
from mcframe.api.preparing import prepare
from mcframe.plugin.registry import installed

WALK = """
import gymnasium

PRIZE = 1

def bonus():
    return 2

class Walk(gymnasium.Env):
    observation_space, action_space = gymnasium.spaces.Discrete(3), gymnasium.spaces.Discrete(2)
    toll = 3

    def __init__(self, cost=4):
        self.cost = cost

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at = 0
        return 0, {}

    def step(self, action):
        self.at += action
        if self.np_random.random() < 1e-9:
            return self.at, PRIZE + bonus() + self.toll + self.cost + 5, True, False, {}
        return self.at, -self.cost, self.at == 2, False, {}
"""
SCRIPT = """
import mcframe
from mcframe.api.preparing import prepare
from mcframe.plugin.registry import installed

gymnasium.register("Walk-v0", entry_point=Walk)
used = Walk(7)
used.reset()
worlds = ["gym:Walk-v0", Walk(1), used]
for jobs in (2, 1):
    study = mcframe.compare(
        worlds, algo="egreedy", steps=99, seeds=1, jobs=jobs, interpret=True, out="a.db"
    )
assert [(row["world"], row["seeds"]) for row in study.table] == [
    ("gym:Walk-v0", 1), ("Walk 2", 1), ("Walk 3", 1)
], study.rows
assert Walk.step.__globals__ is globals()
"""


def digest(source):
    exec(source, namespace := {"__name__": "mine"})
    return prepare(mcframe.load_world(namespace["Walk"]()), {}, installed()).world_key


@pytest.mark.parametrize("old", ["PRIZE = 1", "return 2", "toll = 3", "cost=4", "+ 5"])
def test_an_edit_shows_however_rarely_it_matters(old):
    assert digest(WALK) == digest(f"# A comment.\n{WALK}") != digest(WALK.replace(old, f"{old}0"))


def test_an_edit_shows_in_a_file_that_is_read_in_play():
    source = "from pathlib import Path" + WALK.replace("-self.cost", "int(Path('r').read_text())")
    Path("r").write_text("1")
    before = digest(source)
    Path("r").write_text("2")
    assert digest(source) != before


@pytest.mark.slow
def test_a_scripts_environments_reach_two_jobs_and_are_known_again():
    Path("script.py").write_text(WALK + SCRIPT)
    for _ in range(2):
        done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        assert len(mcframe.load("a.db").rows) == 3


def test_an_environment_object_is_a_world_everywhere():
    env = gymnasium.make("FrozenLake-v1", is_slippery=False)
    assert mcframe.solve(env, gamma=0.9).values[0] == pytest.approx(0.9**5)
    assert mcframe.run(env, steps=99).world.name == "FrozenLake-v1"
    assert mcframe.evaluate(env, "uniform").world.model.n_states == 16


def test_one_object_is_one_problem_until_it_is_edited():
    exec(WALK, namespace := {"__name__": "mine"})
    world = mcframe.load_world(gymnasium.wrappers.RecordEpisodeStatistics(namespace["Walk"]()))

    def problems():
        asked = {"steps": 9, "seeds": 1, "jobs": 1, "interpret": True, "out": "a.db"}
        mcframe.compare(world, algo=["egreedy", "sarsa"], **asked)
        return len({row["problem"] for row in mcframe.load("a.db").rows})

    assert problems() == problems() == 1
    namespace["PRIZE"] = 2
    assert problems() == 2
