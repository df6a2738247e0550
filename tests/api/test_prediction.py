import numpy as np
import pytest

import mcframe
from tests.support import chain, played

EXAMPLE_5_5 = mcframe.Model.from_outcomes(
    {0: {"left": [(0.9, 0, 0), (0.1, 0, 1, True)], "right": [(1, 0, 0, True)]}}, gamma=1
)


@pytest.mark.parametrize("visit", ["initial", "first", "every"])
@pytest.mark.slow
def test_95_percent_intervals_cover_95_percent(visit):
    seeds, world = 200, mcframe.load_world("russell-4x3")
    runs = [
        mcframe.evaluate(world, "uniform", episodes=300, visit=visit, seed=s) for s in range(seeds)
    ]
    live = ~runs[0].world.model.terminal
    covered = [
        (np.abs(r.estimates - r.values) <= 1.96 * r.standard_errors)[live].mean() for r in runs
    ]
    # States share episodes, so the seeds are the independent samples.
    assert np.mean(covered) == pytest.approx(0.95, abs=3 * np.std(covered, ddof=1) / np.sqrt(seeds))


def test_first_visit_is_by_state_not_by_pair():
    loop = mcframe.Model.from_outcomes({0: {"a": [(1, 0, 1)], "b": [(1, 0, 1)]}}, gamma=0.9)
    found = mcframe.evaluate(loop, "uniform", episodes=20, length=10, tail=0)
    assert found.visits.sum() == 20
    assert (found.estimates[0], found.standard_errors[0]) == pytest.approx((6.5132, 0), abs=5e-5)


def test_episodes_count_from_each_state_or_from_the_start():
    everywhere = mcframe.evaluate(chain([1, 2]), "uniform", episodes=5)
    assert (everywhere.episodes, everywhere.visits[:, 0].tolist()) == (10, [5, 10, 0])
    late = mcframe.evaluate(chain([1, 2]), "uniform", episodes=5, start="s2").to_dict()
    assert (late["episodes"], late["estimates"], late["standard_errors"]) == (
        5,
        [None, 2, 0],
        [None, 0, 0],
    )


def test_a_start_pair_estimates_q_and_leaves_v_unbiased():
    found = mcframe.evaluate(
        "russell-4x3", "uniform", episodes=20_000, start="s3,a2", visit="every"
    )
    estimate, error = found.pair_estimate
    assert estimate == pytest.approx(found.q[2, 1], abs=4 * error)
    assert found.estimates[2] == pytest.approx(found.values[2], abs=4 * found.standard_errors[2])


@pytest.mark.parametrize("sampling", ["weighted", "ordinary"])
def test_off_policy_prediction(sampling):
    best = mcframe.solve("russell-4x3").policy
    acting = mcframe.evaluate("russell-4x3", best, epsilon=0.2).policy
    found = mcframe.evaluate("russell-4x3", best, behavior=acting, sampling=sampling, episodes=5000)
    assert (np.abs(found.estimates - found.values) <= 4 * found.standard_errors).all()


def test_example_5_5_against_a_transcription_fed_the_same_episodes():
    def estimate(episodes, sampling):
        asked = {"behavior": "uniform", "episodes": episodes, "sampling": sampling, "seed": 1}
        return mcframe.evaluate(EXAMPLE_5_5, [[1, 0]], **asked).estimates[0]

    # A run that never improves follows the same behaviour with the same seed.
    watcher = mcframe.plugin.Algorithm("watch", lambda run: run.rollout(), compiled=False)
    episodes = [
        episode
        for episode, _ in played(EXAMPLE_5_5, algo=watcher, start="s1", episodes=2000, seed=1)
    ]
    ratios = np.array([2.0 ** len(e) * all(action == 0 for _, action, _ in e) for e in episodes])
    returns = np.array([sum(reward for _, _, reward in episode) for episode in episodes])
    first = int(np.flatnonzero(ratios)[0]) + 1
    for n in (first, 100, 2000):
        assert estimate(n, "ordinary") == pytest.approx((ratios * returns)[:n].mean())
        assert estimate(n, "weighted") == 1
    assert first == 1 or np.isnan(estimate(first - 1, "weighted"))


def test_a_behaviour_must_cover_the_policy():
    with pytest.raises(mcframe.InputError, match="never does"):
        mcframe.evaluate(EXAMPLE_5_5, [[1, 0]], behavior=[[0, 1]], episodes=1)


def test_errors_are_those_of_a_ratio_across_episodes():
    model = mcframe.Model.from_outcomes({0: {"go": [(0.7, 0, 1), (0.3, 0, 5, True)]}}, gamma=1)
    found = mcframe.evaluate(model, "uniform", episodes=40, visit="every", start="s1")
    watcher = mcframe.plugin.Algorithm("watch", lambda run: run.rollout(), compiled=False)
    n = np.array(
        [len(episode) for episode, _ in played(model, algo=watcher, episodes=40, start="s1")]
    )
    totals = 5 * n + n * (n - 1) / 2
    mean = totals.sum() / n.sum()
    error = np.std(totals - mean * n, ddof=1) / n.mean() / np.sqrt(40)
    assert (found.estimates[0], found.standard_errors[0]) == pytest.approx((mean, error))


def test_without_chance_no_interval_is_said_to_miss(cli):
    out = cli("evaluate book-3x3 --episodes 10", "^v>\n>vv\n>>o").out
    assert "All episodes gave the same return in 9 states" in out
    assert "95%" not in out
