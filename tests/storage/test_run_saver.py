import stat
from pathlib import Path

import pytest

import mcframe
from mcframe.learn.driver import Watcher
from mcframe.storage import run_saver

QUICK = "run book-3x3 --interpret --steps 300"


def seeds():
    return {path.name: mcframe.load(path).settings["seed"] for path in Path().iterdir()}


def test_an_older_run_is_kept_and_named(cli):
    for seed in (1, 2, 3):
        last = cli(f"{QUICK} --out a.run --json --seed {seed}")
    assert seeds() == {"a.run": 3, "a.kept-1.run": 1, "a.kept-2.run": 2}
    assert last.json["notes"][-1] == "a.run held another run, which is kept as a.kept-2.run."
    assert "a.kept-2.run" in last.err


def test_resuming_keeps_only_another_run(cli):
    cli(f"{QUICK} --out a.run --seed 1")
    cli(f"{QUICK} --out b.run --seed 2")
    assert cli("run --resume a.run --out ./a.run").err == ""
    assert "b.kept-1.run" in cli("run --resume a.run --out b.run").err
    assert seeds() == {"a.run": 1, "b.run": 1, "b.kept-1.run": 2}


def test_two_runs_at_once_both_end_up_whole(monkeypatch):
    asked = {"steps": 300, "interpret": True, "out": "a.run"}

    def meanwhile(self):
        monkeypatch.setattr(Watcher, "solving", lambda self: None)
        mcframe.run("book-3x3", seed=2, **asked)

    monkeypatch.setattr(Watcher, "solving", meanwhile)
    first = mcframe.run("book-3x3", seed=1, **asked)
    assert seeds() == {"a.run": 2, "a.kept-1.run": 1}
    assert first.notes[-1] == "Another run has taken a.run, so this one is saved as a.kept-1.run."
    assert mcframe.load("a.kept-1.run").exact.gap == first.exact.gap


@pytest.mark.parametrize("flag", ["--out a.run", "--plot a.png"])
def test_a_read_only_file_is_refused_and_modes_are_kept(flag, cli):
    cli(f"{QUICK} {flag}")
    (path := Path(flag.split()[1])).chmod(0o444)
    before, refused = run_saver.version_of(path), cli(f"{QUICK} {flag}")
    assert (refused.status, refused.err) == (2, f"{path} is read-only, and is left as it is.\n")
    assert run_saver.version_of(path) == before
    path.chmod(0o640)
    assert cli(f"{QUICK} {flag}").status == 0
    assert run_saver.version_of(path) != before
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
