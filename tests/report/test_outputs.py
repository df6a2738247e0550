"""The files that commands write: what is in them, and what they never replace."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest

import mcframe

STUDY = "--steps 9 --seeds 1 --jobs 1 --interpret"
WORLD = "tile G reward 1 terminal\nmap\nSG"


def cells(caption):
    page = Path("a.html").read_text("utf-8")
    table = re.search(f"(?s)<caption>{caption}</caption>(.*?)</table>", page)[1]
    return re.findall("<td[^>]*>(.*?)</td>", table)


def test_the_pages_of_solve_and_evaluate_have_the_values(cli):
    assert cli("solve book-3x3 --html a.html").status == 0
    assert cells("Values")[:3] == ["7.29", "8.10", "8.00"]
    assert cells("Best actions")[-1] == "○"
    Path("line").write_text("actions right\ngamma 0.5\ntile G reward 8 terminal\nmap\nS.G")
    assert cli("evaluate line uniform --html a.html").status == 0
    assert cells("Exact values") == ["4.00", "8.00", "0.00"]


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("check student", "→ class2"),
        ("solve gambler --sweep goal=4,6", "Value at the start"),
        ("figure 5.3", "5 of 5 printed values match."),
    ],
)
def test_a_page_has_the_terminals_words_and_a_picture(command, shown, cli):
    assert shown in cli(f"{command} --html a.html").out
    page = Path("a.html").read_text("utf-8")
    assert (shown in page, page.count("<img "), "<script" in page) == (True, 1, False)


@pytest.mark.parametrize(
    ("command", "file", "text"),
    [
        (f"compare w {STUDY} --evaluate p.csv --csv p.csv", "p.csv", "state,action\ns1,right"),
        (f"compare track:t.csv {STUDY} --csv t.csv", "t.csv", "S..F"),
        ("grade w --csv ann.csv bob.csv", "ann.csv", "1,0"),
        ("solve w.svg --plot w.svg", "w.svg", WORLD),
        ("check w.html --html w.html", "w.html", WORLD),
        ("solve w --html index.html", "index.html", "<!doctype html><title>Mine</title>"),
        ("run w --steps 9 --out w", "w", WORLD),
        (f"compare w {STUDY} --out w", "w", WORLD),
        ("figure 5.3", "figure-5.3.policy", "mine"),
    ],
)
def test_no_output_replaces_a_file_of_the_users(command, file, text, cli):
    Path("w").write_text(WORLD)
    Path(file).write_text(text)
    done = cli(command)
    assert (done.status, file in done.err, Path(file).read_text()) == (2, True, text)


def test_an_output_replaces_an_earlier_one(cli):
    for world in ("cliff", "windy"):
        assert cli(f"compare {world} {STUDY} --csv a.csv --html a.html --plot a.svg").status == 0
    assert "windy" in Path("a.csv").read_text("utf-8")


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_spreadsheet_finds_chinese_and_no_formula(separator, cli):
    names = ["张三.npy", "x;=1+1;.npy", "y; @A1.npy", "=2.npy"]
    for name in names:
        np.save(name, mcframe.solve("book-3x3").q)
    assert cli("grade book-3x3 --csv m.csv", *names).status == 0
    mark, *lines = Path("m.csv").read_text("utf-8").splitlines()
    rows = [*csv.reader(lines, delimiter=separator)]
    assert mark.startswith("\ufefffile,")
    assert any(row[0].startswith("张三") for row in rows)
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+@"))]
