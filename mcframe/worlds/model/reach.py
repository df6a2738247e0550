"""Which states lead to which."""

from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Ints, marked
from mcframe._util.kernels import kernel
from mcframe.worlds.model.model import Model

# Up to here, plain Python is done before numba or scipy has been imported.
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
    found, seen = np.zeros(len(offsets), np.int32), np.zeros(len(offsets), np.int32)
    arrays = [np.array(part, np.int32) for part in (offsets, targets, sources)] + [found, seen]
    search = kernel(_search, f"i8({', '.join(['i4[::1]'] * 5)})", len(targets) > FEW_EDGES)
    return found[: search(*arrays)]


def _search(offsets: Any, targets: Any, sources: Any, found: Any, seen: Any) -> int:
    seen[-1], n_found, n_done, met = 1, 0, 0, sources
    while True:
        for node in met:
            if not seen[node]:
                seen[node], found[n_found] = 1, node
                n_found += 1
        if n_done == n_found:
            return n_found
        met = targets[offsets[found[n_done]] : offsets[found[n_done] + 1]]
        n_done += 1
