"""Finds the mistakes of layout: of rows and columns, and of the order of the actions."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from mcframe._util.arrays import Floats
from mcframe.homework.case import Case
from mcframe.homework.fit_scores import CEILING, scatter
from mcframe.homework.mark import Cause
from mcframe.messages import Message

# How much each mistake must lower the logarithm of the misfit. A few entries fit anything.
DOUBT, FEW = 0.25, 8


class Reading(NamedTuple):
    """The table by state, with these mistakes of layout undone."""

    given: Floats
    causes: list[Cause]


def best_reading(case: Case) -> Reading:
    """The reading that fits some answer best. Each mistake in it has to earn its place."""
    readings = sorted(_readings(case), key=lambda reading: len(reading.causes))
    misfits = np.array([_layout_misfit(case, reading.given) for reading in readings])
    doubt = DOUBT + FEW / max(1, case.exists.sum())
    costs = misfits + doubt * np.array([len(reading.causes) for reading in readings])
    best = readings[place := int(np.argmin(costs.round(9)))]
    most = np.log(0.6) if case.kind == "policy" else scatter(best.given[case.exists] / case.scale)
    if not best.causes or misfits[place] > most - doubt:
        return readings[0]
    # On a symmetric map, two mistakes can give the same table.
    twins = [
        Cause(twin.causes[0].code, twin.causes[0]._advice, is_alternative=True)
        for twin, cost in zip(readings, costs, strict=True)
        if len(twin.causes) == 1 and twin is not best and cost < costs[place] + doubt / 3
    ]
    return best._replace(causes=best.causes + [t for t in twins if t.code != best.causes[0].code])


ADVICE = {
    "transposed": Message(
        "Rows and columns are swapped. Look for Q[x, y] where Q[row, column] is meant, or for "
        "states numbered down the columns."
    ),
    "flipped": Message(
        "The rows count from the bottom, and this world's count from the top. Look for a y that "
        "grows upward."
    ),
}


def _readings(case: Case) -> Iterator[Reading]:
    actions = case.exercise.model.actions
    for layout in case.table.rows:
        given, causes = case.table.by_state(layout), [Cause(c, ADVICE[c]) for c in layout]
        yield Reading(given, causes)
        for order in _orders(case, given) if case.kind != "v" else ():
            names = [actions[order[place]] for place in case.table.order]
            advice = Message(
                "The actions are in the order {order}, and this world's are {right}. Check which "
                "move each action number makes, or grade with --actions {flag}.",
                order=names,
                right=list(actions),
                flag=",".join(names),
            )
            yield Reading(given[:, np.argsort(order)], [*causes, Cause("action-order", advice)])


def _orders(case: Case, given: Floats) -> set[tuple[int, ...]]:
    """The actions that the columns may really be: by the right answer, and by the nearest."""
    k = given.shape[1]
    states = np.flatnonzero(case.graded)
    states = states[:: 1 + len(states) * k * k // 20_000]
    expected = np.array(
        [a.table(case.kind)[states] for a in case.answers[:12] + case.answers[12::5]]
    )
    if case.kind == "policy":
        costs = -np.einsum(
            "sa,hsb->hab",
            np.nan_to_num(given[states]),
            expected / expected.sum(2, keepdims=True).clip(1),
        )
    else:
        # A state's mean is the same in any order, and holds most of a learner's error.
        mine, theirs = (_centred(part / case.scale) for part in (given[states], expected))
        apart = mine[None, :, :, None] - theirs[:, :, None, :]
        lacks = np.isnan(mine)[None, :, :, None] != np.isnan(theirs)[:, :, None, :]
        costs = (np.sqrt(abs(np.where(np.isnan(apart), 0, apart))) + lacks).sum(axis=1)
    costs = costs - 1e-9 * np.eye(k)
    orders = [linear_sum_assignment(cost)[1] for cost in costs]
    totals = [cost[range(k), order].sum() for cost, order in zip(costs, orders, strict=True)]
    return {tuple(orders[place].tolist()) for place in (0, np.argmin(totals))} - {(*range(k),)}


def _layout_misfit(case: Case, given: Floats) -> float:
    if case.kind == "policy":
        return float(np.log(case.missed(given, case.right) + 0.1))
    # A blank where a state should be counts against a reading.
    given = np.where(np.isfinite(given), given, 0)
    overall = case.misfits(given, case.exists, case.answers).overall
    nearest = case.misfits(given, case.exists, [case.right, case.answers[overall.argmin()]])
    # The right answer has a head start, since it is one of many.
    return float(((nearest.overall + nearest.structure) / 2 + [0, 0.1]).min())


def _centred(q: Floats) -> Floats:
    known = np.isfinite(q)
    q = np.where(known, q, 0).clip(-CEILING, CEILING)
    mean = q.sum(axis=-1, keepdims=True) / known.sum(axis=-1, keepdims=True).clip(1)
    return np.where(known, q - mean, np.nan)
