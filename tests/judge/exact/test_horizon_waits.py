import numpy as np
import pytest

import mcframe


@pytest.mark.parametrize("epsilon", [0, 0.2])
@pytest.mark.parametrize(
    "rules",
    [
        "gamma 1\ntile G reward 1",
        "gamma 0.999\nactions right\ntile G reward -1",
        "gamma 0.999\nslip left 0.1 right 0.1\ntile G reward 3 @ 0.5 or -1 @ 0.5",
    ],
)
def test_states_far_from_any_reward_get_the_values_of_plain_backward_induction(rules, epsilon):
    model = mcframe.load_world(f"{rules}\nmap\n{'.' * 1100}G").model
    pairs = np.repeat(np.arange(model.available.size), np.diff(model.offsets))
    values = np.zeros(model.n_states)
    for _ in range(1500):
        gains = model.probability * (model.reward + model.gamma * values[model.next_state])
        q = np.bincount(pairs, gains).reshape(model.available.shape)
        values = (1 - epsilon) * q.max(axis=1) + epsilon * q.mean(axis=1)
    found = mcframe.solve(model, horizon=1500, epsilon=epsilon).values
    assert found == pytest.approx(values, rel=1e-9, abs=1e-250)
