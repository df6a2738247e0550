"""Follows a page as a reader would: saves its files, and runs its commands and its code."""

import io
import re
import shlex
import sys
from contextlib import redirect_stdout
from pathlib import Path

from mcframe.book.figures import FIGURES

BLOCK = re.compile(r"(?:(?:as|为) `([^`]+)`[:：]\n\n)?```(\w+)\n(.*?)```", re.DOTALL)
UNTIMED = re.compile(r"[\d.]+ s;|\s")


def follow(text, cli, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(Path.cwd()), *sys.path])
    printed = ""
    for file, language, block in BLOCK.findall(text):
        if file:
            Path(file).write_text(block, encoding="utf-8")
        elif language == "python":
            with redirect_stdout(io.StringIO()) as output:
                exec(block, {"__name__": "reader"})
            printed = output.getvalue()
        elif language == "sh":
            lines = block.replace("\\\n", "").splitlines()
            printed = "".join(_run(shlex.split(line, comments=True), cli) for line in lines)
        elif language == "output":
            assert_shows(printed, block)


def assert_shows(printed, shown):
    """`…` stands for anything. Times and spacing may differ."""
    parts = [re.escape(UNTIMED.sub("", part)) for part in shown.split("…")]
    assert any(parts), "an output block must show something"
    assert re.fullmatch(".*".join(parts), UNTIMED.sub("", printed)), printed


def _run(words, cli):
    program, command, *rest = words
    if command == "figure":
        # Each is slow, and `test_figures` makes them all.
        assert rest[0] in FIGURES
        return ""
    # A study is cut down to two seeds: what is tested here is that it runs.
    done = cli(command, *rest, *["--seeds", 2, "--jobs", 1] * (command == "compare"))
    assert (program, done.status) == ("mcframe", 0), done.err
    return done.out
