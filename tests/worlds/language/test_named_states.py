import pytest

from mcframe import load_world
from tests.support import outcomes

TIDY = """step -1
states high low flat
terminal flat
low search -> low 0.6 reward 1, flat 0.4 reward -3 or -5
high wait -> high
high search -> high 1/4, low 3/4 reward 2
"""


def table(model):
    return [outcomes(model, state, action) for state in range(3) for action in range(2)]


EXPECTED = [
    {(0, -1): 0.25, (1, 2): 0.75},
    {(0, -1): 1},
    {(1, 1): 0.6, (2, -3): 0.2, (2, -5): 0.2},
    *[{}] * 3,
]


def test_states_keep_their_order_and_actions_that_of_their_first_mention():
    world = load_world(TIDY)
    model = world.model
    assert (model.states, model.actions) == (("high", "low", "flat"), ("search", "wait"))
    assert (world.grid, model.start.tolist(), table(model)) == (None, [0.5, 0.5, 0], EXPECTED)
    assert load_world(TIDY + "start low").model.start.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "swaps",
    [
        {" -> ": "->", ", ": ","},
        {"->": "→", ",": "；", "high": "高", "low": "低", "search": "搜索", "高 低 ": "高、低，"},
        {"->": "-->", "states": "States:", "reward ": "REWARD=", "low s": "low: s"},
        {"->": "=>", "high low flat": "high,low, flat # all", "low s": "low, s", "2\n": "2,\n"},
        {"high": "1", "low": "2", "flat": "3", "1 2 3": "1,2,3"},
        {"high": "start-up", "low": "step2", "flat": "exit", "wait": "step", "search": "🔍"},
        {"0.6": "p", "0.4": "(1 - p)", "step -1": "step -1\nlet p = 0.6"},
        {"-> high\n": "-> high 1, low 0\n", "\n": "\r\n\r\n"},
    ],
)
def test_as_people_type_it(swaps):
    text = TIDY
    for old, new in swaps.items():
        text = text.replace(old, new)
    world = load_world(text)
    assert (table(world.model), world.warnings) == (EXPECTED, ())


def test_a_change_replaces_a_line_or_adds_one():
    model = load_world(TIDY, changes=["low search -> high", "low wait -> low reward 7"]).model
    assert table(model) == [*EXPECTED[:2], {(0, -1): 1}, {(1, 7): 1}, {}, {}]
