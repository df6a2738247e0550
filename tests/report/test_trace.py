from pathlib import Path

import pytest

import mcframe
from tests.support import numbers_of


def test_it_reads_like_the_worked_example(cli):
    Path("pi0").write_text("^v>\n>vv\n>>o")
    out = cli(
        "run book-3x3 --algo basic --initial-policy pi0 --rollouts 1 --length 200 --textbook",
        "--trace",
    ).out
    assert "s1 →a2→ s2 →a3→ s5 →a3→ s8 →a2→ s9 →a5→ s9" in out
    assert "g = 0 + γ(0) + γ²(0) + γ³(1) + γ⁴(1) + … = 7.29" in out
    for action, value in enumerate([-10, 7.29, 7.29, -10, -9], 1):
        assert f"q(s1,a{action}) from 0 to {value} (1 sample)" in out
    assert "s3 from a2 to a3" in out


@pytest.mark.parametrize("algo", ["basic", "egreedy", "sarsa"])
def test_it_is_the_real_run(algo, cli):
    plain, traced = (mcframe.run("russell-4x3", algo=algo, steps=90_000, trace=n) for n in (0, 3))
    assert numbers_of(plain) == {k: v for k, v in numbers_of(traced).items() if k != "trace"}
    assert len(traced.trace) == 3
    assert "Policy" in cli(f"run russell-4x3 --steps 20000 --trace --algo {algo}").out


def test_the_first_episodes_returns_are_the_first_action_values():
    [first] = mcframe.run("book-3x3", visit="first", steps=500, trace=1).trace
    [path] = first.paths
    taken = path.is_sample.nonzero()
    assert first.after.q[path.states[taken], path.actions[taken]] == pytest.approx(
        path.returns[taken]
    )
    assert first.after.visits.sum() == path.is_sample.sum() > 1


def test_policy_iteration_round_by_round(cli):
    found = cli("solve book-3x3 --trace --json").json
    first, *_, last = found["trace"]
    assert first["values"] == pytest.approx(mcframe.evaluate("book-3x3", "uniform").values)
    assert last["values"] == pytest.approx(found["values"])
    shown = cli("solve book-3x3 --trace").words
    assert "s3 from uniform to a4" in shown
    assert "s9 (3,3) 8.00 8.00 8.00 9.00 10.00* Policy: no change. The policy is greedy" in shown
    short = cli("solve book-3x3 --traced 1").words
    assert "More iterations follow" in short
    assert "Iteration 2" not in short
    assert cli("solve book-3x3 --trace --horizon 3").status == 2


@pytest.mark.parametrize("world", ["book-3x3", "blackjack"])
def test_every_field_of_a_solution_is_an_attribute(world):
    solution = mcframe.solve(world, trace=1)
    found = solution.to_dict()
    assert all(hasattr(solution, name) for name in found)
    for name in ("states", "actions", "gamma", "start_value"):
        assert getattr(solution, name) == found[name]
    assert solution.start_value == pytest.approx(solution.values @ solution.world.model.start)
