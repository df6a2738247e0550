"""What is earned while learning, and going on with more budget."""

import shutil

import numpy as np
import pytest

import mcframe
from tests.support import ROOT, chain, numbers_of, played

SLOW = {"interpret": True}


@pytest.mark.parametrize("algo", ["es", "sarsa"])
def test_returns_totals_and_regret_against_the_episodes(algo):
    world = mcframe.load_world("russell-4x3", gamma=0.9)
    asked, best = {"algo": algo, "episodes": 12, "length": 9}, mcframe.solve(world).values
    episodes = [episode for episode, _ in played(world, **asked)]
    sums = [sum(reward for *_, reward in episode) for episode in episodes]
    regrets = [best[e[0][0]] - sum(0.9**t * r for t, (*_, r) in enumerate(e)) for e in episodes]
    result = mcframe.run(world, **asked, record_every=5, out="a.run")
    for found in (result, mcframe.load("a.run")):
        assert found.returns == pytest.approx(sums)
        assert [shot.episodes for shot in found.history] == [5, 10, 12]
        for shot in found.history:
            assert shot.total_reward == pytest.approx(sum(sums[: shot.episodes]))
            assert shot.regret == pytest.approx(sum(regrets[: shot.episodes]))


def test_past_the_limits(monkeypatch):
    monkeypatch.setattr("mcframe.learn.kernel.reward_totals.MOST_RETURNS", 3)
    monkeypatch.setattr("mcframe.learn.driver.MOST_RECORDED", 4)
    result = mcframe.run(chain([2]), steps=10, record_every=1, **SLOW)
    assert (result.returns.tolist(), result.total_reward) == ([2, 2, 2], 20)
    assert [shot.episodes for shot in result.history] == [1, 2, 3, 4, 10]
    assert "history-full" in result.to_dict()["codes"]["notes"]
    with pytest.raises(mcframe.InputError, match="Record less often"):
        mcframe.run(chain([2]), episodes=10, record_every=1, **SLOW)


@pytest.mark.parametrize(
    ("budget", "first", "total", "more"),
    [
        ("steps", 256, 900, {}),
        ("steps", 300, 900, {"algo": "reinforce"}),
        ("episodes", 4, 9, {"algo": "egreedy", "policy": "thompson", "record_every": 2}),
    ],
)
def test_more_budget_gives_the_numbers_of_one_run(budget, first, total, more, cli):
    mcframe.run("russell-4x3", **{budget: first}, **more, **SLOW, out="a.run")
    resumed = cli(f"run --resume a.run --{budget} {total} --json").json
    whole, saved = (
        mcframe.run("russell-4x3", **{budget: total}, **more, **SLOW),
        mcframe.load("a.run"),
    )
    assert numbers_of(resumed) == numbers_of(whole)
    assert np.array_equal(saved.returns, whole.returns)
    assert [(s.steps, s.regret) for s in saved.history] == [
        (s.steps, s.regret) for s in whole.history
    ]
    assert "already" in cli(f"run --resume a.run --{budget} 1").err


def test_a_schedule_follows_the_new_budget_and_says_so():
    mcframe.run("book-3x3", algo="egreedy", policy="decay", steps=200, out="a.run", **SLOW)
    assert "budget-changed" in mcframe.resume("a.run", steps=400).to_dict()["codes"]["notes"]


def test_a_run_of_the_first_release_has_its_tables_and_claims_no_totals():
    shutil.copytree(ROOT / "tests" / "promises" / "0.1", ".", dirs_exist_ok=True)
    old = mcframe.load("halfway.run")
    assert old.tables["best_return"].shape == old.q.shape
    resumed = mcframe.resume("halfway.run", plugins=["plugin.py"])
    assert np.isnan([old.total_reward, resumed.total_reward, resumed.regret]).all()
    assert np.isnan(resumed.returns[: old.episodes]).all()
    assert np.isfinite(resumed.returns[old.episodes :]).all()
    assert mcframe.load("halfway.run").steps == resumed.steps


def test_an_initial_q_from_an_array_or_a_file(cli):
    q = mcframe.solve("cliff").q
    warm = mcframe.run(
        "cliff", algo="qlearning", epsilon=0, initial_q=q, episodes=1, out="a.run", **SLOW
    )
    assert (warm.returns.tolist(), warm.regret) == ([-13], 0)
    assert mcframe.resume("a.run", episodes=2).returns.tolist() == [-13, -13]
    np.save("q.npy", q)
    command = "run cliff --algo qlearning --epsilon 0 --episodes 1 --interpret --json --initial-q"
    for file in ("a.run", "q.npy"):
        found = cli(command, file).json
        assert (found["total_reward"], found["settings"]["initial_q_file"]) == (-13, file)
    assert cli(command, "-1/2").json["settings"]["initial_q"] == -0.5
    for wrong in ("nan", "nothing", "1e300"):
        assert cli(command, wrong).status == 2
    with pytest.raises(mcframe.InputError, match="Its shape is"):
        mcframe.run("cliff", initial_q=q[:5])
