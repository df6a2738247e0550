"""A hash of a world that can only be played, so that an edited one is another world.

It takes in a player's code and data, where an edit shows however rarely it matters, and a little
play, where an edit shows wherever it was made: in a file that `step` reads, or in a library.
"""

import hashlib
import inspect
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from random import Random
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from mcframe._util.inspecting import is_library, names_in
from mcframe.plugin.fingerprint import fingerprint, members, plain
from mcframe.worlds.process import Environment

EPISODES, STEPS = 10, 30
PLAIN = (type(None), bool, int, float, str, bytes)
# Their state is set by each episode's seed.
CHANCE = (Random, np.random.Generator, np.random.RandomState)
HOLDERS = {
    MethodType: ("__func__", "__self__"),
    partial: ("func", "args", "keywords"),
    property: ("fget", "fset"),
    cached_property: ("func",),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    SimpleNamespace: ("__dict__",),
    CodeType: ("co_code", "co_names", "co_consts"),
}


@lru_cache(maxsize=1)
def environment_hash(world: Environment) -> bytes:
    """Kept, so that a world's jobs share one even if it never plays the same twice."""
    digest = hashlib.sha256(ascii(world.states).encode())
    for part in _evidence(world):
        digest.update(ascii(part).encode())
    return digest.digest()


def _evidence(world: Environment) -> Iterator[object]:
    try:
        yield from _contents(player := world.player())
        draw = Random(0)
        for seed in range(EPISODES):
            yield player.reset(seed)
            for _ in range(STEPS):
                yield (outcome := player.step(draw.randrange(world.n_actions)))
                if any(outcome[2:]):
                    break
    except Exception:
        # The runs will say what is wrong with it.
        yield from _contents(world.player)


def _contents(root: object) -> Iterator[object]:
    """All that it refers to, without the files, lines and addresses that a pickle would hold."""
    waiting, seen = [root], dict[int, tuple[int, object]]()
    while waiting:
        value = waiting.pop()
        if type(value) in PLAIN:
            yield value
        elif id(value) in seen:
            yield "again", seen[id(value)][0]
        else:
            seen[id(value)] = len(seen), value
            parts = _parts(value if isinstance(value, partial) else plain(value))
            yield type(value).__name__, len(parts)
            waiting += parts


def _parts(value: Any) -> list[Any]:
    kind = type(value)
    if kind in HOLDERS:
        return [getattr(value, name) for name in HOLDERS[kind]]
    if isinstance(value, CHANCE):
        return []
    if isinstance(value, FunctionType):
        return _of_function(value)
    if isinstance(value, type):
        if is_library(value.__module__):
            return [value.__qualname__]
        own = {k: v for k, v in vars(value).items() if callable(v) or not k.startswith("__")}
        return [value.__bases__, own]
    if isinstance(value, dict):
        return [part for item in value.items() for part in item]
    if isinstance(value, list | tuple | deque):
        return [*value]
    if isinstance(value, ModuleType):
        return [value.__name__]
    if is_library(kind.__module__):
        return [fingerprint(value)]
    parts = [kind, object.__getstate__(value)]
    with suppress(Exception):
        # What is written in C, such as a data frame, shows its data only to pickle.
        parts += value.__reduce_ex__(4)[1:3]
    return parts


def _of_function(function: FunctionType) -> list[Any]:
    parts: list[Any] = [function.__code__, function.__defaults__, function.__kwdefaults__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):
            parts.append(cell.cell_contents)
    if _is_installed(function.__globals__):
        return parts
    names = names_in(function.__code__)
    parts += members(function.__globals__, names).values()
    # The list grows as it is read, so that `package.module.REWARD` is followed to its end.
    modules: list[ModuleType] = []
    for part in parts:
        if inspect.ismodule(part) and part not in modules and not _is_installed(vars(part)):
            modules.append(part)
            parts.extend(members(vars(part), names).values())
    return parts


def _is_installed(namespace: dict[str, Any]) -> bool:
    """Its globals are registries and caches, which change while the world doesn't."""
    package = str(namespace.get("__name__")).partition(".")[0]
    is_known = is_library(package) or package in ("mcframe", "mcframe_builtin")
    return is_known or "-packages" in str(namespace.get("__file__"))
