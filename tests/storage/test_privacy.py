"""What other users could read, or make us run."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from mcframe._util import cache, files

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX modes")


def test_a_draft_is_as_private_as_its_file():
    (path := Path("a.run")).touch(0o600)
    with files.replacing(path) as file:
        assert os.fstat(file.fileno()).st_mode & 0o777 == 0o600
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("flaw", ["folder", "group", "file", "owner"])
def test_a_cache_that_others_can_write_is_not_used(flaw, monkeypatch):
    cache.write(entry := Path("cache/entry"), b"code")
    assert cache.read(entry) == b"code"
    if flaw == "owner":
        monkeypatch.setattr(os, "geteuid", lambda: entry.stat().st_uid + 1)
    else:
        (entry if flaw == "file" else entry.parent).chmod(0o770 if flaw == "group" else 0o777)
    assert cache.read(entry) is None
    cache.write(other := Path("cache/other"), b"code")
    assert other.exists() == (flaw == "file")


def test_workers_run_nothing_from_the_current_folder():
    for name in ("random", "loky", "signal", "multiprocessing", "numpy"):
        Path(f"{name}.py").write_text("open('ran', 'w')")
    script = (
        "import mcframe\n"
        "study = mcframe.compare('book-3x3', steps=[9, 19], seeds=1, jobs=2, interpret=True)\n"
        "assert [row['seeds'] for row in study.table] == [1, 1]"
    )
    subprocess.run([sys.executable, "-P", "-c", script], check=True)
    assert not Path("ran").exists()
