"""Input past a limit is refused before the memory is taken: these run under a cap of 1 GB."""

from pathlib import Path

import pytest

from tests.support import process

resource = pytest.importorskip("resource", reason="this system can't cap a process's memory")

TOO_MUCH = {
    "limit of 32 MiB": lambda: "map\n" + "." * 2**25,
    "4,002,000 cells": lambda: "map\n" + ("." * 2000 + "\n") * 2001,
    "16,000,000 cells": lambda: "map\n" + ".\n" * 16_000_000,
    "200,000 words": lambda: "step 1" + " or 1" * 6_000_000,
    "more than 2 strengths": lambda: "wind up" + " 1" * 16_000_000 + "\nmap\n..",
    "Each of 40 `once` cells": lambda: (
        "tile c once\nmap\nS" + "." * 29 + "\n" + ("....c." * 5 + "\n" + ("." * 30 + "\n") * 2) * 8
    ),
    "more outcomes": lambda: "tile A\nfrom A to .\nmap\n" + ("A." * 100 + "\n") * 200,
    "more outcomes than": lambda: (
        "step 1 or 2 or 3\nslip left .1 right .1\nmap\n" + ("." * 2000 + "\n") * 2000
    ),
}


@pytest.mark.parametrize("words", TOO_MUCH)
def test_refused_within_the_cap(words):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))

    Path("big.grid").write_text(TOO_MUCH[words]())
    done = process("check big.grid", preexec_fn=cap, env={"OPENBLAS_NUM_THREADS": "1"})
    assert done.returncode == 2
    assert words in done.stderr
