"""Helpers whose distribution is worked out once, even where they call themselves."""

import heapq
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.messages import Message, translatable
from mcframe.worlds.model.from_step.branching import Branching, Distribution, Stop, Unhashable
from mcframe.worlds.model.from_step.determinism_check import Watch, first_line
from mcframe.worlds.model.from_step.labelling import parts, short_repr

MAX_OPEN_CALLS, MAX_PASSES = 100_000, 500
# Up to here, equations are solved before scipy has been imported.
FEW_UNKNOWNS = 1_000
SCALARS = frozenset({int, float, bool, str})

MAY_NOT_RETURN = translatable("{call} may call itself for ever. It must be certain to return.")

_P = ParamSpec("_P")
_R = TypeVar("_R")
# A helper, its arguments and keywords but for `rng`, whether `rng` was passed by name, and the
# arguments' types.
Call = tuple[Callable[..., Any], tuple[Any, ...], tuple[tuple[str, Any], ...], bool, object]
# The unknown on the left of an equation, a coefficient, and the unknowns that it multiplies.
Term = tuple[int, float, tuple[int, ...]]


def tabulated(helper: Callable[_P, _R]) -> Callable[_P, _R]:
    """Marks a helper of a simulator, whose last argument is `rng`.

    `Model.from_step` works out its distribution once for each of its other arguments. It may call
    itself, even with the same arguments. On a real `random.Random` it runs as written.
    """

    @wraps(helper)
    def drawing(*arguments: Any, **keywords: Any) -> Any:
        by_name = "rng" in keywords
        rng = keywords["rng"] if by_name else arguments[-1] if arguments else None
        if type(rng) is not Branching:
            return helper(*arguments, **keywords)
        others = tuple([item for item in keywords.items() if item[0] != "rng"]) if keywords else ()
        arguments = arguments if by_name else arguments[:-1]
        types = _types(arguments + others)
        return rng.tables.draw((helper, arguments, others, by_name, types))[0]

    return drawing


def _types(values: Iterable[Any]) -> tuple[object, ...]:
    """1, 1.0 and True are equal, but a helper may treat them differently, and so may its caller."""
    types = tuple(map(type, values))
    if SCALARS.issuperset(types):
        return types
    inner = (
        frozenset((item, _types([item])) for item in value)
        if isinstance(value, frozenset)
        else _types(parts(value) or ())
        for value in values
    )
    return *types, *inner


class _NotYet(BaseException):
    """This branch needs a result of a call that has none so far."""


@dataclass(eq=False)
class _Open:
    """A call that is being worked out. The probability of each of its results is an unknown."""

    call: Call
    unknowns: dict[Any, int] = field(default_factory=dict)
    results: list[Any] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    callers: set[int] = field(default_factory=set)
    passes: int = 0


