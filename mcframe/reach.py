"""Which states lead to which."""

import numpy as np

from mcframe.arrays import Bools, Ints, marked
from mcframe.model import Model

# Up to here, plain Python is done before scipy has been imported.
FEW_EDGES = 100_000


def reachable(model: Model) -> Bools:
    """The states that an episode can meet, under some policy."""
    arrives = (model.probability > 0) & (~model.ends | model.terminal[model.next_state])
    targets = np.where(arrives, model.next_state, model.n_states)
    found = breadth_first(model.offsets[:: model.n_actions], targets, np.flatnonzero(model.start))
    return marked(found, model.n_states)


def breadth_first(offsets: Ints, targets: Ints, sources: Ints) -> Ints:
    """All that the sources lead to, nearest first.

    Node n leads to `targets[offsets[n]:offsets[n + 1]]`. A target past the last node is no edge.
    """
    if len(targets) <= FEW_EDGES:
        return _plainly(offsets.tolist(), targets.tolist(), sources.tolist())
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    root = len(offsets) - 1
    edges = np.concatenate([targets, sources], dtype=np.int32)
    ends = np.concatenate([offsets, [len(edges)]], dtype=np.int32)
    graph = csr_array((np.ones(len(edges)), edges, ends), shape=(root + 1, root + 1))
    return breadth_first_order(graph, root, return_predecessors=False)[1:]


def _plainly(offsets: list[int], targets: list[int], sources: list[int]) -> Ints:
    found = list(dict.fromkeys(sources))
    seen = {*found, len(offsets) - 1}
    for node in found:
        for target in targets[offsets[node] : offsets[node + 1]]:
            if target not in seen:
                seen.add(target)
                found.append(target)
    return np.array(found, np.int32)
