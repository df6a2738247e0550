"""The one hash of users' code, and the plain functions that the compiler makes of that code."""

import dis
import hashlib
import inspect
import pickle
import random
import sys
from collections.abc import Iterator
from functools import cache, partial
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, TypeGuard

import numpy as np

from mcframe._util.inspecting import GENERATORS, _with_inner, is_library, unwrapped, walk
from mcframe._util.inspecting import is_numbas as is_numbas


def fingerprint(value: object, *, with_generators: bool = True) -> str:
    """A hash of its code, helpers and captured values, not of its file, lines or comments.

    `with_generators` takes in the state of the random generators that it holds.
    """
    digest = hashlib.sha256()
    for leaf in walk(value):
        if not isinstance(leaf, GENERATORS) or (with_generators and not _is_global(leaf)):
            digest.update(repr(_canonical(leaf)).encode())
    return digest.hexdigest()[:16]


def _is_global(generator: object) -> bool:
    functions: list[Any] = [random.random, np.random.rand]
    return any(generator is function.__self__ for function in functions)


def _canonical(leaf: object) -> object:
    """Saved runs hold these hashes, so a change here makes their plugins look edited."""
    if isinstance(leaf, str | int | float):
        return leaf
    if isinstance(leaf, CodeType):
        constants = [_canonical(c) for c in leaf.co_consts if not isinstance(c, CodeType)]
        return leaf.co_code, leaf.co_names, leaf.co_varnames, constants
    if isinstance(leaf, ModuleType):
        return leaf.__name__
    if isinstance(leaf, frozenset):
        return sorted(map(repr, leaf))
    if isinstance(leaf, tuple):
        return [*map(_canonical, leaf)]
    try:
        return hashlib.sha256(pickle.dumps(leaf, protocol=5)).digest()
    except Exception:
        # Only a library's own functions and classes get here.
        return getattr(leaf, "__qualname__", type(leaf).__qualname__)


def is_authors(value: object) -> TypeGuard[FunctionType | ModuleType]:
    """Whether it is a function or module that has to be compiled along with its caller."""
    if isinstance(value, FunctionType):
        return not is_library(value.__module__ or "")
    return isinstance(value, ModuleType) and not is_library(value.__name__)


def plain(value: Any) -> Any:
    """The Python function that does what an njit, cfunc, cache or partial of one does."""
    value = unwrapped(value)
    is_bound = isinstance(value, partial) and is_authors(plain(value.func))
    return _written_out(value) if is_bound else value


def wrapped(value: Any) -> FunctionType | None:
    """The author's function inside an object that `plain` has to leave whole, such as a ufunc."""
    if not callable(value) or isinstance(value, FunctionType):
        return None
    # A ufunc that has been pickled has lost its `__wrapped__`.
    is_ufunc = is_numbas(value, "DUFunc")
    inner = plain(value._dispatcher.py_func if is_ufunc else getattr(value, "__wrapped__", None))
    return inner if is_authors(inner) and isinstance(inner, FunctionType) else None


def members(namespace: dict[str, Any], names: list[str]) -> dict[str, Any]:
    return {name: plain(namespace[name]) for name in names if name in namespace}


@cache
def _written_out(bound: partial[Any]) -> FunctionType:
    """numba can't call a partial, so this is a function that makes the same call."""
    fixed = {f"_{n}": value for n, value in enumerate(bound.args)}
    left = [p for p in inspect.signature(bound).parameters.values() if p.name not in bound.keywords]
    arguments = [*fixed, *(f"{name}={name}" for name in [*bound.keywords, *(p.name for p in left)])]
    namespace = {"__name__": "partial", "_function": bound.func, **fixed, **bound.keywords}
    parameters = ", ".join(p.name for p in left)
    exec(f"def partial({parameters}): return _function({', '.join(arguments)})", namespace)
    function: FunctionType = namespace["partial"]
    function.__defaults__ = tuple(p.default for p in left if p.default is not p.empty)
    return function


CHANCE_MODULES = ("random.", "_random.", "secrets.", "numpy.random.")


def mentions(function: object) -> set[str]:
    """The attributes and globals that it and its helpers name."""
    return {name for leaf in walk(function) if isinstance(leaf, CodeType) for name in leaf.co_names}


def uses_global_chance(function: object) -> bool:
    """Whether it, or a helper, draws from `random` or `np.random`, which no run's seed reaches."""
    waiting, seen = [function], {}
    while waiting:
        value = plain(waiting.pop())
        if id(value) in seen:
            continue
        seen[id(value)] = value
        home = _home(value)
        if f"{home}.".startswith(CHANCE_MODULES):
            return True
        if is_authors(value) and isinstance(value, FunctionType):
            waiting += [value.__defaults__, value.__kwdefaults__, *_loaded_by(value)]
        elif isinstance(value, MethodType | BuiltinMethodType):
            waiting += [value.__self__, getattr(value, "__func__", None)]
        elif isinstance(value, partial):
            waiting += [value.func, value.args, value.keywords]
        elif not is_library(home) and not isinstance(value, ModuleType):
            waiting += [type(value), *getattr(value, "__dict__", {}).values()]
        else:
            waiting += [wrapped(value), *_items(value)]
    return False


def _home(value: object) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    return str(getattr(value if callable(value) else type(value), "__module__", "builtins"))


def _loaded_by(function: FunctionType) -> Iterator[object]:
    """What its dotted names stand for. Names alone can't tell `run.random` from `np.random`."""
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    variables = dict(zip(function.__code__.co_freevars, cells, strict=True))
    for code in _with_inner(function.__code__):
        value = source = None
        for step in dis.get_instructions(code):
            operation, name = step.opname, step.argval
            if operation == "LOAD_GLOBAL":
                value = function.__globals__.get(name)
            elif operation.startswith(("LOAD_FAST", "LOAD_DEREF")):
                value = variables.get(name)
            elif operation in ("STORE_FAST", "STORE_DEREF"):
                variables[name], value = value, None
            elif operation == "IMPORT_NAME":
                value = source = sys.modules.get(name) or ModuleType(name)
            elif operation in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM"):
                owner = source if operation == "IMPORT_FROM" else value
                # A submodule that hasn't been imported yet is known by its name.
                is_module = isinstance(owner, ModuleType)
                value = (
                    vars(owner).get(name, ModuleType(f"{_home(owner)}.{name}"))
                    if is_module
                    else None
                )
            elif operation != "EXTENDED_ARG":
                value = None
            yield value


def _items(value: object) -> list[Any]:
    if isinstance(value, dict):
        return list(value.items())
    return list(value) if isinstance(value, tuple | list) else []
