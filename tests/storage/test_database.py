import os
import random
import shutil
import signal
import sqlite3
import sys
import time
import warnings
from contextlib import closing
from pathlib import Path

import pytest

import mcframe
from tests.support import ROOT, numbers_of, process, started, wait_until

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals and limits")
STUDY = "compare frozen-lake --steps 2e6 --jobs 1"


def stored(query="SELECT seed, outcome FROM runs"):
    with closing(sqlite3.connect("a.db", timeout=60)) as connection:
        try:
            return connection.execute(query).fetchall()
        except sqlite3.OperationalError:
            return []


def numbers(done):
    return [numbers_of(run) for run in done.json["runs"]]


def test_only_what_is_missing_is_run(cli):
    def runs(flags=""):
        assert cli(f"compare w.grid --steps 999 --jobs 1 --out a.db --seeds 2 {flags}").status == 0
        return set(stored())

    Path("w.grid").write_text("step 1\nmap\n..")
    first = runs()
    assert runs() == first
    assert len((more := runs("--seeds 3")) - first) == 1
    assert len((wider := runs("--textbook --no-textbook")) - more) == 2
    Path("w.grid").write_text("step 2\nmap\n..")
    assert len((changed := runs()) - wider) == 2
    assert first < changed
    assert len({(row["problem"], row["label"]) for row in mcframe.load("a.db").table}) == 3
    assert "step 1" in stored("SELECT description FROM worlds")[0][0]


def test_a_changed_plugin_is_another_run():
    def compare(value):
        algo = mcframe.plugin.Algorithm(
            "a", lambda run: run.average(run.rollout() - 1, value), compiled=False
        )
        mcframe.compare("book-3x3", algo=algo, steps=9, seeds=1, out="a.db")
        return len(stored())

    assert [compare(value) for value in (1, 1, 2)] == [1, 1, 2]


def test_ungraded_runs_are_done_again_when_a_grade_is_wanted():
    asked = {"steps": 99, "seeds": 1, "out": "a.db"}
    assert "exact" not in mcframe.compare("book-3x3", exact=False, **asked).runs[0]
    assert "exact" in mcframe.compare("book-3x3", **asked).runs[0]


@posix
def test_kills_lose_no_finished_run(cli):
    # A batch for each short run, so that some kills land in a write.
    study = "compare frozen-lake --steps 1000001 --jobs 1 --seeds 60"
    unbroken, draw, kept = numbers(cli(f"{study} --json")), random.Random(0), set()
    for _ in range(8):
        with started(f"{study} --out a.db") as running:
            if draw.random() < 0.8:
                wait_until(
                    lambda before=kept: len(stored()) > len(before) or running.poll() is not None
                )
            time.sleep(draw.uniform(0, 0.08))
            running.kill()
        before, kept = kept, set(stored())
        assert before <= kept
    assert kept
    assert numbers(cli(f"{study} --out a.db --json")) == unbroken
    assert kept <= set(stored())


@posix
def test_ctrl_c_shows_the_runs_that_ended():
    mcframe.run("frozen-lake", steps=1)
    with started("compare frozen-lake --steps 2e6 --jobs 2 --seeds 9999 --out a.db") as running:
        wait_until(stored)
        running.send_signal(signal.SIGINT)
        out, err = running.communicate()
    assert (running.returncode, err) == (130, "")
    assert "Interrupted" in out


@posix
@pytest.mark.slow
def test_a_full_disk(cli):
    import resource

    assert cli(f"{STUDY} --seeds 2 --out a.db").status == 0
    before, room = set(stored()), os.path.getsize("a.db") + 8192  # noqa: PTH202
    full = process(
        f"{STUDY} --seeds 30 --out a.db",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (full.returncode, "Can't write a.db" in full.stderr) == (2, True)
    assert before <= set(stored())
    assert numbers(cli(f"{STUDY} --seeds 30 --out a.db --json")) == numbers(
        cli(f"{STUDY} --seeds 30 --json")
    )


@pytest.mark.slow
def test_two_commands_on_one_store(cli):
    unbroken = numbers(cli(f"{STUDY} --seeds 30 --json"))
    both = [started(f"{STUDY} --seeds 20 --seed {seed} --out a.db") for seed in (0, 10)]
    assert [(running.communicate()[1], running.returncode) for running in both] == [("", 0)] * 2
    assert numbers(cli("show a.db --json")) == unbroken


def cut(n_bytes):
    Path("a.db").write_bytes(Path("a.db").read_bytes()[:n_bytes])


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda: cut(-1), "truncated"),
        (lambda: cut(-8192), "truncated"),
        (lambda: cut(50), "truncated"),
        (lambda: stored("PRAGMA user_version = 4"), "format version 4"),
        (lambda: stored("PRAGMA application_id = 0"), "isn't an mcframe experiment"),
        (lambda: stored("PRAGMA user_version = 0"), "damaged"),
        (lambda: stored("DROP TABLE runs"), "damaged"),
        (lambda: Path("a.db").write_text("my notes"), "experiment"),
    ],
)
def test_a_bad_file_is_refused_and_left_untouched(damage, words, cli):
    command = "compare book-3x3 --steps 99 --seeds 1 --out"
    cli(command, "a.db")
    damage()
    before = Path("a.db").read_bytes()
    for done in (cli("show a.db"), cli(command, "a.db")):
        assert (done.status, words in done.err) == (2, True), done.err
    assert Path("a.db").read_bytes() == before


