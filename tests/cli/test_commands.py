import os
import subprocess
import sys
from pathlib import Path

import pytest

import mcframe
from tests.support import COMMAND, process

BAD_NUMBERS = ["nan", "inf", "-inf", "1/0", "1e999", "9" * 10_000, "0,5", ""]


def test_a_run_as_it_is_shown(cli):
    lines = cli("run russell-4x3 --algo es --visit every").out.splitlines()
    top = next(n for n, line in enumerate(lines) if line.startswith("Greedy policy")) + 2
    assert "add --textbook" in " ".join(lines[:top])
    assert [line[:13] for line in lines[top : top + 3]] == [
        "1   →  →  → +",
        "2   ↑ #   ↑ -",
        "3  S↑  ←  ←  ",
    ]
    assert lines[-1].startswith("Optimal")
    short = cli("run russell-4x3 --textbook --episodes 20").out
    assert "pseudocode, to the letter" in short
    assert "!" in short.partition("Greedy policy")[2].partition("\n\n")[0]
    assert max(map(len, short.splitlines())) <= 100


def test_json_has_null_where_no_number_exists(cli):
    found = cli("run russell-4x3 --steps 999 --json").json
    assert (found["states"][5], found["greedy"][3], found["q"][3]) == ([2, 3], None, [None] * 4)
    assert cli("solve book-5x5 --json").json["best_actions"][3] == [1, 2]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run", "Give a WORLD"),
        ("run clif", "Did you mean `cliff`?"),
        ("run missing.grid", "Can't read missing.grid"),
        ("run .", "Can't read"),
        ("run gmy:Taxi-v4", "no source gmy"),
        ("run cliff --algo ess", "Did you mean `es`?"),
        ("run cliff --epsilon 0.1", "isn't taken by any of the chosen plugins"),
        ("run cliff --rollouts 2", "belongs to the algorithm basic"),
        ("run cliff --algo sarsa --visit first", "doesn't take --visit"),
        ("run cliff --average mean --alpha 0.1", "--average constant"),
        ("run cliff --average median", "one of mean, recent"),
        ("run cliff --algo egreedy --epsilon 2", "from 0 to 1"),
        ("run cliff --seed -1", "at least 0"),
        ("run cliff --length 1e12", "from 1 to 10,000,000"),
        ("run cliff --initial-q 1e300", "must be a number from"),
        ("run cliff --steps 1 --episodes 1", "not both"),
        ("run cliff --start s99", "s1 to s48"),
        ("run cliff --start s48", "terminal"),
        ("run cliff --start s1,a5", "no action a5"),
        ("run cliff --option es.x=1", "PLUGIN.NAME=VALUE"),
        ("run cliff --plugin missing.py", "missing.py"),
        ("run cliff --plot a.jpg", "must end in"),
        ("run cliff --plot no/a.png", "Can't write"),
        ("run cliff --out .", "Can't write"),
        ("run --seed 1 --resume a.run", "from the file"),
        ("run cliff --wat", "No such option"),
        ("solve book-3x3 --gamma 1", "--horizon"),
        ("solve cliff --horizon 1e12", "1,000,000"),
        ("solve blackjack --set step=1", "no parameter `step`"),
        ("evaluate cliff missing", "No such file"),
        ("evaluate cliff uniform --visit first", "needs --episodes"),
        ("evaluate cliff uniform --episodes 1 --behavior uniform --algo es", "can't estimate"),
        ("compare cliff --seeds 1e9", "1,000,000"),
        ("compare cliff --csv a.grid", "must end in .csv"),
        ("show missing", "no such file"),
        ("figure 5.9", "Choose from"),
        ("worlds clif", "Did you mean `cliff`?"),
        ("plugins check nope", "--plugin"),
    ],
)
def test_bad_input_gets_exit_2_and_its_cause(command, words, cli):
    done = cli(command)
    assert (done.status, done.out) == (2, "")
    assert words in done.err


@pytest.mark.parametrize(
    "flag", ["--gamma", "--steps", "--epsilon", "--initial-q", "--seed", "--alpha"]
)
def test_bad_numbers_from_a_flag(flag, cli):
    for number in BAD_NUMBERS:
        done = cli("run cliff --algo egreedy", flag, number)
        assert (
            done.status,
            f"{flag} must be" in done.err.replace("': it", ""),
            len(done.err) < 700,
        ) == (
            2,
            True,
            True,
        )


