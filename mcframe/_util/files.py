"""Looks at a file before it is replaced, and replaces it whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from mcframe._util.errors import Refusal, reason_of
from mcframe.messages import translatable

EXISTS = translatable(
    "{path} exists, and is left as it is. Choose another name, or delete it first."
)


def head(path: Path, size: int) -> bytes:
    """A file's first bytes, which tell its kind; none if it can't be read."""
    try:
        with path.open("rb") as file:
            return file.read(size)
    except (OSError, ValueError):
        return b""


def is_read_only(path: Path) -> bool:
    """By its mode too, which root could override."""
    return path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)


def check_destination(path: Path) -> None:
    """Refuse now, before the work, what `replacing` would refuse after it."""
    with _draft(path):
        pass


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise Refusal(
            "Can't write {path}: its name must end in {suffixes:or}.",
            path=str(path),
            suffixes=suffixes,
        )


def check_apart(out: str | os.PathLike[str] | None, *others: str | os.PathLike[str] | None) -> None:
    if out and Path(out).resolve() in [Path(path).resolve() for path in others if path]:
        raise Refusal("--out needs a file of its own.")


def check_unused(path: Path) -> None:
    """For an output that looks like a user's own file, and so may replace nothing."""
    if path.is_file() and path.stat().st_size:
        raise Refusal(EXISTS, path=str(path))
    check_destination(path)


@contextmanager
def replacing(path: Path, place: Callable[[Path], None] | None = None) -> Iterator[BinaryIO]:
    """`place` takes over the last step, which moves the finished draft to `path`."""
    with _draft(path) as draft:
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        if place:
            place(draft)
        else:
            draft.replace(path.resolve())


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    try:
        if path.exists() and not path.is_file():
            raise Refusal(
                "Can't write {path}: it is a folder or a device, not a file.", path=str(path)
            )
        if is_read_only(path):
            raise Refusal("{path} is read-only, and is left as it is.", path=str(path))
        draft = path.resolve().with_name(f".mcframe-{secrets.token_hex(6)}.part")
        # A draft is never more readable than the file that it replaces.
        mode = path.stat().st_mode & 0o777 if path.exists() else 0o666
        draft.touch(mode, exist_ok=False)
        try:
            yield draft
        finally:
            with suppress(OSError):
                draft.unlink()
    except OSError as error:
        raise Refusal(
            "Can't write {path}: {cause}.", path=str(path), cause=reason_of(error)
        ) from None
