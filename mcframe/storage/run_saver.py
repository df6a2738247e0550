"""Saves a run again and again under one name, and never over another run."""

import warnings
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from mcframe._util import files
from mcframe.learn.checkpoint import RETURNS
from mcframe.messages import Finding
from mcframe.results.result import Findings, Result
from mcframe.storage import run_file

Version = tuple[int, int, int]
ABOUT_OTHER_FILES = ("kept-older-run", "saved-elsewhere")


class RunSaver:
    """`ours` is the version of the file that this run read or last wrote, if there is one."""

    def __init__(self, path: Path, ours: Version | None = None) -> None:
        self.path, self.ours = path, ours

    def save(self, result: Result, state: run_file.Arrays) -> Finding | None:
        """Says so if this run or another had to move to a new name."""
        moves: list[Finding | None] = []
        with files.replacing(self.path, lambda draft: moves.append(self._place(draft))) as file:
            run_file.write(file, result, state)
        return moves[0]

    def _place(self, draft: Path) -> Finding | None:
        path, written, move = self.path, version_of(draft), None
        if version_of(path) not in (None, self.ours):
            if self.ours:
                # Whoever took the name has kept our file, and we go on in that.
                kept = (p for p in _followed(path).parent.iterdir() if version_of(p) == self.ours)
                self.path = next(kept, None) or unused_beside(path)
                move = Finding(
                    "saved-elsewhere",
                    "Another run has taken {path}, so this one is saved as {kept}.",
                    path=str(path),
                    kept=str(self.path),
                )
            else:
                older = path.resolve().replace(unused_beside(path))
                move = Finding(
                    "kept-older-run",
                    "{path} held another run, which is kept as {kept}.",
                    path=str(path),
                    kept=str(older),
                )
        draft.replace(self.path.resolve())
        self.ours = written
        return move


def save_once(result: Result, path: Path) -> None:
    """`Result.save`: as `--out` would have saved it."""
    run_file.check_replaceable(path)
    verdict, notes = result.findings
    notes = tuple(note for note in notes if note.code not in ABOUT_OTHER_FILES)
    state = result._state or {RETURNS: result.returns}
    if move := RunSaver(path).save(replace(result, findings=Findings(verdict, notes)), state):
        warnings.warn(str(move), RuntimeWarning, stacklevel=3)


def version_of(path: Path) -> Version | None:
    """It follows a file that is renamed, and changes with its contents. An empty file has none."""
    with suppress(OSError):
        if (status := path.stat()).st_size:
            return status.st_ino, status.st_mtime_ns, status.st_size
    return None


def unused_beside(path: Path) -> Path:
    """It is made at once, so that no other run can choose the same."""
    path = _followed(path)
    for number in count(1):
        with suppress(FileExistsError):
            (kept := path.with_stem(f"{path.stem}.kept-{number}")).touch(exist_ok=False)
            break
    return kept


def _followed(path: Path) -> Path:
    return path.resolve() if path.is_symlink() else path
