import zipfile
from pathlib import Path

import numpy as np
import pytest

import mcframe
from mcframe import InputError, Log, evaluate, run
from mcframe.plugin import Algorithm
from tests.judge.logged.samples import clinic, codes, covers, table_of, two_steps
from tests.support import gambler


def test_it_takes_a_clearly_better_action():
    result = run(Log(two_steps(900)))
    assert [result.act(state) for state in "ab"] == ["right", "right"]
    assert (result.episodes, result.estimate.episodes) == (600, 300)
    assert result.estimate.value == pytest.approx(3, abs=0.25)
    assert result.estimate.logged_value == pytest.approx(0.9, abs=0.25)


def test_it_keeps_to_the_logged_policy_where_nothing_is_better():
    result = run(Log(two_steps(300).assign(reward=1)))
    assert result.policy.tolist() == [[0.7, 0.3]] * 2
    assert "kept-logged" in codes(result)
    share = np.mean([result.act("a") == "right" for _ in range(2000)])
    assert share == pytest.approx(0.3, abs=0.04)


def test_one_lucky_try_changes_nothing():
    table = table_of([[("a", "usual", n % 2)] for n in range(99)] + [[("a", "rare", 5)]])
    assert run(Log(table), exact=False).policy.tolist() == [[0.01, 0.99]]


def test_the_estimate_is_not_flattered_by_what_was_learned():
    """Every action is worth 0, and the best of 20 looks good in the episodes that chose it."""
    rng = np.random.default_rng(0)
    table = {"state": np.arange(9000) % 15, "action": rng.integers(0, 20, 9000)}
    log = Log(table | {"reward": rng.normal(size=9000)}, episode="row")
    result = run(log, algo="offpolicy", episodes=6000, interpret=True)
    assert result.values.mean() > 0.3
    assert abs(result.estimate.value) < 0.2


def test_a_kept_policy_is_judged_though_held_out_episodes_miss_its_actions():
    rng = np.random.default_rng(0)
    table = {"state": np.arange(600) % 50, "action": rng.integers(0, 4, 600)}
    estimate = run(Log(table | {"reward": rng.random(600)}, episode="row")).estimate
    assert estimate.value == pytest.approx(estimate.logged_value, abs=0.02)
    assert covers(estimate.interval, 0.5)


def test_a_rare_reward_widens_the_estimate_wherever_it_fell():
    table = table_of([[("a", "go", 1000 * (n == 0))] for n in range(90)])
    assert all(run(Log(table), seed=seed).estimate.interval[1] > 11 for seed in range(5))


def test_states_that_hide_something_need_probabilities_for_a_change():
    table = two_steps(4000, has_memory=True)
    assert run(Log(table)).policy.tolist() == [[0, 1]] * 2
    assert "kept-logged-hidden" in codes(run(Log(table, probability="none")))


def test_a_bin_does_not_make_a_treatment_look_harmful():
    """In a single bin, the treated are sicker, and earn less by 0.57."""
    result = run(Log(clinic(5000), state="risk", episode="row"), bins=1)
    assert result.policy[0, 0] > 0.4


@pytest.mark.parametrize("algo", ["offpolicy", "qlearning"])
def test_replay_finds_the_optimal_values(algo):
    table = two_steps(300)
    table["reward"] = (table.action == "right") * table.state.map({"a": 1, "b": 2})
    result = run(Log(table), algo=algo, episodes=4000, interpret=True)
    assert result.q == pytest.approx(np.array([[2, 3], [0, 2]]), abs=0.02)
    assert result.estimate.value == pytest.approx(3)


def test_compiled_replay_gives_the_interpreted_numbers():
    log = Log(two_steps(60))
    q = [run(log, algo="qlearning", episodes=200, interpret=flag).q for flag in (False, True)]
    assert q[0] == pytest.approx(q[1])


