"""Walks users' code and all that it refers to: helpers, globals, closures, classes and imports."""

import dis
import importlib
import importlib.util
import inspect
import random
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum, EnumType
from functools import cache, cached_property, partial
from itertools import islice
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MethodType,
    ModuleType,
)
from typing import Any, NamedTuple

import numpy as np

# numba knows these packages' functions by identity, and has its own versions of them.
LIBRARIES = {"numpy", "numba", "scipy", *sys.stdlib_module_names} - {"__main__"}
SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes})
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
MOST_SEARCHED = 50_000
Memoized = type(cache(len))
# The attributes that say what each of these does.
HOLDERS = {
    MethodType: ("__func__", "__self__"),
    partial: ("func", "args", "keywords"),
    property: ("fget", "fset"),
    cached_property: ("func",),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
}


class _Members(NamedTuple):
    """A module, of which a function uses only the names that it mentions."""

    module: ModuleType
    names: tuple[str, ...]


def walk(root: object) -> Iterator[object]:
    """The leaves: constants, arrays, code objects, random generators and libraries' functions.

    They come in an order that depends on no address, file name or line number.
    """
    waiting: list[Any] = [root]
    # Each value is kept, so that no other can take its id.
    seen: dict[object, tuple[int, object]] = {}
    while waiting:
        value = unwrapped(waiting.pop())
        if _is_leaf(value):
            yield value
        elif (key := value if type(value) is _Members else id(value)) in seen:
            yield value.__name__ if isinstance(value, FunctionType) else ("again", seen[key][0])
        else:
            # Whether equal tuples are one object varies from process to process.
            if type(value) is _Members or not isinstance(value, tuple | frozenset | MethodType):
                seen[key] = len(seen), value
            waiting += reversed(_parts(value))


def generators_in(functions: Iterable[object]) -> Iterator[Any]:
    """Those with a state that the functions can reach. Of numpy's, the part that holds it."""
    for leaf in islice(walk(list(functions)), MOST_SEARCHED):
        if isinstance(leaf, np.random.Generator):
            yield leaf.bit_generator
        elif isinstance(leaf, np.random.RandomState):
            yield leaf._bit_generator
        elif isinstance(leaf, random.Random) and not isinstance(leaf, random.SystemRandom):
            yield leaf


def is_library(module: str) -> bool:
    return module.partition(".")[0] in LIBRARIES


def is_numbas(value: object, *classes: str) -> bool:
    """Goes by names, because numba takes long to import."""
    return type(value).__name__ in classes and type(value).__module__.startswith("numba.")


def unwrapped(value: Any) -> Any:
    """The Python function inside an njit, a cfunc or a cache."""
    while isinstance(value, Memoized) or is_numbas(value, "CPUDispatcher", "CFunc"):
        value = value.__wrapped__
    return value


def names_in(code: CodeType) -> list[str]:
    return sorted({name for part in _with_inner(code) for name in part.co_names})


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _is_leaf(value: Any) -> bool:
    kind = type(value)
    if kind in SCALARS or isinstance(value, (CodeType, np.generic, np.ufunc, *GENERATORS)):
        return True
    if kind in (tuple, frozenset):
        return all(
            type(item) in SCALARS or (type(item) is tuple and _is_leaf(item)) for item in value
        )
    if isinstance(value, ModuleType):
        return _is_installed(vars(value))
    if isinstance(value, FunctionType | type):
        return is_library(value.__module__ or "")
    if isinstance(value, BuiltinMethodType):
        return isinstance(value.__self__, ModuleType | None)
    is_numpys_function = kind.__name__ == "_ArrayFunctionDispatcher"
    return is_numpys_function or (kind is np.ndarray and not value.dtype.hasobject)


def _parts(value: Any) -> list[Any]:
    kind = type(value)
    if kind in HOLDERS:
        return [kind.__name__, *(getattr(value, name) for name in HOLDERS[kind])]
    if kind is FunctionType:
        return _of_function(value)
    if kind is _Members:
        return _named(vars(value.module), value.names)
    if isinstance(value, ModuleType):
        return _named(vars(value), tuple(sorted(n for n in vars(value) if n[:2] != "__")))
    if isinstance(value, type):
        return _of_class(value)
    if isinstance(value, Enum):
        return [kind, value.name, value.value]
    if isinstance(value, BuiltinMethodType):
        return [value.__name__, value.__self__]
    if is_numbas(value, "DUFunc"):
        # One that was given no signatures gains them as it is used.
        return [tuple(value.types) if value._frozen else None, value._dispatcher.py_func]
    if is_numbas(value, "GUFunc"):
        return [value.signature, value.gufunc_builder.py_func]
    if kind is dict:
        return [kind, tuple(value), tuple(value.values())]
    if kind in (set, frozenset):
        return [kind, tuple(sorted(value, key=repr))]
    if kind in (list, tuple):
        return [kind, tuple(value)] if kind is list else [len(value), *value]
    return [kind, *_state(value)]


