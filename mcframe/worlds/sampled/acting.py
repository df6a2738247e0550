"""What a learned policy does in any state of a world with no model, seen or not."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats, Ints
from mcframe.worlds.sampled.values import form
from mcframe.worlds.sampled.world import Sampled

# Parts without bins must be equal, so they are set this far apart.
APART = 1e6
NEIGHBOURS = 16


class Chooser:
    """`q` is nan for an action that was never tried, and `greedy` is such an action only where
    all are.
    """

    def __init__(self, world: Sampled, q: Floats, greedy: Ints) -> None:
        self.world, self.q, self.greedy = world, q, greedy
        self.seen = np.flatnonzero(~np.isnan(q).all(axis=1))
        self.by_key: dict[Any, list[int]] = {}
        for state in self.seen.tolist():
            self.by_key.setdefault(world.keys[state], []).append(state)
        self._codes: dict[Any, int] = {}

    def state(self, key: Any, allowed: Sequence[int] | None) -> int | None:
        """The state that was seen with this key and, if they are given, just these actions."""
        for state in self.by_key.get(key, ()):
            if allowed is None or np.flatnonzero(self.world.allowed[state]).tolist() == [*allowed]:
                return state
        return None

    def could_be(self, key: Any) -> bool:
        """Not if all the states that were met have one form, and this has another."""
        return key in self.by_key or len(self._forms) > 1 or form(key) in self._forms

    def action(self, key: Any, allowed: Sequence[int] | None) -> int | None:
        """The best of `allowed` that was tried here, or else in the nearest bin that tried one."""
        if (state := self.state(key, allowed)) is not None:
            return int(self.greedy[state])
        for state in self.by_key.get(key) or self._nearest(key):
            if allowed is None or self.greedy[state] in allowed:
                return int(self.greedy[state])
            if not np.isnan(values := self.q[state, allowed]).all():
                return allowed[int(np.nanargmax(values))]
        return None

    def _nearest(self, key: Any) -> list[int]:
        if self.world.bins is None or not len(self.seen):
            return []
        far, places = self._tree.query(self._point(key), NEIGHBOURS, distance_upper_bound=APART / 2)
        return [*self.seen[places[np.isfinite(far)]].tolist()]

    @cached_property
    def _forms(self) -> set[Any]:
        world = self.world
        return {
            form(key) for key, is_end in zip(world.keys, world.terminal, strict=True) if not is_end
        }

    @cached_property
    def _tree(self) -> Any:
        # scipy takes long to import, and most worlds have no bins.
        from scipy.spatial import KDTree

        return KDTree([self._point(self.world.keys[state]) for state in self.seen.tolist()])

    def _point(self, key: Any) -> list[float]:
        cuts = self.world.bins.cuts if self.world.bins else ()
        return [
            APART * self._codes.setdefault(part, len(self._codes)) if own is None else part
            for own, part in zip(cuts, key, strict=True)
        ]
