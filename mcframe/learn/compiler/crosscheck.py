"""Tries machine code against the interpreter, on the first steps of the very run that it is for."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mcframe.learn.compiler.layout import Struct
from mcframe.learn.kernel.loop import Loop

STEPS = 2000


def agrees_with_interpreter(
    advance: Callable[[int, bool], None], loop: Loop, struct: Struct
) -> bool:
    """Whether every number and array of the run comes out the same. The run is left as it was."""
    objects = struct.objects
    before = [dict(attributes) for attributes in objects]
    arrays = [
        value
        for attributes in objects
        for value in attributes.values()
        if isinstance(value, np.ndarray) and value.flags.writeable
    ]
    contents = [array.copy() for array in arrays]

    def outcome(advance: Callable[[int, bool], None]) -> list[Any]:
        try:
            with np.errstate(all="ignore"):
                advance(loop.clock.steps + STEPS, len(loop.run.n_actions) <= STEPS)
            numbers = [attributes[name] for attributes, name, *_ in struct.numbers]
            return [np.array(numbers, np.float64), *(array.copy() for array in arrays)]
        finally:
            for attributes, saved in zip(objects, before, strict=True):
                attributes.update(saved)
            for array, content in zip(arrays, contents, strict=True):
                array[...] = content

    # numpy and numba may round a plugin's `exp` differently.
    return all(
        np.allclose(expected, got, rtol=1e-12, atol=1e-15, equal_nan=True)
        for expected, got in zip(outcome(loop.advance), outcome(advance), strict=True)
    )