def test_neither_kind_overwrites_the_other(cli):
    cli("compare book-3x3 --steps 99 --seeds 1 --out a.csv")
    cli("run book-3x3 --steps 99 --out b.png")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for command in (
        "run cliff --out a.csv",
        "compare cliff --out b.png",
        "show a.csv --csv a.csv",
        "solve cliff --plot b.png",
    ):
        assert cli(command).status == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_flipped_bit_is_noticed_or_harmless():
    def contents():
        study = mcframe.load("a.db")
        return study.commands, [vars(line) for line in study._lines]

    mcframe.compare("book-3x3", algo=["es", "egreedy"], steps=300, seeds=3, jobs=1, out="a.db")
    whole, expected, draw, refused = Path("a.db").read_bytes(), contents(), random.Random(0), 0
    used = [place for place, byte in enumerate(whole) if byte]
    for bit in [*range(800), *(8 * draw.choice(used) + draw.randrange(8) for _ in range(1200))]:
        flipped = bytearray(whole)
        flipped[bit // 8] ^= 1 << bit % 8
        Path("a.db").write_bytes(flipped)
        try:
            with warnings.catch_warnings(action="error"):
                assert contents() == expected, bit
        except (mcframe.InputError, RuntimeWarning):
            refused += 1
    assert refused > 1000


def test_an_old_study_gains_a_checksum_when_it_is_extended(cli):
    shutil.copy(ROOT / "tests/promises/0.1/study.db", "a.db")
    assert cli("compare book-3x3 --steps 99 --seeds 1 --out a.db").status == 0
    assert len(mcframe.load("a.db").runs) == 5
    Path("a.db").write_bytes(Path("a.db").read_bytes().replace(b"12.138", b"13.138"))
    with pytest.warns(RuntimeWarning, match="missing or damaged"):
        mcframe.load("a.db")


def edit(statement):
    with closing(sqlite3.connect("a.db")) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("damage", "left", "named"),
    [
        ("DELETE FROM runs WHERE rowid = 4", 3, "seed 1 of"),
        ("UPDATE runs SET outcome = '{' WHERE rowid = 1", 3, "seed 0 of"),
        ("UPDATE runs SET outcome = CAST(x'ff' AS TEXT) WHERE rowid = 1", 3, "seed 0 of"),
        ("UPDATE runs SET outcome = replace(outcome, ': 1', ': 2') WHERE rowid = 2", 3, "seed 1"),
        ("DELETE FROM variants WHERE rowid = 2", 2, "variant"),
        ("UPDATE variants SET settings = '' WHERE rowid = 2", 2, "variant"),
        ("UPDATE variants SET sample = x'00'", 4, "sample"),
        ("DELETE FROM worlds", 4, "world"),
    ],
)
def test_the_sound_rows_open_and_the_rest_are_named_and_made_again(damage, left, named, cli):
    command = "compare book-3x3 --steps 99 --steps 199 --seeds 2 --jobs 1 --out a.db --json"
    whole = numbers(cli(command))
    edit(damage)
    with pytest.warns(RuntimeWarning, match=named):
        assert len(mcframe.load("a.db").runs) == left
    again = cli(command)
    assert (numbers(again), named in again.err) == (whole, True)
    with warnings.catch_warnings(action="error"):
        assert len(mcframe.load("a.db").runs) == 4


@pytest.mark.parametrize("damage", ["DELETE FROM runs", "UPDATE runs SET outcome = '{'"])
def test_the_sound_rows_of_an_older_study_open(damage):
    shutil.copy(ROOT / "tests/promises/0.2/study.db", "a.db")
    whole = len(mcframe.load("a.db").runs)
    edit(f"{damage} WHERE rowid = 2")
    with pytest.warns(RuntimeWarning, match="missing or damaged"):
        assert len(mcframe.load("a.db").runs) == whole - 1


def test_a_stray_setting_in_a_study_without_checksums_is_damage(cli):
    shutil.copy(ROOT / "tests/promises/0.1/study.db", "a.db")
    edit("UPDATE variants SET settings = json_set(settings, '$.x', json('{}')) WHERE rowid = 1")
    shown = cli("show a.db")
    assert "damaged" in shown.err


@pytest.mark.parametrize(("lock", "can_show"), [("EXCLUSIVE", False), ("IMMEDIATE", True)])
def test_a_locked_study_says_so(lock, can_show, cli, monkeypatch):
    monkeypatch.setattr("mcframe.storage.database.OPENING_SECONDS", 0.05)
    command = "compare book-3x3 --steps 99 --seeds 1 --out a.db"
    cli(command)
    with closing(sqlite3.connect("a.db", isolation_level=None)) as other:
        other.execute(f"BEGIN {lock}")
        shown, extended = cli("show a.db"), cli(command)
    assert (extended.status, "a.db is locked" in extended.err) == (2, True)
    assert (shown.status, "a.db is locked" in shown.err) == ((0, False) if can_show else (2, True))


def test_a_read_only_study_is_shown_but_not_extended(cli):
    cli("compare book-3x3 --steps 99 --seeds 1 --out a.db")
    (path := Path("a.db")).chmod(0o444)
    before = path.read_bytes(), path.stat().st_mode
    done = cli("compare book-3x3 --steps 99 --seeds 2 --out a.db")
    assert (done.status, "read-only" in done.err) == (2, True)
    assert len(cli("show a.db --json").json["runs"]) == 1
    assert (path.read_bytes(), path.stat().st_mode) == before
