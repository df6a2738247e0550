"""Which of a table's rows is which state's, under each way to lay a table out."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Ints
from mcframe.worlds.names import Key, Names, key_of, lookalikes, original_states
from mcframe.worlds.world import World

Layout = tuple[str, ...]
"""The codes of the mistakes that it makes: none, for the world's own."""

Rows = dict[Layout, Ints]
"""Each state's row. It is LACKING where the table should have one, and else SPARED."""

LACKING, SPARED = -1, -2


class RowMapping:
    def __init__(self, world: World) -> None:
        self.world, self.model, self.names = world, world.model, Names.of_states(world)
        self.is_map = bool(world.grid) or tuple(self.model.axes[:2]) == ("row", "column")
        choices = self.model.available.sum(axis=1)
        self.absent = np.where(choices < min(self.model.n_actions, 2), SPARED, LACKING)

    def by_shape(self, shape: tuple[int, ...]) -> Rows | None:
        """For an array whose states have this shape."""
        if shape == (self.model.n_states,):
            return self._listed(self._subsets[0])
        return self._shapes.get(shape)

    def by_observation(self, shape: tuple[int, ...]) -> Rows | None:
        """For an array that the states index themselves, with rows to spare."""
        spots = self._observations
        if spots is None or len(shape) != spots.shape[1]:
            return None
        sizes = spots.max(axis=0) + 1
        if not ((sizes <= shape) & (shape <= 2 * sizes)).all():
            return None
        places = np.ravel_multi_index(tuple(spots.T), shape)
        rows, firsts = self.absent.copy(), np.unique(places, return_index=True)[1]
        rows[firsts] = places[firsts]
        return self._with_lookalikes(rows)

    def by_names(self, names: Sequence[Any]) -> Rows:
        """For rows that are keyed by the states' labels, originals or numbers such as s1."""
        rows = self.absent.copy()
        for row, name in enumerate(names):
            if (state := self.names.find(name)) is not None:
                rows[state] = row
        return self._with_lookalikes(rows)

    def _with_lookalikes(self, rows: Ints) -> Rows:
        """A state that needs a row and has none shares that of the state that it looks like."""
        is_lacking = rows == LACKING
        return {
            (): np.where(is_lacking, rows[lookalikes(self.world)], rows)
            if is_lacking.any()
            else rows
        }

    def by_numbers(self, names: Sequence[Any]) -> Iterator[Rows]:
        """For each way to key the rows by numbers or by cells, from 0 or 1. The likelier first."""
        row_of = {key_of(name): row for row, name in enumerate(names)}
        for naming in self._numberings:
            yield {
                layout: np.array([*map(row_of.get, keys, self.absent.tolist())])
                for layout, keys in naming.items()
            }

    def has_room_for(self, n_rows: int) -> bool:
        """Whether so many rows could be this world's states, walls and unused observations."""
        most = max(map(math.prod, self._shapes))
        return n_rows <= most or self._observations is not None

    @cached_property
    def map_shape(self) -> tuple[int, ...]:
        return self._turns(self._subsets[0])[()][1] if self.is_map else ()

    @cached_property
    def _shapes(self) -> dict[tuple[int, ...], Rows]:
        found: dict[tuple[int, ...], Rows] = {}
        for kept in self._subsets:
            found.setdefault((int(kept.sum()),), self._listed(kept))
        sizes = {len(x) if isinstance(x, tuple) else 0 for x in self.model.states or ()}
        is_chart = len(sizes) == 1 and 1 < min(sizes) < 9
        for kept in self._subsets if is_chart or self.world.grid else ():
            turns = self._turns(kept)
            # A third axis, such as what is held, may come last or first. One map may serve for all.
            n = len(turns[()][1])
            orders = [[*range(n)], [2, 0, 1], [0, 1]]
            for axes in orders[: 1 if n != 3 else 3 if self.world.grid else 2]:
                rows, shapes = {}, []
                for layout, (spots, lengths) in turns.items():
                    shapes.append(shape := tuple(lengths[axis] for axis in axes))
                    rows[layout] = np.full(len(kept), SPARED)
                    rows[layout][kept] = np.ravel_multi_index(tuple(spots[axes]), shape)
                for shape in (*shapes, (math.prod(shapes[0]),)):
                    found.setdefault(shape, rows)
        return found

    @cached_property
    def _observations(self) -> Ints | None:
        """The states as indexes, if they are whole numbers from 0 that leave some unused."""
        keys = [] if self.world.grid else [*map(key_of, original_states(self.world))]
        is_index = all(isinstance(part, int) and 0 <= part < 2**31 for key in keys for part in key)
        if not is_index or len({*map(len, keys)}) != 1 or not keys[0]:
            return None
        spots = np.array(keys)
        return spots if math.prod((spots.max(axis=0) + 1).tolist()) > len(set(keys)) else None

    @cached_property
    def _numberings(self) -> list[dict[Layout, list[Key]]]:
        found: list[dict[Layout, list[Key]]] = []
        numberings = [self._listed(everything := self._subsets[0])]
        if self.is_map:
            turns = self._turns(everything)
            numberings.append(self._shapes[turns[()][1]])
            for first in (0, 1):
                shift = np.array([first, first, *[0] * (len(turns[()][1]) - 2)])
                found.append({name: _keys(spots.T + shift) for name, (spots, _) in turns.items()})
        for rows in numberings:
            found += [{name: _keys(r[:, None] + k) for name, r in rows.items()} for k in (0, 1)]
        for k in (1, 0):
            found.append({name: [(f"s{n + k}",) for n in r] for name, r in numberings[0].items()})
        return found

    @cached_property
    def _subsets(self) -> list[Bools]:
        """All states, those that aren't terminal, and those that offer a choice."""
        n_actions = self.model.available.sum(axis=1)
        subsets = [n_actions >= least for least in range(3)]
        return [kept for kept in subsets if kept.any()]

    def _listed(self, kept: Bools) -> Rows:
        """One after another, in reading order, and each holding's together."""
        found: Rows = {(): np.where(kept, kept.cumsum() - 1, SPARED)}
        for layout, (spots, _) in self._turns(kept).items() if self.is_map else ():
            if layout:
                order = (1, 0, *range(2, len(spots))) if self.world.grid else slice(None, None, -1)
                found[layout] = np.full(len(kept), SPARED)
                found[layout][kept] = np.lexsort(spots[order, :]).argsort()
        return found

    def _turns(self, kept: Bools) -> dict[Layout, tuple[Ints, tuple[int, ...]]]:
        """For each layout, where these states lie along each axis, and the axes' sizes."""
        if grid := self.world.grid:
            n = 2 + (len(grid.holdings) > 1)
            spots = np.vstack([grid.cells.T, grid.holding_of])[:n, kept]
            sizes = (*grid.state_at.shape, len(grid.holdings))[:n]
        else:
            # A map keeps its holes. A chart has no line for what is left out.
            counted = kept | self.is_map
            spots = np.array([*_ranks([*compress(self.model.states or (), counted)])])
            spots, sizes = spots[:, kept[counted]], tuple(spots.max(axis=1) + 1)
        sizes = tuple(map(int, sizes))
        turns: dict[Layout, tuple[Ints, tuple[int, ...]]] = {(): (spots, sizes)}
        if self.is_map:
            flipped = np.vstack([sizes[0] - 1 - spots[0], spots[1:]])
            swap, turned = [1, 0, *range(2, len(sizes))], (sizes[1], sizes[0], *sizes[2:])
            turns["transposed",] = spots[swap], turned
            turns["flipped",] = flipped, sizes
            turns["transposed", "flipped"] = flipped[swap], turned
        return turns


def _keys(parts: Ints) -> list[Key]:
    return [*map(tuple, parts.tolist())]


def _ranks(labels: list[Any]) -> Iterator[list[int]]:
    """Along each axis: words in alphabetical order, as an ace is, and then numbers."""
    for parts in zip(*labels, strict=True):
        ordered = sorted(set(parts), key=lambda part: (isinstance(part, int), part))
        rank = {part: place for place, part in enumerate(ordered)}
        yield [rank[part] for part in parts]