def test_the_policy_is_never_written_over_a_log_or_a_run():
    two_steps(30).to_csv(path := Path("log.csv"))
    before = path.read_bytes()
    with pytest.raises(InputError, match="is left as it is"):
        run("log:log.csv", policy_out=path)
    assert path.read_bytes() == before
    with pytest.raises(InputError, match="a file of its own"):
        run("log:log.csv", out="both.csv", policy_out="both.csv")
    with pytest.raises(InputError, match="is left as it is"):
        run("book-3x3", steps=9, exact=False, log_to="new.csv", policy_out="new.csv")
    assert Path("new.csv").read_text().startswith("episode,")


def test_a_saved_run_acts_and_holds_no_rows(cli):
    clinic(3000).to_parquet("ward.parquet")
    named = "--set", "state = risk", "--set", "episode = row"
    found = cli(
        "run log:ward.parquet --json --out r.mc --policy-out p.csv --html r.html", *named
    ).json
    loaded = mcframe.load("r.mc")
    assert [loaded.act(risk) for risk in (0.5, 7.0)] == ["treat", "treat"]
    assert loaded.estimate.logged_value == found["estimate"]["logged_value"]
    with zipfile.ZipFile("r.mc") as archive:
        arrays = [np.load(archive.open(name)) for name in archive.namelist() if ".npy" in name]
    assert max(array.size for array in arrays) < 300
    by_run, by_table = (
        cli(f"evaluate log:ward.parquet {policy} --json", *named).json["start_value"]
        for policy in ("r.mc", "p.csv")
    )
    assert by_run == pytest.approx(by_table)
    assert "that nothing was learned from" in cli("show r.mc").words
    with pytest.raises(InputError, match="learned from a log"):
        mcframe.resume("r.mc")


def test_a_state_may_be_a_row_with_named_columns():
    table = clinic(3000)
    table["reward"] = 1.0 * ((table.action == "treat") == (table.risk > 0.5))
    result = run(Log(table, state=["risk", "age"], episode="row"))
    assert result.act((0.1, 80)) == result.act({"age": 80, "risk": 0.1}) == "wait"
    assert result.act(table[table.risk > 0.9].iloc[0]) == "treat"


def recorded(world):
    """`make_env` calls states and actions by their numbers from 0."""
    env, rng = mcframe.record(mcframe.make_env(world), "log.jsonl"), np.random.default_rng(0)
    for seed in range(1500):
        info, is_over = env.reset(seed=seed)[1], False
        while not is_over:
            _, _, is_over, _, info = env.step(rng.choice(np.flatnonzero(info["action_mask"])))
    env.close()
    return "log:log.jsonl"


def test_a_worlds_policy_is_valued_in_a_log_that_counts_from_0():
    best = mcframe.solve(world := gambler(goal=4, heads=0.9))
    assert evaluate(recorded(world), best).start_value == pytest.approx(best.start_value, abs=0.02)


def test_a_policy_from_such_a_log_is_valued_in_the_world():
    moves = (
        {"low": [(1, "b", 0)], "high": [(1, "b", 1)]},
        {"low": [(1, "c", 2)], "high": [(1, "c", 0)]},
    )
    world = mcframe.Model.from_outcomes(
        dict(zip("abc", [*moves, {}], strict=True)), gamma=1, start="a"
    )
    assert evaluate(world, run(recorded(world))).start_value == 3
    # In the state that this log lacks, it takes the first action.
    assert evaluate(world, run(Log(table_of([[("a", "high", 1)]])))).start_value == 3


def test_a_plugin_replays_the_log_unless_it_chooses():
    def follow(run):
        g = 0.0
        for t in reversed(range(run.rollout())):
            g = run.gamma * g + run.rewards[t]
            run.average(t, g)
        run.improve()

    def choose(run):
        run.rollout(0, 0)

    table = two_steps(50)
    settings = {"exact": False, "episodes": 50, "interpret": True, "average": "mean"}
    result = run(Log(table), algo=Algorithm("follow", follow, "Follows"), **settings)
    assert result.q[1] == pytest.approx(table[1::2].groupby("action").reward.mean().to_numpy())
    with pytest.raises(InputError, match="chooses its own starts"):
        run(Log(table), algo=Algorithm("choose", choose, "Chooses"), **settings)
