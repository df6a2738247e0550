"""A learner numbers each state's own actions from 0, so that its rows need no masks."""

from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from mcframe._util.arrays import Bools, Ints

_Array = TypeVar("_Array", bound=NDArray[Any])


class ActionIndex:
    """Translates between a world's action numbers and a learner's."""

    def __init__(self, available: Bools) -> None:
        self.available = available
        self.n_actions = available.sum(axis=1, dtype=np.int32)
        self.used = np.arange(self.n_actions.max()) < self.n_actions[:, None]
        self.shape: tuple[int, int] = self.used.shape
        # As in every grid. A large world then has no room to spare for needless copies.
        self.are_actions = np.array_equal(self.used, available)

    def pack(self, by_action: _Array) -> _Array:
        if self.are_actions:
            return cast(_Array, by_action.reshape(self.shape) * self.used)
        packed: Any = np.zeros(self.shape, by_action.dtype)
        packed[self.used] = by_action.reshape(self.available.shape)[self.available]
        return cast(_Array, packed)

    def unpack(self, by_slot: _Array, fill: float) -> _Array:
        if self.are_actions:
            return cast(_Array, np.where(self.used, by_slot, by_slot.dtype.type(fill)))
        unpacked: Any = np.full(self.available.shape, fill, by_slot.dtype)
        unpacked[self.available] = by_slot[self.used]
        return cast(_Array, unpacked)

    def slot(self, state: int, action: int) -> int:
        return int(self.available[state, :action].sum())

    def actions(self, states: Ints, slots: Ints) -> Ints:
        """The world's number for each state's slot; -1 for a terminal state."""
        if self.are_actions:
            return np.where(self.n_actions[states] > 0, slots.astype(np.int64), -1)
        is_chosen = self.available[states].cumsum(axis=1, dtype=np.int32) > slots[:, None]
        return np.where(self.n_actions[states] > 0, is_chosen.argmax(axis=1), -1)

    def shuffled_pairs(self, seed: int) -> Ints:
        """State by state, with the actions in any order: of those that tie, the first is kept."""
        keys = np.random.PCG64(seed).random_raw(self.shape)
        keys[~self.used] = np.iinfo(keys.dtype).max
        pairs = keys.argsort(axis=1, kind="stable").astype(np.int32)
        pairs += np.arange(0, self.used.size, self.shape[1], dtype=np.int32)[:, None]
        return np.asarray(pairs.ravel()[self.used.ravel()])
