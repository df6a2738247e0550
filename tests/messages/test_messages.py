import pickle

import pytest

import mcframe
from mcframe.messages import Message, words


def test_counts_lists_and_hints():
    trial, hint = "{n:step|steps} of {names:and}.{hint:?}", Message("Did you mean `{x}`?", x="{n}")
    assert str(Message(trial, n=1, names=["a"], hint=None)) == "1 step of a."
    assert words(trial, n=2000, names=["a", "b"], hint=hint) == (
        "2,000 steps of a and b. Did you mean `{n}`?"
    )


def test_a_template_cannot_reach_into_its_values():
    with pytest.raises(KeyError):
        words("{hint.template}", hint=Message("a"))


@pytest.mark.parametrize("world", ["clif", "gamma 2\nmap\n."])
def test_an_error_survives_the_way_from_another_process(world):
    with pytest.raises(mcframe.InputError) as caught:
        mcframe.load_world(world)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (str(copy), copy.message) == (str(caught.value), caught.value.message)