class Tables:
    """A call is run again whenever one that it makes gains a result, so nothing here recurses.

    Each result is kept as a pair, with its `_types`.
    """

    def __init__(self, rng: Branching, watch: Watch) -> None:
        self.rng, self.watch = rng, watch
        self.known: dict[Call, list[tuple[Any, float]]] = {}
        self.numbers: dict[Call, int] = {}
        self.open: list[_Open] = []
        # Negated numbers, so that the newest call comes first.
        self.due: list[int] = []
        self.running = self.n_unknowns = 0
        self.factors: list[int] = []

    def draw(self, call: Call) -> Any:
        try:
            table = self.known.get(call)
        except TypeError:
            raise Stop(
                Message(
                    "The arguments of a tabulated helper must be hashable, and those of {call} "
                    "aren't. Use tuples in place of lists.",
                    call=_written(call),
                )
            ) from None
        if table is None:
            if self.open:
                return self._draw_unknown(call)
            table = self._tabulate(call)
        result, probability = table[self.rng.way(len(table))]
        self.rng.probability *= probability
        return result

    def _tabulate(self, call: Call) -> list[tuple[Any, float]]:
        rng = self.rng
        outer = rng.trail, rng.replay, rng.probability
        try:
            self._number(call)
            while self.due:
                self.running = -heapq.heappop(self.due)
                if -self.running not in self.due[:1]:
                    self._run(self.open[self.running])
            self._solve([entry for entry in self.open if entry.call not in self.known])
        finally:
            self.numbers, self.open, self.due, self.n_unknowns = {}, [], [], 0
            rng.trail, rng.replay, rng.probability = outer
        return self.known[call]

    def _number(self, call: Call) -> int:
        if call not in self.numbers:
            if len(self.open) >= MAX_OPEN_CALLS:
                raise Stop(
                    Message(
                        "A tabulated helper has led to more than {most:,} different calls, the "
                        "last being {call}. Put a bound on the argument that grows.",
                        call=_written(call),
                        most=MAX_OPEN_CALLS,
                    )
                )
            self.numbers[call] = len(self.open)
            heapq.heappush(self.due, -len(self.open))
            self.open.append(_Open(call))
        return self.numbers[call]

    def _draw_unknown(self, call: Call) -> Any:
        entry = self.open[self._number(call)]
        entry.callers.add(self.running)
        if not entry.results:
            raise _NotYet
        result = entry.results[self.rng.way(len(entry.results))]
        self.factors.append(entry.unknowns[result])
        return result

    def _branch(self, call: Call) -> tuple[Any, tuple[int, ...]] | None:
        helper, arguments, keywords, by_name, _ = call
        self.factors = []
        try:
            if by_name:
                result = helper(*arguments, **dict(keywords), rng=self.rng)
            else:
                result = helper(*arguments, self.rng, **dict(keywords))
        except _NotYet:
            return None
        try:
            hash(result)
        except TypeError:
            raise Stop(Unhashable(result).message, first_line(helper)) from None
        return (result, _types([result])), tuple(self.factors)

    def _run(self, entry: _Open) -> None:
        if entry.call in self.known:
            return
        entry.passes += 1
        if entry.passes > MAX_PASSES and len(entry.results) > MAX_PASSES:
            raise _stop(
                translatable(
                    "{call} keeps giving new results, the last being {latest}. Put a bound on "
                    "them, as with min()."
                ),
                entry,
                latest=short_repr(entry.results[-1][0]),
            )
        found = self.watch.repeated(partial(self.rng.distribution, self._branch, entry.call))
        if all(branch and not branch[1] for branch in found):
            self.known[entry.call] = [(result, p) for (result, _), p in found.items()]
        elif not self._gains_results(entry, found):
            return
        for caller in entry.callers:
            heapq.heappush(self.due, -caller)

    def _gains_results(self, entry: _Open, found: Distribution) -> bool:
        before, entry.terms = len(entry.results), []
        for result, factors in filter(None, found):
            if result not in entry.unknowns:
                entry.unknowns[result] = self.n_unknowns
                entry.results.append(result)
                self.n_unknowns += 1
            entry.terms.append((entry.unknowns[result], found[result, factors], factors))
        return len(entry.results) > before

    def _solve(self, entries: list[_Open]) -> None:
        if not entries:
            return
        for entry in reversed(entries):
            if not entry.results:
                raise _stop(
                    MAY_NOT_RETURN,
                    entry,
                )
        terms = [term for entry in entries for term in entry.terms]
        solution = _least_fixed_point(terms, self.n_unknowns).clip(0)
        # With one call in each branch, being able to return makes it certain. Not so with more.
        least = 1 - 1e-6 if any(len(factors) > 1 for *_, factors in terms) else 0
        for entry in entries:
            chances = solution[list(entry.unknowns.values())]
            if not least < chances.sum() < np.inf:
                raise _stop(
                    MAY_NOT_RETURN,
                    entry,
                )
            shares = (chances / chances.sum()).tolist()
            self.known[entry.call] = list(zip(entry.results, shares, strict=True))


def _least_fixed_point(terms: list[Term], n: int) -> Floats:
    """Of x = f(x), by Newton's method from 0. Where f is linear, its first step is exact."""
    degree = max(len(factors) for *_, factors in terms)
    rows, coefficients = (np.array([term[part] for term in terms]) for part in (0, 1))
    # Unknown n is the constant 1, with which short products are filled up.
    columns = np.array([[*factors, *[n] * (degree - len(factors))] for *_, factors in terms]).T
    x = np.append(np.zeros(n), 1.0)
    for _ in range(1 if degree == 1 else 100):
        residual = np.bincount(rows, coefficients * x[columns].prod(axis=0), n) - x[:n]
        if (np.abs(residual) <= 4e-16 * x[:n]).all():
            break
        slopes = [coefficients * np.delete(x[columns], k, 0).prod(axis=0) for k in range(degree)]
        places = np.tile(rows, degree), columns.ravel()
        x[:n] += _newton_step(np.concatenate(slopes), places, residual)
    return x[:n]


def _newton_step(slopes: Floats, places: Any, residual: Floats) -> Floats:
    n = len(residual)
    try:
        if n <= FEW_UNKNOWNS:
            jacobian = np.zeros((n, n + 1))
            np.add.at(jacobian, places, slopes)
            return np.asarray(np.linalg.solve(np.eye(n) - jacobian[:, :n], residual))
        from scipy import sparse

        matrix = sparse.eye_array(n) - sparse.csc_array((slopes, places), (n, n + 1))[:, :n]
        return np.asarray(sparse.linalg.splu(matrix.tocsc()).solve(residual))
    except (np.linalg.LinAlgError, RuntimeError):
        return np.zeros(n)


def _stop(template: str, entry: _Open, **values: Any) -> Stop:
    return Stop(Message(template, call=_written(entry.call), **values), first_line(entry.call[0]))


def _written(call: Call) -> str:
    helper, arguments, keywords, *_ = call
    named = [f"{key}={short_repr(value)}" for key, value in keywords]
    name = getattr(helper, "__name__", type(helper).__name__)
    return f"{name}({', '.join([*map(short_repr, arguments), *named, 'rng'])})"
