"""The command as a process: its surroundings, its signals and its exit status."""

import subprocess
import sys
from pathlib import Path

import pytest

from mcframe.learn import job
from tests.support import COMMAND, process


@pytest.mark.parametrize("module", ["numpy", "typer", "lark", "matplotlib"])
@pytest.mark.parametrize("turned_into", ["error", "ImportError()"])
def test_ctrl_c_during_an_import(module, turned_into):
    script = f"""
import signal, sys
class Pressing:
    def find_spec(self, name, *_):
        if name == {module!r}:
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt as error:
                raise {turned_into}
sys.meta_path.insert(0, Pressing())
from mcframe.__main__ import main
main()
"""
    words = [sys.executable, "-c", script, "solve", "cliff", "--plot", "a.png"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs /dev/full")
@pytest.mark.parametrize("command", ["check cliff", "check cliff --json", "--help", "--version"])
def test_output_to_a_full_disk(command):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, *command.split()], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr == b"Can't write the output: No space left on device.\n"


def test_a_picture_under_a_notebooks_backend():
    backend = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    done = process("check cliff --plot a.svg", env=backend)
    assert (done.returncode, done.stderr) == (0, "")
    assert "cliff" in Path("a.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("command", "warning"),
    [
        (
            "solve cliff --gamma 0.1 --gamma=0.9",
            "--gamma is given 2 times, and only the last counts: 0.9.",
        ),
        ("run cliff --steps 1 --interpret --exact --no-exact", "last counts: --no-exact."),
        (
            "run cliff --steps 1 --interpret --algo egreedy "
            "--option epsilon.epsilon=0.1 --option epsilon.epsilon=0.3",
            "last counts: 0.3.",
        ),
    ],
)
def test_a_repeated_flag_warns(command, warning, cli):
    done = cli(command)
    assert done.status == 0
    assert warning in done.err


def test_an_axis_is_no_repeat(cli):
    assert cli("compare book-3x3 --steps 1 --steps 2 --seeds 1 --interpret --jobs 1").err == ""


def test_a_command_for_cmd_exe(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    flags = {"changes": ["tile > reward 1", 'tile " wall', "tile % wall"], "start": ["s1,a1"]}
    assert job.command("run", [r"C:\worlds\a.world"], flags) == (
        r'mcframe run C:\worlds\a.world --set "tile > reward 1" --set "tile "" wall" '
        '--set "tile "^%" wall" --start "s1,a1"'
    )
