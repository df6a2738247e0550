import pytest

import mcframe
from tests.builtin import optima


@pytest.mark.parametrize("name", ["inventory", "queue"])
def test_within_a_hundredth_of_the_optimum_on_a_fifth_of_the_default_budget(name):
    result = mcframe.run(name, steps=10**7, exact=False)
    assert optima.loss(getattr(optima, name)(), result) < 0.01


@pytest.mark.parametrize(("name", "least"), [("mountain-car", -150), ("cart-pole", 475)])
@pytest.mark.slow
def test_the_binned_worlds_are_learned_with_no_flag(name, least):
    assert mcframe.run(name).estimate.reward >= least
