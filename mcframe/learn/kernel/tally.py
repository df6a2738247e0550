"""What a prediction notes about its samples, to tell afterwards how far they can be trusted."""

import numpy as np

from mcframe._util.arrays import Floats


class Tally:
    """Weighted means, and their errors across episodes: returns within one are correlated.

    If episode e adds y_e to a total and n_e to its weight, the mean is m = Σy/Σn, and its
    variance is Σ(y_e − m n_e)²/(Σn)². Values are held less the first, which keeps the digits.
    """

    def __init__(self, size: int) -> None:
        self.first = np.zeros(size)
        self.episodes = np.zeros(size, np.int64)
        self.open_y, self.open_n = np.zeros(size), np.zeros(size)
        self.y, self.n = np.zeros(size), np.zeros(size)
        self.yy, self.yn, self.nn = np.zeros(size), np.zeros(size), np.zeros(size)
        self.touched = np.zeros(size, np.int64)
        self.n_touched = 0

    def add(self, key: int, value: float, weight: float) -> None:
        if weight > 0.0:
            if self.open_n[key] == 0.0:
                self.touched[self.n_touched] = key
                self.n_touched += 1
                if self.episodes[key] == 0:
                    self.first[key] = value
            self.open_y[key] += weight * (value - self.first[key])
            self.open_n[key] += weight

    def close_episode(self) -> None:
        for place in range(self.n_touched):
            key = self.touched[place]
            y, n = self.open_y[key], self.open_n[key]
            self.open_y[key] = self.open_n[key] = 0.0
            self.episodes[key] += 1
            self.y[key] += y
            self.n[key] += n
            self.yy[key] += y * y
            self.yn[key] += y * n
            self.nn[key] += n * n
        self.n_touched = 0

    def means_and_errors(self) -> tuple[Floats, Floats]:
        """nan where there is no sample, and an error of nan where there is only one episode."""
        with np.errstate(all="ignore"):
            mean = self.y / self.n
            scatter = (self.yy - 2 * mean * self.yn + mean * mean * self.nn).clip(0)
            errors = np.sqrt(scatter * self.episodes / (self.episodes - 1)) / self.n
        return self.first + mean, np.where(self.episodes > 1, errors, np.nan)

    def effective_sizes(self) -> Floats:
        """Kish's (Σn)²/Σn²: how many episodes of equal weight would tell as much."""
        return np.divide(self.n**2, self.nn, out=np.sign(self.n), where=self.nn > 0)


class Evidence:
    """Three tallies of the same samples.

    `values` has what the algorithm made of them. `ratios` has their importance ratios, whose
    expectation is 1. `hidden` has the discount that was left at a cut, weighed by those ratios.
    """

    def __init__(self, size: int) -> None:
        self.values, self.ratios, self.hidden = Tally(size), Tally(size), Tally(size)
        self.was_cut_in = np.zeros(size, np.bool_)

    def close_episode(self) -> None:
        self.values.close_episode()
        self.ratios.close_episode()
        self.hidden.close_episode()
