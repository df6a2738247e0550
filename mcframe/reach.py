"""Which states lead to which."""

import numpy as np

from mcframe.arrays import Bools, Ints
from mcframe.model import Model


def reachable(model: Model) -> Bools:
    """The states that an episode can meet, under some policy."""
    arrives = (model.probability > 0) & (~model.ends | model.terminal[model.next_state])
    targets = np.where(arrives, model.next_state, model.n_states)
    return spread(model.offsets[:: model.n_actions], targets, model.start > 0)


def spread(offsets: Ints, targets: Ints, sources: Bools) -> Bools:
    """All that the sources lead to, where node n leads to `targets[offsets[n]:offsets[n + 1]]`.

    A target one past the last node is no edge.
    """
    # scipy takes long to import, and many commands never get here.
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order

    root = len(sources)
    edges = np.concatenate([targets, np.flatnonzero(sources)], dtype=np.int32)
    ends = np.concatenate([offsets, [len(edges)]], dtype=np.int32)
    graph = csr_array((np.ones(len(edges)), edges, ends), shape=(root + 1, root + 1))
    found = np.zeros(root + 1, np.bool_)
    found[breadth_first_order(graph, root, return_predecessors=False)] = True
    return found[:root]
