"""`run`, `solve`, `evaluate` and `compare` where no exact answer may be used."""

import json
import random

import gymnasium as gym
import numpy as np
import pytest

import mcframe
from mcframe import InputError, Model, Simulator

# Serving costs 0.3. A queue of at most 5 costs its length, and grows or shrinks by chance.
QUEUE = {"actions": [0, 1], "start": 0, "gamma": 0.9}


def queue(n, serves, rng):
    shrinks = rng.random() < (0.7 if serves else 0.4)
    return (max(0, n - 1) if shrinks else min(5, n + 1)), -n - 0.3 * serves


def noisy_queue(n, serves, rng):
    n, reward = queue(n, serves, rng)
    return n, reward + random.gauss(0, 1)


def holds(interval, value):
    """Within twice its width, as one 95% interval in 20 misses. Coverage has its own test."""
    return abs(value - np.mean(interval)) <= np.ptp(interval)


@pytest.fixture(scope="module")
def model():
    return Model.from_step(queue, **QUEUE)


def learned(world, **settings):
    return mcframe.run(world, **{"steps": 40_000, "interpret": True} | settings)


def test_a_run_is_judged_within_its_own_steps_and_saved_with_its_estimate(model, tmp_path):
    result = learned(Simulator(noisy_queue, **QUEUE), out=tmp_path / "a.run")
    found, value = result.estimate, mcframe.evaluate(model, result.act).start_value
    assert holds(found.interval, value)
    assert mcframe.solve(model).start_value - value <= found.gap_bound < 2
    assert found.reward is None
    assert found.samples < found.steps <= result.steps
    assert result.codes["verdict"] == ["estimate", "gap-bound", "unseen-in-pairs"]
    assert learned(Simulator(noisy_queue, **QUEUE)).estimate == found
    loaded = mcframe.load(tmp_path / "a.run")
    assert (loaded.estimate, loaded.verdict) == (found, result.verdict)
    assert json.loads(json.dumps(loaded.to_dict()))["estimate"]["interval"] == [*found.interval]


def test_no_exact_skips_judging():
    assert learned(Simulator(queue, **QUEUE), steps=500, exact=False).estimate is None


def test_no_model_ends_with_the_exact_answer():
    result = mcframe.run("russell-4x3", no_model=True, steps=100_000)
    assert result.codes["verdict"][0] == "estimate"
    assert result.codes["verdict"][-1].startswith("exact-beside")
    assert holds(result.estimate.interval, result.findings.verdict[-1].values["earned"])
    assert result.exact.start_gap <= result.estimate.gap_bound + 1e-12


def test_a_world_too_large_to_grade_gets_an_estimate(monkeypatch):
    monkeypatch.setattr("mcframe.judge.verdict.GRADED_STATES", 5)
    result = mcframe.run("russell-4x3", steps=100_000)
    assert result.exact is None
    assert holds(result.estimate.interval, mcframe.evaluate("russell-4x3", result).start_value)


@pytest.mark.parametrize(("within", "no_model"), [("1%", True), (0.05, True), ("1%", False)])
def test_within_stops_a_run_once_it_is_sure(within, no_model):
    result = mcframe.run("book-3x3", within=within, no_model=no_model)
    allowed = 0.05 if within == 0.05 else 0.01 * mcframe.solve("book-3x3").start_value
    assert (result.stopped, "within" in result.codes["verdict"]) == ("within", True)
    assert result.steps < 10**6
    assert result.exact.start_gap <= allowed
    assert result.estimate.gap_bound <= allowed * 1.01 if no_model else result.estimate is None


def test_within_says_when_the_budget_was_not_enough():
    result = mcframe.run("frozen-lake", within="0.001%", no_model=True, steps=100_000)
    assert (result.stopped, result.codes["verdict"][-2]) == ("budget", "not-within")


@pytest.mark.parametrize("within", ["soon", 0, "-1%", "nan"])
def test_within_must_be_an_amount(within):
    with pytest.raises(InputError, match="--within takes"):
        mcframe.run("book-3x3", within=within)


def drift(x, action, rng):
    """Pays 1 for naming the side of 0.5 that x is on."""
    return rng.random(), float(action == (x > 0.5))


DRIFT = {"actions": [0, 1], "start": lambda rng: rng.random(), "gamma": 1.0, "limit": 10}


def test_merged_states_get_a_value_up_to_the_limit_and_no_bound():
    world = Simulator(drift, bins=[[0.3]], **DRIFT)
    result = learned(world, steps=20_000)
    assert holds(result.estimate.interval, 8)
    assert result.estimate.reward == result.estimate.value
    assert (result.estimate.gap_bound, result.codes["verdict"][1]) == (None, "no-bound-merged")
    with pytest.raises(InputError, match="merge states"):
        learned(world, within="1%")


@pytest.mark.parametrize("bins", [[[0.3]], None])
def test_a_function_is_asked_at_every_step(bins):
    world, policy = Simulator(drift, bins=bins, **DRIFT), lambda x: int(x > 0.5)
    found = mcframe.evaluate(world, policy, episodes=200, interpret=True)
    assert (found.start_value, found.estimates) == (10, None)
    with pytest.raises(InputError, match="estimates by state"):
        mcframe.evaluate(world, policy, episodes=200, algo="td0")


