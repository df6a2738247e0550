"""Which of a table's rows is which state's, under each way to lay a table out."""

from collections.abc import Iterator
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Ints
from mcframe.homework.names import Key, key_of
from mcframe.worlds.world import World

Layout = tuple[str, ...]
"""The codes of the mistakes that it makes: none, for the world's own."""

Rows = dict[Layout, Ints]
"""Each state's row. It is LACKING where the table should have one, and else SPARED."""

LACKING, SPARED = -1, -2


class Places:
    def __init__(self, world: World) -> None:
        self.world, self.model = world, world.model
        self.is_map = bool(world.grid) or self.model.axes[:2] == ("row", "column")

    @cached_property
    def by_shape(self) -> dict[tuple[int, ...], Rows]:
        """For each shape that the states of an array may have."""
        found: dict[tuple[int, ...], Rows] = {}
        for kept in self._subsets:
            found.setdefault((int(kept.sum()),), self._listed(kept))
        for kept in self._subsets if len(self.model.axes) > 1 or self.world.grid else ():
            turns = self._turns(kept)
            # A third axis, such as what is held, may come last or first.
            n = len(turns[()][1])
            for axes in [[*range(n)], [2, 0, 1]][: 1 + (n == 3)]:
                rows, shapes = {}, []
                for layout, (spots, sizes) in turns.items():
                    shapes.append(shape := tuple(sizes[axis] for axis in axes))
                    rows[layout] = np.full(len(kept), SPARED)
                    rows[layout][kept] = np.ravel_multi_index(tuple(spots[axes]), shape)
                for shape in (*shapes, (int(np.prod(shapes[0])),)):
                    found.setdefault(shape, rows)
        return found

    @cached_property
    def namings(self) -> list[dict[Layout, list[Key]]]:
        """Each way to call the states, with every state's key. The likelier ways come first."""
        found: list[dict[Layout, list[Key]]] = []
        if self.model.states and not self.world.grid:
            found.append({(): [*map(key_of, self.model.states)]})
            found.append(
                {(): [*map(key_of, getattr(self.model.states, "originals", self.model.states))]}
            )
            if self.model.axes[1:2] == ("dealer",):
                found.append({(): [tuple(1 if p == "a" else p for p in k) for k in found[0][()]]})
        everything = self._subsets[0]
        numberings = [self._listed(everything)]
        if self.is_map:
            turns = self._turns(everything)
            numberings.append(self.by_shape[turns[()][1]])
            for first in (0, 1):
                shift = np.array([first, first, *[0] * (len(turns[()][1]) - 2)])
                found.append({name: _keys(spots.T + shift) for name, (spots, _) in turns.items()})
        for rows in numberings:
            found += [{name: _keys(r[:, None] + k) for name, r in rows.items()} for k in (0, 1)]
        for k in (1, 0):
            found.append({name: [(f"s{n + k}",) for n in r] for name, r in numberings[0].items()})
        if self.model.states and self.world.grid:
            found.append({(): [*map(key_of, self.model.states)]})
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
