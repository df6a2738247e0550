"""A stand-in for a random generator that takes a function down each of its branches in turn."""

import math
import operator
import random
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from mcframe.messages import Message, translatable
from mcframe.worlds.model.from_step.labelling import short_repr

# For one call: the draws in a row, the ways that one draw can go, and the draws of all branches.
MAX_DEPTH, MAX_WAYS, MAX_DRAWS = 1_000, 1_000_000, 4_000_000
# Thresholds that differ by rounding alone, as 0.1 + 0.2 and 0.3 do, have no branch between them.
ABOVE, BELOW = 1 + 1e-15, 1 - 1e-15

Distribution = dict[Any, float]

BAD_WEIGHTS = translatable(
    "`rng.choices` takes either weights or cum_weights, with a number for each item. No weight "
    "may be negative, and their sum must be finite and above 0."
)
READ_DIFFERENTLY = translatable(
    "Python's random and numpy read `{call}` differently, so it can't be used."
)
ENDLESS_DRAWS = translatable(
    "One call drew from `rng` more than {most:,} times, so its branches seem to have no end. Put "
    "a bound on the loop, or write it as a helper that calls itself and mark that with "
    "@mcframe.tabulated."
)
NOT_REPEATABLE = Message(
    "The same call with the same draws gave another result. Take all chance from `rng`, and keep "
    "all that changes in the state. States must compare by value, as tuples and frozen "
    "dataclasses do."
)


class Stop(BaseException):
    """A refusal on its way out through the user's code, whose `except Exception` lets it pass."""

    def __init__(self, message: Message, line: tuple[str, int] | None = None) -> None:
        self.message, self.line = message, line


class Mistake(Stop):
    """A fault that a `Simulator` would refuse too."""


class Unhashable(Stop):
    def __init__(self, result: Any) -> None:
        super().__init__(
            Message(
                "This returned {value}, which isn't hashable. Use a tuple in place of a list, a "
                "dict or an array, a frozenset in place of a set, and frozen=True on a dataclass.",
                value=short_repr(result),
            )
        )
        self.result = result


