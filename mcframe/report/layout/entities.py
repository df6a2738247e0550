"""What the labels of a Model on its own map hold beside the cell: a velocity, or an enemy."""

from typing import Any, cast

import numpy as np

from mcframe._util.arrays import Ints, owners
from mcframe.worlds.model.model import Model


def free_parts(model: Model) -> list[int]:
    """The places in a label of the parts that its cell doesn't fix."""
    cells = [*map(tuple, np.asarray(model.cells).tolist())]
    pairs: list[Any] = [p for p in zip(model.states or (), cells, strict=False) if p[1][0] >= 0]
    sizes = {len(label) if isinstance(label, tuple) else 0 for label, _ in pairs}
    n_cells = len({cell for _, cell in pairs})
    parts = range(sizes.pop() if len(sizes) == 1 else 0)
    return [p for p in parts if len({(label[p], cell) for label, cell in pairs}) > n_cells]


def _free_numbers(model: Model) -> tuple[list[int], Ints] | None:
    """Of a world on its own map: two parts of a label beside its cell, and each state's."""
    if model.cells is None or not model.states:
        return None
    free, labels = free_parts(model), np.zeros((model.n_states, 2), np.int64)
    for state in np.flatnonzero(model.cells[:, 0] >= 0).tolist():
        label: Any = model.states[state]
        parts = [label[part] for part in free]
        if len(parts) != 2 or not all(type(part) is int and abs(part) < 2**31 for part in parts):
            return None
        labels[state] = parts
    return free, labels


def velocities(model: Model) -> Ints | None:
    """Each state's, if every move that goes on, and not from a start anew, is by the new one."""
    if not (found := _free_numbers(model)):
        return None
    origins = owners(model.offsets[:: model.n_actions])
    goes_on = ~model.ends & (model.start[model.next_state] == 0)
    origins, targets = origins[goes_on], model.next_state[goes_on]
    cells = np.asarray(model.cells)
    moves = cells[targets] - cells[origins]
    return found[1] if len(moves) and np.array_equal(moves, found[1][targets]) else None


def others(model: Model) -> dict[str, Ints]:
    """The cells of a second mover, by name, where the axes are such as "enemy row"."""
    n_rows = sum(axis.endswith("row") for axis in model.axes)
    if not (n_rows == 2 and (found := _free_numbers(model))):
        return {}
    (name, row), (other, column) = (
        model.axes[part].replace("_", " ").rpartition(" ")[::2] for part in found[0]
    )
    if not (name and name == other and row == "row" and column in ("column", "col")):
        return {}
    # Its label counts rows and columns as the agent's own does.
    own_cells, rows, labels = np.asarray(model.cells), model.map or [""], cast(Any, model.states)
    state = int(own_cells[:, 0].argmax())
    own = [part for place, part in enumerate(labels[state]) if place not in found[0]]
    shift = int(own[:2] == (own_cells[state] + 1).tolist())
    cells = np.where(own_cells >= 0, found[1] - shift, -1)
    is_inside = ((cells >= -1) & (cells < (len(rows), len(rows[0])))).all()
    return {name: cells} if is_inside else {}


def initial(name: str) -> str:
    return name[0].upper()
