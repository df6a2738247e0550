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
    if len(targets) > FEW_EDGES:
        return _by_scipy(offsets, targets, sources, is_edge)
    if is_edge is not None:
        kept = np.flatnonzero(is_edge)
        offsets, targets = np.searchsorted(kept, offsets), targets[kept]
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


def _by_scipy(offsets: Ints, targets: Ints, sources: Ints, is_edge: Bools | None) -> Ints:
    from scipy.sparse import csgraph, csr_array

    # A further node, n, leads to the sources. Edges that are ruled out lead back to it.
    n = len(offsets) - 1
    targets = targets if is_edge is None else np.where(is_edge, targets, n)
    targets = np.concatenate([targets, sources], dtype=np.int32)
    offsets = np.concatenate([offsets, [len(targets)]], dtype=np.int32)
    graph = csr_array((np.broadcast_to(1.0, len(targets)), targets, offsets), (n + 1, n + 1))
    order, parents = csgraph.breadth_first_order(graph, n)
    # The children of the first k nodes in that order are the next `children[k - 1]` after n.
    children = np.bincount(parents[order[1:]], minlength=n + 1)[order].cumsum().data
    level_ends = [0]
    while level_ends[-1] < len(order) - 1:
        level_ends.append(children[level_ends[-1]])
    steps = np.full(n, n)
    steps[order[1:]] = np.repeat(np.arange(len(level_ends) - 1), np.diff(level_ends))
    return steps
