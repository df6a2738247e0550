"""Gaussian elimination with no subtraction (Grassmann, Taksar and Heyman, 1985).

A pivot is the sum of the ways out of a state, never 1 less the chance of staying. So no digit is
lost, however long the chain lasts. The same code runs on floats and on decimals of any length.
"""

import heapq
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcframe._util.arrays import Floats, Ints
from mcframe._util.kernels import kernel

# Up to this many entries in the factors, plain Python is done before numba has been imported.
FEW_ENTRIES = 7_000


class Elimination:
    """Solves x = b + Px, where row s of P sums to 1 − `leak[s]`, in floats or to some `digits`.

    States go in the `order` given. `entries` is a guess at the size of the factors.
    """

    def __init__(
        self,
        onward: tuple[Ints, Ints, Floats],
        leak: Floats,
        order: Ints,
        entries: int,
        digits: int | None = None,
    ) -> None:
        self._order, self._digits = order, digits
        self.precision = 10.0 ** (5 - (digits or 16))
        self._is_long = digits is None and entries > FEW_ENTRIES
        (offsets, targets, chances), n = onward, len(leak)
        rows = offsets.astype(np.int64), np.argsort(order)[targets], order.astype(np.int64)
        eliminate = kernel(_eliminate, _ELIMINATE, self._is_long)
        with self.arithmetic():
            weights, zero = self.numbers(chances), self.numbers(np.zeros(1))
            (least,) = self.numbers(np.array([5e-324])).tolist()
            while True:
                bounds, columns = np.zeros(2 * n + 1, np.int64), np.zeros(entries + n, np.int64)
                self._factors = bounds, columns, zero.repeat(entries + n), zero.repeat(n)
                leaks, row, seen = self.numbers(leak[order]), zero.repeat(n), np.full(n, -1)
                if eliminate(*rows, weights, leaks, row, seen, least, *self._factors):
                    break
                entries = 2 * entries + n

    def __call__(self, amounts: Floats, transposed: bool = False) -> Floats:
        return np.asarray(self.solve(amounts, transposed), np.float64)

    def solve(self, amounts: Floats, transposed: bool = False) -> NDArray[Any]:
        """x, in this elimination's own kind of number."""
        with self.arithmetic():
            x = self.numbers(amounts[self._order])
            kernel(_substitute, _SUBSTITUTE, self._is_long)(*self._factors, x, transposed)
        found = np.empty_like(x)
        found[self._order] = x
        return found

    def numbers(self, floats: Floats) -> NDArray[Any]:
        if self._digits is None:
            return np.array(floats, np.float64)
        from decimal import Decimal

        return np.array([Decimal(number) for number in floats.tolist()], object)

    def arithmetic(self) -> AbstractContextManager[Any]:
        """The context in which to reckon with its numbers."""
        if self._digits is None:
            return nullcontext()
        from decimal import MAX_EMAX, MIN_EMIN, Context, localcontext

        return localcontext(Context(self._digits, Emin=MIN_EMIN, Emax=MAX_EMAX, traps=[]))


_FACTORS = "i8[::1], i8[::1], f8[::1], f8[::1]"
_ELIMINATE = f"b1(i8[::1], i8[::1], i8[::1], f8[::1], f8[::1], f8[::1], i8[::1], f8, {_FACTORS})"
_SUBSTITUTE = f"void({_FACTORS}, f8[::1], b1)"


def _eliminate(
    offsets: Any,
    targets: Any,
    order: Any,
    weights: Any,
    leaks: Any,
    row: Any,
    seen: Any,
    least: Any,
    bounds: Any,
    columns: Any,
    factors: Any,
    pivots: Any,
) -> bool:
    """False if the factors don't fit. Row s has its ways to earlier states from `bounds[2s]`, and
    from `bounds[2s + 1]` the shares of its ways out that go to later ones."""
    n, used = len(leaks), 0
    for state in range(n):
        if used + n > len(columns):
            return False
        waiting, seen[state] = [n], state
        for entry in range(offsets[order[state]], offsets[order[state] + 1]):
            target = targets[entry]
            if target != state:
                seen[target], row[target] = state, weights[entry]
                heapq.heappush(waiting, target)
        while waiting[0] < state:
            via = heapq.heappop(waiting)
            weight = row[via]
            columns[used], factors[used] = via, weight
            used += 1
            leaks[state] += weight * leaks[via]
            for entry in range(bounds[2 * via + 1], bounds[2 * via + 2]):
                target = columns[entry]
                if seen[target] == state:
                    row[target] += weight * factors[entry]
                else:
                    seen[target], row[target] = state, weight * factors[entry]
                    heapq.heappush(waiting, target)
        bounds[2 * state + 1], pivot = used, leaks[state]
        for target in waiting:
            if target < n:
                columns[used] = target
                used += 1
                pivot += row[target]
        # A way out that underflows leaves a tiny pivot, and so a duration that is not trusted.
        bounds[2 * state + 2], pivots[state] = used, pivot if pivot > 0 else least
        leaks[state] /= pivots[state]
        for entry in range(bounds[2 * state + 1], used):
            factors[entry] = row[columns[entry]] / pivots[state]
    return True


def _substitute(
    bounds: Any, columns: Any, factors: Any, pivots: Any, x: Any, transposed: bool
) -> None:
    n = len(x)
    if transposed:
        for state in range(n):
            for entry in range(bounds[2 * state + 1], bounds[2 * state + 2]):
                x[columns[entry]] += factors[entry] * x[state]
        for state in range(n - 1, -1, -1):
            x[state] /= pivots[state]
            for entry in range(bounds[2 * state], bounds[2 * state + 1]):
                x[columns[entry]] += factors[entry] * x[state]
        return
    for state in range(n):
        for entry in range(bounds[2 * state], bounds[2 * state + 1]):
            x[state] += factors[entry] * x[columns[entry]]
        x[state] /= pivots[state]
    for state in range(n - 1, -1, -1):
        for entry in range(bounds[2 * state + 1], bounds[2 * state + 2]):
            x[state] += factors[entry] * x[columns[entry]]
