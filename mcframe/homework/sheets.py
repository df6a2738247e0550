"""Text in rows and columns, as numpy, pandas and spreadsheets write it."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from typing import Any, NamedTuple

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.homework.names import KINDS, action_named, actions_in, key_of
from mcframe.worlds.language.source import legible
from mcframe.worlds.process import Process

BLANKS = {"", "#", ".", "-", "--", "na", "n/a", "#n/a", "<na>", "none", "null", "nan", "wall"}
KEY_HEADING = re.compile(
    r"|unnamed: \d+|index|level_\d|id|states?([ _]?(id|index))?|s|cell|状态"
    r"|rows?|r|i|y|行|col|columns?|c|j|x|列"
)
COLUMN_FIRST = (["x", "y"], ["col", "row"], ["column", "row"])

Cell = float | str
Lines = list[list[str]]


class Content(NamedTuple):
    """An array or a dict, with what its source says of it."""

    data: Any
    headings: Sequence[str] | None = None
    kind: str | None = None
    visits: Any = None


def cell_of(text: str) -> Cell:
    """A number, nan for a blank, or else the text."""
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return math.nan if text.casefold() in BLANKS else text


def readings(text: str, model: Process) -> Iterator[Content]:
    """A first row or column of 0, 1, 2… may be labels or values. The likelier come first."""
    for heading, kept in _trimmed(*_table(_split(text), model)):
        first, *body = kept
        choices = [(kept, heading)]
        if heading is None and body and _counts_up([*dropwhile(_is_label, first)]):
            # pandas writes a heading as 0, and a value as 0.0.
            ending = r"\.0$" if len(first) == 1 else r"\."
            is_likelier = _is_label(first[0]) or any(re.search(ending, row[-1]) for row in body)
            choices.insert(0 if is_likelier else 1, (body, first))
        for body, names in choices:
            yield from _indexed(body, names, model)


def _split(text: str) -> list[tuple[int, list[str]]]:
    """The lines that hold something, each with its number and its cells."""
    text = re.sub(r"\A\"?sep=.\"?", "", unicodedata.normalize("NFKC", text))
    if text.lstrip().startswith(("[", "array(")):
        # As `print` shows an array, whose long rows go on in the next line.
        text = re.sub(r"array\(|\)|\[|,", " ", re.sub(r"\s+", " ", text)).replace("]", "\n")
    # numpy puts a # before its header, and a map has one for a wall.
    text = re.sub(r"(?m)^# ?(?=[^\W\d]\S*[^\W\d])(?!nan)", "", text)
    lines = [line for line in text.splitlines() if line.strip()] or [""]
    middle = re.sub(r'"[^"]*"|\([^()]*\)', "", lines[len(lines) // 2]).strip(" ")
    mark = next((mark for mark in "\t;|," if mark in middle), None)
    try:
        split = (
            list(csv.reader(io.StringIO(text, None), delimiter=mark, skipinitialspace=True))
            if mark
            else [re.findall(r'\([^()]*\)|"[^"]*"|\S+', line) for line in text.splitlines()]
        )
    except csv.Error as error:
        raise Refusal("It is cut short or damaged: {cause:.200}.", cause=str(error)) from None
    rows = [[cell.strip().strip('"') for cell in row] for row in split]
    # Where no comma parts the cells, or quotes guard it, it is a decimal comma.
    comma = re.compile(r"[-−+]?\d+,\d+([eE][-+]?\d+)?")
    rows = [[c.replace(",", ".") if comma.fullmatch(c) else c for c in row] for row in rows]
    return [(number, row) for number, row in enumerate(rows, 1) if row]


def _table(lines: list[tuple[int, list[str]]], model: Process) -> tuple[list[str] | None, Lines]:
    """The heading, if it is in words, and the rows: no titles or notes."""
    counts = Counter(cell for _, row in lines for cell in row if cell.casefold() not in BLANKS)
    numbers = {cell for cell in counts if not _is_label(cell)}
    moves = {cell for cell in counts.keys() - numbers if actions_in(cell, model.actions)}
    is_arrows = sum(counts[cell] for cell in moves) > sum(counts[cell] for cell in numbers)
    entries = numbers | moves if is_arrows else numbers
    widths = Counter(len(row) for _, row in lines if entries.intersection(row))
    if not widths:
        raise Refusal("It holds no table of numbers or actions.")
    width = max(widths, key=lambda size: (widths[size], size))

    def is_data(row: list[str]) -> bool:
        is_plain = all(cell in entries or cell not in counts for cell in row)
        return is_plain or (len(row) == width and bool(entries.intersection(row)))

    worded = [n for n, (_, row) in enumerate(lines) if not is_data(row)]
    data = [n for n, (_, row) in enumerate(lines) if is_data(row) and entries.intersection(row)]
    if not data:
        raise Refusal("It holds no table of numbers or actions.")
    above = [n for n in worded if n < data[0] and _can_head(lines[n][1], width, model)]
    first = above[-1] + 1 if above else max([n + 1 for n in worded if n < data[0]], default=0)
    last = min([n for n in worded if n > data[-1]], default=len(lines))
    if len(lines[data[0]][1]) == width - 1 and _counts_up(lines[data[0]][1]):
        above, first = data[:1], data[0] + 1
    # A printed DataFrame has no heading over its index.
    rows = [([""] * (width - len(lines[n][1])) + lines[n][1])[:width] for n in above[-1:]]
    for number, row in lines[first:last]:
        if any(row) and (len(row) < width or any(row[width:])):
            raise Refusal(
                "Line {line:,} has {found:cell|cells}, and the other rows have {width:,}.",
                line=number,
                found=len(row),
                width=width,
            )
        rows.append((row + [""] * width)[:width])
    if not any(map(any, rows[bool(above) :])):
        raise Refusal("It holds no table of numbers or actions.")
    return (rows[0], rows[1:]) if above else (None, rows)


def _trimmed(heading: list[str] | None, rows: Lines) -> Iterator[tuple[list[str] | None, Lines]]:
    """An empty row or column may be a margin, or else a wall's."""
    used = [n for n in range(len(rows[0])) if any(row[n] for row in (*rows, heading) if row)]
    filled, inner = [row for row in rows if any(row)], slice(used[0], used[-1] + 1)
    parts: list[slice] = [inner] if inner == slice(0, len(rows[0])) else [inner, slice(None)]
    for part in parts:
        for kept in [rows] if filled == rows else [filled, rows]:
            yield heading[part] if heading else None, [row[part] for row in kept]