@pytest.mark.parametrize("name", ["steps", "length", "epsilon", "initial_q", "seed", "trace"])
def test_bad_numbers_from_python(name):
    text = "one" if name == "initial_q" else "1"
    for number in (float("nan"), float("inf"), 10**10_000, -(10**60), text, [1]):
        with pytest.raises(mcframe.InputError, match=r"must be|Its shape is"):
            mcframe.run("cliff", algo="egreedy", **{name: number})


def test_the_largest_rewards_do_not_overflow():
    result = mcframe.run("gamma 0.999999\nstep 1e50\nmap\n.", steps=10**6)
    assert 1e50 < result.values[0] < result.exact.optimal_values[0] < float("inf")


def test_a_shipped_world_can_be_copied_and_changed(cli):
    assert "Most policies never arrive" in cli("worlds").out
    Path("copy.grid").write_text(cli("worlds cliff").out)
    assert "Value at the start: -26" in cli("solve copy.grid --set", "step -2").out


def test_check_goes_on_past_a_bad_world(cli):
    done = cli("check nope cliff")
    assert (done.status, "s48" in done.out, "nope" in done.err) == (2, True, True)


def test_version_and_help(cli):
    assert cli("--version").out == f"mcframe {mcframe.__version__}\n"
    assert all(
        flag in cli("run --help").out for flag in ("--epsilon-end", "--rollouts", "--temperature")
    )
    assert "--install-completion" in cli("--help").out
    assert not [c for c in ("", "run", "compare", "evaluate") if "<bool" in cli(f"{c} --help").out]


def test_users_text_cannot_steer_the_terminal(cli):
    Path("[bold]x\x1b[31m.grid").write_text("tile \x1b\nmap\n.\x1b")
    for command in ("check", "solve", "run --steps 9", "compare --steps 9 --seeds 1"):
        done = cli(command, "[bold]x\x1b[31m.grid")
        assert "[bold]x" in done.out
        assert "\x1b" not in done.out + done.err


def test_a_map_too_large_for_the_terminal_is_summarised(cli):
    Path("big.grid").write_text("map\n" + ("." * 200 + "\n") * 20)
    for command in ("check", "solve", "run --steps 9"):
        out = cli(command, "big.grid").out
        assert "no room" in out
        assert len(out) < 1500


def test_a_terminal_that_cannot_show_arrows():
    done = process("solve book-3x3", env={"PYTHONIOENCODING": "ascii"})
    assert "X>   >  To" in done.stdout
    assert "gamma = 0.9" in done.stdout


def test_the_c_locale_and_no_home():
    Path("迷 宫.grid").write_text("# 迷宫\ntile 水 reward 1\nmap\n.水", encoding="utf-8")
    bare = {"LANG": "C", "LC_ALL": "C", "HOME": os.devnull, "XDG_CACHE_HOME": os.devnull}
    done = process("solve --plot 图.png", "迷 宫.grid", env=bare)
    assert (done.returncode, "水" in done.stdout, Path("图.png").exists()) == (0, True, True)


def test_a_narrow_terminal_without_colour():
    done = process(
        "solve book-5x5",
        env={"TTY_COMPATIBLE": "1", "COLUMNS": "30", "NO_COLOR": "1", "TERM": "xterm"},
    )
    assert "T○" in done.stdout
    assert "no room" in done.stdout
    assert "48;" not in done.stdout


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX pipe")
@pytest.mark.parametrize(
    "command", ["solve cliff --plot a.png", "solve cliff --json --plot a.png", "worlds cliff"]
)
def test_a_closed_pipe(command):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, *command.split()], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""
    assert Path("a.png").exists() == ("--plot" in command)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX terminal")
def test_a_long_run_shows_progress_on_a_terminal():
    import pty

    ours, theirs = pty.openpty()
    command, shown = [*COMMAND, "run", "cliff", "--steps", "1e12"], b""
    with subprocess.Popen(command, stderr=theirs, env={**os.environ, "TERM": "xterm"}) as running:
        os.close(theirs)
        try:
            while b"%" not in shown:
                shown += os.read(ours, 1000)
        finally:
            running.kill()
            os.close(ours)
    assert b"Learning" in shown
