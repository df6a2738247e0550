"""What `grade` gives back."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats
from mcframe._util.display import Shown
from mcframe.messages import Message
from mcframe.messages.languages import for_programs
from mcframe.results import fields
from mcframe.worlds.world import World


class Choices(NamedTuple):
    """A table's greedy actions, the best ones, and the states where that loses too much."""

    chosen: Bools
    best: Bools
    losing: Bools


@dataclass(frozen=True)
class Cause:
    """A likely mistake. An alternative fits as well as the cause before it, in its stead."""

    code: str
    _advice: Message
    is_alternative: bool = False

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

    error, rms_error  the largest and the RMS error; None for a policy, or if nothing was visited
    gap, start_gap    the most that its greedy policy loses, and the mean loss from the start;
                      None against a given policy
    table, exact      its entries and the right ones, by state, then action; one column for `v`
    wrong             the entries that are off by more than `tolerance`, or the actions that lose
    unvisited         the entries that were never visited; they fail it, but are in no error
    unreachable       the states that no start leads to, which aren't graded
    uncertain         whether it rests on exact values that can't be vouched for
    """

    file: str | None
    kind: str
    passed: bool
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
    _choices: Choices

    def __repr__(self) -> str:
        return f"<Mark: {'passed' if self.passed else 'failed'}, causes {self.causes}>"

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(map(str, self._notes))

    @property
    def causes(self) -> list[str]:
        """The codes of the likely mistakes, the best first."""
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
            "passed": self.passed,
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
            "wrong_states": np.flatnonzero(self.wrong.any(axis=1) | self._choices.losing).tolist(),
            "unvisited": int(self.unvisited.sum()),
            "unreachable": int(self.unreachable.sum()),
            "uncertain": self.uncertain,
            "notes": list(self.notes),
        }


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Marks(Shown):
    """A class: the `marks` of the files that were read, and by file the `faults` of the others."""

    world: World
    epsilon: float
    against: str | None
    files: list[str]
    marks: dict[str, Mark]
    _faults: dict[str, Message]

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

    @for_programs()
    def to_dict(self) -> dict[str, Any]:
        """What `grade --json` prints."""
        submissions = [
            self.marks[file].to_dict()
            if file in self.marks
            else {"file": file, "fault": str(self._faults[file])}
            for file in self.files
        ]
        task = {"epsilon": self.epsilon, "against": self.against}
        return {**fields.world_fields(self.world), **task, "submissions": submissions}


def choices_of(mark: Mark) -> Choices:
    return mark._choices
