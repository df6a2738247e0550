from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

import mcframe
from tests.support import gambler

# Actions: search, wait, recharge.
CAREFUL = [[1, 0, 0], [0, 0, 1]]
MIXED = [[0.75, 0.25, 0], [0, 0.5, 0.5]]


def policy_of(world, given):
    return mcframe.evaluate(world, given).policy.tolist()


@pytest.mark.parametrize(
    "given",
    [
        "high search\nlow recharge",
        '# careful\nState;Action\r\nHigh;search;\r\n;;\r\n"low";"recharge"\r\n',
        "high -> search\nlow: recharge\n",
        "high → search\nlow = recharge\n",
        "high\tsearch\n*\trecharge\n",
        "s1 a1\ns2 a3",
        ",state,action\n0,high,search\n1,low,recharge\n",
        ",action\nhigh,search\nlow,recharge\n",
        ",0\nhigh,search\nlow,recharge\n",
        '{"high": "search",\n"low": "recharge"}',
        {"high": "search", "low": {"recharge": 1, "wait": 0}},
        {0: 0, 1: np.int64(2)},
        pd.Series({"low": "recharge", "high": "search"}),
        lambda state: "search" if state == "high" else "recharge",
    ],
)
def test_ways_to_write_one_policy(given):
    assert policy_of("recycling-robot", given) == CAREFUL


@pytest.mark.parametrize(
    "given",
    [
        "high search 0.75\nhigh wait 1/4\nlow wait\nlow recharge\n",
        "state,action,p\nhigh,search,75%\nHIGH,wait,\nlow,wait,\nlow,recharge,\n",
        "p,action,state\n75%,search,high\n,wait,high\n,wait,*\n,recharge,*\n",
        "# robot rules\nhigh search .75\nhigh wait .25\nlow wait .5\nlow recharge .5\n",
        "state,action\nhigh,search,.75\nhigh,wait,.25\nlow,wait,.5\nlow,recharge,.5\n",
        "high,search,7.5E-01\nhigh,wait\n*,wait\n*,recharge\n",
        {"high": {"search": 0.75, "wait": 0.25}, "low": ["wait", "recharge"]},
        lambda state: np.array(MIXED[state == "low"]),
    ],
)
def test_probabilities(given):
    assert policy_of("recycling-robot", given) == MIXED


def test_bold_play_by_numbers():
    """From 50 one stake of 50 wins with 0.4, and from 25 two wins are needed."""
    bold = {capital: min(capital, 100 - capital) for capital in range(1, 100)}
    for given in (bold, bold.get, "".join(f"{c} {stake}\n" for c, stake in bold.items())):
        assert mcframe.evaluate(gambler(), given).values[[25, 50]] == pytest.approx([0.16, 0.4])


def test_sticking_on_20():
    """Sutton and Barto, Example 5.4."""
    states = mcframe.load_world("blackjack").model.states
    lines = "".join(f"{p}, {d}, {hand}, stick\n" for p, d, hand in states if p >= 20) + "* hit"
    for given in (lines, lambda state: "stick" if state[0] >= 20 else "hit"):
        value = mcframe.evaluate("blackjack", given).values[states.index((13, 2, "usable ace"))]
        assert value == pytest.approx(-0.27726, abs=1e-4)


def test_cells_and_arrows():
    arrows = policy_of("book-3x3", "v v v\nv v v\n> > o")
    assert policy_of("book-3x3", "row,column,action\n3,1,→\n(3, 2) right\ns9 停\n* v") == arrows
    assert policy_of("book-3x3", {(3, 1): ">", (3, 2): "right", (3, 3): 4, "*": "down"}) == arrows


def test_a_function_gets_the_simulators_own_states():
    class Lamp(NamedTuple):
        is_on: bool
        charge: float

    def step(lamp, press, rng):
        return lamp._replace(is_on=lamp.is_on != press), lamp.is_on * lamp.charge

    model = mcframe.Model.from_step(step, actions=[False, True], start=Lamp(False, 0.5), gamma=0.5)
    for given in (lambda lamp: not lamp.is_on, {Lamp(False, 0.5): True, Lamp(True, 0.5): False}):
        assert mcframe.evaluate(model, given, gamma=0.5).values.tolist() == [0.5, 1.0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("high search\nlwo wait", ["p.txt:2:1", "Did you mean `low`?"]),
        ("hihg search\nlow wait", ["p.txt:1:1", "Did you mean `high`?"]),
        ("high serach\nlow wait", ["p.txt:1:6", "Did you mean `search`?"]),
        ("high recharge\nlow wait", ["`recharge` in high, which has search, wait"]),
        ("high search", ["no action for low"]),
        ("* recharge", ["no action for high"]),
        ("high search 0.5\nlow wait", ["for high must be from 0 to 1, and sum to 1"]),
        ("high;search;0,75", ["p.txt:1:13", "with a point and not a comma"]),
        ("high search 7\nlow wait", ["p.txt:1:13", "from 0 to 1"]),
        ("", ["no table"]),
    ],
)
def test_mistakes_in_a_table(text, words, cli):
    Path("p.txt").write_text(text)
    refused = cli("evaluate recycling-robot p.txt")
    assert refused.status == 2
    assert [part for part in words if part not in refused.err] == []


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"hihg": "wait"}, "Did you mean `high`"),
        (lambda state: "recharge", "`recharge` in high, which has search, wait"),
        (lambda state: {}[state], "failed in high, when it was given 'high'. KeyError"),
        ({"*": {"wait": "all"}}, "`all`, where a number"),
    ],
)
def test_mistakes_in_python(given, words):
    with pytest.raises(mcframe.InputError, match=words):
        mcframe.evaluate("recycling-robot", given)


def test_a_table_on_a_later_sheet_is_refused_with_the_cause():
    with pd.ExcelWriter("book.xlsx") as book:
        pd.DataFrame({"Notes": ["See the next sheet"]}).to_excel(book, index=False)
        pd.DataFrame({"state": ["*"], "action": ["wait"]}).to_excel(book, sheet_name="Policy")
    with pytest.raises(mcframe.InputError, match="Only its first sheet is read"):
        policy_of("recycling-robot", "book.xlsx")
