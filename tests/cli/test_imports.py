"""Most of a short command's time goes to imports, so the slow ones are pinned."""

from pathlib import Path

import pytest

from tests.support import process

HEAVY = {
    "numpy",
    "numba",
    "scipy.sparse",
    "scipy.linalg",
    "scipy.stats",
    "matplotlib",
    "pydantic",
    "pandas",
    "pyarrow",
    "jinja2",
    "loky",
    "gymnasium",
    "mcframe.learn.compiler.linker",
    "mcframe.homework",
}


def heavy_imports(command):
    done = process(command, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0, done.stderr
    names = [line.rpartition("|")[2].strip() + "." for line in done.stderr.splitlines()]
    return {package for package in HEAVY if any(name.startswith(package + ".") for name in names)}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("--help", set()),
        ("run --help", {"numpy", "pydantic"}),
        ("check cliff", {"numpy", "pydantic"}),
        ("solve cliff", {"numpy", "pydantic"}),
    ],
)
def test_what_a_command_that_learns_nothing_imports(command, expected):
    assert heavy_imports(command) == expected


def test_a_second_small_run_is_graded_without_scipy_or_the_linker():
    command = "run book-5x5 --steps 1000"
    process(command)
    assert heavy_imports(command) == {"numpy", "numba", "pydantic"}


def test_the_grammar_is_cached_and_damage_is_mended():
    def check():
        done = process("check cliff", env={"MCFRAME_CACHE": "cache"})
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    first = check()
    [entry] = Path("cache").iterdir()
    written = entry.stat().st_mtime_ns
    assert (check(), entry.stat().st_mtime_ns) == (first, written)
    entry.write_bytes(entry.read_bytes()[:100])
    assert check() == first
    assert entry.stat().st_size > 100
