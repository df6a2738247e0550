"""The ways in which a table may be laid out wrongly: its states, or the order of its actions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats
from mcframe.homework import advice
from mcframe.homework.mark import Cause
from mcframe.storage.tables.entries import Table


class Reading(NamedTuple):
    """The table by state, with these mistakes of layout undone."""

    given: Floats
    causes: list[Cause]


def readings(
    table: Table, right: Floats, counted: Bools, actions: Sequence[str]
) -> Iterator[Reading]:
    """Each layout, with its own order of the actions and with the one that fits `right`."""
    # scipy takes long to import, and a right table doesn't need it.
    from scipy.optimize import linear_sum_assignment

    rows = counted.any(axis=1)
    for layout in table.rows:
        given, causes = table.by_state(layout), [*map(advice.cause, layout)]
        yield Reading(given, causes)
        order = linear_sum_assignment(finite(given[rows]).T @ finite(right[rows]), maximize=True)[1]
        if (np.diff(order) < 0).any():
            cause = advice.wrong_order([actions[order[place]] for place in table.order], actions)
            yield Reading(given[:, np.argsort(order)], [*causes, cause])


def finite(entries: Floats) -> Floats:
    """Far beyond any fit, and small enough to square."""
    return np.asarray(np.nan_to_num(entries, posinf=1e100, neginf=0).clip(-1e100, 1e100))
