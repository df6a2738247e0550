"""Each way that a step can go on a map: where the agent is put, and what it is paid.

A spot is a cell that is no wall and doesn't block, by its number among those in reading order.
Where nothing can be collected, the spots are the states.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe.worlds.grid import MOVES, Grid
from mcframe.worlds.language.motion import Move, Terrain, slipped
from mcframe.worlds.language.spec import Reward, Spec, Tile

NOWHERE = -1
# States are taken in blocks, so that working arrays stay small beside the model's own.
BLOCK = 2**16

Holds = Callable[[Ints, Ints], Bools]
"""Given some states, and a thing for each (see `Tiles`): whether the state holds it."""

Shares = dict[int, float]
"""For each action that can go some way, the probability that it does."""


@dataclass(frozen=True)
class Transition:
    """One way that a step can go, with a row for each of some states.

    The agent is put on any of `n_places` spots, listed in `Tiles.places` from `first_place`, and is
    paid the sum of the two rewards that `paid` and `extra` number. It collects whatever is on the
    cell `arrived`, which is NOWHERE after a bump. `ends` says whether the episode ends for all of
    them.
    """

    states: Ints
    first_place: Ints
    n_places: Ints
    paid: Ints
    extra: Ints
    arrived: Ints | None = None
    ends: bool = False


class Tiles:
    """A world's tiles and rules as arrays.

    A thing that can be held is a number: an item's place in `items`, or for a `once` cell the
    number of items plus the cell's own.
    """

    def __init__(self, spec: Spec, grid: Grid) -> None:
        self.spec, self.grid = spec, grid
        self.tile_at, self.spot_at = grid.tile_at.ravel(), grid.state_at.ravel()
        self.cell_of = np.flatnonzero(self.spot_at >= 0).astype(np.int32)
        self.tile_of = self.tile_at[self.cell_of]
        self.terrain = Terrain(spec, grid)
        self.blocks, self.once = self.having("blocks"), self.having("once")
        self.collects = self.having("gives", "once")

        # Spots sorted by tile: a single spot, and all of a tile's, are both a run of this list.
        self.places = np.argsort(self.tile_of, kind="stable").astype(np.int32)
        self.place_of = np.empty_like(self.places)
        self.place_of[self.places] = np.arange(len(self.places))
        self.size = np.bincount(self.tile_of, minlength=len(grid.symbols)).astype(np.int32)
        self.first_place = (self.size.cumsum() - self.size).astype(np.int32)

        tiles = [spec.tiles[symbol] for symbol in grid.symbols]
        jumps = [spec.jumps.get(symbol, Tile()) for symbol in grid.symbols]
        numbered = {symbol: number for number, symbol in enumerate(grid.symbols)}
        self.sends_to = np.array([numbered[t.to.word] if t.to else NOWHERE for t in tiles])
        self.jumps_to = np.array([numbered[j.to.word] if j.to else NOWHERE for j in jumps])
        self._is_terminal, self._is_exit = self.having("terminal"), self.having("exit")

        self.items = sorted({*grid.gives.values(), *grid.needs.values()})
        numbered = {item: number for number, item in enumerate(self.items)}
        self.gives = np.array([numbered[t.gives.word] if t.gives else NOWHERE for t in tiles])
        self.needs = np.array([numbered[t.needs.word] if t.needs else NOWHERE for t in tiles])

        slips: dict[tuple[tuple[str, float], ...], int] = {}
        own = (spec.slip if tile.slip is None else tile.slip for tile in tiles)
        self._slip = np.array([slips.setdefault(tuple(slip.items()), len(slips)) for slip in own])
        self._moves = [_moves(spec.actions, dict(slip)) for slip in slips]
        self._number_rewards(tiles, jumps)

    def having(self, *properties: str) -> Bools:
        """By tile."""
        return np.array([self.spec.tiles[symbol].has(*properties) for symbol in self.grid.symbols])

    def branches(self, spots: Ints, holds: Holds) -> Iterator[tuple[Transition, Shares]]:
        """For the states that stand on these spots. A Transition's `states` index `spots`."""
        every = dict.fromkeys(range(len(self.spec.actions)), 1.0)
        live = np.flatnonzero(~self._is_terminal[self.tile_of[spots]])
        for first in range(0, len(live), BLOCK):
            states = live[first : first + BLOCK]
            tiles = self.tile_of[spots[states]]
            jumps, exits = self.jumps_to[tiles] != NOWHERE, self._is_exit[tiles]
            if jumps.any():
                yield self._jumping(states[jumps], tiles[jumps]), every
            if exits.any():
                yield self._leaving(states[exits], spots[states[exits]]), every
            slips = np.where(jumps | exits, NOWHERE, self._slip[tiles])
            for slip in np.flatnonzero(np.bincount(slips + 1)[1:]):
                for chosen, gust, chance in self._winds(states[slips == slip], spots):
                    here = spots[chosen]
                    for move, shares in self._moves[slip].items():
                        transition = self._moving(chosen, here, move, gust, holds)
                        yield transition, {action: p * chance for action, p in shares.items()}

    def count(self, transition: Transition) -> Ints:
        """How many outcomes each row has."""
        rewards: Ints = self._n_amounts[transition.paid] * self._n_amounts[transition.extra]
        return transition.n_places * rewards

    def nodes(self, transition: Transition) -> Ints:
        """Where each row leads: a spot, or a tile of several spots, numbered after the spots."""
        spots = self.places[transition.first_place]
        return np.where(transition.n_places == 1, spots, len(self.cell_of) + self.tile_of[spots])

    def outcomes(
        self, transition: Transition, row: Ints, rank: Ints
    ) -> tuple[Floats, Ints, Floats]:
        """The probability, next spot and reward of outcome `rank` of each `row`."""
        n_places, paid, extra = (
            transition.n_places[row],
            transition.paid[row],
            transition.extra[row],
        )
        rest, place = np.divmod(rank, n_places)
        second, first = np.divmod(rest, self._n_amounts[paid])
        first, second = first + self._first_amount[paid], second + self._first_amount[extra]
        return (
            self._chances[first] * self._chances[second] / n_places,
            self.places[transition.first_place[row] + place],
            self._amounts[first] + self._amounts[second],
        )

    def _number_rewards(self, tiles: list[Tile], jumps: list[Tile]) -> None:
        spec = self.spec
        known: dict[Reward, int] = {((0.0, 1.0),): 0}
        self._nothing, self._step = 0, known.setdefault(spec.step, 1)

        def numbers(rewards: list[Reward | None], default: int) -> Ints:
            found = [known.setdefault(r, len(known)) if r else default for r in rewards]
            return np.array(found, np.int32)

        self._bump = numbers([spec.boundary], self._step)[0]
        self._own = numbers([tile.reward for tile in tiles], self._step)
        self._arrival = np.where(self._is_exit, self._step, self._own)
        self._jump = numbers([jump.reward for jump in jumps], self._step)
        again = [t.reward if spec.boundary_plus_tile and not t.has("once") else None for t in tiles]
        self._bump_extra = numbers(again, self._nothing)
        self._n_amounts = np.array([len(reward) for reward in known])
        self._first_amount = self._n_amounts.cumsum() - self._n_amounts
        self._amounts, self._chances = np.concatenate(list(known)).T

    def _winds(self, states: Ints, spots: Ints) -> list[tuple[Ints, int, float]]:
        """The states that each gust can meet, and its probability."""
        chance = self.spec.gust
        if not chance:
            return [(states, 0, 1.0)]
        gusty = self.terrain.strength[self.cell_of[spots[states]]] > 0
        winds = [(states[~gusty], 0, 1.0), (states[gusty], 0, 1 - 2 * chance)]
        winds += [(states[gusty], gust, chance) for gust in (1, -1)]
        return [(chosen, gust, p) for chosen, gust, p in winds if p and chosen.size]

    def _jumping(self, states: Ints, tiles: Ints) -> Transition:
        to, extra = self.jumps_to[tiles], np.full(len(states), self._nothing)
        return Transition(states, self.first_place[to], self.size[to], self._jump[tiles], extra)

    def _leaving(self, states: Ints, spots: Ints) -> Transition:
        paid, extra = self._own[self.tile_of[spots]], np.full(len(states), self._nothing)
        return Transition(
            states, self.place_of[spots], np.ones_like(states), paid, extra, ends=True
        )

    def _moving(self, states: Ints, spots: Ints, move: Move, gust: int, holds: Holds) -> Transition:
        def locked(arriving: Ints, doors: Ints) -> Bools:
            return ~holds(states[arriving], self.needs[self.tile_at[doors]])

        cells = self.cell_of[spots]
        ends, stopped = self.terrain.land(cells, move, gust, locked)
        bumped = stopped & (ends == cells)
        tiles = self.tile_at[ends]
        to = np.where(bumped, NOWHERE, self.sends_to[tiles])
        stands = self.place_of[np.where(self.blocks[tiles], spots, self.spot_at[ends])]
        paid, arrived = np.where(bumped, self._bump, self._arrival[tiles]), None
        if self.collects.any():
            arrived = np.where(bumped, NOWHERE, ends)
            on_once = np.flatnonzero(self.once[tiles] & ~bumped)
            paid[on_once[holds(states[on_once], len(self.items) + ends[on_once])]] = self._step
        return Transition(
            states,
            first_place=np.where(to == NOWHERE, stands, self.first_place[to]),
            n_places=np.where(to == NOWHERE, 1, self.size[to]),
            paid=paid,
            extra=np.where(bumped, self._bump_extra[tiles], self._nothing),
            arrived=arrived,
        )


def _moves(actions: tuple[str, ...], slip: dict[str, float]) -> dict[Move, Shares]:
    """For each move that can happen, the probability that each action turns into it."""
    moves: dict[Move, Shares] = defaultdict(lambda: defaultdict(float))
    straight = 1 - math.fsum(slip.values())
    for action, name in enumerate(actions):
        ways = [(slipped(MOVES[name], way), chance) for way, chance in slip.items() if chance]
        if straight > 1e-15:
            ways.append((MOVES[name], straight))
        for move, chance in [(MOVES[name], 1.0)] if name == "stay" else ways:
            moves[move][action] += chance
    return moves
