"""What is done with a chain's matrix P, which is dense if it is small and sparse if it isn't.

scipy loads each of its parts at first use. That takes longer than a small run, which uses none.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import scipy

from mcframe._util.arrays import Bools, Floats, Ints, marked, owners
from mcframe.judge.exact.accuracy import ROUNDING, TINY, ULP
from mcframe.judge.exact.elimination import Elimination

Matrix = Any
"""A numpy array, or one of scipy's sparse ones."""
Method = Callable[[Floats, bool], Floats]
"""From b, and whether the matrix is to be transposed, to x."""

# A subtracting method loses a digit for each tenfold of a chain's duration. Up to the first of
# these it needs no help, and up to the second, refinement gets the digits back.
BRIEF, REFINABLE = 128, 1e12
# Past this duration, floats underflow on the way even where the answer fits in them.
LONGEST = 1e280
# The most entries of the factors that are worked out in decimals.
DECIMAL_ENTRIES = 400_000


class Rows(NamedTuple):
    """Row r has its `chances` of `targets` at `offsets[r]:offsets[r + 1]`."""

    offsets: Ints
    targets: Ints
    chances: Floats


class Solver:
    """Solves x = b + Px, where row s of P sums to 1 − `leak[s]`, by the fastest method that holds.

    The error of x is a few roundings of the solution for |b|. Where no method holds, x is nan.
    """

    def __init__(self, onward: Matrix, leak: Floats) -> None:
        self.onward, self.leak = onward, leak
        self._lu: Any = None
        # Unbound, because a solver that held itself would keep its factors until a collection.
        self._methods: list[Callable[[Solver], tuple[Method, float]]]
        self._methods = [Solver._factorised, Solver._eliminated, Solver._in_decimals]
        if not isinstance(onward, np.ndarray) and is_tangled(rows(onward), len(leak)):
            self._methods.insert(0, lambda _: (partial(_iterated, onward), REFINABLE))
        self._next_method()

    def __call__(self, amounts: Floats) -> Floats:
        try:
            x = self._method(amounts, False)
            if self.longest <= BRIEF or isinstance(self._method, Elimination):
                return x
            # Each pass leaves about this share of the error.
            share = 8 * ULP * self.longest
            for _ in range(math.ceil(math.log(ULP) / math.log(share)) - 1):
                x = x + self._method(self.residual(amounts, x), False)
        except np.linalg.LinAlgError:
            self._next_method()
            return self(amounts)
        return x

    def transposed(self, amounts: Floats) -> Floats:
        """Solves x = b + xP, which refinement can't help."""
        if isinstance(self._method, Elimination) or not self.longest > 1e5:
            with suppress(np.linalg.LinAlgError):
                return self._method(amounts, True)
        self._next_method()
        return self.transposed(amounts)

    def residual(self, amounts: Floats, x: Floats) -> Floats:
        """b + Px − x, summed from differences, so that it holds where the leak is tiny."""
        if isinstance(self.onward, np.ndarray):
            moves = np.einsum("st,st->s", self.onward, x - x[:, None])
        else:
            steps = self.onward.data * (x[self.onward.indices] - x[self._rows])
            moves = np.bincount(self._rows, steps, len(x))
        return np.asarray(amounts - self.leak * x + moves)

    def decimals(self, digits: int, most_entries: int = DECIMAL_ENTRIES) -> Elimination | None:
        """The same system to this many digits, unless it is too large."""
        order, entries = self._ordering
        if entries > most_entries:
            return None
        return Elimination(rows(self.onward), self.leak, order, entries, digits)

    def _next_method(self) -> None:
        """A method is trusted if the durations that it finds are possible, and within its reach."""
        while self._methods:
            with suppress(np.linalg.LinAlgError):
                self._method, reach = self._methods.pop(0)(self)
                self.durations = self._method(np.ones(len(self.leak)), False)
                self.longest = float(self.durations.max())
                if self.durations.min() > 0.5 and self.longest <= reach:
                    return
        self._method = lambda amounts, _: np.full(len(amounts), np.nan)
        self.durations, self.longest = self._method(self.leak, False), 0.0

    def _factorised(self) -> tuple[Method, float]:
        """I − P needs no pivoting, and without any, even tiny values keep all their digits."""
        if isinstance(self.onward, np.ndarray):
            # In the transpose each column's largest entry is on the diagonal. Halving each row
            # once more than the last keeps rounding from breaking a tie and moving one.
            scales = np.ldexp(1.0, -np.arange(n := len(self.leak)))
            inverse = (np.linalg.inv(((np.eye(n) - self.onward) * scales).T) * scales).T
            # Only a subtraction, after a pivot that rounding has wiped out, gives one below 0.
            if inverse.min() < 0:
                raise np.linalg.LinAlgError
            return lambda b, transposed: b @ inverse if transposed else inverse @ b, REFINABLE
        self._lu = lu = _sparse_lu(self.onward)
        return lambda b, transposed: lu.solve(b, "T" if transposed else "N"), REFINABLE

    def _eliminated(self) -> tuple[Method, float]:
        return Elimination(rows(self.onward), self.leak, *self._ordering), LONGEST

    def _in_decimals(self) -> tuple[Method, float]:
        if (method := self.decimals(30)) is None:
            raise np.linalg.LinAlgError
        return method, np.inf

    @cached_property
    def _rows(self) -> Ints:
        return owners(self.onward.indptr)

    @cached_property
    def _ordering(self) -> tuple[Ints, int]:
        """An order of elimination that keeps the factors small, and their size."""
        n = len(self.leak)
        if isinstance(self.onward, np.ndarray):
            return np.arange(n), n * n
        lu = self._lu or _sparse_lu(self.onward / 2)
        return np.argsort(lu.perm_c), lu.nnz


