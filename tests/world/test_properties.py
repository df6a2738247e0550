import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcframe
from tests.strategies import mirrored, plans, transposed
from tests.support import outcomes


def values_on_map(plan):
    world = mcframe.load_world(plan.text())
    return np.where(world.grid.state_at >= 0, mcframe.solve(world).values[world.grid.state_at], 0)


@settings(max_examples=200)
@given(plans())
def test_the_compiler_agrees_with_a_slow_reading_of_the_rules(plan):
    model = mcframe.load_world(plan.text()).model
    for state, cell in enumerate(plan.cells()):
        for number, action in enumerate(plan.actions):
            found = outcomes(model, state, number)
            assert found == pytest.approx(plan.outcomes(cell, action))
            assert sum(found.values()) == pytest.approx(0 if plan.tile(cell) == "G" else 1)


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
