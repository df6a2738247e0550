"""Which files a picture, a page or a table may be written to. Checked before the work is done.

An output only replaces an earlier output of its own kind. No command reads one of those, so this
keeps every input safe, also a file that only a world source or a study's file names.
"""

import re
import zipfile
from contextlib import suppress
from pathlib import Path

from mcframe._util import files
from mcframe._util.errors import Refusal
from mcframe.storage.database import is_database
from mcframe.storage.run_file import is_saved_run

STILLS = (".png", ".svg", ".pdf")
WORKBOOK_STAMP = b"mcframe"
_PAGE = rb"(?s)<!doctype html>.*(mcframe</title>|name=\"generator\" content=\"mcframe)"
# How each kind of output begins. Any picture may be replaced, but only our own pages and tables.
BEGINNINGS = {
    ".png": rb"\x89PNG",
    ".gif": rb"GIF8",
    ".pdf": rb"%PDF",
    ".svg": rb"(?s)\s*<(svg|.*<svg)",
    ".html": _PAGE,
    ".htm": _PAGE,
    ".csv": rb"(\xef\xbb\xbf)?(problem,label,.*\bseed\b|file,kind,passed,error,rms_error,|"
    rb"name,number,outcome,causes,|\r\n\Z)",
}


def check_picture(path: Path, can_move: bool = False) -> None:
    if path.suffix.lower() == ".gif" and not can_move:
        raise Refusal("A .gif shows a run's policy evolving. Use {suffixes} here.", suffixes=STILLS)
    check_output(path, (*STILLS, ".gif") if can_move else STILLS)


def check_output(path: Path, suffixes: tuple[str, ...]) -> None:
    files.check_suffix(path, suffixes)
    files.check_destination(path)
    if is_saved_run(path) or is_database(path):
        raise Refusal(
            "{path} holds saved results, and is left as it is. Choose another name.", path=str(path)
        )
    if path.exists() and path.stat().st_size and not is_own_output(path):
        raise not_ours(path)


def is_own_output(path: Path) -> bool:
    if path.suffix.lower() == ".xlsx":
        # A spreadsheet program drops the archive's comment, so a teacher's edits are safe.
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return archive.comment == WORKBOOK_STAMP
    beginning = BEGINNINGS.get(path.suffix.lower())
    return bool(beginning and re.match(beginning, files.head(path, 8000)))


def not_ours(path: Path) -> Refusal:
    return Refusal(
        "{path} exists, and isn't an earlier output of this kind or was edited since, so it is "
        "left as it is. Choose another name, or delete it first.",
        path=str(path),
    )
