from pathlib import Path

import pandas as pd
import pytest

from mcframe import InputError
from mcframe.storage.tables.frames import read_frame

LOG = pd.DataFrame(
    {"state": ["NA", "a, b", "低"], "step": [0, 1, 2], "reward": [0.1 + 0.2, -1, 2e3]}
)


def read(content):
    Path("log").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_frame(Path("log"), 2**24)


@pytest.mark.parametrize(
    ("text", "first_line"),
    [
        (LOG.to_csv(index=False), 2),
        ("\ufeff" + LOG.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"), 2),
        ("sep=|\n" + LOG.to_csv(index=False, sep="|"), 3),
        ("Run 3\t\t\n\n" + LOG.to_csv(index=False, sep="\t"), 4),
        (LOG.to_csv(index=False, sep=" "), 2),
        (LOG.to_csv(index=False).replace("2000.0", '"2,000"'), 2),
    ],
)
def test_dialects(text, first_line):
    frame = read(text)
    assert (frame.to_dict(), frame.attrs["first_line"]) == (LOG.to_dict(), first_line)


def test_other_formats():
    LOG.to_excel("log.xlsx", index=False, startrow=2)
    LOG.set_index("state").to_parquet("log.parquet")
    LOG.to_json("log.jsonl", orient="records", lines=True)
    for name in ("log.xlsx", "log.parquet", "log.jsonl"):
        pd.testing.assert_frame_equal(read_frame(Path(name), 2**20), LOG)


def test_a_column_has_one_type_however_long_the_file():
    assert set(read("state,reward\n" + "1,0\n" * 300_000 + "end,0\n").state) == {"1", "end"}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "no table"),
        ("a,b\n1,2\n1,2,3\n1,2\n", "line 3"),
        ("a,b\n低,1\n".encode("gbk"), "UTF-8"),
        (b"\x89PNG\r\n", "a PNG image"),
        (b"PAR1\x15", "damaged"),
    ],
)
def test_refusals(content, words):
    with pytest.raises(InputError, match=words):
        read(content)
