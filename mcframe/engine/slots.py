"""A learner numbers each state's own actions from 0, so that its rows need no masks."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mcframe.arrays import Bools, Ints

_Array = TypeVar("_Array", bound=NDArray[Any])


class Slots:
    """Translates between a world's action numbers and a learner's."""

    def __init__(self, available: Bools) -> None:
        self.available = available
        self.n_actions = available.sum(axis=1, dtype=np.int32)
        self.used = np.arange(self.n_actions.max()) < self.n_actions[:, None]
        self.shape: tuple[int, int] = self.used.shape

    def pack(self, by_action: _Array) -> _Array:
        packed: Any = np.zeros(self.shape, by_action.dtype)
        packed[self.used] = by_action.reshape(self.available.shape)[self.available]
        return packed  # type: ignore[no-any-return]

    def unpack(self, by_slot: _Array, fill: float) -> _Array:
        unpacked: Any = np.full(self.available.shape, fill, by_slot.dtype)
        unpacked[self.available] = by_slot[self.used]
        return unpacked  # type: ignore[no-any-return]

    def slot(self, state: int, action: int) -> int:
        return int(self.available[state, :action].sum())

    def actions(self, states: Ints, slots: Ints) -> Ints:
        """The world's number for each state's slot; -1 for a terminal state."""
        is_chosen = self.available[states].cumsum(axis=1, dtype=np.int32) > slots[:, None]
        return np.where(self.n_actions[states] > 0, is_chosen.argmax(axis=1), -1)
