"""Which states lead to which."""

import numpy as np

from mcframe._util.arrays import Bools, Ints
from mcframe.worlds.model.model import Model

# Up to here, plain Python is done before numba or scipy has been imported.
FEW_EDGES = 100_000


def reachable(model: Model) -> Bools:
    """The states that an episode can meet, under some policy."""
    arrives = (model.probability > 0) & (~model.ends | model.terminal[model.next_state])
    offsets, sources = model.offsets[:: model.n_actions], np.flatnonzero(model.start)
    return distances(offsets, model.next_state, sources, arrives) < model.n_states


def distances(offsets: Ints, targets: Ints, sources: Ints, is_edge: Bools | None = None) -> Ints:
    """The fewest edges from any source to each node, or else the number of nodes.

    Node n leads to `targets[offsets[n]:offsets[n + 1]]`, but for those that `is_edge` rules out.
    """
    n = len(offsets) - 1
    if is_edge is not None:
        kept = np.flatnonzero(is_edge)
        offsets, targets = np.searchsorted(kept, offsets), targets[kept]
    if len(targets) > FEW_EDGES and len(sources):
        from scipy.sparse import csgraph, csr_array

        indices = targets.astype(np.int32), offsets.astype(np.int32)
        graph = csr_array((np.ones(len(targets)), *indices), shape=(n, n))
        return np.asarray(
            csgraph.dijkstra(graph, indices=sources, min_only=True).clip(0, n), np.int64
        )
    bounds, following, queue = offsets.tolist(), targets.tolist(), sources.tolist()
    found = dict.fromkeys(queue, 0)
    for node in queue:
        for target in following[bounds[node] : bounds[node + 1]]:
            if target not in found:
                found[target] = found[node] + 1
                queue.append(target)
    steps = np.full(n, n)
    steps[[*found]] = [*found.values()]
    return steps
