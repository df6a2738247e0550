"""An author's own code: where it failed, whether it changed, and who may have it run."""

import importlib
import runpy
import sys
from pathlib import Path

import pytest

from mcframe.plugin.fingerprint import fingerprint

FAILING = """from mcframe.plugin import Algorithm, Option, hookimpl
def learn(run, when):
    run.rollout()
    if run.episode == when:
        run.q[1000, 0]
@hookimpl
def mcframe_plugins():
    return [Algorithm("late", learn, options=[Option("when", 0, "When.")])]
"""
CLASSES = """
from dataclasses import dataclass
class Base:
    scale = 11
    def inner(self): return 22 * self.scale
    @property
    def offset(self): return 33
class Part:
    def size(self): return 44
@dataclass
class Scorer(Base):
    part: Part
    def score(self): return self.inner() + self.offset + self.part.size() + 55
scorers = [Scorer(Part())]
score = scorers[0].score
def by_object(snapshot, exact): return scorers[0].score()
def by_method(snapshot, exact): return score()
def by_class(snapshot, exact): return Scorer(Part()).score()
"""
PLAYED = """
import gymnasium
from gymnasium.envs.toy_text import FrozenLakeEnv
class Lake(FrozenLakeEnv):
    def step(self, action):
        state, reward, *rest = super().step(action)
        return state, reward - 1, *rest
gymnasium.register("OwnLake-v0", Lake)
"""


@pytest.mark.parametrize(
    ("command", "when"), [("run", 0), ("run", 400), ("compare --jobs 1 --seeds 2", 1)]
)
def test_an_error_in_compiled_code_names_its_line(cli, command, when):
    Path("late.py").write_text(FAILING)
    done = cli(f"{command} book-3x3 --plugin late.py --algo late --episodes 500 --when {when}")
    assert done.status != 0
    assert "late.py:5:" in done.err
    assert f"In episode {when + 1} " in done.err


@pytest.mark.parametrize("metric", ["by_object", "by_method", "by_class"])
@pytest.mark.parametrize("number", ["11", "22", "33", "44", "55"])
def test_an_edit_to_a_class_changes_the_hash(metric, number):
    def hashed(text):
        Path("scoring.py").write_text(text)
        return fingerprint(runpy.run_path("scoring.py")[metric])

    assert hashed(CLASSES) == hashed("# Moved.\n" + CLASSES) != hashed(CLASSES.replace(number, "7"))


def test_a_saved_run_alone_imports_no_module(cli, monkeypatch, tmp_path):
    gymnasium = pytest.importorskip("gymnasium")
    Path("own_lake.py").write_text(PLAYED)
    monkeypatch.syspath_prepend(tmp_path)
    world = "gym:own_lake:OwnLake-v0"
    assert cli(f"run {world} --algo egreedy --episodes 2 --out a.run").status == 0
    del sys.modules["own_lake"], gymnasium.registry["OwnLake-v0"]
    assert "name it yourself" in cli("run --resume a.run --episodes 4").err
    assert "own_lake" not in sys.modules
    assert cli(f"run {world} --resume a.run --episodes 4 --json").json["episodes"] == 4
    del sys.modules["own_lake"], gymnasium.registry["OwnLake-v0"]


@pytest.mark.parametrize(
    "body",
    [
        "import inner_helper; return inner_helper.value()",
        "from inner_helper import value; return value()",
        "return __import__('inner_helper').value()",
        "from inner_package import inner_helper as h; return h.value()",
    ],
)
def test_an_edit_to_a_helper_that_is_imported_inside_a_function_shows(body, monkeypatch, tmp_path):
    def hashed(number):
        for folder in (tmp_path, tmp_path / "inner_package"):
            (folder / "inner_helper.py").write_text(f"N = {number}\ndef value(): return N")
        importlib.invalidate_caches()
        exec(f"def metric(): {body}", namespace := {"__name__": "mine"})
        found = fingerprint(namespace["metric"])
        assert (namespace["metric"](), fingerprint(namespace["metric"])) == (number, found)
        for name in [name for name in sys.modules if name.startswith("inner_")]:
            del sys.modules[name]
        return found

    Path("inner_package").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    assert hashed(1) == hashed(1) != hashed(2)


@pytest.mark.parametrize(
    "captured",
    [
        "[1, {'a': (N, [])}]",
        "np.full(3, N)",
        "np.array([lambda: N], object)",
        "collections.defaultdict(lambda: N)",
        "collections.deque([N])",
        "types.SimpleNamespace(a=N)",
        "{'a': N}.get",
        "functools.partial(max, N)",
        "np.random.default_rng(N)",
        "np.vectorize(lambda x: N)",
        "fractions.Fraction(N, 7)",
        "type('Slots', (), {'__slots__': (), 'size': N})()",
    ],
)
def test_a_captured_value_is_part_of_the_hash(captured):
    def hashed(number):
        imports = "import collections, fractions, functools, types, numpy as np"
        exec(f"{imports}\nN = {number}\nvalue = {captured}", namespace := {"__name__": "mine"})
        value = namespace["value"]
        return fingerprint(lambda: value)

    assert hashed(1) == hashed(1) != hashed(2)
