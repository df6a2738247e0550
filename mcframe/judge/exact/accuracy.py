"""What counts as a tie, and what as a value that we can vouch for."""

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints

ULP = 2.0**-53
# Sums that differ by less than this share of what was summed into them differ by rounding.
ROUNDING = 64 * ULP
# A value is uncertain unless its error is under this share of it.
ACCURACY = 1e-9
# Below this, floats begin to lose digits.
TINY = 1e-300
# Values may be infinite or overflow. That is found by looking at them, not by numpy's warnings.
quietly = np.errstate(all="ignore")


def tied_best(scores: Floats, doubt: Floats, among: Bools) -> Bools:
    """Those of `among` that no other surely beats, where each score may be off by its `doubt`."""
    surely = row_max(np.where(among, scores - doubt, -np.inf))
    return np.asarray(among & ~(scores + doubt < surely[:, None]))


def allowed_error(values: Floats, size: Floats, least_reward: float) -> Floats:
    """A share of the value or, where gains and losses cancel to less, of the smallest reward."""
    return np.asarray(ACCURACY * np.maximum(np.abs(values), np.minimum(size, least_reward)))


def stepped_uncertain(values: Floats, size: Floats, steps: float, least_reward: float) -> Bools:
    """Which values can't be vouched for, after so many backups that each add a rounding."""
    error = 2 * ULP * (steps + 8) * size
    return (error > allowed_error(values, size, least_reward)) | ((size > 0) & (size < TINY))


def row_max(table: Floats) -> Floats:
    """The largest of each row, nan aside. numpy is several times as fast down the columns."""
    return np.asarray(np.fmax.reduce(np.ascontiguousarray(table.T)))


def first(marked: Bools) -> Ints:
    """The first marked action of each state, or -1."""
    actions = marked.argmax(axis=1)
    return np.where(marked[np.arange(len(marked)), actions], actions, -1)


def highest(scores: Floats, among: Bools) -> Ints:
    """The action of `among` with the highest score in each state, or -1."""
    return first(tied_best(scores, np.zeros(1), among))
