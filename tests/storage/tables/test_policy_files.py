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
        (TIDY.replace("^<<", "^x<"), "p: `x`, at s9 (3,2), is no action"),
        (TIDY.replace("^<<", "^o<"), "`o`, at s9"),
        (TIDY.replace("^<<", "^.<"), "no action for s9"),
        (TIDY.replace("^<<", "^<"), "Line 3 has 3 cells"),
        (TIDY.replace("^<<", "^<<<"), "Line 3 has 5 cells"),
        (TIDY.replace("v]", "v"), "Line 3 has 6 cells"),
        (TIDY * 2, "6×4"),
        ("", "no table"),
        ('{"policy": ', "line 1 column 12"),
        ('{"a":' * 100_000, "damaged"),
        ('{"format": 1}', "no table named policy"),
        ('{"policy": [[1]]}', "11×4"),
        ('{"policy": [[1], []]}', "one length"),
        (json.dumps({"policy": [[0.5, 0, 0, 0]] * 11}), "for s1 (1,1) must be"),
        (json.dumps({"policy": [[2, -1, 0, 0]] * 11}), "from 0 to 1"),
        (json.dumps({"policy": [[np.inf, 1, 0, 0]] * 11}), "from 0 to 1"),
        ('{"format": 1, "policy": [], "actions": ["left"]}', "other actions"),
        ("1 1 1 1\n2 1 2 1\n1 1 1 3\n", "from 0 or from 1"),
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
