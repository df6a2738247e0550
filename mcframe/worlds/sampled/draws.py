"""The common methods of `random.Random` and of numpy's Generator, all built on `random()`.

They keep to what numba can compile, so a simulator draws the same numbers compiled or not.
"""

import math
from typing import Any

# Up to this mean or count, a draw goes through the possible values in turn.
SMALL = 30


class Draws:
    def random(self) -> float:
        raise NotImplementedError

    def uniform(self, low: float = 0.0, high: float = 1.0) -> float:
        # `random` would swap the ends, and numpy refuses them.
        _require(float(low) <= float(high))
        return low + (high - low) * self.random()

    def integers(self, low: int, high: int | None = None, endpoint: bool = False) -> int:
        if high is None:
            return self.randrange(0, int(low) + endpoint)
        return self.randrange(int(low), int(high) + endpoint)

    def randint(self, a: int, b: int) -> int:
        return self.randrange(a, b + 1)

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        if stop is None:
            return self._below(start)
        return start + step * self._below(len(range(start, stop, step)))

    def choice(self, a: Any, p: Any = None) -> Any:
        if isinstance(a, int):
            return self._place(a, p)
        return a[self._place(len(a), p)]

    def choices(self, population: Any, weights: Any = None, k: int = 1) -> list[Any]:
        drawn = []
        for _ in range(k):
            drawn.append(population[self._weighted(len(population), weights)])
        return drawn

    def standard_normal(self) -> float:
        """By Marsaglia's polar method."""
        while True:
            x, y = 2.0 * self.random() - 1.0, 2.0 * self.random() - 1.0
            square = x * x + y * y
            if 0.0 < square < 1.0:
                return x * math.sqrt(-2.0 * math.log(square) / square)

    def normal(self, loc: float = 0.0, scale: float = 1.0) -> float:
        _require(float(scale) >= 0.0)
        return float(loc) + scale * self.standard_normal()

    def gauss(self, mu: float = 0.0, sigma: float = 1.0) -> float:
        return mu + sigma * self.standard_normal()

    normalvariate = gauss

    def lognormal(self, mean: float = 0.0, sigma: float = 1.0) -> float:
        return math.exp(self.normal(mean, sigma))

    def lognormvariate(self, mu: float, sigma: float) -> float:
        return math.exp(self.gauss(mu, sigma))

    def exponential(self, scale: float = 1.0) -> float:
        _require(float(scale) >= 0.0)
        return -scale * math.log(1.0 - self.random())

    def expovariate(self, lambd: float = 1.0) -> float:
        return -math.log(1.0 - self.random()) / lambd

    def gamma(self, shape: float, scale: float = 1.0) -> float:
        """By the method of Marsaglia and Tsang."""
        _require(float(shape) > 0.0 and float(scale) >= 0.0)
        boost = (1.0 - self.random()) ** (1.0 / shape) if shape < 1 else 1.0
        d = shape + (shape < 1) - 1.0 / 3.0
        while True:
            x = self.standard_normal()
            root = 1.0 + x / math.sqrt(9.0 * d)
            v = root * root * root
            if v > 0.0 and math.log(1.0 - self.random()) < x * x / 2 + d - d * v + d * math.log(v):
                return float(d * v * boost * scale)

    def gammavariate(self, alpha: float, beta: float) -> float:
        return self.gamma(alpha, beta)

    def beta(self, a: float, b: float) -> float:
        first = self.gamma(a)
        return first / (first + self.gamma(b)) if first else 0.0

    def betavariate(self, alpha: float, beta: float) -> float:
        return self.beta(alpha, beta)

    def geometric(self, p: float) -> int:
        _require(0.0 < float(p) <= 1.0)
        return 1 + int(math.log(1.0 - self.random()) / math.log1p(-p)) if p < 1 else 1

    def poisson(self, lam: float = 1.0) -> int:
        """A large mean is first reduced by the time of a late arrival, which is a gamma draw."""
        mean, count = float(lam), 0
        _require(0.0 <= mean < 1e15)
        while mean > SMALL:
            arrivals = int(0.875 * mean)
            time = self.gamma(arrivals)
            if time > mean:
                return count + self.binomial(arrivals - 1, mean / time)
            mean, count = mean - time, count + arrivals
        left, chance, k = self.random(), math.exp(-mean), 0
        while left >= chance and chance > 0.0:
            left, k = left - chance, k + 1
            chance *= mean / k
        return count + k

    def binomial(self, n: int, p: float) -> int:
        """A large count is first halved at the median of its trials, which is a beta draw."""
        trials, chance, count = int(n), float(p), 0
        _require(trials >= 0 and 0.0 <= chance <= 1.0)
        while trials > SMALL:
            half = 1 + trials // 2
            median = self.beta(half, trials + 1 - half)
            if median >= chance:
                trials, chance = half - 1, chance / median
            else:
                trials, count = trials - half, count + half
                chance = (chance - median) / (1.0 - median)
        for _ in range(trials):
            count += self.random() < chance
        return count

    def binomialvariate(self, n: int = 1, p: float = 0.5) -> int:
        return self.binomial(n, p)

    def _below(self, n: int) -> int:
        _require(0 < n <= 2**40)
        return int(self.random() * n)

    def _place(self, n: int, p: Any) -> int:
        if p is not None:
            _require(abs(_total(p) - 1.0) < 1e-7)
        return self._weighted(n, p)

    def _weighted(self, n: int, weights: Any) -> int:
        if weights is None:
            return self._below(n)
        total = _total(weights)
        _require(len(weights) == n and 0.0 < total < math.inf)
        left, last = self.random() * total, 0
        for place in range(n):
            if weights[place] > 0:
                left, last = left - weights[place], place
                if left < 0.0:
                    break
        return last


def _total(weights: Any) -> float:
    total = 0.0
    for place in range(len(weights)):
        _require(weights[place] > -1e-9)
        total += weights[place]
    return total


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("an argument of this draw is out of range")
