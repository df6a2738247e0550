"""Rows as CSV, in which text stays text."""

import csv
import io
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from mcframe._util import files

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", "＝", "＋", "－", "＠")


def write_rows(columns: list[str], rows: Iterable[Mapping[str, Any]], path: Path) -> None:
    writer = csv.writer(text := io.StringIO())
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(row.get(name)) for name in columns] for row in rows)
    with files.replacing(path) as file:
        file.write(text.getvalue().encode("utf-8", "backslashreplace"))


def _inert(value: object) -> object:
    """Text that a spreadsheet won't take for a formula."""
    is_risky = isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{value}" if is_risky else value
