"""Finds the learners that make a given table of given episodes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats
from mcframe.homework.digits import arithmetic_error, rounding_error
from mcframe.homework.replay import Learner, Replay, Samples
from mcframe.homework.returns import Returns

VISITS = ("first", "every", "initial")
USUAL_STEP_SIZES = (
    *(n / part for part in (10, 100, 1000) for n in range(1, 10)),
    0.15,
    0.25,
    0.025,
)
# A learner is tried on a few entries first, which nearly always rules it out.
PROBED_ENTRIES, PROBED_SAMPLES = 24, 10_000
LARGEST_FIRST_VALUE = 1e6
EVERY_MEAN = Learner("every", "mean")


class Match(NamedTuple):
    """A learner's `table`, whose `first` value is known to within `doubt`.

    `errors` are those of the entries that it updates.
    """

    learner: Learner
    returns: Returns
    table: Floats
    first: float
    doubt: float
    unvisited: Bools
    wrong: Bools
    errors: Floats


class Matcher:
    """`given` and `counted` are flat, and `available` has each state's actions.

    State values may come of the action values that are replayed. A state's value is then that of
    the `epsilon`-greedy policy, with 0 for an action never tried; or, with no `epsilon`, that of
    its best tried action.
    """

    def __init__(
        self,
        replay: Replay,
        given: Floats,
        counted: Bools,
        available: Bools,
        epsilon: float | None = None,
    ) -> None:
        self.replay, self.given, self.counted = replay, given, counted
        self.available, self.epsilon = available, epsilon
        # No learner changes these, so only these may hold first values of their own.
        self.untouched = self._read(*replay.table(EVERY_MEAN, replay.episodes.rewards))[1] == 1
        # Some people leave a blank, −inf or −1e9 where an action was never tried.
        self.is_blank = ~np.isfinite(given) | np.isin(given, -(10.0 ** np.arange(6, 31)))
        finite = np.where(counted & ~self.untouched & ~self.is_blank, given, 0)
        self.share = arithmetic_error(finite)
        self.allowed = rounding_error(finite) + self.share * abs(finite).max() + 1e-12
        self._probes: dict[tuple[str, bool], tuple[Samples, Bools]] = {}
        self._weights: dict[Learner, tuple[Floats, Floats]] = {}

    def matches(self, learners: list[Learner], returns: Returns) -> Iterator[Match]:
        """Those that give every entry that the episodes touch."""
        for learner in learners:
            if self._could_fit(learner, returns):
                match = self.compared(learner, returns)
                if not (match.wrong & ~self.untouched).any():
                    yield match

    def compared(self, learner: Learner, returns: Returns, first: float | None = None) -> Match:
        """With the `first` value that fits, unless one is given."""
        values, shares = self._read(*self.replay.table(learner, returns.values))
        allowed, unvisited = self.allowed, self.counted & (shares == 1)
        counted = self.counted & ~(unvisited & self.is_blank)
        low, high = _first_values(self.given - values, shares, allowed, counted)
        if low > high:
            low, high = _first_values(self.given - values, shares, allowed, counted & ~unvisited)
            others = self.given[unvisited & counted]
            usual = float(np.median(others)) if others.size else 0.0
            first = usual if first is None and (low > high or low <= usual <= high) else first
        if first is None:
            first = 0.0 if low <= 0 <= high else (low + high) / 2
        table = values + shares * first
        wrong = counted & ~(abs(self.given - table) <= allowed)
        doubt = max(high - first, first - low, 0)
        errors = abs(self.given - table)[counted & ~unvisited & np.isfinite(self.given)]
        return Match(learner, returns, table, first, doubt, unvisited, wrong, errors)

    def plain_first(self) -> float:
        """What the entries that no episode touches hold, or else 0."""
        held = self.given[self.untouched & self.counted & ~self.is_blank]
        return float(np.median(held)) if held.size else 0.0

    def fitted(self, learner: Learner, returns: Returns) -> Learner:
        """With the step size that fits best, for one that isn't a usual one."""

        def squares(step_size: float) -> float:
            rest, shares, _, probed = self._probed(learner._replace(step_size=step_size), returns)
            rest, shares = rest[probed], shares[probed]
            first = rest @ shares / (shares @ shares + LARGEST_FIRST_VALUE**-2)
            return float(np.square(rest - first * shares).sum())

        sizes = np.geomspace(1e-4, 0.99, 60)
        for _ in range(8):
            best = int(np.argmin([*map(squares, sizes)]))
            found, (low, high) = sizes[best], sizes.take([best - 1, best + 1], mode="clip")
            sizes = np.linspace(low, high, 11)
        rounded = (learner._replace(step_size=float(f"{found:.{n}g}")) for n in range(1, 8))
        return next((one for one in rounded if self._could_fit(one, returns)), learner)

    def _could_fit(self, learner: Learner, returns: Returns) -> bool:
        """Whether some first value makes the probed entries right."""
        low, high = _first_values(*self._probed(learner, returns))
        return low <= high

    def _probed(self, learner: Learner, returns: Returns) -> tuple[Floats, Floats, Floats, Bools]:
        """What the returns leave of each entry, the first value's weight, the error, and where."""
        if (key := (learner.visit, learner.is_backward)) not in self._probes:
            self._probes[key] = self._probe(self.replay.samples(learner))
        (samples, probed), size = self._probes[key], self.replay.size
        if (known := self._weights.get(learner)) is None:
            weights = samples.weights(learner)
            known = weights, samples.shares_of_first(learner, weights, size)
            if learner.step_size in (None, *USUAL_STEP_SIZES):
                self._weights[learner] = known
        values, shares = self._read(samples.sums(known[0], returns.values, size), known[1])
        return self.given - values, shares, self.allowed, probed & (shares < 1)

    def _probe(self, samples: Samples) -> tuple[Samples, Bools]:
        """Entries with few samples, but more than one, and with values that no other entry has."""
        owners = samples.entries // (self.replay.size // len(self.given))
        counts = np.bincount(owners, minlength=len(self.given))
        _, alike, n_alike = np.unique(self.given, return_inverse=True, return_counts=True)
        order = np.lexsort([counts, counts < 2, n_alike[alike] > 1])
        order = order[(self.counted & (counts > 0))[order]][:PROBED_ENTRIES]
        kept = order[: max(3, (counts[order].cumsum() <= PROBED_SAMPLES).sum())]
        probed = np.isin(np.arange(len(counts)), kept)
        return samples.only(probed[owners]), probed

    def _read(self, values: Floats, shares: Floats) -> tuple[Floats, Floats]:
        if len(values) == len(self.given):
            return values, shares
        available = self.available
        q, tried = values.reshape(available.shape), shares.reshape(available.shape) < 1
        among, epsilon = (tried, 0.0) if self.epsilon is None else (available, self.epsilon)
        best = np.where(tried.any(axis=1), q.max(axis=1, where=among, initial=-1e300), 0)
        mean = q.sum(axis=1) / available.sum(axis=1).clip(1)
        return (1 - epsilon) * best + epsilon * mean, np.where(tried.any(axis=1), 0.0, 1.0)


def learners(visits: tuple[str, ...], batches: list[int], n_episodes: int) -> list[Learner]:
    """Every right way to average with these visits, the simplest first."""
    found = [Learner(visit, "mean") for visit in visits]
    found += [
        Learner(visit, "batches", batch=size, waits=waits)
        for size in batches
        for visit in sorted(visits, key="initial".__ne__)
        for waits in (False, True)[: 1 + (n_episodes % size > 0)]
    ]
    return found + [
        Learner(visit, "constant", step_size, is_backward=is_backward)
        for step_size in USUAL_STEP_SIZES
        for visit in visits
        for is_backward in (False, True)[: 1 + (visit == "every")]
    ]


def _first_values(
    rest: Floats, shares: Floats, allowed: Floats, counted: Bools
) -> tuple[float, float]:
    """The least and the greatest first value that make each counted entry right."""
    rest, shares, allowed = rest[counted], shares[counted].clip(1e-200), allowed[counted]
    if not np.isfinite(rest).all():
        return 1, -1
    low = ((rest - allowed) / shares).max(initial=-LARGEST_FIRST_VALUE)
    return float(low), float(((rest + allowed) / shares).min(initial=LARGEST_FIRST_VALUE))
