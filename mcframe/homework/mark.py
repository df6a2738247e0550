"""What `grade` gives back."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats
from mcframe._util.display import Shown
from mcframe.homework.cause_names import cause_name
from mcframe.homework.class_folder import Student
from mcframe.messages import Message, translatable, words
from mcframe.messages.languages import for_programs
from mcframe.results import fields
from mcframe.worlds.world import World

OUTCOMES = {
    "right": translatable("right"),
    "wrong": translatable("wrong"),
    "undecided": translatable("undecided"),
    "unreadable": translatable("not read"),
    "missing": translatable("nothing handed in"),
}


class Choices(NamedTuple):
    """A table's greedy actions, the best ones, and the states where that loses too much."""

    chosen: Bools
    best: Bools
    losing: Bools


@dataclass(frozen=True)
class Cause:
    """A mistake. An alternative fits as well as the cause before it, in its stead."""

    code: str
    _advice: Message
    is_alternative: bool = False

    def __str__(self) -> str:
        values = {"code": cause_name(self.code), "advice": self._advice}
        if self.is_alternative:
            return words("Or else {code}: {advice}", **values)
        return words("{code}: {advice}", **values)

    @property
    def advice(self) -> str:
        """What to look for in one's code."""
        return str(self._advice)

    @property
    def details(self) -> dict[str, Any]:
        """Which `order`, `gamma`, `epsilon` or `length`."""
        named = ("order", "gamma", "epsilon", "length")
        return {name: value for name, value in self._advice.values.items() if name in named}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Mark(Shown):
    """The mark of one table, whose `kind` is `q`, `v` or `policy`.

    outcome           `right`, `wrong` or `undecided`
    log, learner      the episodes' file, and the right learner that makes this table of them
    error, rms_error  the largest and the RMS error; None for a policy, or if nothing was visited
    gap, start_gap    the most that its greedy policy loses, and the mean loss from the start;
                      None against a given policy, and with episodes
    table, exact      its entries and the right ones, by state, then action; one column for `v`.
                      With episodes, the right ones are what a right learner makes of them
    wrong             the entries that are off by more than `tolerance`, or the actions that lose
    unvisited         the entries that were never visited, which are in no error
    unreachable       the states that no start leads to, which aren't graded
    uncertain         whether it rests on exact values that can't be vouched for
    """

    file: str | None
    kind: str
    outcome: str
    log: str | None = None
    learner: dict[str, Any] | None = None
    tolerance: float
    error: float | None
    rms_error: float | None
    gap: float | None
    start_gap: float | None
    diagnosis: tuple[Cause, ...]
    table: Floats
    exact: Floats
    wrong: Bools
    unvisited: Bools
    unreachable: Bools
    uncertain: bool
    _notes: tuple[Message, ...]
    _choices: Choices | None = None
    _world: World

    def __repr__(self) -> str:
        return f"<Mark: {self.outcome}, causes {self.causes}>"

    def __str__(self) -> str:
        return f"{Message(OUTCOMES[self.outcome])}\n{self.advice}".strip()

    @property
    def passed(self) -> bool:
        return self.outcome == "right"

    @property
    def advice(self) -> str:
        """The causes and the notes, a line for each."""
        return "\n".join([*map(str, self.diagnosis), *self.notes])

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(map(str, self._notes))

    @property
    def causes(self) -> list[str]:
        """The codes of the mistakes, the best first."""
        return [cause.code for cause in self.diagnosis]

    @for_programs()
    def to_dict(self) -> dict[str, Any]:
        """One of the `submissions` that `grade --json` prints."""
        measures = {
            name: None if (value := getattr(self, name)) is None else fields.number(value)
            for name in ("tolerance", "error", "rms_error", "gap", "start_gap")
        }
        return {
            "file": self.file,
            "kind": self.kind,
            "outcome": self.outcome,
            "passed": self.passed,
            "log": self.log,
            "learner": self.learner,
            **measures,
            "causes": self.causes,
            "diagnosis": [
                {
                    "code": c.code,
                    **c.details,
                    "advice": c.advice,
                    "is_alternative": c.is_alternative,
                }
                for c in self.diagnosis
            ],
            "wrong_states": np.flatnonzero(wrong_states(self)).tolist(),
            "unvisited": int(self.unvisited.sum()),
            "unreachable": int(self.unreachable.sum()),
            "uncertain": self.uncertain,
            "notes": list(self.notes),
        }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Marks(Shown):
    """A class: the `marks` of the files that were read, and by file the `faults` of the others.

    In a class that `assign` made, each of `files` is a student's folder, and `students` has
    their names. One that has neither a mark nor a fault has nothing handed in.
    """

    world: World
    epsilon: float
    against: str | None
    files: list[str]
    marks: dict[str, Mark]
    _faults: dict[str, Message]
    length: int | None = None
    students: dict[str, Student] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Marks: {self.n_passed} of {len(self.files)} passed>"

    def __iter__(self) -> Iterator[Mark]:
        return iter(self.marks.values())

    @property
    def faults(self) -> dict[str, str]:
        return {file: str(fault) for file, fault in self._faults.items()}

    @property
    def n_passed(self) -> int:
        return sum(mark.passed for mark in self)

    def outcome(self, file: str) -> str:
        """A mark's outcome, or else `unreadable` or `missing`."""
        if file in self.marks:
            return self.marks[file].outcome
        return "unreadable" if file in self._faults else "missing"

    @for_programs()
    def to_dict(self) -> dict[str, Any]:
        """What `grade --json` prints."""
        submissions = []
        for file in self.files:
            row: dict[str, Any] = {"file": file}
            if student := self.students.get(file):
                row = {"name": student.name, "number": student.number, "folder": file}
            row["outcome"] = self.outcome(file)
            if file in self._faults:
                row["fault"] = str(self._faults[file])
            submissions.append(row | (self.marks[file].to_dict() if file in self.marks else {}))
        task = {"epsilon": self.epsilon, "against": self.against, "length": self.length}
        return {**fields.world_fields(self.world), **task, "submissions": submissions}


def world_of(mark: Mark) -> World:
    """Its own: a student's, or with no model, the states that its episodes have."""
    return mark._world


def choices_of(mark: Mark) -> Choices | None:
    return mark._choices


def wrong_states(mark: Mark) -> Bools:
    return np.asarray(mark.wrong.any(axis=1) | (mark._choices.losing if mark._choices else False))
