import numpy as np
import pytest

import mcframe
from mcframe.api.preparing import prepare
from mcframe.api.runner import Runner
from mcframe.learn.driver import Watcher
from mcframe.plugin import Algorithm
from mcframe.plugin.registry import installed
from tests.support import chain, played

SIXTHS = np.arange(1, 6) / 6
SKEWED = np.tile([0.4, 0.2, 0.2, 0.2], (11, 1)) * mcframe.load_world("russell-4x3").model.available


@pytest.mark.parametrize(("algo", "n"), [("td0", 1), ("tdn", 1), ("tdn", 3)])
@pytest.mark.parametrize("behavior", [None, SKEWED], ids=["on", "off"])
def test_td_against_its_pseudocode(algo, n, behavior):
    world = mcframe.load_world("russell-4x3", gamma=0.9)
    v = np.where(world.model.terminal, 0, 0.5)
    asked = {"algo": algo, "alpha": 0.2, "initial_v": 0.5, "n": n if algo == "tdn" else None}
    asked |= {"evaluate": "uniform", "behavior": behavior, "length": 5000, "interpret": True}
    for episode, snapshot in played(world, **asked, episodes=3):
        for t, (state, _, _) in enumerate(episode):
            ahead = episode[t : t + n]
            g = sum(0.9**k * reward for k, (_, _, reward) in enumerate(ahead))
            g += 0.9**n * v[episode[t + n][0]] if t + n < len(episode) else 0
            ratio = 1 if behavior is None else np.prod([0.25 / SKEWED[s, a] for s, a, _ in ahead])
            v[state] += 0.2 * ratio * (g - v[state])
        assert snapshot.v == pytest.approx(v)


def test_constant_alpha_monte_carlo_against_its_pseudocode():
    v = np.array([0, *[0.5] * 5, 0])
    asked = {"evaluate": "uniform", "alpha": 0.1, "initial_v": 0.5, "visit": "every", "start": "C"}
    for episode, snapshot in played("random-walk", **asked, episodes=20, interpret=True):
        for state, _, _ in episode:
            v[state] += 0.1 * (episode[-1][2] - v[state])
        assert snapshot.v == pytest.approx(v)


def test_example_6_2_td_is_nearer_than_monte_carlo_at_100_episodes():
    def errors(**method):
        asked = {"episodes": 100, "start": "C", "initial_v": 0.5, "interpret": True, **method}
        runs = [mcframe.evaluate("random-walk", "uniform", **asked, seed=s) for s in range(20)]
        return np.array([np.sqrt(np.mean((run.estimates[1:-1] - SIXTHS) ** 2)) for run in runs])

    lead = errors(visit="every", alpha=0.03) - errors(algo="td0", alpha=0.05)
    assert lead.mean() > 3 * lead.std(ddof=1) / np.sqrt(len(lead))


def test_a_plugin_may_write_v_itself():
    def td(run):
        state = run.begin()
        while not run.over:
            reward, later = run.step(run.act(state))
            run.v[state] += 0.5 * (reward + run.v[later] - run.v[state])
            state = later

    algo = Algorithm("mine", td, control=False, visit=None)
    found = mcframe.evaluate(chain([1, 2, 0]), "uniform", algo=algo, episodes=100)
    assert found.estimates == pytest.approx([3, 2, 0, 0])
    assert found.visits[:, 0].tolist() == [100, 200, 300, 0]
    assert np.isnan(found.standard_errors[:3]).all()
    assert found.codes["notes"] == ["errors-unknown"]


def reads_q(run):
    run.average(0, run.q[run.rollout() - 1, 0])


@pytest.mark.parametrize(
    ("function", "fault"),
    [
        (reads_q, "`run.q` means nothing in a prediction"),
        (lambda run: run.best[0], "`run.best` means nothing"),
        (lambda run: run.update(0, 0, 1.0), "means nothing in a prediction"),
        (lambda run: run.assign(0, 0, 1.0), "means nothing in a prediction"),
        (lambda run: run.nudge(0, 0, 1.0), "means nothing in a prediction"),
        (lambda run: run.forget(), "means nothing in a prediction"),
        (lambda run: run.policy_changed(), "means nothing in a prediction"),
        (lambda run: (run.rollout(), run.v.fill(np.nan)), "finite"),
    ],
)
def test_what_means_nothing_in_a_prediction_is_an_error(function, fault):
    algo = Algorithm("x", function, control=False, compiled=function is reads_q)
    with pytest.raises(mcframe.InputError, match=fault):
        mcframe.evaluate(chain([1]), "uniform", algo=algo, episodes=1)


def test_control_and_prediction_refuse_each_others_things():
    with pytest.raises(mcframe.InputError, match="only in a prediction"):
        mcframe.run(chain([1]), algo=Algorithm("x", lambda run: run.v[0], compiled=False))
    with pytest.raises(mcframe.InputError, match="learns no policy"):
        mcframe.run(chain([1]), algo="td0")
    with pytest.raises(mcframe.InputError, match="doesn't take --initial-v"):
        mcframe.run(chain([1]), initial_v=1)
    with pytest.raises(mcframe.InputError, match="has no prediction"):
        mcframe.evaluate(chain([1]), "uniform", algo="es", episodes=1)


def test_what_would_bias_the_estimates_is_refused():
    def on_policy_only(run):
        run.average(0, run.rewards[: run.rollout()].sum())

    asked = {"behavior": SKEWED, "episodes": 2, "interpret": True}
    for more, cause in [
        ({"algo": "tdn", "alpha": 1}, "Lower --alpha"),
        ({"algo": Algorithm("x", on_policy_only, control=False)}, "never asks for run.target"),
    ]:
        with pytest.raises(mcframe.InputError, match=cause):
            mcframe.evaluate("russell-4x3", "uniform", **asked, **more)


v = 0.0


def with_a_global_named_v(run):
    run.average(0, v + run.rewards[: run.rollout()].sum())


def with_a_hidden_estimate(run):
    steps = run.rollout()
    run.average(0, run.rewards[0] + (run.v[run.states[1]] if steps > 1 else 0.0))


@pytest.mark.slow
def test_only_a_real_use_of_estimates_costs_the_standard_errors():
    def errors(function):
        algo = Algorithm("x", function, control=False)
        return mcframe.evaluate("random-walk", "uniform", algo=algo, episodes=50).standard_errors

    assert (errors(with_a_global_named_v)[1:-1] > 0).all()
    assert np.isnan(errors(with_a_hidden_estimate)[1:-1]).all()


def test_a_history_by_episode(cli):
    command = "evaluate random-walk uniform --algo td0 --alpha 0.1 --initial-v 0.5 --start C"
    found = cli(f"{command} --episodes 30 --record-every 10 --interpret --json").json
    early = cli(f"{command} --episodes 10 --interpret --json").json
    assert [shot["episodes"] for shot in found["history"]] == [10, 20, 30]
    assert found["history"][0]["values"] == early["estimates"]
    assert found["history"][-1]["total_reward"] == sum(found["returns"])


def test_a_prediction_is_a_job_like_any_other():
    world, asked = mcframe.load_world("russell-4x3"), {"episodes": 3, "interpret": True}
    jobs = [
        prepare(world, {"evaluate": "uniform", **asked, **more}, installed())
        for more in ({}, {"behavior": SKEWED}, {"sampling": "ordinary"}, {"epsilon": 0.5})
    ]
    assert len({job.key for job in jobs}) == 4
    assert "algorithm mc" in jobs[0].built_in
    alone = mcframe.evaluate(world, "uniform", **asked)
    assert Runner(jobs[0]).learn(Watcher()).values == pytest.approx(alone.estimates)
