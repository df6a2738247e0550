"""Plugins whose helpers are wrapped, by numba or by functools, and those that use other chance."""

import hashlib
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from mcframe._util import machine_code
from mcframe.plugin.fingerprint import fingerprint
from mcframe.plugin.pickling import dumps
from mcframe.plugin.registry import load_file
from tests.support import process, strict_json

IMPORTS = "import functools, math, random, numba, numpy as np\n"
# Each defines `twice`, which doubles a number.
HELPERS = {
    "vectorize": "@numba.vectorize\ndef twice(x): return x * 2.0",
    "typed vectorize": "@numba.vectorize(['f8(f8)'])\ndef twice(x): return x * 2.0",
    "guvectorize": (
        "@numba.guvectorize(['f8[:], f8[:]'], '(n)->(n)')\ndef fill(x, y): y[0] = x[0] * 2.0\n"
        "def twice(x):\n    y = np.zeros(1)\n    fill(np.full(1, x), y)\n    return y[0]"
    ),
    "njit": "@numba.njit\ndef twice(x): return x * 2.0",
    "cfunc": "@numba.cfunc('f8(f8)')\ndef twice(x): return x * 2.0",
    "cache": "@functools.cache\ndef twice(x): return x * 2.0",
    "lru_cache": "@functools.lru_cache(8)\n@numba.njit\ndef twice(x): return x * 2.0",
    "partial": (
        "def product(a, b, c, d=1.0): return a * b * c * d\n"
        "twice = functools.partial(product, 1.0, c=2.0)"
    ),
    "tuple": "all = (numba.njit(lambda x: x * 2.0),)\ndef twice(x): return all[0](x)",
}
PLUGIN = """
from mcframe.plugin import Algorithm, hookimpl
{imports}

def doubling(run):
    run.rollout()
    run.assign(0, 0, {value})

@hookimpl
def mcframe_plugins():
    return [Algorithm("doubling", doubling, visit=None, policy="greedy")]
"""


def loaded(source):
    Path("helper.py").write_text(IMPORTS + source)
    return load_file(Path("helper.py"))


def write_plugin_with_every_helper():
    """Its file gives the first pair the value 2⁸."""
    imports, value = "", "1.0"
    for n, source in enumerate(list(HELPERS.values())[:8]):
        Path(f"helper{n}.py").write_text(IMPORTS + source)
        imports, value = f"{imports}import helper{n}\n", f"helper{n}.twice({value})"
    Path("mine.py").write_text(PLUGIN.format(imports=imports, value=value))


def test_a_fingerprint_is_the_same_after_use_and_in_another_process_but_not_after_an_edit():
    def caller(source):
        return loaded(f"{source}\ndef caller(): return twice(3.0)").caller

    callers = [caller(source) for source in HELPERS.values()]
    prints = [fingerprint(function) for function in callers]
    assert [function() for function in callers] == [6] * len(HELPERS)
    assert [fingerprint(function) for function in callers] == prints
    for source, before in zip(HELPERS.values(), prints, strict=True):
        assert fingerprint(caller(f"\n{source}")) == before, source
        assert fingerprint(caller(source.replace("2.0", "3.0"))) != before, source
    assert fingerprint(caller(HELPERS["typed vectorize"].replace("f8(", "f4("))) != prints[1]

    script = (
        "import pickle, sys; from mcframe.plugin.fingerprint import fingerprint\n"
        "for f in pickle.load(sys.stdin.buffer): print(fingerprint(f), f())"
    )
    told = subprocess.check_output([sys.executable, "-c", script], input=dumps(callers))
    assert told.decode().splitlines() == [f"{each} 6.0" for each in prints]


def test_a_cached_helper_that_calls_itself_stays_cached_when_it_is_sent():
    source = "@functools.cache\ndef fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)"
    assert pickle.loads(dumps(loaded(source).fib))(90) == 2880067194370816120


@pytest.mark.slow
def test_every_helper_compiles_and_is_found_in_the_cache():
    write_plugin_with_every_helper()
    command = "run book-3x3 --plugin mine.py --algo doubling --episodes 1 --json --no-exact"
    first, second = (process(command, env={"MCFRAME_CACHE": "cache"}) for _ in range(2))
    assert (first.returncode, second.returncode, second.stderr) == (0, 0, "")
    assert strict_json(first.stdout)["q"][0][0] == strict_json(second.stdout)["q"][0][0] == 2**8


def test_a_cache_entry_that_is_whole_but_cannot_be_loaded_is_rebuilt(monkeypatch):
    monkeypatch.setenv("MCFRAME_CACHE", "cache")
    seven = loaded("def seven(): return 7").seven
    build = machine_code.compiled.__wrapped__
    monkeypatch.setattr(machine_code, "_loaded", {})
    build(seven, "i8()")
    [entry] = Path("cache").iterdir()
    payload = b"cno_such_module\nname\n."
    entry.write_bytes(hashlib.sha256(payload).digest() + payload)
    machine_code._loaded.clear()
    assert build(seven, "i8()")() == 7
    assert not entry.read_bytes().endswith(payload)
