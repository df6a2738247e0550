"""Tells what a file is, when it is no text."""

import re

from mcframe.messages import Message, translatable

# By their first bytes. A zip archive is told by the names in it, and the first match counts.
SIGNATURES = {
    translatable("a saved run"): rb"PK\x03\x04.{26}mcframe-run\.json",
    translatable("a stored study"): rb"SQLite format 3\0.{52}mcfr",
    translatable("an SQLite database"): rb"SQLite format 3\0",
    translatable(
        "a spreadsheet, as Excel saves them"
    ): rb"PK\x03\x04.*(?:xl/workbook|opendocument\.spreadsheet)",
    translatable(
        "a word processor's document, as Word saves them"
    ): rb"PK\x03\x04.*(?:word/document|opendocument\.text)|\{\\rtf",
    translatable("a file of NumPy arrays"): rb"\x93NUMPY|PK\x03\x04.{26}[^\0]{1,200}\.npy",
    translatable("a Microsoft Office file"): rb"\xd0\xcf\x11\xe0|PK\x03\x04.*ppt/presentation",
    translatable("a zip archive"): rb"PK\x03\x04|PK\x05\x06",
    translatable(
        "a compressed archive"
    ): rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
    translatable("a PNG image"): rb"\x89PNG",
    translatable("an image"): rb"\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*|BM.{4}\0{4}",
    translatable("a PDF document"): rb"%PDF-",
    translatable("a Python pickle"): rb"\x80[\x02-\x05]",
    translatable("a binary data file (HDF5, MATLAB or Parquet)"): rb"\x89HDF|MATLAB \d|PAR1",
}
OURS = list(SIGNATURES)[:2]
# Text in UTF-16 or UTF-32 has zero bytes too, but seldom four in a row.
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]|\0{4}")
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")


def binary_kind(stored: bytes) -> Message | None:
    """None for text, in whichever encoding."""
    for code, signature in SIGNATURES.items():
        if re.match(signature, stored, re.DOTALL):
            return Message(code)
    head = stored[:4096]
    is_plain = b"\0" not in head and "\ufffd" not in head.decode("utf-8", "replace")[:-1]
    if is_plain or head.startswith(_WIDE_MARKS) or not _CONTROL.search(head):
        return None
    return Message("a binary file")
