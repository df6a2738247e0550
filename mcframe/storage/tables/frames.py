"""From a file to rows and columns: CSV in any dialect, .xlsx, Parquet or JSON lines."""

import csv
import io
import re
import statistics
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mcframe._util.errors import Refusal, reason_of
from mcframe._util.npy import DAMAGED, NO_PICKLES, TOO_LARGE
from mcframe.messages import translatable
from mcframe.worlds.language.file_kinds import PARQUET, PICKLE, SPREADSHEET, binary_kind

Frame = Any
"""A pandas DataFrame. pandas takes long to import, so only the functions that need it do."""
Rows = dict[int, list[str]]
"""The cells of each line that isn't empty, by the line's number."""

SAMPLE_BYTES = 2**16
SPACES = " "
MISSING = ["", "nan", "NaN"]
NO_TABLE = translatable("It holds no table of numbers or actions.")
NOT_UTF8 = translatable("It isn't UTF-8 text. Save it as CSV UTF-8.")
OTHER_KIND = translatable("It is {kind}. Save the table as CSV, .xlsx or JSON.")

_SEP_LINE = re.compile(r'\A"?sep=(.)"?.*')
_RULE = re.compile(r"[-:]*-{6}[-:]*")
_BRACKETED = re.compile(r'"[^"]*"|\((?:[^()"\n]|\([^()"\n]*\))*\)')
_COMMA_NUMBER = re.compile(r"[-−+]?\d[\d.,]*,\d+(\.\d+)?([eE][-+]?\d+)?%?")
_THOUSANDS = re.compile(r"[-−+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_POINT_NUMBER = re.compile(r"[-−+]?[\d,]*\.\d+([eE][-+]?\d+)?")


def read_frame(path: Path, most_bytes: int) -> Frame:
    """A table with a line of headings. No cell is touched in Python, but for a spreadsheet's.

    `frame.attrs["first_line"]` is the line of the file that holds its first row.
    """
    import pandas as pd

    with reading():
        head = read_bytes(path, SAMPLE_BYTES)
        if path.stat().st_size > most_bytes:
            raise Refusal(TOO_LARGE, most=most_bytes)
        kind, first_line = kind_of(path, head), 1
        if kind == PARQUET:
            frame = _read_parquet(path, most_bytes)
        elif kind == SPREADSHEET:
            first_line = _heading_line(read_spreadsheet(path, most_bytes, 100)) + 1
            frame = pd.read_excel(
                path, skiprows=first_line - 2, keep_default_na=False, na_values=MISSING
            )
        elif kind:
            raise Refusal(OTHER_KIND, kind=binary_kind(head))
        elif json := re.match(rb"(?:\xef\xbb\xbf)?\s*(\[\s*)?\{", head):
            frame = _read_json(path, is_list=bool(json[1]))
        else:
            frame, first_line = _read_csv(path, head)
    frame.columns = [str(name).strip() for name in frame.columns]
    frame.attrs["first_line"] = first_line
    return frame


def _read_csv(path: Path, head: bytes) -> tuple[Frame, int]:
    import pandas as pd

    whole_lines = head.splitlines(keepends=True)[: -1 if len(head) == SAMPLE_BYTES else None]
    text = b"".join(whole_lines).decode("utf-8-sig")
    rows = split_rows(text, separator := separator_of(text))
    line = _heading_line(rows)
    cells = [cell for number, row in rows.items() if number > line for cell in row]
    decimal, thousands = number_marks(cells, separator)
    frame = pd.read_csv(
        path,
        sep=r"\s+" if separator == SPACES else separator,
        skiprows=line - 1,
        decimal=decimal,
        thousands=thousands,
        encoding="utf-8-sig",
        compression=None,
        index_col=False,
        skipinitialspace=True,
        keep_default_na=False,
        na_values=MISSING,
        float_precision="round_trip",
    )
    # pandas types a long file piece by piece, so a column can come back as both 1 and "1".
    for name in frame.columns[frame.dtypes == "object"]:
        if pd.api.types.infer_dtype(frame[name]).startswith("mixed"):
            frame[name] = frame[name].astype(str).where(frame[name].notna())
    return frame, line + 1


def _read_json(path: Path, is_list: bool) -> Frame:
    import pandas as pd

    options = {
        "dtype": False,
        "convert_dates": False,
        "precise_float": True,
        "encoding": "utf-8-sig",
    }
    if is_list:
        return pd.read_json(path, **options)
    # In one piece, the lines would take many times their size in memory.
    with pd.read_json(path, lines=True, chunksize=50_000, **options) as pieces:
        return pd.concat(pieces, ignore_index=True)


def _read_parquet(path: Path, most_bytes: int) -> Frame:
    from pyarrow import default_memory_pool, parquet

    with parquet.ParquetFile(path) as file:
        if 4 * file.metadata.num_rows * file.metadata.num_columns > most_bytes:
            raise Refusal(TOO_LARGE, most=most_bytes)
        frame = file.read().to_pandas()
    default_memory_pool().release_unused()
    return frame.reset_index() if any(frame.index.names) else frame


def _heading_line(rows: Rows) -> int:
    """The first that has about as many cells as most do. Those above it are titles."""
    width = statistics.mode([len(row) for row in rows.values()][::-1] or [0])
    for line, row in rows.items():
        if len(row) in (width - 1, width) and sum(map(bool, row)) >= min(2, width):
            return line
    raise Refusal(NO_TABLE)


def read_spreadsheet(path: Path, most_bytes: int, most_rows: int | None = None) -> Rows:
    """The first sheet, as text."""
    import pandas as pd

    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > most_bytes:
            raise Refusal(TOO_LARGE, most=most_bytes)
    options = {"header": None, "dtype": str, "na_filter": False, "nrows": most_rows}
    cells = pd.read_excel(path, engine="openpyxl", **options).to_numpy().tolist()
    return {line: [str(cell).strip() for cell in row] for line, row in enumerate(cells, 1)}


def separator_of(text: str) -> str:
    """The one that Excel's `sep=` line states, or else the first that most lines have."""
    if stated := _SEP_LINE.match(text):
        return stated[1]
    # The commas in `(1, 2)` and in `0,5 1,5` part no cells.
    sample = _BRACKETED.sub("", text[:SAMPLE_BYTES])
    sample = re.sub(r"(?m)^ *(-?\d+(,\d+)? +)+-?\d+,\d+( +-?\d+(,\d+)?)* *\r?$", "0", sample)
    lines = [line for line in sample.splitlines() if line.strip()][-200:]
    common = (mark for mark in "\t;,|" if 2 * sum(mark in line for line in lines) >= len(lines))
    return next(common, SPACES)


def split_rows(text: str, separator: str) -> Rows:
    """Lines may differ in length here. A tuple in brackets is one cell."""
    text = _BRACKETED.sub(lambda found: '"' + found[0].strip('"') + '"', _SEP_LINE.sub("", text))
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    with reading():
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    # Markdown draws a rule under its headings.
    return {
        n: row for n, row in rows if row not in ([], [""]) and not _RULE.fullmatch("".join(row))
    }


def rectangle(rows: Rows, width: int | None = None) -> list[list[str]]:
    """Each row must have `width` cells, which by default is what most rows have."""
    width = width or statistics.mode([len(row) for row in rows.values()] or [0])
    for line, row in rows.items():
        if any(row) and (len(row) < width or any(row[width:])):
            raise Refusal(
                "Line {line:,} has {found:cell|cells}, and the other rows have {width:,}.",
                line=line,
                found=len(row),
                width=width,
            )
    return [(row + [""] * width)[:width] for row in rows.values()]


def number_marks(cells: Iterable[str], separator: str) -> tuple[str, str | None]:
    """The decimal mark and the thousands mark that these cells use."""
    cells = set(cells)
    commas = sorted(cell for cell in cells if _COMMA_NUMBER.fullmatch(cell))
    if not commas:
        return ".", None
    has_points = any(map(_POINT_NUMBER.fullmatch, cells))
    if not all(map(_THOUSANDS.fullmatch, commas)):
        if any("." in cell for cell in commas):
            return ",", "."
        return "." if has_points else ",", None
    if has_points or separator == "," or any(cell.count(",") > 1 for cell in commas):
        return ".", ","
    raise Refusal(
        "The comma in `{number}` could mark thousands or decimals. Save the numbers with a "
        "decimal point, and with no mark for thousands.",
        number=commas[0],
    )


def with_points(rows: list[list[str]], separator: str) -> list[list[str]]:
    """With each number that has a comma written as Python reads it."""
    decimal, thousands = number_marks((cell for row in rows for cell in row), separator)
    marks = str.maketrans({decimal: "."} | ({thousands: ""} if thousands else {}))
    return [[c.translate(marks) if _COMMA_NUMBER.fullmatch(c) else c for c in row] for row in rows]


def read_bytes(path: Path, size: int) -> bytes:
    if path.exists() and not path.is_file():
        raise Refusal("It is a folder or a device, not a file.")
    with path.open("rb") as file:
        return file.read(size)


def kind_of(path: Path, head: bytes) -> str | None:
    """One of the kinds in `file_kinds`, or None for text."""
    kind = found.template if (found := binary_kind(head)) else None
    if kind == PICKLE or path.suffix.lower() in (".pkl", ".pickle"):
        raise Refusal(NO_PICKLES)
    # A workbook's own name may come late in its archive.
    return SPREADSHEET if head[:2] == b"PK" and path.suffix.lower() == ".xlsx" else kind


@contextmanager
def reading() -> Iterator[None]:
    """Turns what a library raises for a bad file into a refusal. They raise errors of any type."""
    try:
        with warnings.catch_warnings(action="ignore"):
            warnings.filterwarnings("error", "Length of header")
            yield
    except Refusal:
        raise
    except UnicodeDecodeError:
        raise Refusal(NOT_UTF8) from None
    except Exception as error:
        if isinstance(error, OSError) and error.strerror:
            raise Refusal("It can't be opened: {cause}.", cause=reason_of(error)) from None
        raise Refusal(DAMAGED, cause=str(error).strip().rstrip(".")) from None
