"""The arrays that plugins keep between episodes. A run names each `KIND.NAME`."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcframe.learn.action_index import ActionIndex
from mcframe.plugin import Table

Tables = dict[str, NDArray[Any]]


def new_table(table: Table, shape: tuple[int, int], n_steps: int) -> NDArray[Any]:
    sizes: dict[object, Any] = {
        "pair": shape,
        "state": shape[0],
        "key": shape[0] * shape[1],
        "step": n_steps,
    }
    return np.full(sizes.get(table.per, table.per), table.fill)


def trimmed(tables: Tables, room: tuple[int, int], used: tuple[int, int]) -> Tables:
    def cut(table: NDArray[Any]) -> NDArray[Any]:
        if table.shape in (room, (room[0] * room[1],)) and table.size > room[0]:
            return table.reshape(room)[: used[0], : used[1]].reshape(
                used if table.ndim == 2 else -1
            )
        return table[: used[0]] if len(table) == room[0] else table

    return {name: cut(table) for name, table in tables.items()}


def for_users(tables: Mapping[str, NDArray[Any]], action_index: ActionIndex) -> Tables:
    """Copies, in the world's action numbers, under their plain names unless two have the same."""
    names = {key: key.partition(".")[2] for key in tables}
    counts = Counter(names.values())
    return {
        names[key] if counts[names[key]] == 1 else key: (
            action_index.unpack(table, np.nan if table.dtype.kind == "f" else 0)
            if table.shape == action_index.shape
            else table.copy()
        )
        for key, table in tables.items()
    }
