"""Any hashable values as labels: readable, distinct, and in an order that is always the same."""

import dataclasses
import reprlib
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from enum import Enum
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np

from mcframe.worlds.process import Label

_BRIEF = reprlib.Repr()
_BRIEF.maxother = _BRIEF.maxstring = 100
_BRIEF.maxtuple = 12


def short_repr(value: object) -> str:
    """For a message."""
    try:
        return _BRIEF.repr(value)
    except ValueError:
        # Python won't print a whole number of thousands of digits.
        return "…"


def field_names(value: Any) -> tuple[str, ...]:
    """Those of a namedtuple or a dataclass."""
    if dataclasses.is_dataclass(value):
        return tuple(field.name for field in dataclasses.fields(value) if field.compare)
    return getattr(value, "_fields", ())


def parts(value: Any) -> tuple[Any, ...] | None:
    if isinstance(value, tuple):
        return value
    return tuple(getattr(value, name) for name in field_names(value)) or None


def natural_order(values: Sequence[Any]) -> list[int]:
    """Their indices, sorted by kind and then by value, as far as they can be."""
    keys = values if _are_plain(values) else [_sort_key(value) for value in values]
    try:
        return sorted(range(len(values)), key=keys.__getitem__)
    except TypeError:
        return list(range(len(values)))


def state_labels(states: Sequence[Any], axes: Sequence[str]) -> tuple[list[Label], Sequence[str]]:
    """With the axes, which are the fields' names if none are given and all states share them."""
    if _are_plain(states):
        return list(states), axes
    if not axes and len(set(map(type, states))) == 1:
        axes = field_names(states[0])
    labels = [_label(state) for state in states]
    if axes and any(isinstance(label, tuple) for label in labels):
        # An end such as "done" gets a row of its own in the charts.
        padding = ("",) * (len(axes) - 1)
        labels = [label if isinstance(label, tuple) else (label, *padding) for label in labels]
    return _distinct(labels, states), axes


def action_names(actions: Sequence[Any]) -> list[Any]:
    return _distinct([a if type(a) is str else _text(a) for a in actions], actions)


def _are_plain(values: Sequence[Any]) -> bool:
    """Whether they are labels already, and sort among themselves."""
    kinds = set(map(type, values))
    if kinds == {tuple}:
        return set(map(type, chain.from_iterable(values))) == {int}
    return kinds in ({int}, {str})


def _sort_key(value: Any) -> tuple[Any, ...]:
    if isinstance(value, int | float | np.bool_ | Real | Decimal):
        return 0, value
    kind: Any = type(value)
    if isinstance(value, Enum):
        members = list(kind)
        return 1, kind.__name__, members.index(value) if value in members else len(members)
    if (inner := parts(value)) is not None:
        return 2, *map(_sort_key, inner)
    if isinstance(value, frozenset):
        return 3, len(value), *sorted(map(_sort_key, value))
    if isinstance(value, str):
        return 4, value
    is_ordered = value is not None and kind.__lt__ is not vars(object)["__lt__"]
    return 5, kind.__name__, value if is_ordered else 0


def _label(state: Any) -> Label:
    inner = parts(state)
    return tuple(map(_part, inner)) if inner else _part(state)


def _part(value: Any) -> int | str:
    is_whole = isinstance(value, int | np.integer) and not isinstance(value, bool | Enum)
    return int(value) if is_whole else _text(value)


def _text(value: Any) -> str:
    if isinstance(value, Enum):
        return value.name or str(value.value)
    if isinstance(value, frozenset):
        members = list(value)
        return "{" + ", ".join(_text(members[i]) for i in natural_order(members)) + "}"
    if (inner := parts(value)) is not None:
        return f"({', '.join(map(_text, inner))})"
    kind: Any = type(value)
    # The default would show an address, which changes from run to run.
    if kind.__repr__ is object.__repr__ and kind.__str__ is object.__str__:
        return str(kind.__name__)
    return str(value)


def _distinct(labels: list[Any], values: Sequence[Any]) -> list[Any]:
    """Where labels clash, as those of None and "None" do, texts are quoted, or else numbered."""
    counts = Counter(labels)
    taken = {label for label, count in counts.items() if count == 1}
    for index, label in enumerate(labels):
        if counts[label] == 1:
            continue
        plain = repr(values[index]) if isinstance(values[index], str) else label
        label, number = plain, 1
        while label in taken:
            number += 1
            if isinstance(plain, tuple):
                label = (*plain[:-1], f"{plain[-1]} #{number}")
            else:
                label = f"{plain} #{number}"
        labels[index] = label
        taken.add(label)
    return labels
