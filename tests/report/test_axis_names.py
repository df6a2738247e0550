import pytest

import mcframe
from mcframe.storage.packing import pack_world, unpack_world


def test_the_gambler_has_capital_and_stakes_even_when_stored():
    world = unpack_world(*pack_world(mcframe.load_world("gambler", changes="goal = 6")))
    policy, values, q = mcframe.solve(world).plot(q=True).axes[:3]
    assert {axes.get_xlabel() for axes in (policy, values, q)} == {"capital"}
    assert policy.get_ylabel() == q.get_ylabel() == "stake"


def _stock(axes):
    return mcframe.Model.from_step(
        lambda stock, order, rng: (order, -stock), actions=[0, 1], start=0, gamma=0.5, axes=axes
    )


@pytest.mark.parametrize("axes", ["stock", ("stock",)])
def test_plain_states_may_have_one_axis(axes):
    assert _stock(axes).axes == ("stock",)


def test_they_cannot_have_two():
    with pytest.raises(mcframe.InputError, match="one name for each part"):
        _stock(("stock", "day"))
