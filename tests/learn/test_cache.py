"""The compile cache may cost time, and nothing else."""

import gc
import os
import subprocess
import weakref
from enum import IntEnum
from pathlib import Path

import pytest

import mcframe
from mcframe.plugin import Algorithm
from mcframe.plugin.fingerprint import fingerprint
from tests.support import COMMAND, chain, learner_of, process, strict_json

PLUGIN = """
from mcframe.plugin import Algorithm, hookimpl
import helper

def constant(run):
    run.rollout()
    run.assign(0, 0, helper.value())

@hookimpl
def mcframe_plugins():
    return [Algorithm("constant", constant, visit=None, policy="greedy")]
"""
RUN = "run book-3x3 --plugin mine.py --algo constant --episodes 1 --json --no-exact"


@pytest.mark.slow
def test_the_cache_through_races_edits_and_damage(tmp_path):
    def run(cache="cache"):
        done = process(RUN, env={"MCFRAME_CACHE": cache})
        assert done.returncode == 0, done.stderr
        return strict_json(done.stdout)["q"][0][0], "Compiling" in done.stderr

    Path("mine.py").write_text(PLUGIN)
    Path("helper.py").write_text("N = 1\ndef value():\n    return N * 1.0\n")
    environment = {**os.environ, "MCFRAME_CACHE": "cache"}
    racers = [
        subprocess.Popen([*COMMAND, *RUN.split()], env=environment, stdout=subprocess.DEVNULL)
        for _ in "ab"
    ]
    assert [racer.wait() for racer in racers] == [0, 0]
    assert run() == (1, False)

    [build] = Path("cache").glob("*.kernel")
    build.write_bytes(build.read_bytes()[:-100] + bytes(100))
    assert run() == (1, True)

    Path("helper.py").write_text("N = 2\ndef value():\n    return N * 1.0\n")
    assert run() == (2, True)
    assert run(cache="mine.py/no-folder-can-be-here") == (2, True)


def test_functions_that_differ_only_in_a_closure_do_not_share_code():
    def algorithm(value):
        def constant(run):
            run.rollout()
            run.assign(0, 0, value)

        return Algorithm("constant", constant, visit=None, policy="greedy")

    runs = [mcframe.run(chain([0]), algo=algorithm(value), episodes=1) for value in (1.0, 2.0, 1.0)]
    assert [run.q[0, 0] for run in runs] == [1, 2, 1]
    assert runs[0].settings["plugins"] == runs[2].settings["plugins"] != runs[1].settings["plugins"]


def test_an_edit_to_an_enum_changes_the_hash():
    def hashed(value):
        size = IntEnum("Size", {"LARGE": value})
        return fingerprint(lambda: size.LARGE)

    assert hashed(1) == hashed(1) != hashed(2)


def test_a_compiled_runs_tables_are_freed_without_a_collection():
    gc.disable()
    try:
        learner = learner_of("book-5x5", steps=1000)
        learner.advance(1000)
        table = weakref.ref(learner.policy.probabilities)
        del learner
        assert table() is None
    finally:
        gc.enable()
