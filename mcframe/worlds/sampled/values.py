"""Users' states, which may be any Python values: as keys, as lists of parts, and as copies."""

import copy
from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

import numpy as np

ATOMS = (int, float, str, bool, type(None))


def frozen(value: Any) -> Any:
    """Nested tuples of plain numbers and texts, which are equal where the values are alike."""
    if type(value) in ATOMS:
        return value
    if isinstance(value, np.ndarray | np.generic):
        return frozen(value.tolist())
    if isinstance(value, Mapping):
        return tuple(sorted(((frozen(k), frozen(v)) for k, v in value.items()), key=repr))
    if isinstance(value, Enum):
        return value.value if isinstance(value, ATOMS) else value.name
    if (inner := members(value)) is None:
        return value if isinstance(value, ATOMS) else repr(value)
    return tuple([part if type(part) is int else frozen(part) for part in inner])


def flat(value: Any) -> list[Any]:
    """Its numbers and texts, one after another."""
    if isinstance(value, np.ndarray):
        return list(value.ravel().tolist())
    if (inner := members(value)) is None:
        return [frozen(value)]
    return [leaf for part in inner for leaf in ([part] if type(part) in ATOMS else flat(part))]


def is_single(value: Any) -> bool:
    return not np.ndim(value) if isinstance(value, np.ndarray) else members(value) is None


def part_names(value: Any) -> tuple[str, ...]:
    if isinstance(value, Mapping):
        return tuple(sorted(map(str, value)))
    if is_dataclass(value):
        return tuple(field.name for field in fields(value))
    return tuple(getattr(value, "_fields", ()))


def _dict_keys(key: Any) -> list[str]:
    """If `frozen` made this of a dict with texts for keys, those, in the order of its parts."""
    pairs = key if isinstance(key, tuple) else ()
    is_dict = all(isinstance(x, tuple) and len(x) == 2 and isinstance(x[0], str) for x in pairs)
    return sorted(name for name, _ in pairs) if is_dict else []


def form(key: Any) -> Any:
    """What is left of a frozen value without its numbers and texts, but with a dict's keys."""
    if isinstance(key, tuple):
        return (*_dict_keys(key), *map(form, key))
    return None if key is None else isinstance(key, str)


def refilled(key: Any, parts: Iterator[Any]) -> Any:
    """A frozen value of the same form as `key`, with these parts in the order of `flat`."""
    if names := _dict_keys(key):
        return frozen({name: refilled(dict(key)[name], parts) for name in names})
    return tuple([refilled(one, parts) for one in key]) if isinstance(key, tuple) else next(parts)


def copier(example: Any) -> Callable[[Any], Any]:
    """The quickest way to copy values like this one, so that a step may change them in place."""
    if isinstance(example, np.ndarray) and example.dtype != object:
        return copy.copy
    if isinstance(example, list) and all(map(_is_fixed, example)):
        return copy.copy
    return _copy_unless_fixed


def _copy_unless_fixed(value: Any) -> Any:
    return value if _is_fixed(value) else copy.deepcopy(value)


def _is_fixed(value: Any) -> bool:
    if isinstance(value, tuple):
        return all([type(part) in ATOMS or _is_fixed(part) for part in value])  # noqa: C419
    return isinstance(value, (*ATOMS, np.generic, Enum, frozenset))


def members(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return value
    if isinstance(value, (*ATOMS, np.generic, Enum, bytes)):
        return None
    if isinstance(value, Mapping):
        return [value[key] for key in sorted(value, key=str)]
    if isinstance(value, Set):
        return sorted(value, key=repr)
    if is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value)]
    if hasattr(value, "__iter__"):
        return list(value)
    return list(vars(value).values()) if hasattr(value, "__dict__") else None
