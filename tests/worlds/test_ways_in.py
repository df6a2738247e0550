"""One random MDP has the same values, however it comes in."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest

import mcframe
from mcframe import Model

GAMMA = 0.9


class Tabled(gymnasium.Env):
    def __init__(self, table):
        self.P, self.initial_state_distrib = table, np.full(len(table), 1 / len(table))
        self.observation_space = gymnasium.spaces.Discrete(len(table))
        self.action_space = gymnasium.spaces.Discrete(len(table[0]))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.s = int(self.np_random.integers(len(self.P)))
        return self.s, {}

    def step(self, action):
        draw = self.np_random.random()
        for outcome in self.P[self.s][action]:
            if (draw := draw - outcome[0]) < 0:
                break
        _, self.s, reward, ends = outcome
        return self.s, reward, ends, False, {}


def cassandra(p, r):
    lines = [f"discount: {GAMMA} states: {len(p)} actions: {p.shape[1]}"]
    for s, a, to in np.argwhere(p):
        lines += [f"T: {a} : {s} : {to} {p[s, a, to]}", f"R: {a} : {s} : {to} {r[s, a, to]}"]
    Path("a.mdp").write_text("\n".join(lines))
    return "cassandra:a.mdp"


@pytest.mark.parametrize(("seed", "n", "m"), [(0, 3, 3), (1, 5, 2), (2, 2, 4), (3, 4, 1)])
def test_each_way_in_gives_the_values_of_value_iteration(seed, n, m):
    rng = np.random.default_rng(seed)
    p = rng.multinomial(7, np.full(n, 1 / n), (n, m)) / 7
    r = rng.normal(size=p.shape)
    expected = np.zeros(n)
    for _ in range(400):
        expected = (p * (r + GAMMA * expected)).sum(axis=2).max(axis=1)

    def outcomes(s, a):
        return [(p[s, a, to], to, r[s, a, to], False) for to in range(n) if p[s, a, to]]

    def step(s, a, rng):
        to = rng.choice(n, p=p[s, a])
        return to, r[s, a, to]

    table = {s: {a: outcomes(s, a) for a in range(m)} for s in range(n)}
    ways = [
        Model.from_arrays(p, r, gamma=GAMMA, layout="sas"),
        Model.from_arrays(p.swapaxes(0, 1), r.swapaxes(0, 1), gamma=GAMMA, layout="ass"),
        Model.from_outcomes(table, gamma=GAMMA),
        Model.from_step(step, actions=range(m), start=lambda rng: rng.randrange(n), gamma=GAMMA),
        mcframe.load_world(Tabled(table), gamma=GAMMA),
        cassandra(p, r),
    ]
    for way in ways:
        assert mcframe.solve(way).values == pytest.approx(expected, abs=1e-9), way


def test_a_models_draws_follow_its_probabilities():
    table = {"a": {"go": [(0.25, "a", 1), (0, "a", 9), (0.75, "b", 2)]}, "b": {}}
    model, rng = Model.from_outcomes(table, gamma=1), np.random.default_rng(0)
    draws = [model.draw(model.draw_start(rng), 0, rng) for _ in range(2000)]
    assert {*draws} == {(0, 1, False), (1, 2, True)}
    assert draws.count((0, 1, False)) / 2000 == pytest.approx(0.25, abs=0.04)


def test_an_environment_takes_a_boolean_action_and_an_exact_label():
    table = {f"s{s}": {a: [(1, f"s{s}", a)] for a in (0, 1)} for s in range(3)}
    env = mcframe.make_env(Model.from_outcomes(table, gamma=0.5))
    assert env.reset(options={"state": "s1"})[0] == 1
    assert env.step(True)[:2] == (1, 1)
    assert env.unwrapped.gamma == 0.5
