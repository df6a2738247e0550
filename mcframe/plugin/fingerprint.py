"""The one hash of users' code, and the plain functions that the compiler makes of that code."""

import hashlib
import inspect
import pickle
import random
from functools import cache, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeGuard

import numpy as np

from mcframe._util.inspecting import GENERATORS, is_library, is_numbas, unwrapped, walk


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
