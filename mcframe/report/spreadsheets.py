"""A comparison's runs, or a class's marks, as CSV that a spreadsheet reads as it is meant."""

import csv
import io
import re
from pathlib import Path
from typing import Any

from mcframe._util import files
from mcframe.homework.mark import Marks
from mcframe.messages import sentences
from mcframe.messages.languages import for_programs
from mcframe.study.comparison import Comparison

MARK_COLUMNS = (
    *("file", "kind", "passed", "error", "rms_error", "gap", "start_gap", "tolerance", "causes"),
    *("unvisited", "uncertain", "advice", "fault"),
)
# Where a formula could begin. Quotes protect only the commas, and Excel may split elsewhere.
_FORMULA = re.compile(r'(^|[;|\t\r\n])(?=[ "]*[=+\-@＝＋－＠\t\r\n])')


@for_programs()
def write_csv(thing: Marks | Comparison, path: Path) -> None:
    if isinstance(thing, Marks):
        columns, rows = [*MARK_COLUMNS], _mark_rows(thing)
    else:
        columns, rows = [*dict.fromkeys(name for row in thing.rows for name in row)], thing.rows
    writer = csv.writer(buffer := io.StringIO())
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(name)) for name in columns] for row in rows)
    text = buffer.getvalue()
    # Without a byte order mark, Excel reads all but ASCII in the system's own encoding.
    with files.replacing(path) as file:
        file.write(text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace"))


def _mark_rows(marks: Marks) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = marks.to_dict()["submissions"]
    for row in rows:
        if mark := marks.marks.get(row["file"]):
            row |= {name: getattr(mark, name) for name in ("error", "gap", "start_gap")}
            said = [cause.advice for cause in mark.diagnosis] + list(mark.notes)
            row |= {"causes": " ".join(mark.causes), "advice": sentences(said)}
    return rows


def _inert(value: object) -> object:
    """A cell in which a spreadsheet finds no formula."""
    if value is None or isinstance(value, int | float):
        return value
    return _FORMULA.sub(r"\1'", str(value))
