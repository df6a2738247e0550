"""A table beside the answers that it might be."""

from dataclasses import dataclass

import numpy as np

from mcframe._util.arrays import Bools, Floats
from mcframe.homework.exercise import Answer
from mcframe.homework.fit_scores import Misfits
from mcframe.homework.mistakes import Mistakes
from mcframe.storage.tables.entries import Table


@dataclass
class Case:
    """`scale` is the largest exact value, and `exists` marks the entries that are graded."""

    mistakes: Mistakes
    table: Table
    exists: Bools
    scale: float

    def __post_init__(self) -> None:
        self.exercise, self.answers = self.mistakes.exercise, self.mistakes.answers
        self.kind, self.right, self.scale = self.table.kind, self.exercise.right, self.scale or 1.0
        self.graded = self.exists.sum(axis=1) > 0
        if self.kind == "v" and self.exercise.policy is None:
            # Even where the policy explores, people take v to be the largest q.
            soft = [
                a
                for a in self.answers
                if a.code in ("soft", "uniform") or (a.epsilon and not a.code)
            ]
            tops = [a._replace(values=np.fmax.reduce(a.q, axis=1), size=None) for a in soft]
            self.answers = [*self.answers, *tops]

    def missed(self, given: Floats, answer: Answer) -> float:
        """The share of the states where the policy's likeliest action isn't a best one."""
        shares = np.nan_to_num(given)
        chosen = shares >= shares.max(axis=1, keepdims=True)
        is_off = (chosen & ~answer.best).any(axis=1)
        return float(is_off[self.graded].mean()) if self.graded.any() else 0.0

    def off(self, given: Floats, answer: Answer) -> Floats:
        return np.nan_to_num((given - answer.table(self.kind)) / self.scale)

    def misfits(self, given: Floats, counted: Bools, answers: list[Answer]) -> Misfits:
        return Misfits(self.exercise, given, counted, answers, self.scale)
