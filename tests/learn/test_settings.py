import inspect
import shlex

import pytest

import mcframe
from mcframe.learn.job import run_command
from mcframe.learn.settings import DECLARED, FOR_CONTROL
from tests.support import numbers_of

UNUSUAL = {
    "algo": "egreedy",
    "policy": "softmax",
    "visit": "first",
    "steps": 77,
    "episodes": 3,
    "start": "s2,a1",
    "length": 4,
    "tail": 2,
    "horizon": "adaptive",
    "focus": 0.5,
    "starts": "paired",
    "optimism": 2.0,
    "average": "fresh",
    "alpha": 0.25,
    "textbook": True,
    "initial_policy": "first.run",
    "initial_q": -2.0,
    "stop_at": 5,
    "record_every": 1,
    "seed": 9,
    "interpret": True,
}


def test_run_has_the_declared_defaults_and_each_setting_is_tried_below():
    parameters = inspect.signature(mcframe.run).parameters
    for name in DECLARED.keys() & parameters.keys():
        assert parameters[name].default == DECLARED[name].option.default
    assert UNUSUAL.keys() == {*FOR_CONTROL} - {"bins", "within", "no_model"}


@pytest.mark.parametrize("name", UNUSUAL)
def test_a_setting_is_a_flag_a_record_a_command_and_an_axis(name, cli):
    usual = {"interpret": True} | ({} if name == "steps" else {"episodes": 2})
    mcframe.run("book-3x3", episodes=9, interpret=True, out="first.run")
    asked = usual | {name: UNUSUAL[name]}
    result = mcframe.run("book-3x3", **asked, out="a.run")
    record = mcframe.load("a.run").settings
    assert record.get(f"{name}_file", record[name]) == UNUSUAL[name]
    again = cli("", *shlex.split(run_command(record))[1:], "--json").json
    assert (again["settings"], numbers_of(again)) == (record, numbers_of(result))
    if DECLARED[name].is_axis:
        asked[name] = [UNUSUAL[name]]
    assert mcframe.compare("book-3x3", **asked, seeds=1, jobs=1).runs[0]["settings"] == record


def test_a_run_that_stops_early_keeps_its_schedule_and_can_go_on():
    asked = {"algo": "egreedy", "policy": "decay", "steps": 3000, "interpret": True}
    whole = mcframe.run("book-3x3", **asked)
    shot = whole.history[-3]
    part = mcframe.run("book-3x3", **asked, stop_at=shot.steps, out="a.run")
    assert (part.stopped, part.steps, part.q.tolist()) == ("stop-at", shot.steps, shot.q.tolist())
    assert mcframe.resume("a.run").q.tolist() == whole.q.tolist()
