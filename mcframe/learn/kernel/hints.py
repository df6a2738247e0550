"""Small functions of which the compiler has its own versions."""

from collections.abc import Callable
from ctypes import CFUNCTYPE, c_int64
from typing import SupportsInt, TypeVar

C_FUNCTION = CFUNCTYPE(c_int64, c_int64, c_int64)
_Function = TypeVar("_Function", bound=Callable[..., object])


def index(number: SupportsInt) -> int:
    """The same number, but plainly not negative, which spares compiled indexing a test."""
    return int(number) & (2**31 - 1)


def prefetch(array: object, place: int) -> None:
    """Have an element fetched from memory, while other work goes on."""


def call(function: int, context: int, request: int) -> int:
    """Call the C function at that address."""
    return int(C_FUNCTION(function)(context, request))


def not_inlined(function: _Function) -> _Function:
    """Not to be inlined: it would crowd a hot loop's registers, and take long to compile."""
    vars(function)["is_not_inlined"] = True
    return function
