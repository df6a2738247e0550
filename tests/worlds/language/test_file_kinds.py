import gzip
import pickle
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mcframe
from tests.support import ROOT

KEPT = ROOT / "tests" / "promises" / "0.1"


def archive(*names):
    def write(file):
        with zipfile.ZipFile(file, "w") as made:
            for name in names:
                made.writestr(name, "<x/>")

    return write


def database(file):
    with closing(sqlite3.connect(file.name)) as connection:
        connection.execute("CREATE TABLE t (x)")


def picture(kind):
    return lambda file: Image.new("RGB", (4, 4)).save(file, kind)


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (picture("png"), "a PNG image"),
        *((picture(kind), "an image") for kind in ("jpeg", "gif", "bmp", "tiff")),
        (picture("pdf"), "a PDF"),
        (lambda file: file.write(b"%PDF-1.4\n1 0 obj\n"), "a PDF"),
        (lambda file: file.write(b"\x89PNG" + bytes(2**25)), "a PNG image"),
        (archive("a.txt"), "a zip archive"),
        (archive("[Content_Types].xml", "xl/workbook.xml"), "a spreadsheet"),
        (archive("[Content_Types].xml", "word/document.xml"), "a word processor's"),
        (lambda file: file.write(rb"{\rtf1\ansi map}"), "a word processor's"),
        (lambda file: np.save(file, np.eye(2)), "a file of NumPy"),
        (lambda file: np.savez_compressed(file, x=np.eye(2)), "a file of NumPy"),
        (lambda file: pickle.dump({}, file), "a Python pickle"),
        (lambda file: file.write(gzip.compress(b"map\n.")), "a compressed"),
        (database, "an SQLite database"),
        (lambda file: shutil.copy(KEPT / "study.db", file.name), "a stored study"),
        (lambda file: shutil.copy(KEPT / "model.run", file.name), "a saved run"),
    ],
)
def test_a_binary_file_is_told_what_it_is(write, words):
    with Path("f").open("wb") as file:
        write(file)
    with pytest.raises(mcframe.InputError, match=f"^f is {words}") as caught:
        mcframe.load_world(Path("f"))
    assert "UTF-8" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32", "gb18030", "big5", "shift_jis"])
def test_text_in_another_encoding_is_still_text(encoding):
    Path("f").write_text("# 世界、上下\nmap\n..\n", encoding=encoding)
    with pytest.raises(mcframe.InputError, match="Save it again as UTF-8"):
        mcframe.load_world("f")
