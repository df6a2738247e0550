"""The states of a map where things are collected: each spot and holding that a start can reach."""

from array import array
from bisect import bisect_left
from dataclasses import replace
from functools import partial

import numpy as np

from mcframe._util.arrays import Bools, Ints
from mcframe.messages import Message
from mcframe.worlds.grid import MOVES, Grid, Holding
from mcframe.worlds.language.source import Place
from mcframe.worlds.language.state_bound import fewest_states
from mcframe.worlds.language.transitions import NOWHERE, Tiles, Transition
from mcframe.worlds.process import Label

MAX_STATES = 4_000_000
# Each state's label lists what it holds, so these take memory too.
MAX_HELD = 40_000_000
BATCH = 2**13
# A search that has found so many states asks `fewest_states` whether it can end within the limit.
BOUND_AFTER = 10_000


class Inventories:
    """Numbers each set of things (see `Tiles`) as it is met. 0 is the empty one."""

    def __init__(self, tiles: Tiles) -> None:
        self.tiles, self.n_things = tiles, len(tiles.items) + len(tiles.tile_at)
        self.things: list[tuple[int, ...]] = [()]
        self.sizes = array("q", [0])
        self._numbers = {self.things[0]: 0}
        # Each holding * n_things + thing, which come in rising order.
        self._held = array("q", [-1])

    def holds(self, holding_of: Ints, states: Ints, things: Ints) -> Bools:
        held, wanted = np.asarray(self._held), holding_of[states] * self.n_things + things
        return np.asarray(held[np.searchsorted(held, wanted, "right") - 1] == wanted)

    def n_items(self, holding: int) -> int:
        return bisect_left(self.things[holding], len(self.tiles.items))

    def after(self, holding_of: Ints, transition: Transition) -> Ints:
        holdings = holding_of[transition.states]
        if transition.arrived is not None:
            tiles, cells = self.tiles, transition.arrived
            tile = tiles.tile_at[cells]
            coins = np.where(tiles.once[tile], len(tiles.items) + cells, NOWHERE)
            for things in (tiles.gives[tile], coins):
                found = np.flatnonzero((things != NOWHERE) & (cells != NOWHERE))
                found = found[~self.holds(holdings, found, things[found])]
                pairs = zip(holdings[found].tolist(), things[found].tolist(), strict=True)
                holdings[found] = [self._adding(*pair) for pair in pairs]
        return holdings

    def _adding(self, holding: int, thing: int) -> int:
        things = tuple(sorted((*self.things[holding], thing)))
        number = self._numbers.setdefault(things, len(self.things))
        if number == len(self.things):
            self.things.append(things)
            self.sizes.append(len(things))
            self._held.extend(map((number * self.n_things).__add__, things))
        return number


class States:
    """In order of their holdings, the smaller first, and within one in reading order."""

    def __init__(self, tiles: Tiles, starts: Ints, place: Place) -> None:
        self.tiles, self.holdings = tiles, Inventories(tiles)
        holding_of, spots = _search(tiles, self.holdings, starts, place)
        things = self.holdings.things
        self._met = sorted(
            np.unique(holding_of).tolist(), key=lambda n: (len(things[n]), things[n])
        )
        self._rank = np.zeros(len(things), np.int64)
        self._rank[self._met] = np.arange(len(self._met))
        self._keys = np.sort(self._key(holding_of, spots))
        ranks, self.spots = np.divmod(self._keys, len(tiles.cell_of))
        self._holding_of = np.array(self._met)[ranks]
        self.holds = partial(self.holdings.holds, self._holding_of)

    def numbers(self, spots: Ints) -> Ints:
        """The states on these spots that hold nothing."""
        return np.searchsorted(self._keys, spots)

    def following(self, transition: Transition, row: Ints, spots: Ints) -> Ints:
        """The states on these spots that hold what the agent has after each `row`."""
        holdings = self.holdings.after(self._holding_of, transition)[row]
        return np.searchsorted(self._keys, self._key(holdings, spots))

    def grid(self) -> Grid:
        plain, items = self.tiles.grid, self.tiles.items
        held = [self.holdings.things[number] for number in self._met]
        coins = {t: divmod(t - len(items), plain.tile_at.shape[1]) for t in set().union(*held)}
        holdings = tuple(
            Holding(
                tuple([items[thing] for thing in things if thing < len(items)]),
                tuple([coins[thing] for thing in things if thing >= len(items)]),
            )
            for things in held
        )
        placed = self._rank[self._holding_of] * plain.tile_at.size + self.tiles.cell_of[self.spots]
        grid = replace(plain, holdings=holdings, placed=placed)
        return replace(grid, state_at=grid.state_at_holding(0))

    def _key(self, holdings: Ints, spots: Ints) -> Ints:
        return self._rank[holdings] * len(self.tiles.cell_of) + spots


