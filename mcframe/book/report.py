"""What recomputing a figure gives, and the numbers that the book prints."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from mcframe._util.arrays import Bools, Floats
from mcframe.messages import words
from mcframe.report import blocks
from mcframe.report.blocks import Text

PRINTED = json.loads(Path(__file__).with_name("printed.json").read_text(encoding="utf-8"))


class Table(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class Report:
    """`matches` has an entry for each of the things compared. `compared` says that {k} of {n} do,
    and may use the `details`.

    `policies` are the files that the commands read, by name. They are written beside the picture.
    """

    title: str
    picture: Figure
    tables: Sequence[Table]
    matches: Sequence[bool] | Bools
    compared: str
    details: Mapping[str, Any] = field(default_factory=dict)
    findings: Sequence[str]
    commands: Sequence[str]
    policies: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def score(self) -> str:
        return words(self.compared, k=sum(self.matches), n=len(self.matches), **self.details)

    def contents(self, folder: Path) -> blocks.Report:
        """`folder` is where the `policies` were written."""
        yield Text(self.title, "heading")
        yield blocks.Picture(self.picture)
        for table in self.tables:
            yield from (Text(f"\n{table.title}"), blocks.Table(table.headings, table.rows))
        yield from map(Text, ("", self.score, *self.findings, ""))
        if self.policies and folder != Path():
            yield Text(words("To get these yourself, in the folder {folder}:", folder=folder))
        else:
            yield Text(words("To get these yourself:"))
        yield from (Text(f"    {command}", "code") for command in self.commands)

    def to_dict(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "matched": int(sum(self.matches)),
            "compared": len(self.matches),
            "tables": [table._asdict() for table in self.tables],
            "findings": [self.score, *self.findings],
            "commands": list(self.commands),
        }


def rounds_to(ours: Floats, printed: Any, places: int = 1) -> Bools:
    return np.asarray(np.abs(ours - np.ravel(printed)) <= 0.5 * 10.0**-places + 1e-9)


def beside(title: str, printed: Any, readings: dict[str, Floats]) -> Table:
    """Each reading's values beside the book's, a row of the map a line. A * marks a difference."""
    columns = [[f"{value:z5.1f}" for value in np.ravel(printed)]]
    for ours in readings.values():
        marked = zip(ours, rounds_to(ours, printed), strict=True)
        columns.append([f"{value:z6.2f}{' ' if fits else '*'}" for value, fits in marked])
    lines = [map(" ".join, np.reshape(column, np.shape(printed))) for column in columns]
    return Table(title, [words("the book"), *readings], list(zip(*lines, strict=True)))


def policy_text(rows: Sequence[str]) -> str:
    return "\n".join(rows) + "\n"
