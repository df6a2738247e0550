"""A log's columns, found by name and read as arrays. A faulty cell is refused with its row."""

import ast
import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe._util.errors import Refusal
from mcframe._util.numbers import parse_number
from mcframe.messages import Message
from mcframe.storage.tables.frames import Frame
from mcframe.worlds.log.world import Log
from mcframe.worlds.sampled.values import flat, frozen

Part = NDArray[Any]
"""One part of each row's state or action: numbers with nan for a blank, or objects with ""."""

TRUTHS = {"true": 1, "false": 0}
FLAGS = {"yes": 1, "y": 1, "t": 1, "no": 0, "n": 0, "f": 0, "": 0}
MANY_CELLS = 500
_SPACED = str.maketrans(dict.fromkeys("()[],\n", " "))
_NUMBER = re.compile(r"[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?")


class Columns:
    """`order` lists the table's rows as they are to be read, once that is known."""

    def __init__(self, frame: Frame, log: Log, first_line: int | None) -> None:
        self.frame, self.log, self.first_line = frame, log, first_line
        self.order: Ints | slice = slice(None)
        self.rows = len(frame)
        # A spreadsheet may hold rows that were only formatted.
        if frame.iloc[:, -1].hasnans and (blank := frame.isna().all(axis=1).to_numpy()).any():
            self.order, self.rows = np.flatnonzero(~blank), int((~blank).sum())

    def reorder(self, order: Ints) -> None:
        self.order = order if isinstance(self.order, slice) else self.order[order]

    def named(self, name: str) -> list[Any]:
        """The column with this name, or else those that are numbered or dotted after it."""
        if name in self.frame.columns:
            found = [column for column in self.frame.columns if column == name]
        else:
            found = [column for column in self.frame.columns if _plain(column) == _plain(name)]
        if len(found) > 1 or (f"{name}.1" in self.frame.columns and found):
            raise Refusal("It has more than one column `{name}`. Rename one.", name=name)
        several = re.compile(re.escape(_plain(name)) + r"(_?\d+|\..+)")
        return found or [c for c in self.frame.columns if several.fullmatch(_plain(c))]

    def find(self, role: str, is_needed: bool = False) -> list[Any]:
        if (given := getattr(self.log, role, None)) is None:
            if is_needed and not self.named(role):
                raise self.missing(role, role)
            return self.named(role)
        if isinstance(given, str):
            given = [given] if self.named(given) else re.split("[,，]", given)
        names = [str(name).strip() for name in np.atleast_1d(given)]
        if [*map(_plain, names)] == ["none"] and (role == "state" or not is_needed):
            return []
        for name in names:
            if not self.named(name):
                raise self.missing(name, role)
        return [column for name in names for column in self.named(name)]

    def missing(self, name: str, role: str) -> Refusal:
        return Refusal(
            "It has no column `{name}`. Its columns are: {found}. Name the right one with --set "
            "'{role} = COLUMN'.",
            name=name,
            found=[f"{column!s:.40}" for column in self.frame.columns[:60]],
            role=role,
        )

    def parts(self, names: list[Any]) -> list[Part]:
        return [part[self.order] for name in names for part in _parts(self.frame[name])]

    def filled(self, name: Any) -> list[Part]:
        parts = self.parts([name])
        # Where tuples differ in length, the later parts of the short ones are blank.
        for part in [part for part in parts if part.dtype != object] + parts[:1]:
            self.check(is_blank(part), Message("`{name}` is blank.", name=str(name)))
        return parts

    def numbers(self, names: list[Any], words: dict[str, int] | None = None) -> Floats:
        parts, name = self.parts(names), str(names[0])
        if len(parts) > 1:
            raise Refusal("`{name}` must be one number in each row.", name=name)
        if pd.api.types.is_string_dtype((column := self.frame[names[0]]).dtype):
            is_debit = column.astype(str).str.match(r"\s*\([^,]*\)").to_numpy(bool)[self.order]
            self.check(is_debit, Message("`{name}` is in brackets. Write a minus sign.", name=name))
        if parts[0].dtype != object:
            return parts[0].astype(np.float64, copy=False)
        codes, cells = pd.factorize(parts[0])
        known = {"": np.nan} | (words or {})
        read = [known.get(str(cell).casefold(), parse_number(str(cell))) for cell in cells]
        is_text = np.array([number is None for number in read])[codes]
        for row in np.flatnonzero(is_text)[:1]:
            found = str(parts[0][row])
            raise self.fault(
                row, Message("`{name}` can't be {found!r:.40}.", name=name, found=found)
            )
        return np.asarray(np.array(read, np.float64)[codes])

    def flags(self, role: str) -> Bools | None:
        if not (names := self.find(role)):
            return None
        if (column := self.frame[names[0]]).dtype == bool:
            return np.asarray(column.to_numpy()[self.order])
        numbers = np.nan_to_num(self.numbers(names, FLAGS))
        is_unfit = (numbers != 0) & (numbers != 1)
        self.check(is_unfit, Message("`{name}` must be true or false.", name=str(names[0])))
        return np.asarray(numbers == 1)

    def check(self, is_faulty: Bools, cause: Message) -> None:
        if is_faulty.any():
            raise self.fault(int(is_faulty.argmax()), cause)

    def fault(self, row: int, cause: Message) -> Refusal:
        """A file's rows are counted as its lines are, and a DataFrame's go by its index."""
        place = int(row if isinstance(self.order, slice) else self.order[row])
        number = self.frame.index[place] if self.first_line is None else self.first_line + place
        return Refusal("Row {row}: {cause}", row=str(number), cause=cause)


