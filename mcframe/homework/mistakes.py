"""The answer that each mistake would give to an exercise."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from mcframe._util.errors import InputError
from mcframe.homework import advice
from mcframe.homework.exercise import Answer, Exercise
from mcframe.homework.mark import Cause
from mcframe.homework.other_worlds import other_worlds

# Each mistake that has a size: all the sizes that it is tried at, and those that are tried first.
SIZES: dict[str, list[float]] = {
    "gamma": [*(n / 100 for n in range(1, 100)), 0.995, 0.999, 1.0],
    "soft": [n / 100 for n in range(96)],
    "truncated": [*range(1, 51), *range(55, 100, 5), *range(100, 201, 25)],
}
ROUND_SIZES: dict[str, list[float]] = {
    "gamma": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99, 1],
    "soft": [0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9],
    "truncated": [1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100],
}


class Mistakes:
    """Solves each one when it is first needed, and once for a whole class."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self._sized: dict[tuple[str, float], Answer | None] = {}

    @cached_property
    def answers(self) -> list[Answer]:
        """The right one, and all that differ from it. Those with a size have a round one."""
        sized = [self.sized(code, size) for code in SIZES for size in ROUND_SIZES[code]]
        found = [self.exercise.right]
        for answer in filter(None, [*self._unsized(), *sized]):
            earlier = [a for a in found if a.code in ("", answer.code)]
            if not any(np.allclose(a.q, answer.q, 1e-9, 0, equal_nan=True) for a in earlier):
                found.append(answer)
        return found

    def sized(self, code: str, size: float) -> Answer | None:
        """None where that has no finite answer."""
        if (code, size) not in self._sized:
            self._sized[code, size] = None
            with suppress(InputError):
                self._sized[code, size] = self._of_size(code, size)._replace(size=size)
        return self._sized[code, size]

    def _unsized(self) -> Iterator[Answer]:
        exercise, right, gamma = self.exercise, self.exercise.right, self.exercise.model.gamma
        if gamma:
            late = advice.cause("late-reward")
            yield right._replace(q=gamma * right.q, values=gamma * right.values, cause=late)
        with suppress(InputError):
            yield exercise.solved(exercise.model, 1.0)._replace(cause=advice.cause("uniform"))
        for code, text, model in other_worlds(exercise.world):
            with suppress(InputError):
                yield exercise.solved(model, exercise.epsilon)._replace(cause=Cause(code, text))

    def _of_size(self, code: str, size: float) -> Answer:
        exercise, model, epsilon = self.exercise, self.exercise.model, self.exercise.epsilon
        if code == "truncated":
            cause = advice.wrong_length(int(size), exercise.length)
            return exercise.solved(model, epsilon, int(size))._replace(cause=cause)
        if code == "gamma":
            cause = advice.wrong_gamma(size, model.gamma)
            return exercise.solved(replace(model, gamma=size), epsilon)._replace(cause=cause)
        return exercise.solved(model, size)._replace(
            cause=advice.wrong_epsilon(size, epsilon, code)
        )
