"""Gives a run its own state of the global generators, for code that draws from `random` or
`np.random`. One seed then gives one result, and the user's own state is back after each stretch.
"""

import ctypes
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

# A Mersenne Twister, laid out as numba keeps its own two.
TWISTER = np.dtype(
    [("pos", "i4"), ("key", "u4", 624), ("has_gauss", "i4"), ("gauss", "f8"), ("is_set", "i4")],
    align=True,
)


def seeded_twisters(seed: int) -> NDArray[Any]:
    """For `random` and `np.random`, and then for the same two in compiled code."""
    twisters = np.zeros(4, TWISTER)
    keys = np.random.SeedSequence(seed, spawn_key=(1,)).generate_state(2 * 624).reshape(2, -1)
    twisters["key"], twisters["pos"], twisters["is_set"] = np.tile(keys, (2, 1)), 624, 1
    return twisters


@contextmanager
def drawing_from(twisters: NDArray[Any]) -> Iterator[None]:
    _swap(twisters)
    try:
        yield
    finally:
        _swap(twisters)


def _swap(twisters: NDArray[Any]) -> None:
    pos, key, has_gauss, gauss, _ = twisters[0].item()
    version, words, spare = random.getstate()
    random.setstate((version, (*key.tolist(), pos), gauss if has_gauss else None))
    twisters[0] = words[-1], words[:-1], spare is not None, spare or 0.0, 1

    pos, key, has_gauss, gauss, _ = twisters[1].item()
    outer: Any = np.random.get_state()  # noqa: NPY002
    np.random.set_state(("MT19937", key, pos, has_gauss, gauss))  # noqa: NPY002
    twisters[1] = outer[2], outer[1], outer[3], outer[4], 1

    # Only a process that has loaded numba can draw from its generators.
    if helpers := sys.modules.get("numba._helperlib"):
        addresses = helpers.rnd_get_py_state_ptr(), helpers.rnd_get_np_state_ptr()
        for place, address in enumerate(addresses, 2):
            memory: Any = (ctypes.c_char * TWISTER.itemsize).from_address(address)
            held = np.frombuffer(memory, TWISTER)
            held[0], twisters[place] = twisters[place].copy(), held[0].copy()
