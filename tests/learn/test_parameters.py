"""`--set` on worlds with no text, and `py:` worlds in studies and saved runs."""

import csv
import shlex
from pathlib import Path

import pytest

import mcframe
from tests.support import chain, numbers_of

KEYWORDS = """
from __future__ import annotations
import pathlib
import mcframe
def world(n: int = 2, pay=1, name="a", hard=False, cells=None, 噪声=0.5):
    print("making")
    pathlib.Path("made").write_text(repr((n, pay, name, hard, cells, 噪声)))
    return mcframe.Model.from_outcomes({0: {"go": [(1, 0, pay)]}}, gamma=0.5)
"""
PLAYED = """
open("ran", "w").close()
def world(pay=1.0):
    from beside import Coin
    return Coin(pay)
"""
BESIDE = """
import gymnasium
class Coin(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)
    def __init__(self, pay):
        self.pay = pay
    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}
    def step(self, action):
        return 1, self.pay * action * self.np_random.random(), True, False, {}
"""
QUICK = "--algo egreedy --interpret --steps 200"


@pytest.fixture(autouse=True)
def _files(_in_an_empty_folder):
    Path("own").mkdir()
    for name, text in {"k.py": KEYWORDS, "own/p.py": PLAYED, "own/beside.py": BESIDE}.items():
        Path(name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "given"),
    [
        ("n = 1e3", "(1000, 1, "),
        ("pay=1/4", "(2, 0.25, "),
        ("pay ＝ −（1 + 2）", "(2, -3, "),
        ("name = 'b c'", " 'b c', "),
        ("name = 7", " '7', "),
        ("hard = true", " True, "),
        ("cells = [1, (2, 3)]", " [1, (2, 3)], "),
        ("噪声: 1", " 1.0)"),
    ],
)
def test_a_keyword_gets_its_type(change, given, cli):
    assert len(cli("check py:k.py --json --set", change).json["worlds"][0]["parameters"]) == 6
    assert given in Path("made").read_text()


@pytest.mark.parametrize(
    ("world", "change", "words"),
    [
        ("py:k.py", "n = 1.5", "--set:1:5: `n` must be a whole number, not 1.5"),
        ("py:k.py", "pay = 0,5", "`pay` must be a number, not 0,5"),
        ("py:k.py", "hard = 2", "true or false"),
        ("py:k.py", "pey = 2", "Did you mean `pay`?"),
        ("py:k.py", "pay =", "needs a value"),
        ("py:k.py", "gamma = 2", "from 0 to 1"),
        ("garnet", "step -1", "Its parameters are: size, choices, branching, instance, gamma."),
        ("racetrack-left", "rules = mine", "one of sutton, free"),
        ("gambler", "goal = 1e9", "from 2 to 1,000"),
    ],
)
def test_a_bad_setting_is_refused_before_the_work(world, change, words, cli):
    done = cli(f"check {world} --set", change)
    assert (done.status, words in done.err) == (2, True), done.err
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def world():\n    import json\n    json.loads('')", "a.py:3:\n    json.loads('')\nJSON"),
        ("def world(:", "a.py:1:\n    def world(:\nSyntaxError"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("x = 1", "needs a function `world()`"),
        ("def world(): pass", "not None"),
        ("def world(n): pass", "--set 'n = VALUE'"),
    ],
)
def test_a_faulty_file(text, words, cli):
    Path("a.py").write_text(text)
    done = cli("check py:a.py")
    assert (done.status, words in done.err) == (2, True), done.err


def test_gamma_is_the_discount_unless_a_keyword_has_its_name():
    for world in ("garnet", "py:k.py", chain([1])):
        assert mcframe.load_world(world, changes="gamma = 1/4").model.gamma == 0.25
        assert mcframe.load_world(world, changes="gamma 0.25", gamma=0.1).model.gamma == 0.1
    Path("k.py").write_text(KEYWORDS.replace("pay", "gamma"), encoding="utf-8")
    model = mcframe.load_world("py:k.py", changes="gamma = 7").model
    assert (model.gamma, model.reward[0]) == (0.5, 7)


def test_a_loaded_world_can_be_changed_again():
    world = mcframe.load_world("garnet", changes="size = 7", gamma=0.3)
    changed = mcframe.load_world(world, changes="choices = 2")
    assert (changed.model.available.shape, changed.model.gamma) == ((7, 2), 0.3)


def test_parameters_are_columns(cli):
    Path("w").write_text("let noise = 0\nlet steps = 2\nstep (-steps - noise)\nmap\nS.")
    command = f"compare w racetrack-left {QUICK} --no-exact --seeds 1 --out s.db --csv s.csv"
    assert cli(command, "--jobs=1", "--set=noise = 1/4", "--set=noise=0").status == 0
    with Path("s.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["noise"]) for row in csv.DictReader(file)] == [0.25, 0, 0.25, 0]
    study = mcframe.load("s.db")
    assert [row["noise"] for row in study.table] == [0.25, 0, 0.25, 0]
    assert study.rows[0]["world.steps"] == 2
    assert study.rows[0]["steps"] >= 200


def test_workers_play_an_environment_from_a_neighbouring_file(cli):
    command = f"compare py:own/p.py {QUICK} --seeds 2 --set pay=1 --set pay=2 --out s.db --jobs 2"
    rows = cli(command, "--json").json["rows"]
    assert [(row["pay"], row.get("error")) for row in rows] == [(1, None)] * 2 + [(2, None)] * 2
    Path("ran").unlink()
    assert cli("show s.db --html s.html").status == 0
    assert not Path("ran").exists()


@pytest.mark.parametrize("world", ["py:own/p.py", "py:k.py"])
def test_a_saved_run_runs_no_code_unasked_and_says_how_to_repeat_it(world, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "1000")
    first = cli(f"run {world} {QUICK} --set pay=3 --out a.run --json").json
    (mark := Path("ran" if "own" in world else "made")).unlink()
    repeat = cli("show a.run --html a.html").out.rpartition("From: mcframe")[2]
    with pytest.raises(mcframe.InputError, match="no parameter"):
        mcframe.load_world(mcframe.load("a.run").world, changes="pay = 1")
    resumed = cli("run --resume a.run --json")
    assert not mark.exists()
    if "own" in world:
        assert "mcframe run py:own/p.py --resume a.run" in resumed.err
        assert mcframe.resume("a.run", world=world).world.parameters == {"pay": 3}
        resumed = cli(f"run {world} --resume a.run --json")
    assert resumed.json["settings"] == first["settings"]
    assert numbers_of(cli("", *shlex.split(repeat), "--json").json) == numbers_of(first)


def test_a_sources_options_are_no_flags_of_a_run(cli):
    assert cli("run garnet --size 5").status == cli("run garnet --option garnet.size=5").status == 2
    assert cli("plugins").err == ""


def test_a_source_from_a_plugin_file_is_in_the_command_that_repeats_a_run(cli):
    Path("s.py").write_text(
        "from mcframe.plugin import *\n"
        "def loop(pay):\n"
        "    return Model.from_outcomes({0: {0: [(1, 0, pay)]}}, gamma=0.5)\n"
        "@hookimpl\n"
        "def mcframe_plugins():\n"
        "    return [WorldSource('loop', loop, options=[Option('pay', 1.0, 'Its reward.')])]"
    )
    assert cli(f"run loop --plugin s.py --set pay=2 {QUICK} --out a.run").status == 0
    assert "--set pay=2 --plugin s.py" in cli("show a.run").words
