"""The latest worlds that were edited in a page. They outlast the server, whatever its port."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from platformdirs import user_state_path

from mcframe._util import files
from mcframe.play.requests import Sheet

MOST_DRAFTS = 20


def folder() -> Path:
    return Path(os.environ.get("MCFRAME_DRAFTS") or user_state_path("mcframe", False) / "drafts")


def recent() -> list[dict[str, Any]]:
    """The latest first. A file that can't be read is passed over."""
    found = []
    for path in folder().glob("draft-*.json"):
        with suppress(OSError, ValueError, msgspec.DecodeError):
            sheet = msgspec.json.decode(path.read_bytes(), type=Sheet)
            key, time = path.stem.removeprefix("draft-"), 1000 * path.stat().st_mtime
            found.append({"key": key, "time": time, "sheet": sheet})
    return sorted(found, key=lambda draft: draft["time"], reverse=True)


def keep(key: str, sheet: Sheet) -> None:
    """In place of the draft with this key, or else of the oldest, if there are too many."""
    folder().mkdir(0o700, parents=True, exist_ok=True)
    is_new = not _path(key).exists()
    with files.replacing(_path(key)) as file:
        file.write(msgspec.json.encode(sheet))
    for draft in recent()[MOST_DRAFTS:] if is_new else ():
        _path(draft["key"]).unlink(missing_ok=True)


def _path(key: str) -> Path:
    return folder() / f"draft-{key}.json"
