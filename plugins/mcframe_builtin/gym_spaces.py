"""The members of a finite space, each as a whole number or a tuple that can be a dict's key."""

import math
from itertools import product
from typing import Any

import numpy as np
from gymnasium import spaces

from mcframe.plugin import InputError, words

# A larger space isn't listed: its members are found as they are met.
MOST_MEMBERS, MOST_ACTIONS = 250_000, 10_000
# So many evenly spaced values stand for each entry of a continuous action, by its size.
LEVELS = {1: 7, 2: 5}


def is_listed(space: Any) -> bool:
    return _size(space) <= MOST_MEMBERS


def controls(space: Any) -> tuple[list[Any], list[str]]:
    """The actions as `step` takes them, and their names."""
    if _size(space) <= MOST_ACTIONS:
        members = _members(space)
        return [_value(space, member) for member in members], [*map(str, members)]
    if isinstance(space, spaces.Box) and space.is_bounded():
        count = LEVELS.get(space.low.size, 3)
        if count**space.low.size <= MOST_ACTIONS:
            levels = np.linspace(space.low.ravel(), space.high.ravel(), count).T
            values = [np.array(one, space.dtype).reshape(space.shape) for one in product(*levels)]
            return values, [" ".join(f"{x:.4g}" for x in value.flat) for value in values]
    raise InputError(
        words(
            "A table needs at most {most:,} actions, or a few continuous ones with bounds. This "
            "environment's are {space!s:.80}. Wrap it so that it has a Discrete action space.",
            most=MOST_ACTIONS,
            space=space,
        )
    )


class Numbering:
    """Numbers a space's members from 0."""

    def __init__(self, space: Any) -> None:
        self.space, self.members = space, _members(space)
        self._numbers = {member: number for number, member in enumerate(self.members)}

    def number(self, value: Any) -> int:
        try:
            return self._numbers[value]
        except (KeyError, TypeError):
            pass
        try:
            return self._numbers[_member(self.space, value)]
        except (LookupError, TypeError, ValueError):
            raise InputError(
                words(
                    "The environment gave {value!r:.60}, which is outside its space, "
                    "{space!s:.80}.",
                    value=value,
                    space=self.space,
                )
            ) from None

    def value(self, number: int) -> Any:
        """As the space's own `sample` would give it."""
        return _value(self.space, self.members[number])


def _parts(space: Any) -> list[Any]:
    return list(space.values() if isinstance(space, spaces.Dict) else space)


def _bounds(space: Any) -> list[tuple[int, int]] | None:
    """The lowest and highest value of each entry, for a space of whole numbers."""
    low: Any
    high: Any
    if isinstance(space, spaces.Discrete):
        low, high = space.start, int(space.start) + int(space.n) - 1
    elif isinstance(space, spaces.MultiDiscrete):
        low, high = space.start, space.start + (space.nvec - 1)
    elif isinstance(space, spaces.MultiBinary):
        low, high = np.zeros(space.shape), np.ones(space.shape)
    elif isinstance(space, spaces.Box) and space.low.dtype.kind in "iub":
        low, high = space.low, space.high
    else:
        return None
    return [(int(a), int(b)) for a, b in zip(np.ravel(low), np.ravel(high), strict=True)]


def _size(space: Any) -> float:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return math.prod(map(_size, _parts(space)))
    bounds = _bounds(space)
    return math.inf if bounds is None else math.prod(high - low + 1.0 for low, high in bounds)


def _members(space: Any) -> list[Any]:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        return list(product(*map(_members, _parts(space))))
    ranges = [range(low, high + 1) for low, high in _bounds(space) or ()]
    return list(product(*ranges) if space.shape else ranges[0])


def _member(space: Any, value: Any) -> Any:
    if isinstance(space, spaces.Dict):
        return tuple(_member(part, value[key]) for key, part in space.items())
    if isinstance(space, spaces.Tuple):
        return tuple(_member(*pair) for pair in zip(space, value, strict=True))
    return tuple(np.ravel(value).tolist()) if space.shape else np.asarray(value).item()


def _value(space: Any, member: Any) -> Any:
    if isinstance(space, spaces.Discrete):
        return member
    if isinstance(space, spaces.Tuple | spaces.Dict):
        values = tuple(map(_value, _parts(space), member))
        return dict(zip(space, values, strict=True)) if isinstance(space, spaces.Dict) else values
    return np.array(member, space.dtype).reshape(space.shape)