class Branching(random.Random):
    """`trail` has a number for each draw of the current branch: how many ways are left to try.

    A call replays the trail, and takes the first way of each draw beyond it. `randint` and
    `randrange` are the parent's, which make all their draws through `_randbelow`.
    """

    __slots__ = ("calls", "probability", "replay", "tables", "trail")

    def __init__(self) -> None:
        self.trail: list[int] = []
        self.replay: Iterator[int] = iter(())
        self.probability, self.calls = 1.0, 0
        self.tables: Any = None

    def distribution(self, function: Callable[[Any], Any], given: Any) -> Distribution:
        """The probability of each thing that `function(given)` can return."""
        return self.distributions(lambda *_: function(given), None, [None], [])[0]

    def distributions(
        self, step: Callable[..., Any], state: Any, actions: Sequence[Any], done: list[Distribution]
    ) -> list[Distribution]:
        """Adds one to `done` for each action, so after an error its length tells which failed."""
        trail: list[int] = []
        self.trail = trail
        calls = 0
        for action in actions:
            found: Distribution = {}
            draws = 0
            while True:
                self.replay, self.probability = iter(trail), 1.0
                result = step(state, action, self)
                try:
                    found[result] = found.get(result, 0.0) + self.probability
                except TypeError:
                    raise Unhashable(result) from None
                calls += 1
                while trail and not trail[-1]:
                    trail.pop()
                if not trail:
                    break
                trail[-1] -= 1
                draws += len(trail)
                if draws > MAX_DRAWS:
                    raise Stop(
                        Message(
                            "One call has too many branches: they take more than {most:,} draws. "
                            "Move draws that are summed up or repeated into helpers marked with "
                            "@mcframe.tabulated.",
                            most=MAX_DRAWS,
                        )
                    )
            done.append(found)
        self.calls += calls
        return done

    def way(self, count: int) -> int:
        """Which of so many ways this branch takes. The caller accounts for its probability."""
        left = next(self.replay, None)
        if left is None:
            if len(self.trail) >= MAX_DEPTH:
                raise Stop(Message(ENDLESS_DRAWS, most=MAX_DEPTH))
            _check_ways(count)
            self.trail.append(count - 1)
            return 0
        if left >= count:
            raise Stop(NOT_REPEATABLE)
        return count - 1 - left

    def _randbelow(self, count: int) -> int:
        way = self.way(count)
        self.probability /= count
        return way

    def random(self, size: Any = None) -> Any:
        if size is not None:
            return _filled(self.random, size, object)
        number = _Uniform()
        number.rng, number.low, number.high = self, 0.0, 1.0
        return number

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        if high < low:
            raise Stop(Message(READ_DIFFERENTLY, call="rng.uniform(low > high)"))
        if size is not None:
            return _filled(lambda: self.uniform(low, high), size, object)
        return _Scaled(self.random(), float(low), float(high)) if low < high else float(low)

    def getrandbits(self, k: int) -> int:
        return self._randbelow(1 << k)

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if weights is None and cum_weights is None:
            return [self.choice(population) for _ in range(k)]
        if weights is None:
            weights = [b - a for a, b in pairwise([0, *cum_weights])]
        elif cum_weights is not None:
            raise Stop(Message(BAD_WEIGHTS))
        weights = list(map(float, weights))
        total, least = sum(weights), min(weights, default=-1)
        # A weight such as 1 - 0.8 - 0.2 is negative by rounding alone.
        is_valid = 0 < total < math.inf and least >= -1e-12 * total
        if not (is_valid and len(weights) == len(population)):
            raise Stop(Message(BAD_WEIGHTS))
        possible = range(len(weights)) if least > 0 else [i for i, w in enumerate(weights) if w > 0]
        drawn = []
        for _ in range(k):
            index = possible[self.way(len(possible))]
            self.probability *= weights[index] / total
            drawn.append(population[index])
        return drawn

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        # The parent draws again after a repeat, which has no last branch. Here it only checks.
        counts = None if counts is None else list(counts)
        _CHECKER.sample(population, k, counts=counts)
        left = counts or [1] * len(population)
        drawn = []
        for _ in range(k):
            [index] = self.choices(range(len(left)), left)
            left[index] -= 1
            drawn.append(population[index])
        return drawn

    def shuffle(self, x: Any) -> None:
        if getattr(x, "ndim", 1) > 1:
            raise Stop(Message(READ_DIFFERENTLY, call="rng.shuffle(matrix)"))
        _check_ways(math.factorial(min(len(x), 20)))
        for last in range(len(x) - 1, 0, -1):
            other = self._randbelow(last + 1)
            x[last], x[other] = x[other], x[last]

    def binomialvariate(self, n: int = 1, p: float = 0.5) -> int:
        table = _binomial(operator.index(n), float(p))
        count, probability = table[self.way(len(table))]
        self.probability *= probability
        return count

    # The rest are numpy's, and return its types. A real Generator checks their arguments.

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        is_count = isinstance(a, int | np.integer)
        if size is None and p is None and not is_count:
            if not len(a):
                raise IndexError("Cannot choose from an empty sequence")
            return a[self._randbelow(len(a))]
        _NUMPY_CHECKER.choice(a, size, replace, p)
        _check_ways(n := int(a) if is_count else len(a))
        weights = [1.0] * n if p is None else list(p)

        def draw() -> int:
            [index] = self.choices(range(n), weights)
            if not replace:
                weights[index] = 0.0
            return int(index)

        indices = draw() if size is None else _filled(draw, size, np.int64)
        return indices if is_count else np.asarray(a)[indices]

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = np.int64,
        endpoint: bool = False,
    ) -> Any:
        def draw(low: Any, high: Any) -> int:
            return self.randrange(int(low), int(high) + endpoint)

        like = _NUMPY_CHECKER.integers(low, high, size, dtype, endpoint)
        return _each(draw, like, *((0, low) if high is None else (low, high)))

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        like = _NUMPY_CHECKER.binomial(n, p, size)
        return _each(lambda n, p: self.binomialvariate(int(n), p), like, n, p)

    def multinomial(self, n: int, pvals: Any) -> Any:
        counts = 0 * _NUMPY_CHECKER.multinomial(n, pvals)
        # As in numpy, the last one takes whatever probability is left.
        left = 1.0
        for index, p in enumerate(pvals[:-1]):
            share = 1.0 if p >= left * (1 - 1e-12) else p / left
            counts[index] = self.binomialvariate(n - counts.sum(), share)
            left -= p
        counts[-1] = n - counts.sum()
        return counts

    def hypergeometric(self, ngood: Any, nbad: Any, nsample: Any, size: Any = None) -> Any:
        def draw(good: int, bad: int, n: int) -> int:
            ways = [math.comb(good, k) * math.comb(bad, n - k) for k in range(n + 1)]
            total = sum(ways)
            return int(self.choices(range(n + 1), [count / total for count in ways])[0])

        like = _NUMPY_CHECKER.hypergeometric(ngood, nbad, nsample, size)
        return _each(draw, like, ngood, nbad, nsample)

    def permutation(self, x: Any) -> Any:
        items = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
        self.shuffle(order := list(range(len(items))))
        return items[order]


def _filled(draw: Callable[[], Any], size: Any, dtype: type) -> Any:
    array: Any = np.empty(size, dtype)
    for index in np.ndindex(array.shape):
        array[index] = draw()
    return array


def _each(draw: Callable[..., Any], like: Any, *arguments: Any) -> Any:
    """A draw for each element of `like`, in its shape and type."""
    if not isinstance(like, np.ndarray):
        return type(like)(draw(*arguments))
    columns = [np.broadcast_to(argument, like.shape).ravel().tolist() for argument in arguments]
    return np.array(list(map(draw, *columns)), like.dtype).reshape(like.shape)


