"""A numba that was never tested may cost time, and nothing else."""

import sys

import numba
import numpy as np
import pytest

import mcframe
from mcframe._util import machine_code
from mcframe.learn.compiler import entry, objects, primitives
from mcframe.learn.kernel.rng import folded_product
from tests.support import learner_of, numbers_of

ASKED = {"algo": "qlearning", "steps": 5000, "seed": 1}


@pytest.fixture(autouse=True)
def _newer_numba(monkeypatch, tmp_path):
    monkeypatch.setattr(numba, "__version__", "0.100.0rc1")
    monkeypatch.setenv("MCFRAME_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(machine_code, "_loaded", {})
    monkeypatch.setattr(machine_code, "_warned", set())
    monkeypatch.setattr(entry, "_interpreted", set())
    # Builds of one name share their symbols, and a broken one must not meet a sound one.
    monkeypatch.setattr(entry, "_engine_digest", lambda: str(tmp_path))


def warnings_of_two_right_runs():
    expected = numbers_of(mcframe.run("frozen-lake", **ASKED, interpret=True))
    with pytest.warns(RuntimeWarning) as caught:
        runs = [mcframe.run("frozen-lake", **ASKED) for _ in range(2)]
    assert [numbers_of(run) for run in runs] == [expected, expected]
    first, *others = (str(warning.message) for warning in caught)
    assert "numba 0.100.0rc1 is newer" in first
    return others


@pytest.mark.slow
def test_it_compiles_without_the_parts_that_only_save_time(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "mcframe.learn.compiler.deferred", None)
    monkeypatch.setitem(sys.modules, "mcframe.learn.compiler.numba_pipeline", None)
    monkeypatch.delattr(numba.core.compiler.CompileResult, "_reduce")
    assert warnings_of_two_right_runs() == []
    assert not [*tmp_path.glob("cache/*.kernel")]

    loop = learner_of("frozen-lake", **ASKED).loop
    assert entry.compiled_advance(loop, lambda: None) != loop.advance


def test_it_interprets_if_a_needed_part_is_gone(monkeypatch):
    monkeypatch.setattr(objects, "pack_array", None)
    [warning] = warnings_of_two_right_runs()
    assert "runs as plain Python" in warning


@pytest.mark.slow
def test_it_interprets_if_the_machine_code_is_silently_wrong(monkeypatch):
    monkeypatch.setitem(primitives.HELPERS, folded_product, numba.njit(lambda a, b: a + b))
    [warning] = warnings_of_two_right_runs()
    assert "gave different numbers" in warning


def test_a_function_of_our_own_needs_no_private_part(monkeypatch):
    monkeypatch.setattr(machine_code, "machine_code", None)
    with pytest.warns(RuntimeWarning, match="is newer"):
        total = machine_code.compiled(lambda numbers: numbers.sum(), "f8(f8[::1])")
    assert total(np.arange(5.0)) == 10
