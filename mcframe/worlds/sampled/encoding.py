"""Users' states and actions as JSON, so that a saved run holds no pickle.

An object is stored by its class's name. Reading imports nothing: it uses only the classes of
the examples that it is given.
"""

import json
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcframe.worlds.sampled.values import flat

COLLECTIONS = {kind.__name__: kind for kind in (list, set, frozenset, deque)}


class Unknown(str):
    """The text of an object whose class isn't at hand."""

    __slots__ = ()


def is_unknown(value: Any) -> bool:
    return Unknown in map(type, flat(value))


def encoded(values: Iterable[Any]) -> NDArray[np.uint8]:
    return np.frombuffer(json.dumps([_plain(value, {}) for value in values]).encode(), np.uint8)


def decoded(stored: NDArray[Any], examples: Iterable[Any] = ()) -> list[Any]:
    classes: dict[str, type] = {}
    for example in examples:
        _plain(example, classes)
    return [_made(value, classes) for value in json.loads(stored.tobytes())]


def _plain(value: Any, classes: dict[str, type]) -> Any:
    """A tuple is a JSON list. `classes` gains those that it meets."""
    kind = type(value)
    if kind in (int, float, str, bool, type(None)):
        return value
    if kind is tuple:
        return [_plain(part, classes) for part in value]
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        return {"array": value.tolist(), "type": value.dtype.name}
    if kind in COLLECTIONS.values():
        most = getattr(value, "maxlen", None)
        return {"items": _plain(tuple(value), classes), "type": kind.__name__, "most": most}
    if isinstance(value, Mapping):
        return {"dict": _plain(tuple(value.items()), classes)}
    classes[kind.__qualname__] = kind
    if isinstance(value, Enum):
        parts: Any = value.name
    elif isinstance(value, tuple):
        parts = tuple(value)
    elif is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
    else:
        parts = getattr(value, "__dict__", None)
    return {"class": kind.__qualname__, "parts": _plain(parts, classes), "text": str(value)[:200]}


def _made(stored: Any, classes: Mapping[str, Any]) -> Any:
    if isinstance(stored, list):
        return tuple(_made(part, classes) for part in stored)
    if not isinstance(stored, dict):
        return stored
    if "array" in stored:
        return np.array(stored["array"], np.dtype(stored["type"]).type)
    if "dict" in stored:
        return dict(_made(stored["dict"], classes))
    if "items" in stored:
        most = [stored["most"]] if stored["most"] else []
        return COLLECTIONS[stored["type"]](_made(stored["items"], classes), *most)
    kind, parts = classes.get(stored["class"]), _made(stored["parts"], classes)
    if kind is None or parts is None:
        return parts if isinstance(parts, tuple) else Unknown(stored["text"])
    if issubclass(kind, Enum):
        return kind[parts]
    if issubclass(kind, tuple):
        return tuple.__new__(kind, parts)
    made = object.__new__(kind)
    for name, part in parts.items():
        object.__setattr__(made, name, part)
    return made