@lru_cache(maxsize=256)
def _binomial(n: int, p: float) -> list[tuple[int, float]]:
    """Each count with its probability, worked outward from the likeliest so that none overflows."""
    if n < 0 or not 0 <= p <= 1:
        raise ValueError("n must be 0 or more, and p from 0 to 1")
    mode = min(n, int((n + 1) * p))
    weights = {mode: 1.0}
    for k in range(mode, n):
        if (weight := weights[k] * (n - k) / (k + 1) * p / (1 - p)) < 1e-300:
            break
        weights[k + 1] = weight
        _check_ways(len(weights))
    for k in range(mode, 0, -1):
        if (weight := weights[k] * k / (n - k + 1) * (1 - p) / p) < 1e-300:
            break
        weights[k - 1] = weight
    total = math.fsum(weights.values())
    return [(k, weights[k] / total) for k in sorted(weights)]


class _Uniform:
    """A number between `low` and `high`. Each comparison that could go either way narrows them."""

    __slots__ = ("high", "low", "rng")
    rng: Branching
    low: float
    high: float

    def __lt__(self, threshold: Any) -> Any:
        if type(threshold) is not float:
            if isinstance(threshold, np.ndarray):
                return np.vectorize(self.__lt__, [bool])(threshold)[()]
            if not isinstance(threshold, Real | Decimal | np.bool_):
                _refuse_arithmetic()
            if isinstance(threshold, np.generic):
                # As with a real float: numpy's booleans negate and add unlike Python's.
                return np.bool_(self < float(threshold))
            threshold = float(threshold)
        low, high = self.low, self.high
        if not threshold > low * ABOVE:
            return False
        if threshold >= high * BELOW:
            return True
        rng = self.rng
        # `rng.way(2)`, written out, since most simulators spend their time here.
        left = next(rng.replay, None)
        if left is None:
            if len(rng.trail) >= MAX_DEPTH:
                raise Stop(Message(ENDLESS_DRAWS, most=MAX_DEPTH))
            rng.trail.append(1)
        elif not left:
            rng.probability *= (high - threshold) / (high - low)
            self.low = threshold
            return False
        rng.probability *= (threshold - low) / (high - low)
        self.high = threshold
        return True

    def __gt__(self, threshold: Any) -> Any:
        # Nothing is greater than NaN, the one number that differs from itself.
        return (self.__lt__(threshold) ^ True) & (threshold == threshold)

    __le__, __ge__ = __lt__, __gt__

    def __repr__(self) -> str:
        return "rng.random()"


class _Scaled(_Uniform):
    """`rng.uniform(low, high)`: a number from 0 to 1, stretched."""

    __slots__ = ("unit",)

    def __init__(self, unit: _Uniform, low: float, high: float) -> None:
        self.unit, self.low, self.high = unit, low, high

    def __lt__(self, threshold: Any) -> Any:
        return self.unit < (threshold - self.low) / (self.high - self.low)

    __le__ = __lt__


def _check_ways(count: int) -> None:
    if count > MAX_WAYS:
        raise Stop(
            Message(
                "This draw can go more than {most:,} ways. Draw only what this step needs, such as "
                "one card in place of a shuffled deck.",
                most=MAX_WAYS,
            )
        )


def _refuse_arithmetic(*_: Any) -> NoReturn:
    raise Stop(
        Message(
            "The value of `rng.random()` can only be compared with a number, as in `rng.random() "
            "< p`. Move any arithmetic to the other side, or draw with `rng.randrange` or "
            "`rng.choices`."
        )
    )


def _refusing(message: Message) -> Callable[..., NoReturn]:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise Stop(message)

    return refuse


def _refuse_the_rest() -> None:
    binary = ["add", "sub", "mul", "truediv", "floordiv", "mod", "divmod", "pow"]
    unary = ["neg", "pos", "abs", "float", "int", "round", "floor", "ceil", "trunc", "hash"]
    for name in [*binary, *(f"r{name}" for name in binary), *unary]:
        setattr(_Uniform, f"__{name}__", _refuse_arithmetic)
    # numpy's functions look for a method of their own name.
    for name in ("log", "log1p", "exp", "sqrt", "sin", "cos", "rint"):
        setattr(_Uniform, name, _refuse_arithmetic)
    drawing = {*vars(random.Random), *vars(np.random.Generator)} - {*vars(Branching)}
    inherited = {"randint", "randrange", "randbytes", "VERSION", "bit_generator"}
    seeding = {"seed", "getstate", "setstate", "spawn"}
    for name in {name for name in drawing if name[0] != "_"} - inherited - seeding:
        setattr(
            Branching,
            name,
            _refusing(
                Message(
                    "`rng.{method}` has too many values for an exact model. Draw from "
                    "a few with `rng.choices(values, weights)`, or test `rng.random() < p`. For a "
                    "noisy reward, return its mean.",
                    method=name,
                )
            ),
        )
    for name in seeding:
        setattr(
            Branching,
            name,
            _refusing(
                Message(
                    "`rng.{method}` can't be used: this rng has no seed, since it goes down every "
                    "branch in turn. Leave the call out.",
                    method=name,
                )
            ),
        )


_CHECKER, _NUMPY_CHECKER = random.Random(0), np.random.default_rng(0)
_refuse_the_rest()