def labels(grid: Grid) -> list[Label]:
    """Row and column, from 1, and what is held."""
    held = [grid.held(holding) for holding in range(len(grid.holdings))]
    rows, columns = (grid.cells + 1).T.tolist()
    states = zip(rows, columns, grid.holding_of.tolist(), strict=True)
    return [(row, column, *held[holding]) for row, column, holding in states]


def size_hint(tiles: Tiles) -> Message:
    n_coins, n_items = int(tiles.once[tiles.tile_at].sum()), len(set(tiles.grid.gives.values()))
    return Message(
        "A state is one of {cells:cell|cells} and what has been collected. Each of {coins:`once` "
        "cell|`once` cells} and {items:item|items} from `gives` can double their number, so use "
        "fewer of those, or a smaller map.",
        cells=len(tiles.cell_of),
        coins=n_coins,
        items=n_items,
    )


def _search(tiles: Tiles, holdings: Inventories, starts: Ints, place: Place) -> tuple[Ints, Ints]:
    """The holding and the spot of each state.

    A node is a spot or, after those, a tile, which leads to all of its spots. From most spots a
    step goes the same way whatever is held, and a table is followed. The others, by a door or by
    something to collect, wait to be stepped from together.
    """
    n_spots = len(tiles.cell_of)
    n_nodes = n_spots + len(tiles.size)
    table, n_next, varies = _step_table(tiles)
    width, next_nodes, counts, waits = table.shape[1], table.ravel().data, n_next.data, varies.data
    of_tile = [part.data for part in np.split(tiles.places, tiles.first_place[1:])]

    # A key is holding * n_nodes + node.
    found: list[int] = starts.tolist()
    waiting: list[int] = []
    seen, n_done, n_held, n_tiles = set(found), 0, 0, 0
    next_bound, fewest = BOUND_AFTER, 0
    while n_done < len(found) or waiting:
        first = n_done
        while n_done < len(found) <= MAX_STATES + n_tiles:
            key = found[n_done]
            n_done += 1
            node = key % n_nodes
            if node >= n_spots:
                targets = of_tile[node - n_spots]
                n_tiles += 1
            elif waits[node]:
                waiting.append(key)
                continue
            else:
                targets = next_nodes[node * width : node * width + counts[node]]
            key -= node
            for target in targets:
                if (met := key + target) not in seen:
                    seen.add(met)
                    found.append(met)
        n_held += np.asarray(holdings.sizes)[np.array(found[first:], np.int64) // n_nodes].sum()
        if len(found) > next_bound:
            next_bound = 8 * len(found)
            # Whoever holds the most items has opened the most doors.
            holding, node = divmod(
                max(found, key=lambda k: holdings.n_items(k // n_nodes)), n_nodes
            )
            fewest = fewest_states(tiles, holdings.things[holding], node, MAX_STATES)
        if n_done < len(found) or fewest > MAX_STATES:
            raise place.error(
                "this world has more states than the limit of {most:,}\n{hint}",
                most=MAX_STATES,
                hint=size_hint(tiles),
            )
        if n_held > MAX_HELD:
            raise place.error(
                "this world's states hold more than the limit of {most:,} things between them\n"
                "{hint}",
                most=MAX_HELD,
                hint=size_hint(tiles),
            )

        # The newest first: they hold the most, so a world past the limits shows it sooner.
        holding_of, spots = np.divmod(np.array(waiting[-BATCH:], np.int64), n_nodes)
        del waiting[-BATCH:]
        for transition, _ in tiles.branches(spots, partial(holdings.holds, holding_of)):
            keys = holdings.after(holding_of, transition) * n_nodes + tiles.nodes(transition)
            new = set(keys.tolist()) - seen
            seen |= new
            found += new
    holding_of, nodes = np.divmod(np.array(found, np.int64), n_nodes)
    return holding_of[nodes < n_spots], nodes[nodes < n_spots]


def _step_table(tiles: Tiles) -> tuple[Ints, Ints, Bools]:
    """For each spot: the nodes that it leads to, how many, and whether its holding matters."""
    n_spots = len(tiles.cell_of)
    table = np.empty((n_spots, len(MOVES) * (3 if tiles.spec.gust else 1)), np.int32)
    counts, varies = np.zeros(n_spots, np.int32), np.zeros(n_spots, np.bool_)

    def holds_nothing(spots: Ints, _: Ints) -> Bools:
        varies[spots] = True
        return np.zeros(len(spots), np.bool_)

    for transition, _ in tiles.branches(np.arange(n_spots), holds_nothing):
        spots = transition.states
        table[spots, counts[spots]] = tiles.nodes(transition)
        counts[spots] += 1
        if (cells := transition.arrived) is not None:
            varies[spots] |= tiles.collects[tiles.tile_at[cells]] & (cells != NOWHERE)
    return table, counts, varies
