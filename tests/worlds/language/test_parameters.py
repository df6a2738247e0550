import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcframe import InputError, load_world
from mcframe.worlds.language.parsing import change_key, parse_world
from tests.support import outcomes

NAMED = """gamma g
step (-living)
slip left (noise / 2) right (noise/2)
tile G reward prize @ noise or (prize * -2) @ (1 - noise) terminal
tile I slip back noise
wind up 0 one (one + 1)
gust noise
wall (one, 1) (one, one + 1)
let living = 0.04
let g = 1 - noise / 2
let noise = 0.2
let prize = 5
let one = 1
map
S . I
. . G
"""
PLAIN = """gamma 0.9
step -0.04
slip left 0.1 right 0.1
tile G reward 5 @ 0.2 or -10 @ 0.8 terminal
tile I slip back 0.2
wind up 0 1 2
gust 0.2
wall (1,1) (1,2)
""" + NAMED[NAMED.index("map") :]


def assert_same(one, other):
    for name in ("gamma", "actions", "start", "offsets", "probability", "next_state", "reward"):
        assert np.array_equal(getattr(one.model, name), getattr(other.model, name))


@pytest.mark.parametrize(
    "text",
    [
        NAMED,
        NAMED.replace("noise", "噪声").replace("(", "（").replace(")", "）").replace(" = ", "＝"),
        NAMED.replace("let ", "LET ").replace(" = ", ": ").replace("*", "×").replace("-", "−"),
        NAMED.replace(" = ", " ").replace("step ", "step").replace("0 one ", "0,one, "),
    ],
)
def test_a_name_or_arithmetic_stands_wherever_a_number_does(text):
    world = load_world(text)
    assert_same(world, load_world(PLAIN))
    assert world.warnings == ()


@pytest.mark.parametrize("change", ["noise = 0.4", "noise=2/5", "let noise = (0.4)", " noise：.4"])
def test_a_change_sets_a_parameter_and_all_that_follows_from_it(change):
    world = load_world(NAMED, changes=["noise = 1", change])
    assert world.parameters == {"living": 0.04, "g": 0.8, "noise": 0.4, "prize": 5, "one": 1}
    assert_same(world, load_world(NAMED.replace("noise = 0.2", "noise = 0.4")))
    assert change_key(change) == ("noise",)


def test_statements_with_an_equals_sign_stay_statements():
    world = load_world(NAMED, changes=["gamma = 0.3", "step=-1", "slip none", "wind up 0 0 0"])
    assert (world.model.gamma, outcomes(world.model, 0, 2)) == (0.3, {(3, -1): 1})


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ("rules = free", ("rules",)),
        ("map-name = 8x8, (big)", ("map-name",)),
        ("start = (1, 2)", ("start",)),
        ("Gamma = 0.3", ("gamma",)),
        ("step (-living)", ("step",)),
        ("tile = X once reward 1", ("tile X", "once", "reward")),
        ("high wait -> low", ("high wait ->",)),
        ("wall (1,3) (1,2)", change_key("wall (1, 2) (1, 3)")),
    ],
)
def test_a_change_has_a_key_without_its_world(change, key):
    assert change_key(change) == key


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("nosie = 0", "no parameter `nosie`.*Did you mean `noise`"),
        ("gama = 0", "Did you mean `gamma`"),
        ("rules = free", "Choose from: living, g, noise"),
        ("noise = 0,1", "can't hold a comma"),
        ("noise =", "expected a number but found nothing"),
        ("noise = g", "is worked out from itself"),
        ("noise = 3", "^world:1:7: gamma must be from 0 to 1, not -0.5"),
    ],
)
def test_a_faulty_setting(change, words):
    with pytest.raises(InputError, match="(?s)" + words):
        load_world(NAMED, changes=change)


formulas = st.recursive(
    st.sampled_from(["1", "2", "0.5", "3e-1", "x"]),
    lambda inner: (
        st.tuples(inner, st.sampled_from(["+", " - ", "-", "*", "/"]), inner).map("".join)
        | inner.map("({})".format)
        | inner.map("-{}".format)
    ),
    max_leaves=6,
)


@given(formulas)
def test_arithmetic_is_pythons(formula):
    try:
        found = load_world(f"let x = 7\nlet y = {formula}\nmap\n.").parameters["y"]
    except InputError as error:
        found = str(error)
    if "by zero" not in str(found):
        assert found == pytest.approx(eval(formula, {"x": 7}))


def test_rounding_never_makes_a_probability_negative():
    assert 1 - 0.9 - 0.1 < 0
    assert_same(load_world("slip left (1 - 0.9 - 0.1)\nmap\n.."), load_world("map\n.."))


def test_deep_and_long_formulas_exhaust_nothing():
    squares = "".join(f"let x{n + 1} = x{n} * x{n}\n" for n in range(1500))
    world = load_world(f"{squares}let x0 = 0.999\nstep {'(' * 3000}1{')' * 3000}\nmap\n.")
    assert world.parameters["x10"] == pytest.approx(0.999**1024)
    assert (world.parameters["x1500"], world.model.reward[0]) == (0, 1)


@pytest.mark.parametrize("name", ["noise", "twice"])
def test_a_change_to_a_parameter_that_nothing_uses_is_refused(name):
    text = "let noise = 0.1\nlet twice = 2 * noise\nlet a = 1\nlet b = a\nstep b\nmap\nS."
    with pytest.raises(InputError, match=f"nothing in this world uses `{name}`"):
        parse_world(text, changes=[f"{name} = 0"])
    assert {*parse_world(text, changes=["a = 3"]).model.reward} == {3}
    assert parse_world(text, changes=[f"{name} = 0"], is_stored=True).parameters[name] == 0
