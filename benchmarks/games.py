"""Worlds as students code them, from an exercise's words. They share nothing with mcframe."""

from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

UP, RIGHT, DOWN, LEFT, STAY = (-1, 0), (0, 1), (1, 0), (0, -1), (0, 0)
Cell = tuple[int, int]
Hand = tuple[int, int, bool]


@dataclass(frozen=True)
class Grid:
    """`world` is its name in mcframe. A move slips to each side with the chance `slip`."""

    world: str
    rows: tuple[str, ...]
    pays: dict[str, float]
    gamma: float = 0.9
    moves: tuple[Cell, ...] = (UP, RIGHT, DOWN, LEFT, STAY)
    bump: float = -1
    slip: float = 0
    ends: str = ""
    home: Cell = (0, 0)

    @property
    def n_actions(self) -> int:
        return len(self.moves)

    @cached_property
    def tiles(self) -> dict[Cell, str]:
        cells = {(r, c): tile for r, row in enumerate(self.rows) for c, tile in enumerate(row)}
        return {cell: tile for cell, tile in cells.items() if tile != "#"}

    @cached_property
    def states(self) -> list[Any]:
        return [cell for cell, tile in self.tiles.items() if tile not in self.ends]

    def start(self, random: Random) -> Cell:
        return self.home

    def step(self, cell: Cell, action: int, random: Random) -> tuple[Cell, float, bool]:
        down, across = self.moves[action]
        if self.slip and (luck := random.random()) < 2 * self.slip:
            down, across = (-across, down) if luck < self.slip else (across, -down)
        after = cell[0] + down, cell[1] + across
        if (tile := self.tiles.get(after)) is None:
            return cell, self.bump, False
        return after, self.pays.get(tile, 0), tile in self.ends


class Blackjack:
    """Gymnasium's rules, where a natural is just a 21. The actions are stick and hit."""

    world, gamma, n_actions = "gym:Blackjack-v1,sab=False", 1.0, 2

    @cached_property
    def states(self) -> list[Any]:
        return [
            (n, card, ace) for n in range(12, 22) for card in range(1, 11) for ace in (False, True)
        ]

    def start(self, random: Random) -> Hand:
        total, ace = _drawn(*_drawn(0, False, random), random)
        return total, min(random.randint(1, 13), 10), ace

    def step(self, hand: Hand, action: int, random: Random) -> tuple[Hand, float, bool]:
        total, card, ace = hand
        if action:
            total, ace = _drawn(total, ace, random)
            return (total, card, ace), -(total > 21), total > 21
        dealer, ace = (11, True) if card == 1 else (card, False)
        while dealer < 17:
            dealer, ace = _drawn(dealer, ace, random)
        return hand, 1 if dealer > 21 else (total > dealer) - (total < dealer), True


def _drawn(total: int, ace: bool, random: Random) -> tuple[int, bool]:
    card = min(random.randint(1, 13), 10)
    if card == 1 and total < 11:
        return total + 11, True
    return (total + card - 10, False) if ace and total + card > 21 else (total + card, ace)


Game = Grid | Blackjack

FIVE = (".....", ".XX..", "..X..", ".XTX.", ".X...")
FOUR_WAYS = (UP, RIGHT, DOWN, LEFT)
BOOK = [
    Grid("book-3x3", ("...", "..X", "X.T"), {"X": -1, "T": 1}),
    Grid("book-5x5", FIVE, {"X": -10, "T": 1}),
    Grid("book-5x5-mild", FIVE, {"X": -1, "T": 1}),
]
RUSSELL = Grid(
    "russell-4x3", ("...+", ".#.-", "...."), {".": -0.04, "+": 1, "-": -1}, 1, FOUR_WAYS,
    bump=-0.04, slip=0.1, ends="+-", home=(2, 0),
)  # fmt: skip
LAKE = Grid(
    "frozen-lake", ("....", ".H.H", "...H", "H..G"), {"G": 1}, 0.99, (LEFT, DOWN, RIGHT, UP),
    bump=0, slip=1 / 3, ends="HG",
)  # fmt: skip
GAMES: list[Game] = [*BOOK, RUSSELL, LAKE, Blackjack()]
