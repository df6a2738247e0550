"""A comparison's runs, or a class's marks, in files that a spreadsheet reads as it is meant."""

import csv
import io
import math
import re
import shutil
import zipfile
from pathlib import Path
from typing import Any

from mcframe._util import files
from mcframe.homework.mark import Marks
from mcframe.messages import Message, sentences
from mcframe.messages.languages import for_programs
from mcframe.report.destinations import WORKBOOK_STAMP
from mcframe.storage.run_saver import unused_beside
from mcframe.study.comparison import Comparison

MARK_COLUMNS = (
    *("file", "kind", "passed", "error", "rms_error", "gap", "start_gap", "tolerance", "causes"),
    *("unvisited", "uncertain", "advice", "fault", "outcome", "log"),
)
CLASS_COLUMNS = (
    *("name", "number", "outcome", "causes", "advice", "fault", "folder", "file", "log", "kind"),
    *("passed", "error", "gap"),
)
WIDTHS = {"name": 20, "number": 14, "causes": 18, "advice": 90, "fault": 40, "file": 28, "log": 28}
# Where a formula could begin. Quotes protect only the commas, and Excel may split elsewhere.
_FORMULA = re.compile(r'(^|[;|\t\r\n])(?=[ "]*[=+\-@＝＋－＠\t\r\n])')


@for_programs()
def write_csv(thing: Marks | Comparison, path: Path) -> Message | None:
    """Other marks that were there are kept, as a teacher may have edited them. It says where."""
    if isinstance(thing, Marks):
        columns, rows = _mark_rows(thing)
    else:
        columns, rows = [*dict.fromkeys(name for row in thing.rows for name in row)], thing.rows
    writer = csv.writer(buffer := io.StringIO())
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(name)) for name in columns] for row in rows)
    text = buffer.getvalue()
    # Without a byte order mark, Excel reads all but ASCII in the system's own encoding.
    stored = text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")
    move = None
    if isinstance(thing, Marks) and files.head(path, len(stored) + 1) not in (b"", stored):
        kept = shutil.copy(path, unused_beside(path))
        move = Message(
            "{path} held other marks, which are kept as {kept}.", path=str(path), kept=str(kept)
        )
    with files.replacing(path) as file:
        file.write(stored)
    return move


def write_workbook(marks: Marks, path: Path) -> None:
    """For people, so the advice is in their language."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Alignment, Font

    (columns, rows), book = _mark_rows(marks), Workbook()
    sheet = book.worksheets[0]
    for line, row in enumerate([dict(zip(columns, columns, strict=True)), *rows], 1):
        for place, name in enumerate(columns, 1):
            cell, value = sheet.cell(line, place), row.get(name)
            if isinstance(value, str) or value == math.inf:
                cell.value = ILLEGAL_CHARACTERS_RE.sub(" ", str(value))
                # openpyxl takes a text that begins with = for a formula.
                cell.data_type, cell.quotePrefix = "s", True
            else:
                cell.value = value
            cell.font = Font(bold=line == 1)
            cell.alignment = Alignment(vertical="top", wrap_text=name in ("advice", "fault"))
            sheet.column_dimensions[cell.column_letter].width = WIDTHS.get(name, 12)
    sheet.title, sheet.freeze_panes, sheet.auto_filter.ref = "marks", "B2", sheet.dimensions
    book.save(buffer := io.BytesIO())
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = WORKBOOK_STAMP
    with files.replacing(path) as file:
        file.write(buffer.getvalue())


def _mark_rows(marks: Marks) -> tuple[list[str], list[dict[str, Any]]]:
    rows: list[dict[str, Any]] = marks.to_dict()["submissions"]
    for file, row in zip(marks.files, rows, strict=True):
        if mark := marks.marks.get(file):
            row |= {name: getattr(mark, name) for name in ("error", "gap", "start_gap")}
            row |= {"causes": " ".join(mark.causes), "advice": sentences(mark.advice.splitlines())}
        elif file in marks.faults:
            row["fault"] = marks.faults[file]
    return [*(CLASS_COLUMNS if marks.students else MARK_COLUMNS)], rows


def _inert(value: object) -> object:
    """A cell in which a spreadsheet finds no formula."""
    if value is None or isinstance(value, int | float):
        return value
    return _FORMULA.sub(r"\1'", str(value))
