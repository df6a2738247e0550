import random

import numpy as np
import pytest

import mcframe
from mcframe.plugin import VisitStrategy


@pytest.mark.parametrize("compiled", [False, True])
def test_the_seed_settles_the_global_generators_too_and_leaves_the_users_alone(compiled):
    def mark(is_sample):
        is_sample[0] = random.random() + np.random.normal() < 0.5  # noqa: NPY002

    def visits(seed, **more):
        visit = VisitStrategy("dice", mark, compiled=compiled)
        return mcframe.run("book-3x3", visit=visit, episodes=90, seed=seed, **more).visits.tolist()

    before = random.getstate()
    assert visits(0) == visits(0, record_every=7) != visits(1)
    assert random.getstate() == before


def test_the_seed_settles_which_of_two_best_actions_is_kept():
    table = {0: {action: [(1, 0, q, True)] for action, q in enumerate([1, 0, 1])}}
    model = mcframe.Model.from_outcomes(table, gamma=1)
    kept = [mcframe.run(model, steps=9, seed=s, interpret=True).greedy[0] for s in range(100)]
    assert set(kept) == {0, 2}
    assert kept.count(0) == pytest.approx(50, abs=4 * 5)
