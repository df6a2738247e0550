"""Where a world's states lie on its map, and how its cells and actions look."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Ints

MOVES = {
    "up": (-1, 0),
    "right": (0, 1),
    "down": (1, 0),
    "left": (0, -1),
    "stay": (0, 0),
    "up-right": (-1, 1),
    "down-right": (1, 1),
    "down-left": (1, -1),
    "up-left": (-1, -1),
}
ARROWS = dict(zip(MOVES, "↑→↓←○↗↘↙↖", strict=True))
ASCII_ARROWS = {"up": "^", "right": ">", "down": "v", "left": "<", "stay": "o"}
CHINESE = dict(zip([*"上右下左停", "右上", "右下", "左下", "左上"], MOVES, strict=True))
ACTION_SIGNS = {sign: move for signs in (ARROWS, ASCII_ARROWS) for move, sign in signs.items()}
ACTION_SIGNS |= {"V": "down", "O": "stay"} | CHINESE

Cell = tuple[int, int]
"""A row and a column, from 0."""


class Role(IntEnum):
    """What a tile is to someone who looks at the map."""

    FLOOR = 0
    WALL = 1
    PENALTY = 2
    TARGET = 3
    PORTAL = 4
    START = 5
    BONUS = 6
    KEY = 7
    DOOR = 8
    COIN = 9
    EXIT = 10


class Holding(NamedTuple):
    """The names that `gives` has given, sorted, and the `once` cells that have been arrived on."""

    items: tuple[str, ...] = ()
    collected: tuple[Cell, ...] = ()


@dataclass(frozen=True, eq=False)
class Grid:
    """A map. `tile_at` indexes `symbols` and `roles`; `state_at` is -1 where there is no state.

    A state is a cell and one of `holdings`: `cells` and `holding_of` give both for every state.
    The first holding is the empty one, and the only one on a map with nothing to collect. Smaller
    holdings come before larger, and each one's states are consecutive, in reading order.
    `state_at` is for the empty holding, and `state_at_holding` for any. With `gives` or `once`,
    only what a start can reach is a state, so -1 there doesn't mean a wall: `roles` says that.
    `placed` is then holding * `tile_at.size` + the cell's number in reading order, by state.

    Each of `thin_walls` is the two cells that it parts, the upper or left one first. `only` (the
    moves that may enter), `gives`, `needs` and `exits` list the tiles of the map that have that
    property, by symbol. They say more than a role can: a DOOR has `needs` or `only`, and a tile
    that pays less than a step is a PENALTY, even if it is an exit or has `once`. `properties`
    names all that a tile was declared with, and `from`; `rewards` has the mean of each `reward`.
    `slippery` has the tiles with a slip of their own, other than `slip none`.
    """

    symbols: tuple[str, ...]
    roles: tuple[Role, ...]
    tile_at: Ints
    state_at: Ints
    thin_walls: tuple[tuple[Cell, Cell], ...] = ()
    only: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    gives: Mapping[str, str] = field(default_factory=dict)
    needs: Mapping[str, str] = field(default_factory=dict)
    exits: frozenset[str] = frozenset()
    slippery: frozenset[str] = frozenset()
    holdings: tuple[Holding, ...] = (Holding(),)
    placed: Ints | None = None
    properties: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    rewards: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def cells(self) -> Ints:
        """The row and column of each state, from 0."""
        if self.placed is None:
            return np.argwhere(self.state_at >= 0)
        return np.column_stack(np.divmod(self.placed % self.tile_at.size, self.tile_at.shape[1]))

    @cached_property
    def holding_of(self) -> Ints:
        """The place in `holdings` of what each state holds."""
        if self.placed is None:
            return np.zeros(len(self.cells), np.int64)
        return self.placed // self.tile_at.size

    def held(self, holding: int) -> tuple[str, ...]:
        """As a label lists it: the items, then each `once` cell as in `c(2,3)`, from 1."""
        items, collected = self.holdings[holding]
        return *items, *map(self._names.__getitem__, collected)

    @cached_property
    def _names(self) -> dict[Cell, str]:
        cells = set[Cell]().union(*(holding.collected for holding in self.holdings))
        return {(r, c): f"{self.symbols[self.tile_at[r, c]]}({r + 1},{c + 1})" for r, c in cells}

    def state_at_holding(self, holding: int) -> Ints:
        """As `state_at`. It costs one map, however many states there are."""
        if self.placed is None:
            return self.state_at
        size = self.tile_at.size
        states = np.arange(*np.searchsorted(self.placed, [holding * size, (holding + 1) * size]))
        state_at = np.full(size, -1, np.int32)
        state_at[self.placed[states] % size] = states
        return state_at.reshape(self.tile_at.shape)


def exit_cells(grid: Grid) -> Bools:
    """By row and column. On an exit every action does the same: it leaves."""
    return np.array([symbol in grid.exits for symbol in grid.symbols])[grid.tile_at]
