import io
import json
import random
import signal
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import mcframe
from mcframe.learn.driver import Watcher
from tests.support import gambler, numbers_of, started, strict_json, wait_until

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX signals")


def interrupted(monkeypatch, world, **settings):
    """Saves a run to `a.run`, and presses Ctrl-C a third of the way in."""

    def press(self, learner):
        if learner.clock.progress() > 0.3:
            signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(mcframe.Interrupted) as caught:  # noqa: PT012
        patch.setattr(Watcher, "learning", press)
        mcframe.run(world, out="a.run", **settings)
    return caught.value.result


def rewritten(changes):
    with zipfile.ZipFile("a.run") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile("a.run", "w") as archive:
        for name, stored in members.items():
            archive.writestr(name, changes[name](stored) if name in changes else stored)


@pytest.mark.parametrize(
    ("world", "settings"),
    [
        ("frozen-lake", {"algo": "egreedy", "policy": "decay", "visit": "every", "start": "s2,a1"}),
        ("russell-4x3", {"algo": "basic", "iterations": 9, "textbook": True}),
        ("book-3x3", {"visit": "first", "average": "fresh", "initial_policy": "^v>\n>vv\n>>o"}),
        (gambler(10), {"algo": "sarsa", "alpha": 0.3}),
        ("gym:Blackjack-v1", {"algo": "egreedy", "steps": 1500, "changes": "played = true"}),
    ],
    ids=["decay", "basic", "fresh", "model", "played"],
)
def test_a_resumed_run_equals_an_unbroken_one(world, settings, monkeypatch):
    settings = {"steps": 20_000, **settings}
    unbroken, part = mcframe.run(world, **settings), interrupted(monkeypatch, world, **settings)
    assert 0 < part.steps < unbroken.steps
    assert mcframe.load("a.run").to_dict() == part.to_dict()
    resumed = mcframe.resume("a.run")
    assert (numbers_of(resumed), resumed.settings) == (numbers_of(unbroken), unbroken.settings)
    assert [shot.steps for shot in resumed.history] == [shot.steps for shot in unbroken.history]
    assert numbers_of(mcframe.resume("a.run")) == numbers_of(unbroken)


@posix
def test_ctrl_c_shows_what_was_learned():
    mcframe.run("book-3x3", steps=1)
    with started("run book-5x5 --steps 1e12 --json --out a.run") as running:
        wait_until(Path("a.run").exists)
        running.send_signal(signal.SIGINT)
        out, err = running.communicate()
    assert (running.returncode, err) == (130, "")
    assert strict_json(out)["stopped"] == "interrupted"


@posix
@pytest.mark.slow
def test_a_killed_run_goes_on_to_the_same_numbers(cli):
    command = "run frozen-lake --steps 3e8"
    unbroken = cli(f"{command} --json").json
    for _ in range(2):
        before = mcframe.load("a.run").steps if Path("a.run").exists() else 0
        with started("run --resume a.run" if before else f"{command} --out a.run") as running:
            wait_until(lambda n=before: Path("a.run").exists() and mcframe.load("a.run").steps > n)
            running.kill()
        assert running.returncode == -signal.SIGKILL
        assert before < mcframe.load("a.run").steps < unbroken["steps"]
    assert numbers_of(cli("run --resume a.run --json").json) == numbers_of(unbroken)


def test_a_saved_run_is_a_policy_and_plain_arrays():
    result = mcframe.run("book-3x3", steps=500, out="a.run")
    assert np.array_equal(mcframe.evaluate("book-3x3", "a.run").policy, result.policy)
    with np.load("a.run", allow_pickle=False) as arrays:
        assert np.array_equal(arrays["history/q"][-1], result.q)


def test_a_full_disk_leaves_the_older_file(monkeypatch):
    mcframe.run("book-3x3", steps=500, out="a.run")
    older = Path("a.run").read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(mcframe.InputError, match="No space left"):
        mcframe.run("book-3x3", steps=900, out="a.run")
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("a.run", older)]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (
            lambda: Path("a.run").write_bytes(Path("a.run").read_bytes()[:-50]),
            "truncated or damaged",
        ),
        (lambda: Path("a.run").write_text("gamma 0.9"), "saved run"),
        (
            lambda: rewritten({"mcframe-run.json": lambda s: json.dumps({"version": 3})}),
            "format version 3",
        ),
        (
            lambda: rewritten(
                {"mcframe-run.json": lambda s: s.replace(b'"tail": ', b'"tail": "", "x": ')}
            ),
            "tail",
        ),
        (lambda: rewritten({"history/q.npy": lambda s: s[:-8]}), "damaged"),
    ],
)
def test_a_bad_file_is_refused_and_left_untouched(damage, words, cli):
    mcframe.run("book-3x3", steps=500, out="a.run")
    damage()
    before = Path("a.run").read_bytes()
    for command in ("show", "run --resume", "run book-3x3 --steps 9 --out"):
        done = cli(command, "a.run")
        assert (done.status, words in done.err) == (2, True), done.err
    assert Path("a.run").read_bytes() == before


@pytest.mark.parametrize("name", ["policy.best", "policy.peak", "sampled.size", "filled.states"])
def test_a_file_cannot_lead_compiled_code_astray(name, monkeypatch):
    def wild(stored):
        np.save(changed := io.BytesIO(), np.load(io.BytesIO(stored)) + 1000)
        return changed.getvalue()

    interrupted(monkeypatch, "book-3x3", steps=5000)
    rewritten({f"learner/{name}.npy": wild})
    with pytest.raises(mcframe.InputError, match="contradict"):
        mcframe.resume("a.run")


def test_flipped_bytes_give_the_same_run_or_our_own_error():
    expected = mcframe.run("book-3x3", steps=200, out="a.run").to_dict()
    whole, draw = Path("a.run").read_bytes(), random.Random(0)
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[draw.randrange(len(whole))] ^= 1 << draw.randrange(8)
        Path("b.run").write_bytes(damaged)
        try:
            found = mcframe.load("b.run").to_dict()
        except mcframe.InputError:
            continue
        assert found == expected


def test_findings_are_stored_as_data_and_their_words_serve_where_a_template_is_unusable():
    result = mcframe.run("book-5x5", episodes=10, out="a.run")
    assert mcframe.load("a.run").findings == result.findings
    assert result.to_dict()["codes"]["verdict"][0] == "not-optimal"
    assert result.findings.verdict[0].values["wrong"] == result.exact.wrong_action.sum()
    rewritten({"mcframe-run.json": lambda s: s.replace(b"{earns}", b"{earns:999999999}")})
    assert mcframe.load("a.run").verdict == result.verdict