def test_the_estimate_follows_act_in_states_that_learning_never_met():
    def step(x, action, rng):
        return rng.randrange(3000), float(action == "first")

    world = Simulator(step, actions=["first", "second"], start=0, gamma=1.0, limit=20)
    result = learned(world, steps=8000, algo="egreedy")
    share = np.mean([result.act(x) == "first" for x in range(3000)])
    assert result.world.model.n_states < 3000
    assert holds(result.estimate.interval, 19 * share + (result.act(0) == "first"))


class Corridor(gym.Env):
    """One state to see. It pays 1 a step, or only at its first step if it `hides` a clock."""

    observation_space, action_space = gym.spaces.Discrete(1), gym.spaces.Discrete(2)

    def __init__(self, hides=False):
        self.hides = hides

    def reset(self, *, seed=None, options=None):
        self.t = 0
        return 0, {}

    def step(self, action):
        self.t += 1
        return 0, float(self.t == 1 or not self.hides), False, False, {}


def test_an_environment_that_hides_its_state_gets_no_bound():
    result = learned(gym.wrappers.TimeLimit(Corridor(hides=True), 10), gamma=0.5, steps=20_000)
    assert result.estimate.value == 1
    assert "no-bound-disagrees" in result.codes["verdict"]


def test_an_environments_limit_is_named_as_what_cuts_the_estimates():
    env = gym.wrappers.TimeLimit(Corridor(), 10)
    found = mcframe.evaluate(env, "uniform", episodes=50, gamma=0.99, interpret=True)
    (note,) = found.findings.notes
    assert (note.code, note.values["bias"]) == ("limit-shows", pytest.approx(100 * 0.99**10))
    assert found.start_value == pytest.approx(100 * (1 - 0.99**10))
    assert found.reward == 10


def test_a_run_that_saw_nothing_says_so_first():
    world = Simulator(lambda x, a, rng: (x, -1.0), actions=[0, 1], start=0, gamma=1.0)
    result = learned(world, steps=5000)
    assert result.codes["verdict"] == ["nothing-seen", "no-value-endless"]
    assert result.estimate.value is None


def test_a_simulator_that_is_not_compiled_says_why():
    result = mcframe.run(Simulator(lambda x, a, rng: (x, json.loads("1")), **QUEUE), steps=500)
    assert "not-compiled" in result.codes["notes"]


def test_solve_measures_a_model(model):
    found, exact = mcframe.solve(Simulator(queue, **QUEUE), steps=100_000), mcframe.solve(model)
    assert found.is_measured
    assert holds(found.start_interval, exact.start_value)
    assert np.ptp(found.start_interval) < 0.2 * abs(exact.start_value)
    assert found.values == pytest.approx(np.sort(exact.values)[::-1], rel=0.05)
    assert "exact" not in found.verdict.lower()
    assert exact.start_interval == (exact.start_value, exact.start_value)


def test_common_random_numbers_narrow_a_difference(model):
    policy, other = (lambda n: 1), (lambda n: int(n < 5))
    exact = mcframe.evaluate(model, policy, against=other)
    for world, no_model in ((Simulator(queue, **QUEUE), False), (model, True)):
        found = mcframe.evaluate(world, policy, against=other, no_model=no_model, episodes=2000)
        assert holds(found.start_interval, exact.start_value)
        assert holds(found.difference_interval, exact.difference)
        assert np.ptp(found.difference_interval) < np.ptp(found.start_interval) / 3


@pytest.mark.parametrize("bins", [None, [[2.5, 7.5]]])
def test_both_policies_of_a_comparison_begin_at_the_named_start(bins):
    def walk(cell, pay, rng):
        return cell + 1, pay, cell == 9

    world = Simulator(walk, actions=[1, 3], start=0, gamma=1, bins=bins)
    start = "s3" if bins else "8"
    found = mcframe.evaluate(
        world, lambda _: 3, against=lambda _: 1, start=start, episodes=20, interpret=True
    )
    assert (found.start_value, found.difference) == (6, 4)


def test_compare_ranks_by_value(tmp_path):
    asked = {"steps": 500_000, "seeds": 5, "no_model": True, "length": 1}
    asked |= {"tail": [0, 50], "out": tmp_path / "s.db"}
    found = mcframe.compare("book-5x5", **asked)
    assert found.to_dict()["codes"]["verdicts"] == ["winner-value"]
    assert "50" in found.verdicts[0]
    assert mcframe.load(tmp_path / "s.db").table == found.table


def test_evaluate_takes_a_runs_gamma():
    result = mcframe.run("book-3x3", gamma=0.5, steps=1000)
    assert mcframe.evaluate("book-3x3", result).gamma == 0.5
    assert mcframe.evaluate("book-3x3", result, gamma=0.8).gamma == 0.8


def test_a_time_limit_chooses_the_discount_unless_one_is_given():
    name = "gym:FrozenLake-v1,map_name=8x8"
    chosen, stated = mcframe.solve(name), mcframe.solve(name, gamma=1)
    assert chosen.reward > 0.98 * 0.641
    assert (stated.start_value, stated.reward) == pytest.approx((1, 0.514), abs=1e-3)
    assert mcframe.evaluate(name, chosen.policy).reward == pytest.approx(chosen.reward)
    assert mcframe.run(name, steps=1000).codes["verdict"][-1] == "within-limit"
