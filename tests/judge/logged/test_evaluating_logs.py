import numpy as np
import pytest

import mcframe
from mcframe import InputError, Log, evaluate
from tests.judge.logged.samples import clinic, codes, covers, table_of, two_steps
from tests.support import panel

RIGHT = {"a": "right", "b": "right"}
ESTIMATORS = ["model", "ordinary", "weighted", "per-decision", "doubly-robust"]


def test_first_visit_and_every_visit_means():
    # With γ = 0.5, the returns are 3, 4, 4 and then 4, 8.
    episodes = [[("a", 0, 1), ("b", 0, 2), ("a", 0, 4)], [("b", 0, 0), ("a", 0, 8)]]
    log = Log(table_of(episodes), gamma=0.5)
    first, every = evaluate(log, "logged"), evaluate(log, "logged", visit="every")
    assert first.estimates.tolist() == [5.5, 4]
    assert every.estimates.tolist() == [5, 4]
    assert first.standard_errors.tolist() == [2.5, 0]
    assert (first.start_value, first.start_interval) == (3.5, None)
    assert evaluate(log, "logged", start="b").start_value == 4


def test_a_cut_episode_is_not_read_as_ended():
    table = table_of([[("a", 0, 1)] * 3] * 20).assign(terminated=False)
    with pytest.raises(InputError, match="needs a discount"):
        evaluate(Log(table), "logged")
    for policy in "logged", "uniform":
        assert evaluate(Log(table, gamma=0.9), policy).start_value == pytest.approx(10)


def test_importance_sampling_follows_its_definitions():
    table, target = two_steps(300), {"left": 0.4, "right": 0.6}
    ratios = (table.action.map(target) / table.probability).to_numpy().reshape(-1, 2).cumprod(1)
    paid = table.reward.to_numpy().reshape(-1, 2) * [1, 0.9]
    expected = {
        "ordinary": (ratios[:, 1] * paid.sum(1)).mean(),
        "weighted": np.average(paid.sum(1), weights=ratios[:, 1]),
        "per-decision": (ratios * paid).sum(1).mean(),
    }
    for algo, value in expected.items():
        found = evaluate(Log(table, gamma=0.9), {"*": target}, algo=algo)
        assert found.start_value == pytest.approx(value)


@pytest.mark.parametrize("probability", [None, "none"])
@pytest.mark.parametrize("algo", ESTIMATORS)
def test_each_estimator_covers(algo, probability):
    logs = [Log(two_steps(600, seed), probability=probability) for seed in range(20)]
    intervals = [evaluate(log, RIGHT, algo=algo).start_interval for log in logs]
    assert sum(covers(interval, 3) for interval in intervals) >= 17
    assert np.median(np.diff(intervals)) < (0.3 if algo == "model" else 2)


def test_the_interval_is_as_wide_as_the_data_supports():
    # Each of two means of 0.3n rewards has the variance 0.25 / 0.3n.
    low, high = evaluate(Log(two_steps(20_000), probability="none"), RIGHT).start_interval
    assert high - low == pytest.approx(2 * 1.96 * np.sqrt(2 * 0.25 / 6000), rel=0.05)


def test_states_that_hide_something_get_weights_or_no_answer():
    table = two_steps(3000, has_memory=True)
    found = evaluate(Log(table), RIGHT)
    assert found.settings["algo"] == "doubly-robust"
    assert found.start_value == pytest.approx(3, abs=0.3)
    blind = Log(table, probability="none")
    assert evaluate(blind, RIGHT).start_value is None
    assert "states aren't complete" in evaluate(blind, RIGHT).verdict
    assert evaluate(blind, RIGHT, algo="model").start_value == pytest.approx(1.6, abs=0.15)


def test_an_interval_allows_for_what_bins_merge():
    log = Log(clinic(5000), state="risk", episode="row")
    coarse = evaluate(log, lambda risk: "treat", bins=3)
    assert coarse.start_value < -1.55
    assert covers(coarse.start_interval, -1.5)
    assert evaluate(log, lambda risk: "treat").start_value == pytest.approx(-1.5, abs=0.05)
    with pytest.raises(InputError, match="different ways within one bin"):
        evaluate(log, lambda risk: "treat" if risk > 0.5 else "wait", bins=3)


def test_a_small_log_gets_few_bins():
    log = Log(clinic(1000), state="risk, age", episode="row")
    assert mcframe.load_world(log).model.n_states == 9
    assert covers(evaluate(log, "uniform").start_interval, -1.75)


def test_no_value_for_an_action_that_was_never_tried():
    table = two_steps(200).query("state == 'a' or action == 'left'").assign(terminated=None)
    found = evaluate(Log(table.drop(columns="terminated"), ends="real"), RIGHT)
    assert (found.start_value, found.start_interval) == (None, None)
    assert "right in b" in found.verdict
    assert "jump in a" in evaluate(Log(two_steps(200)), {"*": "jump"}).verdict


def test_no_value_where_the_weights_collapse():
    actions = np.random.default_rng(0).integers(0, 2, (100, 30))
    table = table_of([[(0, a, a) for a in row] for row in actions], probability=0.5)
    found = evaluate(Log(table), {0: 1}, algo="ordinary")
    assert (found.start_value, codes(found)) == (None, ["no-value-weights"])


def test_a_difference_is_from_the_same_episodes():
    found = evaluate(Log(two_steps(2000)), RIGHT, against="logged")
    assert found.difference == pytest.approx(3 - 0.9, abs=0.1)
    assert found.difference_interval[0] > 1.9


def test_the_command_takes_a_file_for_each(cli, tmp_path):
    two_steps(2000).to_csv("log.csv")
    (tmp_path / "right.csv").write_text("state,action\na,right\nb,right\n")
    found = cli("evaluate log:log.csv right.csv --json --plot p.png --html p.html").json
    assert found["start_value"] == pytest.approx(evaluate("log:log.csv", RIGHT).start_value)
    assert found["start_value"] == pytest.approx(3, abs=0.1)
    assert "takes the states to be complete" in (tmp_path / "p.html").read_text(encoding="utf-8")
    [checked] = cli("check log:log.csv --json").json["worlds"]
    assert (checked["episodes"], checked["lengths"]["max"]) == (2000, 2)
    assert np.sum(checked["visits"], axis=1).tolist() == [2000, 2000]
    assert panel(mcframe.load_world("log:log.csv").plot(), "Samples").has_data()
    assert "It covers 4 of 4 pairs" in cli("check log:log.csv").words


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("evaluate log:log.csv uniform --episodes 5", "--episodes has no use here"),
        ("evaluate log:log.csv uniform --algo td", "is one of model"),
        ("evaluate log:log.csv logged --start b", "in which some episode began"),
        ("evaluate log.csv uniform", "log:log.csv"),
        ("evaluate log:log.csv logged --paths 2", "is a log"),
        ("solve log:log.csv", "is a log"),
        ("compare log:log.csv", "is a log"),
        ("run log:log.csv --steps 9 --log-to other.csv", "is a log"),
        ("run log:log.csv --epsilon 0.2", "--epsilon has no use here"),
        ("run log:log.csv --algo es", "chooses where its episodes start"),
        ("run log:log.csv --algo sarsa", "choose one of these: safe, offpolicy, qlearning"),
    ],
)
def test_what_a_log_cannot_do_is_refused(cli, command, said):
    two_steps(20).to_csv("log.csv", index=False)
    done = cli(command)
    assert done.status == 2
    assert said in " ".join(done.err.split())
