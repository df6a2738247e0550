import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcframe
from tests.strategies import mirrored, plans, plans_with_extras, transposed


def values_on_map(plan):
    world = mcframe.load_world(plan.text())
    return np.where(world.grid.state_at >= 0, mcframe.solve(world).values[world.grid.state_at], 0)


def states_of(grid):
    held = [frozenset([*items, *collected]) for items, collected in grid.holdings]
    return [(tuple(c), held[h]) for c, h in zip(grid.cells.tolist(), grid.holding_of, strict=True)]


def check_against_the_slow_reading(plan):
    world = mcframe.load_world(plan.text())
    model, states = world.model, states_of(world.grid)
    assert Counter(states) == Counter(plan.states())
    starts = {(cell, frozenset()) for cell in plan.cells("S")}
    assert model.start.tolist() == [(state in starts) / len(starts) for state in states]
    for pair, (state, action) in enumerate(product(states, plan.actions)):
        found = Counter()
        for k in range(*model.offsets[pair : pair + 2]):
            following, reward = states[model.next_state[k]], round(float(model.reward[k]), 9)
            found[following, reward, bool(model.ends[k])] += float(model.probability[k])
        expected = plan.outcomes(state, action)
        assert found.keys() == expected.keys()
        assert all(abs(found[outcome] - p) < 1e-12 for outcome, p in expected.items())


@settings(max_examples=80)
@given(plans())
def test_the_compiler_agrees_with_a_slow_reading_of_the_rules(plan):
    assert states_of(mcframe.load_world(plan.text()).grid) == plan.states()
    check_against_the_slow_reading(plan)


@settings(max_examples=80)
@given(plans_with_extras())
def test_so_it_does_with_keys_doors_coins_ice_exits_and_thin_walls(plan):
    check_against_the_slow_reading(plan)


@given(plans())
def test_mirroring_or_transposing_a_world_does_the_same_to_its_values(plan):
    values = values_on_map(plan)
    assert values_on_map(mirrored(plan)) == pytest.approx(values[:, ::-1], abs=1e-8)
    assert values_on_map(transposed(plan)) == pytest.approx(values.T, abs=1e-8)


@given(plans(), st.integers(0, 1000))
def test_spacing_order_and_letter_case_change_nothing(plan, seed):
    draw = random.Random(seed).choice

    def retyped(words, least):
        gaps = ["", " ", "\t", "  \u3000"]
        words = [
            draw([word.upper(), word.title(), word]) if len(word) > 1 else word for word in words
        ]
        return draw(gaps) + "".join(word + draw(gaps[least:]) for word in words) + draw(["", "\n"])

    statements = [retyped(line.split(), 1) for line in plan.statements()]
    rows = [retyped(row, 0) for row in plan.rows]
    random.Random(seed).shuffle(statements)
    text = "\n".join([*statements[:3], "Map", *rows, " END ", *statements[3:]])
    tidy, untidy = (mcframe.load_world(t).model for t in (plan.text(), text))
    for name in ("gamma", "actions", "start", "offsets", "probability", "next_state", "reward"):
        assert np.array_equal(getattr(tidy, name), getattr(untidy, name))
