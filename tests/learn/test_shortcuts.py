"""The ways that large worlds are made quick must change no number."""

from types import SimpleNamespace

import numpy as np
import pytest

import mcframe
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.checkpoint import load_state, save_state
from mcframe.learn.kernel import estimates
from mcframe.learn.kernel.samplers import ModelSampler
from mcframe.worlds.world import known_model
from tests.support import learner_of, numbers_of


@pytest.mark.parametrize("world", ["racetrack-left", "blackjack", "frozen-lake", "gambler"])
def test_a_draw_on_either_side_of_each_bound_gives_its_outcome(world):
    model = known_model(mcframe.load_world(world))
    action_index, rng = ActionIndex(model.available), SimpleNamespace()
    sampler = ModelSampler(model, action_index, rng)
    pairs = np.argwhere(model.available)
    for state, action in pairs[:: 1 + len(pairs) // 300]:
        first, end = model.offsets[state * model.n_actions + action :][:2]
        totals = model.probability[first:end].cumsum()
        bounds = [0, *np.round(totals / totals[-1] * 2**31).astype(int).tolist()]
        for k, low, high in zip(range(first, end), bounds, bounds[1:], strict=False):
            for drawn in (low, high - 1) if high > low else ():
                rng.bits = lambda drawn=drawn: drawn << 32
                got = sampler.step(
                    int(state) * action_index.shape[1] + action_index.slot(state, action)
                )
                assert got == (model.next_state[k], model.reward[k], model.ends[k])


@pytest.mark.parametrize(
    "asked",
    [{"algo": "es"}, {"algo": "es", "average": "fresh"}, {"algo": "sarsa-lambda"}],
    ids=str,
)
def test_listing_pairs_equals_settling_whole_rows(asked, monkeypatch):
    def numbers(few):
        monkeypatch.setattr(estimates, "FEW_PAIRS", few)
        run = mcframe.run("blackjack", steps=2000, interpret=True, exact=False, **asked)
        return numbers_of(run)

    assert numbers(0) == numbers(10**9)


def test_a_large_world_resumes_with_samples_that_are_yet_to_be_settled():
    first, second = (
        learner_of("gambler", algo="basic", textbook=True, steps=10**6, interpret=True)
        for _ in range(2)
    )
    first.advance(2000)
    assert first.policy.estimates.unsettled.size
    load_state(second, save_state(first))
    assert first.policy.improve() == second.policy.improve() > 0
    assert np.array_equal(first.policy.q, second.policy.q)


def test_a_short_row_with_one_sure_action_gives_only_that():
    policy = learner_of("gambler", algo="es", steps=10, interpret=True).policy
    policy.follow_estimates()
    for state in np.flatnonzero(policy.n_actions).tolist():
        assert {policy.act(state) for _ in range(20)} == {policy.best[state]}