def _of_function(function: FunctionType) -> list[Any]:
    code, namespace = function.__code__, function.__globals__
    names = tuple(names_in(code))
    parts = [*_with_inner(code), (function.__defaults__, function.__kwdefaults__)]
    parts += _named(namespace, names)
    for number, cell in enumerate(function.__closure__ or ()):
        # A cell is empty until its variable has been assigned.
        with suppress(ValueError):
            parts += [str(number), _as_used(cell.cell_contents, names)]
    if not _is_installed(namespace):
        parts += [_Members(module, names) for module in _imported(function)]
    return parts


def _named(namespace: dict[str, Any], names: tuple[str, ...]) -> list[Any]:
    """An installed package's registries and caches change while its behaviour doesn't."""
    found = {name: namespace[name] for name in names if name in namespace}
    if _is_installed(namespace):
        found = {name: value for name, value in found.items() if _is_constant(value)}
    return [part for name, value in found.items() for part in (name, _as_used(value, names))]


def _is_constant(value: object) -> bool:
    """All that numba can freeze into compiled code is."""
    fixed = (*SCALARS, tuple, Enum, np.ndarray, np.generic, ModuleType)
    return callable(value) or isinstance(value, fixed)


def _as_used(value: object, names: tuple[str, ...]) -> object:
    is_followed = isinstance(value, ModuleType) and not is_library(value.__name__)
    return _Members(value, names) if is_followed else value  # type: ignore[arg-type]


def _of_class(kind: type) -> list[Any]:
    parts: list[Any] = [kind.__name__]
    is_enum = isinstance(kind, EnumType)
    if isinstance(kind, EnumType):
        members: Any = kind.__members__
        parts += [(name, member.value) for name, member in members.items()]
    if _is_installed(getattr(sys.modules.get(kind.__module__), "__dict__", {})):
        return [kind.__module__, *parts]
    for name, member in sorted(vars(kind).items()):
        # Python keeps its own bookkeeping under these names.
        is_data = not name.startswith(("__", "_abc_")) and not is_enum
        if is_data or inspect.isfunction(unwrapped(member)) or type(member) in HOLDERS:
            parts += [name, member]
    return [*parts, kind.__bases__]


def _state(value: Any) -> list[Any]:
    """What pickle would store of an object, which is all that one written in C shows."""
    try:
        reduced = value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return [reduced, getattr(value, "__wrapped__", None)]
        state = [*reduced[1:3], *(items and list(items) for items in reduced[3:5])]
    except Exception:
        state = []
    home = getattr(sys.modules.get(type(value).__module__), "__dict__", {})
    if not (state and _is_installed(home)):
        state.append(getattr(value, "__dict__", None))
    return state


def _imported(function: FunctionType) -> Iterator[ModuleType]:
    """The user's own modules that it imports in its body. They are imported now, to be read."""
    for name in _import_names(function.__code__):
        # If one can't be imported, the function says so when it is called.
        with suppress(Exception):
            full = importlib.util.resolve_name(name, function.__globals__.get("__package__"))
            top = full.partition(".")[0]
            if top in sys.modules:
                home = vars(sys.modules[top])
            elif spec := importlib.util.find_spec(top):
                places = spec.origin or list(spec.submodule_search_locations or ())
                home = {"__name__": top, "__file__": places}
            else:
                continue
            if not _is_installed(home):
                yield importlib.import_module(full)


def _import_names(code: CodeType) -> Iterator[str]:
    for part in _with_inner(code):
        if {"import_module", "__import__"} & {*part.co_names}:
            yield from (text for text in part.co_consts if isinstance(text, str))
        if dis.opmap["IMPORT_NAME"] not in part.co_code[::2]:
            continue
        steps = [step for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                module = "." * level.argval + step.argval
                yield module
                # `from package import name` may name a submodule.
                yield from (module + "." * bool(step.argval) + n for n in members.argval or ())


def _is_installed(namespace: dict[str, Any]) -> bool:
    package = str(namespace.get("__name__")).partition(".")[0]
    is_known = is_library(package) or package in ("mcframe", "mcframe_builtin")
    file = str(namespace.get("__file__"))
    return is_known or "site-packages" in file or "dist-packages" in file
