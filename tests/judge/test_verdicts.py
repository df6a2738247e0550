import pytest

import mcframe
from mcframe.judge.exact.grading import Grader

CORRIDOR = "gamma 0.9\nactions left right\ntile G reward 1 terminal\nmap\n" + "." * 12 + "G"


@pytest.mark.parametrize(
    ("world", "settings", "words"),
    [
        ("book-5x5", {"episodes": 10}, "pairs never visited"),
        (CORRIDOR, {"length": 3, "tail": 0, "steps": 10**5}, "episodes cut before any reward"),
        ("frozen-lake", {"episodes": 200}, "too few samples"),
        ("book-5x5", {"textbook": True, "steps": 10**5}, "plain means never forget"),
        ("book-5x5", {"algo": "basic", "episodes": 10}, "before its first improvement"),
        ("book-5x5", {"algo": "egreedy", "epsilon": 0.5, "steps": 10**7}, "ε itself"),
    ],
)
def test_a_run_that_fell_short_names_the_cause(world, settings, words):
    result = mcframe.run(world, **settings)
    assert result.exact.gap > 0
    assert any(words in note for note in result.notes)


def test_states_that_no_start_reaches_are_told_apart():
    result = mcframe.run("cliff", algo="qlearning", epsilon=0.5, alpha=1, steps=10**6)
    assert result.verdict.startswith("Optimal in all 37 states that a start can reach.")
    assert "only exploring starts can learn" in result.verdict


def test_a_policy_that_never_ends_has_no_finite_gap():
    found = mcframe.run("windy", episodes=1).to_dict()
    assert found["exact"]["gap"] is None
    assert found["exact"]["unbounded_states"]
    assert "may never end" in found["verdict"]


def test_soft_gap_is_against_the_best_policy_of_the_last_epsilon():
    result = mcframe.run("book-5x5", algo="egreedy", epsilon=0.2, steps=20_000)
    best = mcframe.solve("book-5x5", epsilon=0.2).values
    earned = mcframe.evaluate("book-5x5", result.policy).values
    assert result.exact.soft_gap == pytest.approx((best - earned).mean())
    assert "soft_gap" not in mcframe.run("book-5x5", steps=100).to_dict()["exact"]


def test_an_unbounded_world_is_learned_but_not_graded():
    result = mcframe.run(mcframe.load_world("book-3x3", gamma=1), steps=100)
    assert result.exact is None
    assert "aren't finite" in result.verdict


def test_a_huge_world_is_graded_only_on_request(monkeypatch):
    monkeypatch.setattr("mcframe.judge.verdict.GRADED_STATES", 5)
    assert "Add --exact" in mcframe.run("book-3x3", steps=100).verdict
    assert mcframe.run("book-3x3", steps=100, exact=True).exact is not None


def test_ctrl_c_while_grading_keeps_what_was_learned(monkeypatch):
    def press(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("mcframe.judge.verdict.Grader", press)
    with pytest.raises(mcframe.Interrupted) as caught:
        mcframe.run("book-3x3", steps=100)
    assert caught.value.result.visits.any()


def codes(result):
    return result.to_dict()["codes"]


def test_a_verdict_leads_with_the_share_that_is_earned():
    result = mcframe.run("frozen-lake", steps=10**4)
    share = 100 * result.exact.values[0] / result.exact.optimal_values[0]
    assert f"earns {share:.3g}% of the best possible" in str(result.findings.verdict[0])


def test_near_ties_need_chance():
    assert "near-tie" in mcframe.run("gambler", steps=10**6).verdict
    assert "wrong-actions" in codes(mcframe.run("book-5x5", steps=5000))["verdict"]


def test_the_deviation_of_a_return_is_that_of_a_coin():
    # Bold play from 50 wins 1 with chance 0.4.
    deviations = Grader(mcframe.load_world("gambler").model).deviations()
    assert deviations[50] == pytest.approx((0.4 * 0.6) ** 0.5)


@pytest.mark.parametrize(
    ("world", "settings", "code"),
    [
        ("book-5x5", {"tail": 9000, "steps": 10**6}, "tail-ate-budget"),
        (
            "racetrack-left",
            {"algo": "offpolicy", "initial_q": 0, "steps": 10**6},
            "initial-q-loops",
        ),
        ("cliff", {"algo": "offpolicy", "steps": 10**6}, "greedy-ends-only"),
    ],
)
def test_the_real_cause_is_the_only_one(world, settings, code):
    assert codes(mcframe.run(world, **settings))["notes"] == [code]


def test_a_route_that_epsilon_greedy_cannot_find_is_called_that():
    result = mcframe.run("cliff", algo="egreedy", policy="decay", steps=10**7)
    assert codes(result)["notes"] == ["route-untried", "beyond-epsilon"]
    assert result.findings.notes[1].values["tries"] == (4 / 0.001) ** 2


def test_what_a_policy_earns_is_its_own_value_and_no_difference_of_two():
    """It never arrives, so it earns exactly 0, where v* less the gap is only near that."""
    rows = "\n".join(["S" + "." * 39, *["." * 40] * 38, "." * 39 + "G"])
    result = mcframe.run(f"tile G reward 1 terminal\nmap\n{rows}", steps=9999)
    assert result.findings.verdict[0].values["earns"].values["earned"] == 0


def test_each_field_of_a_runs_json_is_an_attribute():
    result = mcframe.run("book-3x3", steps=9, interpret=True)
    printed = result.to_dict()
    assert [name for name in printed if not hasattr(result, name)] == []
    for name in ("format", "gamma", "states", "actions", "codes"):
        assert getattr(result, name) == printed[name]
