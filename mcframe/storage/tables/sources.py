"""From a file, a text or an object in Python to the contents that it may mean."""

import ast
import json
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe._util.npy import TOO_LARGE, read_array
from mcframe.messages import Message
from mcframe.storage import run_file
from mcframe.storage.tables import frames
from mcframe.storage.tables.choices import actions_named
from mcframe.storage.tables.policy_lines import read_lines
from mcframe.storage.tables.sheets import KINDS, OTHERS, Content, Sheet, Terms, role_of
from mcframe.worlds.grid import ACTION_SIGNS
from mcframe.worlds.language.file_kinds import ARRAYS, PARQUET, SAVED_RUN, SPREADSHEET
from mcframe.worlds.language.source import Source, legible
from mcframe.worlds.names import state_labels

Readings = Iterator[Content | Refusal]
"""The ways to read a source, the likelier first, with the reason for each that fails."""

_PRINTED = re.compile(r"\s*(\w+\(\s*(<.*?>+, |None, )?)?(?=[\[{])")
# In what `print` shows: a text, or else something that `ast.literal_eval` doesn't take.
_NO_LITERAL = re.compile(
    r"""('[^']*'|"[^"]*")|np\.\w+(?=\()|\b\w+\((?:<.*?>+, )?"""
    r"""|,\s*(?:dtype|shape)=(?:\w+|'.*?'|\(.*?\))"""
    r"|np\.True_|np\.False_|\bnan\b|\binf\b"
)
_LITERALS = {"np.True_": "True", "np.False_": "False", "nan": "None", "inf": "1e999"}


class Sources:
    """`most_bytes` is the limit on a file's size."""

    def __init__(self, terms: Terms, most_bytes: int) -> None:
        self.terms, self.most_bytes = terms, most_bytes

    def readings(self, source: Any) -> Readings:
        if isinstance(source, Path):
            return self._of_file(source)
        if isinstance(source, str):
            return self._of_text(source, "policy")
        if hasattr(source, "to_csv"):
            return self._of_frame(source)
        if hasattr(source, "world") and any(hasattr(source, name) for name in ("q", "policy")):
            return self._of_result(source)
        return self._of_object(source)

    def _of_file(self, path: Path) -> Readings:
        with frames.reading():
            stored = frames.read_bytes(path, self.most_bytes + 1)
            kind = frames.kind_of(path, stored)
            if kind == SAVED_RUN:
                return self._of_result(run_file.read(path)[0])
            if kind == ARRAYS:
                return self._of_object(self._arrays(path))
            if kind == PARQUET:
                return self._of_frame(frames.read_frame(path, self.most_bytes))
            if kind == SPREADSHEET:
                rows = frames.read_spreadsheet(path, self.most_bytes)
                try:
                    return Sheet(rows, "\t", self.terms).contents()
                except Refusal as fault:
                    raise Refusal(
                        "{fault} Only its first sheet is read.", fault=fault.message
                    ) from None
            if kind:
                raise Refusal(frames.OTHER_KIND, kind=Message(kind))
            if len(stored) > self.most_bytes:
                raise Refusal(TOO_LARGE, most=self.most_bytes)
            if "\0" in (text := stored.decode("utf-8-sig")):
                raise Refusal(frames.NOT_UTF8)
        return self._of_text(text, str(path))

    def _arrays(self, path: Path) -> Any:
        """The array of an .npy file, or those of an .npz file whose names we know."""
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                file.seek(0)
                return read_array(file, self.most_bytes)
        with zipfile.ZipFile(path) as archive:
            names = [name.removesuffix(".npy") for name in archive.namelist()]
            known = [name for name in names if role_of(name) in (*KINDS, "visits")][:8]
            if len(names) > 1 and not any(role_of(name) in KINDS for name in known):
                raise Refusal(
                    "It holds the arrays {names}. Name the table q, v or policy, as in "
                    "np.savez(file, q=Q).",
                    names=[*map(legible, names[:8])],
                )
            arrays = {
                name: read_array(archive.open(f"{name}.npy"), self.most_bytes)
                for name in (known or names) + ["actions"] * ("actions" in names)
            }
        return arrays if known else arrays[names[0]]

    def _of_text(self, typed: str, origin: str) -> Readings:
        text = re.sub("[\ufe00-\ufe0f\ufeff\u200b]", "", unicodedata.normalize("NFKC", typed))
        if arrows := _arrow_rows(text):
            yield Content(arrows, kind="policy")
            return
        if _PRINTED.match(text):
            yield from self._of_object(_parsed(text))
            return
        # numpy puts a # before its heading, and a map has one for a wall.
        text = re.sub(r"(?m)^# ?(?=[^\W\d]\S*[^\W\d])(?!nan)", "", text)
        sheets: list[Content | Refusal] = []
        has_heading = False
        for separator in _separators(text):
            try:
                sheet = Sheet(frames.split_rows(text, separator), separator, self.terms)
                has_heading |= sheet.has_heading
                sheets += sheet.contents()
            except Refusal as fault:
                sheets.append(fault)
        # Typed lines name their actions, and a sheet with no heading may be all numbers.
        actions = self.terms.actions
        body = text[: frames.SAMPLE_BYTES].strip().split("\n", 1)[-1]
        words = set(re.findall(r"[^\s,;]+", body))
        names_actions = not actions.has_numbers and any(actions.find(w) is not None for w in words)
        is_typed = OTHERS in words or names_actions
        if self.terms.kind == "policy" or (is_typed and self.terms.kind is None):
            try:
                lines: Content | Refusal = read_lines(Source(typed, origin), self.terms)
            except Refusal as fault:
                lines = fault
            sheets.insert(0 if is_typed and not has_heading else len(sheets), lines)
        yield from sheets

    def _of_frame(self, frame: frames.Frame) -> Readings:
        rows = frames.split_rows(frame.to_csv(), ",")
        return Sheet(rows, ",", self.terms, has_heading=True).contents()

    def _of_result(self, result: Any) -> Readings:
        """By position, unless the result's world has other states."""
        fields = {name: getattr(result, name, None) for name in ("q", "values", "policy", "visits")}
        labels, own = state_labels(result.world), self.terms.states.labels
        content = self._field(fields | {"format": 1, "actions": result.world.model.actions})
        is_other = len(labels) != len(own) or (tuple(labels) != tuple(own) and {*labels} & {*own})
        yield content._replace(keys=labels) if labels and own and is_other else content

    def _of_object(self, data: Any) -> Readings:
        """An array, a dict by state, a dict of named tables, or a DataFrame as a dict."""
        is_records = isinstance(data, list) and data and all(isinstance(x, Mapping) for x in data)
        if is_records or (isinstance(data, Mapping) and self._is_frame(data)):
            import pandas as pd

            with frames.reading():
                is_split = not is_records and "columns" in data
                parts = ("data", "index", "columns")
                frame = pd.DataFrame(*map(data.get, parts)) if is_split else pd.DataFrame(data)
            yield from self._of_frame(frame)
        if isinstance(data, Mapping) and self._has_fields(data):
            content = self._field(data)
            if isinstance(table := content.entries, Mapping):
                content = content._replace(entries=[*table.values()], keys=[*table])
            yield content
        elif isinstance(data, Mapping):
            yield Content([*data.values()], [*data])
        else:
            yield Content(data)

    def _is_frame(self, data: Mapping[Any, Any]) -> bool:
        """Whether its keys are headings, each over a column."""
        if {"columns", "data"} <= data.keys():
            return True
        states, actions = self.terms.states, self.terms.actions
        sizes = {len(x) if isinstance(x, Mapping | list) else 0 for x in data.values()}
        if len(sizes) != 1 or sizes == {0} or "format" in data:
            return False
        if any(
            states.find(x) is None and (role_of(x) in ("state", "row") or x in self.terms.axes)
            for x in data
        ):
            return True
        if len(data) != actions.size or sizes == {actions.size} or 2 * min(sizes) <= states.size:
            return False
        return None not in actions_named([*data], actions, range(actions.size))

    def _has_fields(self, data: Mapping[Any, Any]) -> bool:
        """A state may be named `v` or `a` too, and then it wins."""
        names = [name for name in data if isinstance(name, str) and role_of(name) in KINDS]
        return "format" in data or any(self.terms.states.find(name) is None for name in names)

    def _field(self, data: Mapping[Any, Any]) -> Content:
        """The table of the kind that is wanted, or else the most telling."""
        fields = {role_of(name): data[name] for name in reversed([*data]) if data[name] is not None}
        if data.get("policy") is not None:
            fields["policy"] = data["policy"]
        listed, actions = data.get("actions"), self.terms.actions.labels
        headings = [*map(str, listed)] if np.iterable(listed) else None
        if "format" in data and headings and sorted(headings) != sorted(map(str, actions)):
            raise Refusal("It has other actions than {actions}.", actions=list(actions))
        wanted = [self.terms.kind] if self.terms.kind else KINDS
        for kind in filter(fields.__contains__, wanted):
            return Content(fields[kind], None, headings, kind, fields.get("visits"))
        raise Refusal("It has no table named {names:or}.", names=list(wanted))


