"""A class's names, from a roster as a teacher saves it, and a folder's name for each."""

import csv
import io
import re
import unicodedata
from pathlib import Path

from mcframe._util.errors import Refusal
from mcframe._util.npy import TOO_LARGE
from mcframe.storage.tables import frames
from mcframe.worlds.language.file_kinds import SPREADSHEET

MOST_BYTES, MOST_STUDENTS, LONGEST_FOLDER = 2**22, 1000, 40
WHOLE_NAME = re.compile(r"(full|student'?s?|display)?names?|(学生)?(姓名|名字)")
NAME_PART = re.compile(r"(first|last|given|family|sur|fore)name|姓|名")
STUDENT = re.compile(r"students?|学生")
NUMBER = re.compile(r"(student|user)?id(number)?|student(number|no)|学号")
_RESERVED = re.compile(r"(?i)con|prn|aux|nul|(com|lpt)\d")


def read_roster(path: Path) -> list[tuple[str, str]]:
    """Each student's name, and their number if the roster has one."""
    rows = [row for row in _rows(path) if any(row)]
    for line, row in enumerate(rows[:10]):
        titles = [re.sub(r"[\s_.-]", "", cell.casefold()) for cell in row]
        whole, parts, student, numbers = (
            [n for n, title in enumerate(titles) if heading.fullmatch(title)]
            for heading in (WHOLE_NAME, NAME_PART, STUDENT, NUMBER)
        )
        if columns := (parts if len(parts) > 1 else whole[:1] or parts or student[:1]):
            body = [cells + [""] * len(row) for cells in rows[line + 1 :]]
            students = [(_joined(cells, columns), _joined(cells, numbers[:1])) for cells in body]
            break
    else:
        if any(any(row[1:]) for row in rows):
            raise Refusal("It has several columns, and none is headed `name`. Add that heading.")
        students = [(_joined(row, [0]), "") for row in rows]
    students = [
        (name or number, number) for name, number in students if re.search(r"\w", name + number)
    ]
    if not 0 < len(students) <= MOST_STUDENTS:
        raise Refusal("A roster needs from 1 to {most:,} names.", most=MOST_STUDENTS)
    return students


def folder_names(students: list[tuple[str, str]]) -> list[str]:
    """Names that any system takes, and that differ even where letter case doesn't count."""
    taken: dict[str, str] = {}
    for name, number in students:
        typed = unicodedata.normalize("NFKC", f"{name[:LONGEST_FOLDER]} {number[:20]}")
        kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c == "-" else " " for c in typed)
        stem = "_".join(kept.split()).lstrip("-")[: LONGEST_FOLDER + 20] or "student"
        folder = stem = f"{stem}_" if _RESERVED.fullmatch(stem) else stem
        n = 1
        while folder.casefold() in taken:
            folder = f"{stem}_{(n := n + 1)}"
        taken[folder.casefold()] = folder
    return [*taken.values()]


def _joined(cells: list[str], columns: list[int]) -> str:
    return " ".join(" ".join(cells[n] for n in columns).split())


def _rows(path: Path) -> list[list[str]]:
    with frames.reading():
        stored = frames.read_bytes(path, MOST_BYTES + 1)
        if len(stored) > MOST_BYTES:
            raise Refusal(TOO_LARGE, most=MOST_BYTES)
        if frames.kind_of(path, stored) == SPREADSHEET:
            return [*frames.read_spreadsheet(path, 20 * MOST_BYTES).values()]
        if "\0" in (text := stored.decode("utf-8-sig")):
            raise Refusal(frames.NOT_UTF8)
        separator = frames.separator_of(text).replace(frames.SPACES, "\t")
        lines = io.StringIO(re.sub(r"\Asep=.\s*", "", text), newline=None)
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        return [[cell.strip() for cell in row] for row in rows]
