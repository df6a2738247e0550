"""A stand-in for `random.Random` that takes a function down each of its branches in turn."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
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

STEP_WEIGHTS = translatable(
    "`rng.choices` takes either weights or cum_weights, with a number for each item. No weight "
    "may be negative, and their sum must be finite and above 0."
)
STEP_ENDLESS_DRAWS = translatable(
    "One call drew from `rng` more than {most:,} times, so its branches seem to have no end. Put "
    "a bound on the loop, or write it as a helper that calls itself and mark that with "
    "@mcframe.tabulated."
)


class Stop(BaseException):
    """A refusal on its way out through the user's code, whose `except Exception` lets it pass."""

    def __init__(self, finding: Message, line: tuple[str, int] | None = None) -> None:
        self.message, self.line = finding, line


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

    A call replays the trail, and takes the first way of each draw beyond it. `choice`, `randint`,
    `randrange` and `shuffle` are the parent's, which make all their draws through `_randbelow`.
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
                raise Stop(Message(STEP_ENDLESS_DRAWS, most=MAX_DEPTH))
            _check_ways(count)
            self.trail.append(count - 1)
            return 0
        if left >= count:
            raise Stop(
                Message(
                    "The same call with the same draws gave another result. Take all chance from "
                    "`rng`, and keep all that changes in the state. States must compare by value, "
                    "as tuples and frozen dataclasses do."
                )
            )
        return count - 1 - left

    def _randbelow(self, count: int) -> int:
        way = self.way(count)
        self.probability /= count
        return way

    def random(self) -> Any:
        number = _Uniform()
        number.rng, number.low, number.high = self, 0.0, 1.0
        return number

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
            raise Stop(Message(STEP_WEIGHTS))
        weights = list(map(float, weights))
        total, least = sum(weights), min(weights, default=-1)
        if not (len(weights) == len(population) and least >= 0 and 0 < total < math.inf):
            raise Stop(Message(STEP_WEIGHTS))
        possible = range(len(weights)) if least else [i for i, w in enumerate(weights) if w]
        drawn = []
        for _ in range(k):
            index = possible[self.way(len(possible))]
            self.probability *= weights[index] / total
            drawn.append(population[index])
        return drawn

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        # The parent draws again after a repeat, which has no last branch. Here it only checks.
        _CHECKER.sample(population, k, counts=counts)
        left = [1] * len(population) if counts is None else list(counts)
        drawn = []
        for _ in range(k):
            [index] = self.choices(range(len(left)), left)
            left[index] -= 1
            drawn.append(population[index])
        return drawn

    def shuffle(self, x: Any) -> None:
        _check_ways(math.factorial(min(len(x), 20)))
        super().shuffle(x)

    def binomialvariate(self, n: int = 1, p: float = 0.5) -> int:
        weights = [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]
        return int(self.choices(range(n + 1), weights)[0])


class _Uniform:
    """A number between `low` and `high`. Each comparison that could go either way narrows them."""

    __slots__ = ("high", "low", "rng")
    rng: Branching
    low: float
    high: float

    def __lt__(self, threshold: Any) -> Any:
        if type(threshold) is not float:
            if isinstance(threshold, np.ndarray):
                return np.vectorize(self.__lt__, [bool])(threshold)
            if not isinstance(threshold, Real | Decimal | np.bool_):
                _refuse_arithmetic()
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
                raise Stop(Message(STEP_ENDLESS_DRAWS, most=MAX_DEPTH))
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


def _refusing(finding: Message) -> Callable[..., NoReturn]:
    def refuse(*_: Any, **__: Any) -> NoReturn:
        raise Stop(finding)

    return refuse


def _refuse_the_rest() -> None:
    binary = ["add", "sub", "mul", "truediv", "floordiv", "mod", "divmod", "pow"]
    unary = ["neg", "pos", "abs", "float", "int", "round", "floor", "ceil", "trunc", "hash"]
    for name in [*binary, *(f"r{name}" for name in binary), *unary]:
        setattr(_Uniform, f"__{name}__", _refuse_arithmetic)
    # numpy's functions look for a method of their own name.
    for name in ("log", "log1p", "exp", "sqrt", "sin", "cos", "rint"):
        setattr(_Uniform, name, _refuse_arithmetic)
    variates: Sequence[str] = [name for name in vars(random.Random) if name.endswith("variate")]
    for name in {"uniform", "triangular", "gauss", *variates} - {"binomialvariate"}:
        setattr(
            Branching,
            name,
            _refusing(
                Message(
                    "`rng.{method}` has endlessly many values, which no table can hold. Draw from "
                    "a few with `rng.choices(values, weights)`, or test `rng.random() < p`. For a "
                    "noisy reward, return its mean.",
                    method=name,
                )
            ),
        )
    for name in ("seed", "getstate", "setstate"):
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


_CHECKER = random.Random(0)
_refuse_the_rest()
