import json
from pathlib import Path

import numpy as np
import pytest

import mcframe

TIDY = ">>>#\n^#^#\n^<<[<v]\n"


def read(text, world="russell-4x3"):
    Path("p").write_bytes(text.encode())
    return mcframe.evaluate(world, "p").policy


def test_arrows_are_probabilities():
    policy = read(TIDY)
    assert policy[[0, 3, 4, 10]].tolist() == [[0, 1, 0, 0], [0] * 4, [1, 0, 0, 0], [0, 0, 0.5, 0.5]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff→ → → .\r\n\r\n  ↑ # ↑ .\r\n↑\t←\t←\t[← ↓]",
        "＞＞＞＃\n＾＃＾＃\n＾＜＜［＜，ｖ］",
        "→\ufe0f>>^\n^#^^\n^<<[V<]",
    ],
)
def test_as_people_type_it(text):
    assert np.array_equal(read(text), read(TIDY))


def test_the_json_of_a_run_is_a_policy():
    result = mcframe.run("russell-4x3", algo="egreedy", steps=1000)
    assert np.array_equal(read("\ufeff" + json.dumps(result.to_dict())), result.policy)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (TIDY.replace("^<<", "^x<"), "p:3:2: `x` is no arrow"),
        (TIDY.replace("^<<", "^o<"), "no action `stay`"),
        (TIDY.replace("^<<", "^.<"), "s9 takes an action"),
        (TIDY.replace("^<<", "^<"), "too short"),
        (TIDY.replace("^<<", "^<<<"), "too long"),
        (TIDY.replace("v]", "v"), "`[` is no arrow"),
        (TIDY * 2, "too many rows"),
        ("", "too few rows"),
        ('{"policy": ', "isn't valid JSON"),
        ('{"a":' * 100_000, "nested too deeply"),
        ('{"format": 1}', "no `policy` field"),
        ('{"policy": [[1]]}', "11 states by 4 actions"),
        ('{"policy": [[1], []]}', "table of numbers"),
        (json.dumps({"policy": [[0.5, 0, 0, 0]] * 11}), "s1 don't sum to 1"),
        (json.dumps({"policy": [[2, -1, 0, 0]] * 11}), "from 0 to 1"),
        (json.dumps({"policy": [[np.nan, 1, 0, 0]] * 11}), "from 0 to 1"),
        ('{"policy": [], "actions": ["left"]}', "other actions"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(text, words):
    with pytest.raises(mcframe.InputError) as caught:
        read(text)
    assert words in str(caught.value)


def test_a_cell_that_sends_the_agent_on_needs_no_arrow():
    text = ">>>>>>>>>>>v\n" * 3 + "^" + "." * 11
    assert mcframe.evaluate("cliff", text).values[36] == pytest.approx(-13)


def test_results_and_greedy_actions_are_policies():
    solution = mcframe.solve("cliff")
    for policy in (solution, solution.greedy, solution.to_dict()["greedy"]):
        assert mcframe.evaluate("cliff", policy).values == pytest.approx(solution.values)
