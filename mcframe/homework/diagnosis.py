"""Names the mistake of a table that is all but the exact answer to another problem.

A right learner's table can be far off, in any direction. So a mistake is named only where it leaves
a small part of the error, and a much smaller one than anything that a right learner might give.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mcframe._util.arrays import Bools, Floats
from mcframe.homework.digits import rounding_error
from mcframe.homework.exercise import Answer
from mcframe.homework.layouts import Reading, finite, readings
from mcframe.homework.mark import Cause
from mcframe.homework.mistakes import SIZES, Mistakes
from mcframe.messages import Message
from mcframe.storage.tables.entries import Table

# Errors are RMS, as shares of the RMS exact value. Below the first, they are all alike.
EXACT, NEAR = 1e-5, 0.02
# How many times smaller a mistake must make the error.
CLEAR = 6
# With fewer different values, or fewer wrong arrows, too much fits by luck.
FEWEST = 4
# A right learner's values come near these: it explores, starts at random, and cuts its episodes.
INNOCENT = ("soft", "uniform", "truncated")


class Diagnosis:
    """`counted` marks the entries that are graded."""

    def __init__(self, mistakes: Mistakes, table: Table, counted: Bools) -> None:
        self.mistakes, self.table, self.counted, self.kind = mistakes, table, counted, table.kind
        self.exercise, self.right = mistakes.exercise, mistakes.exercise.right
        self.scale = _rms(self.right.table(self.kind)[counted]) or 1.0
        # Rounding leaves errors that are spread evenly.
        self.floor = EXACT + _rms(rounding_error(table.entries)) / 3**0.5 / self.scale

    def found(self) -> tuple[list[Cause], list[Message]]:
        """The causes, and notes on what fits but may be no mistake."""
        if self.kind == "policy":
            return self._of_policy(), []
        fits = [(r, a) for a in self._answers() for r in self._readings(a)]
        fits.sort(key=lambda fit: self._cost(*fit))
        # A size that isn't round may be hidden behind another mistake's round one.
        nearest = {answer.code: (reading, answer) for reading, answer in reversed(fits[:12])}
        refined = [(r, self._refined(r.given, a)) for r, a in reversed(nearest.values())]
        reading, best = min(refined, key=lambda fit: self._cost(*fit))
        error, plain = self._error(reading.given, best), self.table.by_state()
        entries = finite(reading.given[self.counted])
        is_telling = len(np.unique(entries)) >= FEWEST or (
            error < EXACT and np.count_nonzero(entries) >= FEWEST**2
        )
        if error > NEAR + min(self.floor, NEAR) or not is_telling:
            return [], []
        if best.cause and best.code in INNOCENT and not self._is_beyond_learners(best, error):
            return [], [best.cause._advice] * (not reading.causes)
        if CLEAR * max(error, EXACT) > self._innocent_error(plain, best):
            return [], []
        twins = [
            cause
            for other, answer in refined + fits[:12]
            if self._cost(other, answer) < 1.1 * self._cost(reading, best)
            and answer.code not in INNOCENT
            for cause in [*other.causes, *filter(None, [answer.cause])]
        ]
        causes = {cause.code: cause for cause in [*reading.causes, *filter(None, [best.cause])]}
        for twin in twins:
            causes.setdefault(twin.code, replace(twin, is_alternative=True))
        return [*causes.values()], []

    def _answers(self) -> list[Answer]:
        answers = self.mistakes.answers
        if self.kind == "v" and self.exercise.policy is None:
            # Even where the policy explores, people take v to be the largest q.
            soft = [a for a in answers if a.code in ("soft", "uniform")]
            return answers + [
                a._replace(values=np.fmax.reduce(a.q, axis=1), size=None) for a in soft
            ]
        return answers

    def _is_beyond_learners(self, answer: Answer, error: float) -> bool:
        """Samples leave noise, so an exact table was computed, unless one episode tells all."""
        if answer.code == "truncated" and self.exercise.is_certain and not self.exercise.length:
            return False
        return error < 2 * self.floor < NEAR / 4

    def _innocent_error(self, given: Floats, suspect: Answer) -> float:
        """The least error of what a right learner might give. Cuts shift and shrink its values."""
        answers = [self.right]
        if suspect.code not in INNOCENT:
            answers += [a for a in self._answers() if a.code in INNOCENT]
            cut = min(
                (a for a in answers if a.code == "truncated"),
                key=lambda a: self._error(given, a),
                default=self.right,
            )
            answers.append(self._refined(given, cut))
        errors = [self._error(given, answer) for answer in answers]
        mine, exact = finite(given[self.counted]), self.right.table(self.kind)[self.counted]
        if suspect.code == "late-reward":
            return min(*errors, float(np.std(mine - exact)) / self.scale)
        terms = np.column_stack([exact, np.ones_like(exact)])
        return min(*errors, _rms(mine - terms @ np.linalg.lstsq(terms, mine)[0]) / self.scale)

    def _error(self, given: Floats, answer: Answer) -> float:
        """A blank counts as 0."""
        mine, exact = (finite(part[self.counted]) for part in (given, answer.table(self.kind)))
        return _rms(mine - exact) / self.scale

    def _cost(self, reading: Reading, answer: Answer) -> float:
        """Each mistake has to earn its place."""
        n_mistakes = len(reading.causes) + bool(answer.cause)
        return float(max(self._error(reading.given, answer), EXACT) * 1.5**n_mistakes)

    def _refined(self, given: Floats, answer: Answer) -> Answer:
        """Goes downhill from a round size."""
        code, sizes = answer.code, SIZES.get(answer.code, [])
        for way in (sizes, sizes[::-1]) if answer.size is not None else ():
            for size in way[way.index(answer.size or 0) + 1 :]:
                other = self.mistakes.sized(code, size)
                if other is None or self._error(given, other) >= self._error(given, answer):
                    break
                answer = other
        return answer

    def _readings(self, answer: Answer) -> Iterator[Reading]:
        actions = self.exercise.model.actions
        return readings(self.table, answer.table(self.kind), self.counted, actions)

    def _of_policy(self) -> list[Cause]:
        """Arrows say little, so only a layout is named, and only if it makes every one right."""

        def n_wrong(reading: Reading) -> int:
            shares = finite(reading.given)
            is_off = (shares >= shares.max(axis=1, keepdims=True)) & ~self.right.best
            return int(is_off.any(axis=1)[self.counted.any(axis=1)].sum())

        plain, *others = self._readings(self.right)
        fitting = [reading.causes for reading in others if not n_wrong(reading)]
        is_clear = n_wrong(plain) >= max(FEWEST, self.counted.any(axis=1).sum() / 3)
        return min(fitting, key=len, default=[]) if is_clear else []


def _rms(entries: Floats) -> float:
    return float(np.sqrt(np.square(finite(entries)).mean())) if entries.size else 0.0
