"""Tells what a file is, when it is no text."""

import re

from mcframe.messages import Message, translatable

SAVED_RUN = translatable("a saved run")
SPREADSHEET = translatable("a spreadsheet, as Excel saves them")
ARRAYS = translatable("a file of NumPy arrays")
PICKLE = translatable("a Python pickle")
PARQUET = translatable("a Parquet file")
# By their first bytes. A zip archive is told by the names in it, and the first match counts.
SIGNATURES = {
    SAVED_RUN: rb"PK\x03\x04.{26}mcframe-run\.json",
    translatable("a stored study"): rb"SQLite format 3\0.{52}mcfr",
    translatable("an SQLite database"): rb"SQLite format 3\0",
    SPREADSHEET: rb"PK\x03\x04.*(?:xl/workbook|opendocument\.spreadsheet)",
    translatable(
        "a word processor's document, as Word saves them"
    ): rb"PK\x03\x04.*(?:word/document|opendocument\.text)|\{\\rtf",
    ARRAYS: rb"\x93NUMPY|PK\x03\x04.{26}[^\0]{1,200}\.npy",
    translatable("a Microsoft Office file"): rb"\xd0\xcf\x11\xe0|PK\x03\x04.*ppt/presentation",
    translatable("a zip archive"): rb"PK\x03\x04|PK\x05\x06",
    translatable(
        "a compressed archive"
    ): rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd",
    translatable("a PNG image"): rb"\x89PNG",
    translatable("an image"): rb"\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP|II\*\0|MM\0\*|BM.{4}\0{4}",
    translatable("a PDF document"): rb"%PDF-",
    PICKLE: rb"\x80[\x02-\x05]",
    PARQUET: rb"PAR1\x15",
    translatable("a binary data file (HDF5 or MATLAB)"): rb"\x89HDF|MATLAB \d",
}
OURS = list(SIGNATURES)[:2]


def binary_kind(stored: bytes) -> Message | None:
    """None for text, and for any kind that isn't listed."""
    for kind, signature in SIGNATURES.items():
        if re.match(signature, stored, re.DOTALL):
            return Message(kind)
    return None