def is_blank(part: Part) -> Bools:
    return np.asarray(part == "" if part.dtype == object else part != part)


def as_numbers(part: Part) -> Part:
    """With nan for each text."""
    if part.dtype != object:
        return part
    codes, cells = pd.factorize(part)
    return np.asarray(np.array([np.nan if isinstance(c, str) else c for c in cells])[codes])


def _plain(heading: Any) -> str:
    return re.sub(r"[\s_-]+", "_", str(heading).strip().casefold())


def _parts(column: Any) -> list[Part]:
    """A cell that is a tuple or a list, or is written as one, has several parts."""
    if pd.api.types.is_numeric_dtype(column.dtype):
        values = (
            column.to_numpy(np.float64, na_value=np.nan) if column.hasnans else column.to_numpy()
        )
        return [values.astype(np.int8) if values.dtype == bool else values]
    if (vectors := _vectors(column)) is not None:
        return [*vectors.T]
    try:
        codes, cells = pd.factorize(column)
    except (TypeError, NotImplementedError):
        codes, cells = pd.factorize(column.map(lambda cell: tuple(flat(cell))))
    # A blank has the code -1, so it finds the last of these.
    rows = [*map(_leaves, cells.tolist()), *[[]] * int(codes.min() < 0)]
    parts = []
    for k in range(max(1, *map(len, rows))):
        values = [row[k] if k < len(row) else "" for row in rows]
        is_text = any(isinstance(value, str) and value for value in values)
        if is_text or any(0 < len(row) <= k for row in rows):
            parts.append(np.array(values, object)[codes])
        else:
            parts.append(np.array([np.nan if value == "" else value for value in values])[codes])
    return parts


def _vectors(column: Any) -> Floats | None:
    """The quick way for cells that seldom repeat, if all are equally long lists of numbers."""
    firsts = [str(cell) for cell in column.iloc[: 2 * MANY_CELLS].dropna()]
    if len(set(firsts)) < MANY_CELLS or not firsts[0].startswith(("(", "[")):
        return None
    cells = column[is_given := column.notna().to_numpy()].tolist()
    with suppress(ValueError, TypeError, AttributeError):
        if isinstance(cells[0], str):
            cells = np.loadtxt([cell.translate(_SPACED) for cell in cells], comments=None)
        rows = np.array(cells, np.float64).reshape(is_given.sum(), -1)
        vectors = np.full((len(column), rows.shape[1]), np.nan)
        vectors[is_given] = rows
        return vectors
    return None


def _leaves(cell: Any) -> list[Any]:
    if not isinstance(cell, str):
        return [str(cell)] if hasattr(cell, "isoformat") else [*map(_value, flat(cell))]
    # An apostrophe keeps a spreadsheet from reading text as a formula.
    text = (
        re.sub(r"(^|[;\t\r\n])'(?=\s*[-=+@＝＋－＠])", r"\1", cell.strip()) if "'" in cell else cell
    )
    if (text := text.strip())[:1] + text[-1:] not in ("()", "[]"):
        return [_value(text)] if text else []
    text = re.sub(r"\bnp\.(?:\w+\(([^()]*)\)|(True|False)_)", r"\1\2", text)
    words = [*map(_value, re.findall(r"[^\s,()\[\]]+", text))]
    if any(isinstance(word, str) for word in words):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return [*map(_value, flat(ast.literal_eval(cell.strip())))]
    return words


def _value(leaf: Any) -> Any:
    """A number or a truth is the same, whether or not its column also holds texts."""
    if not isinstance(leaf := frozen(leaf), str):
        return "" if leaf is None or leaf != leaf else leaf + 0
    if len(leaf) < 30 and _NUMBER.fullmatch(leaf):
        return int(leaf) if leaf.lstrip("+-").isdecimal() else float(leaf)
    return TRUTHS.get(leaf.casefold(), leaf)
