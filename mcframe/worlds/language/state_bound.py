"""Tells quickly that a map with coins has too many states, where a search would take seconds."""

from collections import defaultdict, deque

import numpy as np

from mcframe._util.arrays import Bools, Ints
from mcframe.worlds.language.transitions import NOWHERE, Tiles

# The bits that it may hold, and the work that it may do: a unit for each bit, and more for an edge.
MAX_BITS, MAX_WORK, EDGE_WORK = 2**26, 2**32, 2**13
MAX_COINS = 21


def fewest_states(tiles: Tiles, held: tuple[int, ...], start: int, most: int) -> int:
    """A quick lower bound: the states that follow from one, told apart by a few of the coins.

    Nodes that lead to each other past none of those coins form a group. A group has a bit for each
    set of those coins, which says whether it can be reached with that set. It stops past `most`.
    """
    from scipy.sparse import csgraph, csr_array

    n_spots, n_nodes = len(tiles.cell_of), len(tiles.cell_of) + len(tiles.size)
    origins, targets, coins = _edges(tiles, held)

    def graph(chosen: Bools) -> csr_array:
        ends = origins[chosen], targets[chosen]
        return csr_array((np.ones(len(ends[0])), ends), shape=(n_nodes, n_nodes))

    met = csgraph.breadth_first_order(graph(origins >= 0), start, return_predecessors=False)
    is_met = np.isin(origins, met)
    within_reach = np.unique(coins[is_met & (coins != NOWHERE)])
    n_chosen = min(len(within_reach), MAX_COINS, (MAX_BITS // len(met)).bit_length())
    if len(met) << n_chosen <= most:
        return 0
    # Coins that lie far apart are the likeliest to be had in any combination.
    chosen = within_reach[np.linspace(0, len(within_reach) - 1, n_chosen).astype(int)]
    bits = np.where(np.isin(coins, chosen), np.searchsorted(chosen, coins), NOWHERE)
    n_groups, group = csgraph.connected_components(graph(bits == NOWHERE), connection="strong")
    sizes = np.bincount(group[:n_spots], minlength=n_groups).tolist()
    edges = np.array([group[origins], group[targets], bits])
    following = defaultdict(set)
    for origin, *edge in edges[:, is_met & ((edges[0] != edges[1]) | (bits >= 0))].T.tolist():
        following[origin].add(tuple(edge))

    # For each coin, the sets that have it.
    having: list[int] = []
    for bit in range(n_chosen):
        having = [*(sets | sets << 2**bit for sets in having), (1 << 2**bit) - 1 << 2**bit]
    first = int(group[start])
    reached, queue = defaultdict(int, {first: 1}), deque([first])
    total: int = sizes[first]
    work = 0
    while queue and total <= most and work < MAX_WORK:
        origin = queue.popleft()
        for target, bit in following[origin]:
            sets, work = reached[origin], work + 2**n_chosen + EDGE_WORK
            if bit != NOWHERE:
                sets = (sets | sets << 2**bit) & having[bit]
            if fresh := sets & ~reached[target]:
                reached[target] |= fresh
                total += sizes[target] * fresh.bit_count()
                if target not in queue:
                    queue.append(target)
    return total


def _edges(tiles: Tiles, held: tuple[int, ...]) -> Ints:
    """Rows of origin, target and any new coin, of the steps that give no new item."""
    n_spots = len(tiles.cell_of)
    spots = np.arange(n_spots)
    edges = [np.array([n_spots + tiles.tile_of, spots, np.full(n_spots, NOWHERE)])]
    for transition, _ in tiles.branches(spots, lambda _, things: np.isin(things, held)):
        cells = (
            np.full(len(transition.states), NOWHERE)
            if transition.arrived is None
            else transition.arrived
        )
        tile, coins = tiles.tile_at[cells], len(tiles.items) + cells
        is_coin = (cells != NOWHERE) & tiles.once[tile] & ~np.isin(coins, held)
        gives_none = (cells == NOWHERE) | np.isin(tiles.gives[tile], [NOWHERE, *held])
        steps = np.array(
            [transition.states, tiles.nodes(transition), np.where(is_coin, coins, NOWHERE)]
        )
        edges.append(steps[:, gives_none])
    return np.hstack(edges)