def _can_head(row: list[str], width: int, model: Process) -> bool:
    """A title has one cell, or as many as it has words."""
    if len(row) == width:
        return sum(map(bool, row)) > 1 or bool(row[-1])
    return len(row) < width and sum(bool(actions_in(cell, model.actions)) for cell in row) > 1


def _indexed(rows: Lines, heading: list[str] | None, model: Process) -> Iterator[Content]:
    """Tells the columns that say whose row it is from those that hold its entries."""
    columns = [*map(list, zip(*rows, strict=True))]
    titles = [title.casefold() for title in heading or ()]
    named = [n for n, title in enumerate(titles) if action_named(title, model.actions) is not None]
    if len(named) >= model.n_actions > 1:
        named = named[-model.n_actions :]
        n_keys, values = named[0], named
    else:
        n_keys = 0
        for place, column in enumerate(columns[:-1]):
            is_titled = titles and (
                KEY_HEADING.fullmatch(titles[place]) or titles[place] in model.axes
            )
            has_labels = all(_is_label(cell) for cell in column) and len(set(column)) > 1
            has_labels &= not any(actions_in(cell, model.actions) for cell in column)
            if not (is_titled or has_labels):
                break
            n_keys += 1
        is_long = (
            n_keys and len(columns) > n_keys + 1 and titles[n_keys:][:1] in (["action"], ["a"])
        )
        n_keys += bool(is_long)
        values = [*range(n_keys, n_keys + 1 if is_long else len(columns))]
    keys = columns[:n_keys]
    if n_keys > 1 and titles and not titles[0] and titles[1] and _counts_up(keys[0]):
        keys, titles = keys[1:], titles[1:]
    if titles[:2] in COLUMN_FIRST and len(keys) > 1:
        keys[:2] = keys[1::-1]

    entries = np.array([[cell_of(row[place]) for place in values] for row in rows], object)
    names = [heading[place] for place in values] if heading else None
    kind = KINDS.get(names[0].casefold()) if names and len(names) == 1 else None
    if not keys or (len(keys) == 1 and _counts_up(keys[0])):
        yield Content(entries, names, kind)
        if not keys and len(values) > 1 and _counts_up(columns[0]):
            yield Content(entries[:, 1:], names and names[1:], kind)
        elif not heading:
            yield from _keyed_by_numbers(rows, model)
        return
    labels = [",".join(parts) for parts in zip(*keys, strict=True)]
    for label, n in Counter(labels).most_common(1):
        if n > 1:
            raise Refusal("It has two rows for `{key}`.", key=legible(label))
    yield Content(dict(zip(labels, entries.tolist(), strict=True)), names, kind)


def _keyed_by_numbers(rows: Lines, model: Process) -> Iterator[Content]:
    """With no heading: a state and its row, or a state, an action and a value."""
    for n_keys in (len(rows[0]) - model.n_actions, len(rows[0]) - 1):
        keyed = {key_of(",".join(row[:n_keys])): [*map(cell_of, row[n_keys:])] for row in rows}
        is_whole = all(isinstance(p, int) or actions_in(p, model.actions) for k in keyed for p in k)
        if 0 < n_keys <= 3 and is_whole and len(keyed) == len(rows):
            yield Content(keyed)


def _is_label(cell: str) -> bool:
    return not cell or isinstance(cell_of(cell), str)


def _counts_up(cells: list[str]) -> bool:
    """From 0 or from 1."""
    counted = [*map(str, range(len(cells) + 1))]
    return bool(cells) and cells in (counted[:-1], counted[1:])
