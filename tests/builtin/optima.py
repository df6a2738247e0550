"""The shipped inventory and queue as exact models, written apart from their simulators."""

import numpy as np
from scipy.stats import binom, poisson

import mcframe


def inventory(shelf=20, demand=4.0, delivery=3.0):
    def day(stock, order):
        held, cost = stock + order, 2 * order + delivery * (order > 0) + 0.1 * (stock + order)
        chances = [*poisson.pmf(range(held), demand), poisson.sf(held - 1, demand)]
        return [(chance, held - sold, 5 * sold - cost) for sold, chance in enumerate(chances)]

    table = {s: {order: day(s, order) for order in range(shelf + 1 - s)} for s in range(shelf + 1)}
    return mcframe.Model.from_outcomes(table, gamma=0.95, start=0)


def queue(arrivals=1.5, wage=2.0, longest=80):
    coming = poisson.pmf(range(20), arrivals)

    def hour(waiting, desks):
        return [
            (share * chance, min(longest, waiting - served + new), -waiting - wage * desks)
            for served, share in enumerate(
                binom.pmf(range(min(waiting, desks) + 1), min(waiting, desks), 0.6)
            )
            for new, chance in enumerate(coming)
        ]

    table = {s: {desks: hour(s, desks) for desks in (1, 2, 3, 4)} for s in range(longest + 1)}
    return mcframe.Model.from_outcomes(table, gamma=0.95, start=0)


def loss(model: mcframe.Model, result) -> float:
    """What the result's policy loses from the start, as a share of the optimal value."""
    best = mcframe.solve(model).start_value
    return float(np.abs(mcframe.evaluate(model, result.act).start_value / best - 1))
