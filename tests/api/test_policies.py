"""A policy keeps its meaning on its way between simulators, logs, saved runs and tables."""

import enum
import random
from collections import namedtuple
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mcframe
from mcframe.results.acting import Actor
from mcframe.worlds.sampled.values import flat

QUICK = {"interpret": True}


class Act(enum.Enum):
    WAIT, SELL = 0, 1


@dataclass
class Stall:
    stock: int
    days: int


Pair = namedtuple("Pair", "stock days")
FORMS = {
    "dict": (lambda stock, days: {"stock": stock, "days": days}, ()),
    "dataclass": (Stall, ()),
    "namedtuple": (Pair, ()),
    "tuple": (lambda stock, days: (stock, days), ("stock", "days")),
    "nested": (lambda stock, days: ((stock,), [days]), ("stock", "days")),
}


def outcome(stock, days, sells):
    """To sell pays only while there is more stock than days, so swapped parts do the opposite."""
    return stock - sells, days - 1, (2.0 if stock > days else -1.0) * sells


def market(form="dict", actions=Act):
    make, axes = FORMS[form]

    def step(state, action, rng):
        parts = vars(state) if form == "dataclass" else state
        stock, days = (parts["stock"], parts["days"]) if isinstance(parts, dict) else flat(parts)
        stock, days, reward = outcome(stock, days, action in (Act.SELL, "sell"))
        return make(stock, days), reward, not days

    def start(rng):
        return make(4, 3)

    return mcframe.Simulator(step, actions=actions, start=start, gamma=1, axes=axes)


# From (4, 3), each of three sales pays 2.
BEST = 6


def log(columns, **names):
    rng, rows = random.Random(0), []
    for episode in range(600):
        stock, days = 4, 3
        while days:
            action = rng.choice(["wait", "sell"])
            *after, reward = outcome(stock, days, action == "sell")
            rows.append((episode, stock, days, action, reward))
            stock, days = after
    frame = pd.DataFrame(rows, columns=["episode", "stock", "days", "action", "reward"])
    return mcframe.Log(frame.rename(columns=names), state=columns, ends="real")


def value(world, policy):
    asked = {} if isinstance(world, mcframe.Log) else {"episodes": 5, **QUICK}
    return mcframe.evaluate(world, policy, **asked).start_value


@pytest.mark.parametrize("form", FORMS)
def test_a_saved_run_keeps_actions_of_the_users_own_class(form):
    world, state = market(form), FORMS[form][0](4, 3)
    mcframe.run(world, steps=2000, out="a.run", policy_out="a.csv", exact=False, **QUICK)
    assert value(world, "a.run") == value(world, "a.csv") == BEST
    with pytest.raises(mcframe.InputError, match="SELL is an object of your own class"):
        mcframe.load("a.run").act(state)
    assert mcframe.load("a.run").act(state, world=world) is Act.SELL


def test_so_does_that_of_a_model():
    model = mcframe.Model.from_step(
        lambda state, action, rng: (0, action.value, True), actions=Act, start=0, gamma=1
    )
    mcframe.run(model, steps=100, out="a.run", **QUICK)
    assert mcframe.load("a.run").act(0, world=model) is Act.SELL
    assert type(mcframe.run("gambler", changes="goal = 4", steps=500, **QUICK).act(1)) is int


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("columns", [["stock", "days"], ["days", "stock"]])
def test_parts_are_matched_by_name_between_a_log_and_a_simulator(form, columns):
    world, logged = market(form, ["wait", "sell"]), log(columns)
    mcframe.run(world, steps=2000, out="a.run", policy_out="a.csv", exact=False, **QUICK)
    mcframe.run(logged, out="b.run", policy_out="b.csv")
    for policy in ("a.run", "a.csv", mcframe.load("a.run").act):
        assert value(logged, policy) == pytest.approx(BEST)
    for policy in ("b.run", "b.csv"):
        assert value(world, policy) == BEST


def test_a_function_reads_a_logs_state_by_place_or_by_name():
    for rule in (
        lambda s: s[1] > s[0],
        lambda s: s["stock"] > s["days"],
        lambda s: s.stock > s.days,
    ):
        found = value(log(["days", "stock"]), lambda s, rule=rule: "sell" if rule(s) else "wait")
        assert found == pytest.approx(BEST)


def test_parts_with_other_names_are_refused():
    world, logged = market("dict", ["wait", "sell"]), log(["left", "days"], stock="left")
    mcframe.run(world, steps=2000, out="a.run", policy_out="a.csv", exact=False, **QUICK)
    mcframe.run(logged, out="b.run", policy_out="b.csv")
    for target, name in [(logged, "a"), (world, "b")]:
        for suffix in ("run", "csv"):
            with pytest.raises(mcframe.InputError, match="matched by name"):
                value(target, f"{name}.{suffix}")


def test_a_table_needs_only_the_states_that_it_meets():
    world = market("dict", ["wait", "sell"])
    Path("a.csv").write_text("stock,days,action\n4,3,sell\n3,2,sell\n")
    with pytest.raises(mcframe.InputError, match=r"no action for \(1, 2\)"):
        value(world, "a.csv")
    Path("a.csv").write_text("stock,days,action\n4,3,sell\n3,2,sell\n2,1,sell\n")
    assert value(world, "a.csv") == BEST


def test_a_run_says_how_often_it_meets_states_that_it_never_saw():
    def corridor(end):
        return mcframe.Simulator(
            lambda place, _, rng: (place + 1, 1, place + 1 == end), actions="ab", start=0, gamma=1
        )

    learned = mcframe.run(corridor(3), steps=500, exact=False, **QUICK)
    assert (
        "25.00% of its steps" in mcframe.evaluate(corridor(4), learned, episodes=5, **QUICK).verdict
    )


def test_act_refuses_what_can_be_no_state():
    learned = mcframe.run(market("dict"), steps=2000, exact=False, **QUICK)
    assert learned.act({"days": 3.0, "stock": np.int64(4), "stall": "x"}) is Act.SELL
    assert learned.act({"stock": 99, "days": 3}) is Act.WAIT
    for state in ({"stok": 4, "days": 3}, {"stock": "4", "days": "3"}, (4, 3), None):
        with pytest.raises(mcframe.InputError, match="no state of this world"):
            learned.act(state)
    with pytest.raises(mcframe.InputError, match="no state of this world"):
        learned.act({"stock": np.nan, "days": 3})


def test_a_float32_action_is_the_number_that_it_is_written_as():
    frame = pd.DataFrame(
        {"state": 0, "action": np.float32([79.99, 9.5] * 20), "reward": [3, 1] * 20}
    )
    assert value(mcframe.Log(frame, episode="row"), lambda _: 79.99) == pytest.approx(3)


def test_a_state_that_lacks_a_named_part_is_refused():
    """A simulator may give one that its pilot never met."""
    run = mcframe.run(market("tuple", ["wait", "sell"]), steps=2000, exact=False, **QUICK)
    with pytest.raises(mcframe.InputError, match=r"\(3,\) is no state of this world"):
        Actor(run.world, run.history[-1]).key(run.world.model, (3,), ("days", "stock"))
