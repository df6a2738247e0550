import csv
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import mcframe
from benchmarks.games import Grid
from benchmarks.students import Script, Style
from tests.support import process


def rows_of(folder):
    text = (folder / "my.world").read_text("utf-8")
    return tuple(line.replace(" ", "") for line in text.split("map\n")[1].strip().split("\n")[:-1])


def assigned(world, roster):
    Path("roster.csv").write_text(roster, "utf-8")
    return mcframe.assign(world, "roster.csv", "class")


def test_each_map_is_another_with_the_same_tiles_and_about_the_same_route():
    folders = assigned("cliff", "".join(f"student-{n}\n" for n in range(6)))
    maps = [*map(rows_of, folders)]
    assert len(set(maps)) == 6
    for rows, folder in zip(maps, folders, strict=True):
        assert sorted("".join(rows)) == sorted("." * 36 + "SG" + "C" * 10)
        # Each step costs 1, and the original's best route has 13.
        world = mcframe.load_world(folder / "my.world")
        assert -15 <= mcframe.solve(world).values @ world.model.start <= -11


@pytest.mark.parametrize(
    ("roster", "folders"),
    [
        ("student-1\n\nstudent-2\n", ["student-1", "student-2"]),
        ("\ufeffID;Name\r\n7;student 1\r\n", ["student_1_7"]),
        ("Class of spring\n\nFirst name,Last name\nstudent,one\n", ["student_one"]),
        ("学号,姓名\n01,学生一\n", ["学生一_01"]),
        ("name\n../x\nX\nCON\n-a\n", ["x", "X_2", "CON_", "a"]),
    ],
)
def test_rosters(roster, folders):
    assert [folder.name for folder in assigned("book-3x3", roster)] == folders


@pytest.mark.parametrize(
    ("world", "roster", "words"),
    [
        ("book-3x3", "a,b\nc,d\n", "headed `name`"),
        ("book-3x3", "name\n", "needs from 1"),
        ("student", "student-1\n", "no map"),
        ("tile G reward 1\nmap\n.G", "a\nb\n", "larger world"),
    ],
)
def test_refusals_make_nothing(world, roster, words):
    with pytest.raises(mcframe.InputError, match=words):
        assigned(world, roster)
    assert not Path("class").exists()


def test_a_class_is_never_written_over():
    assigned("book-3x3", "student-1\n")
    key = Path("class/key.json").read_bytes()
    with pytest.raises(mcframe.InputError, match="left as it is"):
        assigned("book-5x5", "student-2\n")
    assert Path("class/key.json").read_bytes() == key


def test_a_class_is_marked(cli):
    Path("roster.csv").write_text("name\nright\nbug\ncopy\nalone\nbroken\n=1+1\n")
    assert cli("assign book-3x3 roster.csv class").status == 0
    for name, bug in (("right", ""), ("bug", "sums"), ("alone", "")):
        folder = Path("class", name)
        script = Script(Grid("", rows_of(folder), {"X": -1, "T": 1}), Style(episodes=200), bug)
        np.save(folder / "q.npy", [script.q[state] for state in script.game.states])
        if name != "alone":
            mcframe.write_log(folder / "episodes.csv", script.episodes, ended=False)
    # The copied world file counts for nothing, since worlds come from the key.
    shutil.copytree("class/right", "class/copy", dirs_exist_ok=True)
    Path("class/broken/q.csv").write_text("1,2\n")
    for other in ("right/notes.txt", "right/curve.csv", "right/mc.py"):
        Path("class", other).write_text("raise SystemExit\n")
    assert cli("grade --class class --csv m.csv --xlsx m.xlsx --strict").status == 1
    rows = [*csv.DictReader(Path("m.csv").read_text("utf-8-sig").splitlines())]
    assert [(row["name"], row["outcome"], row["causes"]) for row in rows] == [
        ("right", "right", ""),
        ("bug", "wrong", "sums"),
        ("copy", "wrong", "wrong-step"),
        ("alone", "undecided", ""),
        ("broken", "unreadable", ""),
        ("'=1+1", "missing", ""),
    ]
    sheet = openpyxl.load_workbook("m.xlsx").active
    assert (sheet["A7"].value, sheet["A7"].data_type) == ("=1+1", "s")
    assert "Divide each" in sheet["E3"].value
    assert mcframe.grade_class("class").n_passed == 1
    Path("class/1_1/all.zip").write_bytes(b"PK")
    np.save("class/alone/q.npy", mcframe.solve("class/alone/my.world").q)
    Path("m.csv").write_bytes(edited := Path("m.csv").read_bytes().replace(b"wrong", b"right"))
    again = cli("grade --class class --csv m.csv --json").json["submissions"]
    assert (again[3]["outcome"], again[5]["outcome"]) == ("undecided", "unreadable")
    assert Path("m.kept-1.csv").read_bytes() == edited
    [mark] = mcframe.grade("class/bug/my.world", ["class/bug/q.npy", "class/bug/episodes.csv"])
    assert mark.causes == ["sums"]
    assert "mcframe assign" in cli("grade --class .").err


def test_a_name_that_the_system_cannot_spell_is_refused():
    Path("roster.csv").write_text("学生一\n", "utf-8")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = process("assign book-3x3 roster.csv class", env=ascii_only)
    assert (done.returncode, done.stderr[:17]) == (2, "Can't write class")