def is_tangled(onward: Rows, n: int) -> bool:
    """Whether states lead all over the place, unlike a map's, so that factors would fill in."""
    offsets, targets, _ = onward
    if n < 500 or len(targets) < len(offsets):
        return False
    entries = np.arange(0, len(targets), 1 + len(targets) // 997).astype(offsets.dtype)
    origins = (np.searchsorted(offsets, entries, side="right") - 1) // ((len(offsets) - 1) // n)
    jumps = targets[entries] - origins
    return bool(np.abs(jumps).mean() > 3 * math.sqrt(n))


def _iterated(matrix: Matrix, amounts: Floats, transposed: bool) -> Floats:
    """BiCGSTAB, begun anew on what is left, until every state's equation holds to rounding."""
    onward, linalg = matrix.T if transposed else matrix, scipy.sparse.linalg
    system: Any = linalg.LinearOperator(onward.shape, lambda x: x - onward @ x, dtype=np.float64)
    x, left = np.zeros(len(amounts)), amounts
    for _ in range(8):
        if not (scale := np.abs(left).max()):
            return x
        # BLAS would spend far longer waking its threads than on these dot products.
        with _thread_pools().limit(limits=1, user_api="blas"):
            step, status = linalg.bicgstab(system, left / scale, rtol=1e-8, maxiter=200)
        if status > 0 or not np.isfinite(step).all():
            break
        x = x + scale * step
        left = amounts + onward @ x - x
        size = np.abs(amounts) + onward @ np.abs(x) + TINY
        left[np.abs(left) <= ROUNDING / 8 * size] = 0
    raise np.linalg.LinAlgError


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _sparse_lu(onward: Matrix) -> Any:
    n = onward.shape[0]
    matrix = (scipy.sparse.eye_array(n, format="csr") - onward).tocsc()
    # Minimum degree takes quadratic time over a state that very many lead to.
    has_hub = np.diff(matrix.indptr).max() > 10 * math.sqrt(n)
    try:
        return scipy.sparse.linalg.splu(
            matrix,
            "COLAMD" if has_hub else "MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            relax=1,
            panel_size=4,
            options={"SymmetricMode": True},
        )
    except RuntimeError:
        raise np.linalg.LinAlgError from None


def rows(matrix: Matrix) -> Rows:
    if not isinstance(matrix, np.ndarray):
        return Rows((matrix := matrix.tocsr()).indptr, matrix.indices, matrix.data)
    origins, targets = np.nonzero(matrix)
    offsets = np.searchsorted(origins, np.arange(len(matrix) + 1))
    return Rows(offsets, targets, matrix[origins, targets])


def closed_classes(onward: Matrix, leaks: Bools) -> Ints:
    """A number for each class of states that lead to each other and nowhere else, or else −1."""
    offsets, targets, _ = rows(onward)
    if isinstance(onward, np.ndarray):
        leads = np.eye(len(onward), dtype=np.float32) + (onward > 0)
        for _ in range(len(onward).bit_length()):
            leads = np.minimum(leads @ leads, 1)
        classes = (leads * leads.T).argmax(axis=1)
    else:
        graph = scipy.sparse.csr_array((np.ones(len(targets)), targets, offsets), onward.shape)
        classes = scipy.sparse.csgraph.connected_components(graph, connection="strong")[1]
    origins = np.repeat(classes, np.diff(offsets))
    leaky = np.concatenate([origins[origins != classes[targets]], classes[leaks]])
    return np.where(marked(leaky, len(classes))[classes], -1, classes)
