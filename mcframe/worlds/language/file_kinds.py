"""Tells what a file is, when it is no text."""

import re

from mcframe.messages import Finding

# By their first bytes. A zip archive is told by the names in it, and the first match counts.
SIGNATURES = {
    "file-saved-run": rb"PK\x03\x04.{26}mcframe-run\.json",
    "file-study": rb"SQLite format 3\0.{52}mcfr",
    "file-database": rb"SQLite format 3\0",
    "file-spreadsheet": rb"PK\x03\x04.*(?:xl/workbook|opendocument\.spreadsheet)",
    "file-document": rb"PK\x03\x04.*(?:word/document|opendocument\.text)|\{\\rtf",
    "file-numpy": rb"\x93NUMPY|PK\x03\x04.{26}[^\0]{1,200}\.npy",
    "file-office": rb"\xd0\xcf\x11\xe0|PK\x03\x04.*ppt/presentation",
    "file-zip": rb"PK\x03\x04|PK\x05\x06",
    "file-compressed": rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
    "file-png": rb"\x89PNG",
    "file-picture": rb"\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*|BM.{4}\0{4}",
    "file-pdf": rb"%PDF-",
    "file-pickle": rb"\x80[\x02-\x05]",
    "file-data": rb"\x89HDF|MATLAB \d|PAR1",
}
# Text in UTF-16 or UTF-32 has zero bytes too, but seldom four in a row.
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]|\0{4}")
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")


def binary_kind(stored: bytes) -> Finding | None:
    """None for text, in whichever encoding."""
    for code, signature in SIGNATURES.items():
        if re.match(signature, stored, re.DOTALL):
            return Finding(code)
    head = stored[:4096]
    is_plain = b"\0" not in head and "\ufffd" not in head.decode("utf-8", "replace")[:-1]
    if is_plain or head.startswith(_WIDE_MARKS) or not _CONTROL.search(head):
        return None
    return Finding("file-binary")
