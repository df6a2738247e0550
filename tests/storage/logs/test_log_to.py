import itertools
import signal

import pandas as pd
import pytest

import mcframe
from mcframe import InputError, Log, evaluate, run
from tests.support import played, started, wait_until

COIN = mcframe.Model.from_outcomes(
    {"a": {"stop": [(1, "end", 1)], "go": [(0.5, "a", 1), (0.5, "end", 3)]}, "end": {}},
    gamma=1,
    start="a",
)


def pole(state, push, rng):
    state += push + rng.normal(0, 0.1)
    return state, 1 - abs(state), abs(state) > 1


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_a_log_gives_the_estimates_of_the_run_that_wrote_it(suffix):
    live = evaluate(COIN, "uniform", episodes=300, log_to=f"log.{suffix}")
    read = evaluate(f"log:log.{suffix}", "logged")
    assert read.estimates[0] == pytest.approx(live.estimates[0], abs=1e-12)
    assert (read.episodes, read.steps) == (live.episodes, live.steps)


def test_a_run_writes_each_step_with_the_chance_that_it_had_then():
    settings = {"algo": "egreedy", "episodes": 30, "epsilon": 0.2, "interpret": True}
    result = run(COIN, log_to="log.csv", **settings)
    assert result.q[0] == pytest.approx(run(COIN, **settings).q[0])
    table, chances, expected = pd.read_csv("log.csv"), [0.5, 0.5], []
    for steps, after in played(COIN, **settings):
        expected += [[COIN.actions[a], reward, chances[a]] for _, a, reward in steps]
        chances = after.policy[0]
    assert table[["action", "reward", "probability"]].to_numpy().tolist() == expected


def test_a_policy_from_a_log_of_floats_acts_in_its_world():
    world = mcframe.Simulator(pole, actions=[-0.3, 0.3], start=0.0, gamma=0.9, limit=30, bins=8)
    logged = evaluate(world, "uniform", episodes=10, log_to="log.csv", interpret=True)
    assert pd.read_csv("log.csv").state.nunique() > 100
    result = run(Log("log.csv", gamma=0.9))
    assert [result.act(state) for state in (-0.6, 0.6)] == [0.3, -0.3]
    assert evaluate(world, result, episodes=50, interpret=True).start_value > logged.start_value


def test_a_policy_from_a_log_finds_an_environments_actions_by_name():
    evaluate("gym:CartPole-v1", "uniform", episodes=40, log_to="log.csv")
    result = run(
        "log:log.csv",
    )
    # Always pushing one way earns 9.4.
    assert evaluate("gym:CartPole-v1", result, episodes=20, interpret=True).start_value > 15


def test_it_needs_a_budget_and_a_file_of_its_own():
    with pytest.raises(InputError, match="needs --steps or --episodes"):
        run(COIN, log_to="log.csv")
    with pytest.raises(InputError, match="different files"):
        run(COIN, steps=10, log_to="log.csv", out="log.csv")


def test_a_failing_world_keeps_the_finished_episodes(tmp_path):
    episodes = itertools.count()

    def step(state, action, rng):
        if state == 1 and any(tmp_path.iterdir()) and next(episodes) == 20:
            raise RuntimeError("broken")
        return state + 1, 1.0, state == 2

    world = mcframe.load_world(mcframe.Simulator(step, actions=[0, 1], start=0, gamma=1))
    with pytest.raises(InputError, match="broken"):
        run(world, algo="egreedy", episodes=100, log_to="log.parquet")
    found = evaluate("log:log.parquet", "logged")
    assert (found.episodes, found.start_value) == (20, 3)


def test_a_killed_run_leaves_whole_episodes(tmp_path):
    with started("run book-5x5 --algo egreedy --steps 100000000 --log-to log.csv") as running:
        path = tmp_path / "log.csv"
        wait_until(lambda: path.exists() and path.stat().st_size > 200_000)
        running.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
    episodes = mcframe.load_world("log:log.csv", gamma=0.9).model.episodes
    assert len(episodes) > 10
    assert len(set(episodes.lengths)) == 1
