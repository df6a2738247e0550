"""NUMBA_DISABLE_JIT=1, as coverage tools and debuggers ask for."""

from pathlib import Path

import pytest

import mcframe
from tests.support import numbers_of, process, strict_json


def without_jit(command):
    done = process(command, "--json", env={"NUMBA_DISABLE_JIT": "1"})
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    return strict_json(done.stdout), done.stderr


def test_a_run_gives_the_same_numbers_and_says_why_it_is_slow():
    got, err = without_jit("run frozen-lake --steps 3000 --no-exact")
    expected = mcframe.run("frozen-lake", steps=3000, exact=False, interpret=True)
    assert numbers_of(got) == numbers_of(expected)
    assert err.count("NUMBA_DISABLE_JIT is set") == 1


def test_a_large_world_is_solved():
    side = 80
    rows = ["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"]
    text = "\n".join(["gamma 0.99", "tile G reward 1 terminal", "map", *rows])
    Path("open.grid").write_text(text)
    got, _ = without_jit("solve open.grid")
    assert got["values"][0] == pytest.approx(0.99 ** (2 * side - 3))
