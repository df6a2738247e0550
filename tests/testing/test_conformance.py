"""The checker, tried on plugins that are broken on purpose."""

from pathlib import Path

import numpy as np
import pytest

from mcframe.plugin import Algorithm, PolicyType, VisitStrategy
from mcframe.testing import check_plugin
from mcframe_builtin.es import exploring_starts

REMEMBERED = {"episodes": 0}


def out_of_bounds(is_sample):
    is_sample[len(is_sample)] = True


def leaves_some_over(probabilities, best):
    probabilities[best] = 0.9


def overflows(probabilities, q):
    probabilities[:] = np.exp(q) / np.exp(q).sum()


def own_chance(is_sample):
    is_sample[:] = np.random.default_rng().random(len(is_sample)) < 0.8


def hidden_state(run):
    REMEMBERED["episodes"] = 0 if run.episode == 0 else REMEMBERED["episodes"] + 1
    run.rollout(*run.pair_in_turn(REMEMBERED["episodes"]))
    run.average(0, run.rewards[0] + REMEMBERED["episodes"])
    run.improve()


def forgets_to_discount(run):
    n = run.rollout(*run.pair_in_turn(run.episode))
    run.average(0, run.rewards[:n].sum())
    run.improve()


def wraps(run):
    exploring_starts(run)
    run.update(0, 0, float((run.episode + 300) ** 8 % 7), 1e-3)


@pytest.mark.parametrize(
    ("plugin", "claim"),
    [
        (VisitStrategy("x", out_of_bounds), "within its arrays"),
        (PolicyType("x", leaves_some_over), "sum to 1"),
        (PolicyType("x", overflows, compiled=False), "its probabilities sum to 1"),
        (VisitStrategy("x", own_chance), "it compiles"),
        (VisitStrategy("x", own_chance, compiled=False), "one seed gives one result"),
        (Algorithm("x", hidden_state, compiled=False), "a resumed run"),
        (Algorithm("x", forgets_to_discount, compiled=False), "the discount outweighs"),
        (Algorithm("x", wraps), "compiled agrees"),
    ],
    ids=lambda value: getattr(getattr(value, "function", None), "__name__", ""),
)
@pytest.mark.slow
def test_a_fault_is_found(plugin, claim):
    with pytest.raises(AssertionError, match=claim):
        check_plugin(plugin)


@pytest.mark.parametrize(
    "name", ["basic", "es", "egreedy", "offpolicy", "sarsa", "qlearning", "softmax", "first"]
)
def test_the_built_in_plugins_conform(name, cli):
    done = cli("plugins check", name)
    assert (done.status, done.out.count("ok  ")) == (0, 13 if name == "offpolicy" else 7), done.out


def test_a_scaffold_overwrites_nothing(cli):
    assert cli("plugins new visit mine").status == 0
    Path("mcframe-mine/mcframe_mine.py").write_text("my work")
    for command in ("visit mine", "policy greedy", "policy ../x", "world other"):
        assert cli(f"plugins new {command}").status == 2
    assert Path("mcframe-mine/mcframe_mine.py").read_text() == "my work"
    assert [path.name for path in Path().iterdir()] == ["mcframe-mine"]


def undiscounted_td(run):
    state = run.begin()
    while not run.over:
        reward, later = run.step(run.act(state))
        run.v[state] += 0.05 * (reward + run.v[later] - run.v[state])
        state = later


def last_reward_only(run):
    for t in range(run.rollout()):
        run.average(t, run.rewards[t])


def inverted_ratio(run):
    for t in range(n := run.rollout()):
        later = run.v[run.states[t + 1]] if t + 1 < n else 0.0
        run.average(t, run.rewards[t] + run.gamma * later, run.chance(t) / run.target(t))


@pytest.mark.parametrize(
    ("prediction", "fault"),
    [
        (undiscounted_td, "a discounted reward"),
        (last_reward_only, "two states ahead"),
        (inverted_ratio, "another policy's episodes"),
    ],
)
def test_a_wrong_prediction_is_found(prediction, fault, monkeypatch):
    monkeypatch.setattr("mcframe.testing.conformance.LONG", 2000)
    with pytest.raises(AssertionError, match=fault):
        check_plugin(Algorithm("x", prediction, control=False, compiled=False))


@pytest.mark.parametrize("name", ["td0", "reinforce", "thompson"])
def test_predictions_and_policy_types_with_a_memory_conform(name):
    check_plugin(name)
