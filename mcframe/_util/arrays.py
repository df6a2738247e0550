"""Names for the arrays that every layer passes around."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

_Array = TypeVar("_Array", bound=NDArray[Any])


def aligned_zeros(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """They begin on a line of cache, so that no entry of 32 bytes straddles two."""
    n_bytes = size * np.dtype(dtype).itemsize
    room = np.zeros(n_bytes + 64, np.uint8)
    return room[-room.ctypes.data % 64 :][:n_bytes].view(dtype)


def read_only(array: _Array) -> _Array:
    """A view that follows `array` and refuses to be written to."""
    view = array.view()
    view.flags.writeable = False
    return view


def running_totals(table: Floats) -> Floats:
    """Down each column. numpy's own is slow on many short ones."""
    if 16 * len(table) > table.shape[1]:
        return table.cumsum(axis=0)
    totals = table.copy()
    for row in range(1, len(totals)):
        totals[row] += totals[row - 1]
    return totals


def marked(indices: Ints, size: int) -> Bools:
    marks = np.zeros(size, np.bool_)
    marks[indices] = True
    return marks


def one_hot(indices: Ints, size: int) -> Bools:
    """A row for each index, which is marked there alone. The row of -1 has no mark."""
    return np.asarray(np.arange(size) == indices[:, None])


def owners(offsets: Ints) -> Ints:
    """For each entry, the row r such that it lies in `offsets[r]:offsets[r + 1]`."""
    return np.arange(len(offsets) - 1).repeat(np.diff(offsets))


def listed(array: NDArray[Any], exists: Bools) -> Any:
    """As lists for JSON, with None for what doesn't exist."""
    entries = array.astype(object)
    entries[~exists] = None
    return entries.tolist()
