"""Hints to the compiler, which change nothing when a run is interpreted."""

from collections.abc import Callable
from typing import SupportsInt, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., object])


def index(number: SupportsInt) -> int:
    """The same number, but plainly not negative, which spares compiled indexing a test."""
    return int(number) & (2**31 - 1)


def prefetch(array: object, place: int) -> None:
    """Have an element fetched from memory, while other work goes on."""


def not_inlined(function: _Function) -> _Function:
    """Not to be inlined: it would crowd a hot loop's registers, and take long to compile."""
    vars(function)["is_not_inlined"] = True
    return function
