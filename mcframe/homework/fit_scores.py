"""How badly a table fits each of several answers, by measures that see through a learner's noise.

A right learner's values run low, and its errors are shared by all the pairs that lead to a state,
because its averages remember worse policies. A mistake's errors have other patterns.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

import numpy as np

from mcframe._util.arrays import Bools, Floats
from mcframe.homework.exercise import Answer, Exercise

# Errors are shares of the largest exact value, and below this they are all alike.
FLOOR = 1e-3
# Far beyond any fit, and small enough to square.
CEILING = 1e6
SWEEPS = 8


class Misfits:
    """Arrays are by answer, and then by counted entry. Measures are logarithms, by answer."""

    def __init__(
        self,
        exercise: Exercise,
        given: Floats,
        counted: Bools,
        answers: Sequence[Answer],
        scale: float,
    ) -> None:
        self.exercise, self.answers, self.counted = exercise, answers, counted
        self.is_q = given.shape == exercise.model.available.shape
        expected = np.array([a.q if self.is_q else a.values[:, None] for a in answers])
        self._expected = np.nan_to_num(expected / scale).clip(-CEILING, CEILING)
        self._errors = np.where(
            counted, (given / scale).clip(-CEILING, CEILING) - self._expected, 0
        )
        self.errors: Floats = self._errors[:, counted]

    @cached_property
    def overall(self) -> Floats:
        return typical(self.errors)

    @property
    def where_it_matters(self) -> Floats:
        """Against the first answer, and mostly on the entries where the two differ."""
        sizes, weights = np.log(abs(self.errors) + FLOOR), abs(self.errors - self.errors[0])
        return np.asarray((weights * (sizes - sizes[0])).mean(1) / (weights.mean(1) + 2 * FLOOR))

    @property
    def overshoot(self) -> Floats:
        """Only noise lifts a learner above the values that it is learning."""
        return _size(self.errors.clip(0))

    @property
    def bellman(self) -> Floats:
        """What is left of each error, less the error of the table's own values a step later."""
        model, left = self.exercise.model, self._errors.copy()
        epsilons = np.array([answer.epsilon for answer in self.answers])[:, None]
        later = self._errors[:, :, 0]
        if self.is_q:
            later = self._values(self._expected + left, epsilons) - self._values(
                self._expected, epsilons
            )
        for place, answer in enumerate(self.answers):
            ahead = (self.exercise.onward(answer) @ later[place]).reshape(model.available.shape)
            if not self.is_q:
                ahead = self._followed(answer, ahead)
            left[place] -= answer.model.gamma * ahead
        return typical(left[:, self.counted])

    @cached_property
    def unshared(self) -> Floats:
        """The errors that no values of the next states explain, whatever the policy has been."""
        if not self.is_q:
            return self.errors
        left, first = self._errors.reshape(len(self.answers), -1).T.copy(), 0
        counted = self.counted.reshape(-1, 1)
        for _, alike in groupby(self.answers, lambda answer: id(self.exercise.onward(answer))):
            part = left[:, first : (last := first + len([*alike]))]
            onward = self.exercise.onward(self.answers[first])
            arrivals = ((back := onward.T) @ counted).clip(1e-9)
            # Each sweep takes away the mean error of the pairs that lead to each state.
            for _ in range(SWEEPS):
                part -= counted * (onward @ (back @ part / arrivals))
            first = last
        return np.asarray(left[counted[:, 0]].T)

    @property
    def tells(self) -> Bools:
        """Whether it hits the values of the pairs whose return is sure, and the first doesn't."""
        sure = (self.exercise.sure if self.is_q else ~self.counted)[self.counted]
        worst = abs(self.errors[:, sure]).max(axis=1, initial=0)
        return np.asarray((worst < FLOOR / 2) & (worst[0] > 5 * FLOOR))

    @property
    def structure(self) -> Floats:
        return _size(self.unshared)

    def _values(self, q: Floats, epsilons: Floats) -> Floats:
        available, policy = self.exercise.model.available, self.exercise.policy
        mean = (q * available).sum(axis=2) / available.sum(axis=1).clip(1)
        best = (
            q.max(axis=2, where=available, initial=-2 * CEILING)
            if policy is None
            else (q * policy).sum(axis=2)
        )
        return np.asarray((1 - epsilons) * best + epsilons * mean)

    def _followed(self, answer: Answer, by_pair: Floats) -> Floats:
        given = self.exercise.policy
        policy = answer.best if given is None else given
        return np.asarray((policy * by_pair).sum(1) / policy.sum(1).clip(1))[:, None]


def _size(errors: Floats) -> Floats:
    return np.asarray(np.log(abs(errors).mean(axis=-1) + FLOOR))


def typical(errors: Floats) -> Floats:
    """The logarithm of their size, which a few wild ones hardly move."""
    return np.asarray(np.log(np.sqrt(abs(errors)).mean(axis=-1) ** 2 + FLOOR))


def scatter(entries: Floats) -> float:
    """The misfit of knowing nothing but a typical entry."""
    entries = np.nan_to_num(entries).clip(-CEILING, CEILING)
    return float(np.log(abs(entries - np.median(entries)).mean() + 2 * FLOOR))