def _arrow_rows(text: str) -> list[list[str]] | None:
    """The cells of a map of arrows, which need no spaces between them."""
    cells = {n: re.findall(r"\[[^\[\]]{0,40}\]|\S", x) for n, x in enumerate(text.splitlines(), 1)}
    rows = {line: row for line, row in cells.items() if row}
    signs = [cell.strip("[ ")[:1] for row in rows.values() for cell in row]
    arrows = sum(sign in ACTION_SIGNS or sign in ("#", ".") for sign in signs)
    if 2 * arrows <= len(signs) or any(sign.isdigit() or sign in set(",;*{") for sign in signs):
        return None
    return frames.rectangle(rows)


def _separators(text: str) -> list[str]:
    """Lines such as `0,5` may be two columns, or one with decimal commas."""
    lines = text.split()[-200:]
    numbers = [line for line in lines if re.fullmatch(r"-?\d+(,\d+)?([eE][-+]?\d+)?", line)]
    others = [line for line in lines if line not in numbers]
    is_column = len(text.split(None, 300)) <= len(text.splitlines()) + 8
    if not is_column or "," not in "".join(numbers) or any("," in line for line in others):
        return [frames.separator_of(text)]
    is_sure = any(re.search(r"^-0,|,0\d|,\d{4}|^[^,]*$", number) for number in numbers)
    return ["\t"] if is_sure else [frames.separator_of(text), "\t"][:: -1 if others else 1]


def _parsed(text: str) -> Any:
    """JSON, JSON lines, or a list, an array or a dict as `print` shows it. Nothing is run."""
    is_lines = re.match(r"\s*\{.*\}\s*\n\s*\{", text)
    with suppress(ValueError, RecursionError):
        return [*map(json.loads, re.findall(r"\S.*", text))] if is_lines else json.loads(text)

    def literal(found: re.Match[str]) -> str:
        return found[1] or _LITERALS.get(found[0], "(" if re.match(r"\w+\(", found[0]) else "")

    python = _NO_LITERAL.sub(literal, text.strip())
    if "," not in python:
        python = re.sub(r"(?<=[^\s\[(])\s+(?=[^\s\])])", ", ", python)
    with frames.reading():
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            if "..." not in python:
                return ast.literal_eval(python)
        # The JSON parser says best where a text goes wrong.
        return json.loads(text)
