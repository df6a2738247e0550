"""Keeps on disk what takes long to make. If it is missing, damaged or read-only, that costs time.

An entry's name must differ wherever its content could, so that none is ever stale.
"""

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from mcframe._util import files

CHECKSUM_BYTES = hashlib.sha256().digest_size


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def entry(kind: str, *made_from: object) -> Path:
    folder = os.environ.get("MCFRAME_CACHE") or _default_folder()
    return Path(folder, f"{digest(sys.version, *made_from)}.{kind}")


def read(path: Path) -> bytes | None:
    with suppress(OSError):
        if not _is_private(path.parent.stat()):
            return None
        with path.open("rb") as file:
            # The open file is the one to check: its folder may have been swapped since.
            stored = file.read() if _is_private(os.fstat(file.fileno())) else b""
        checksum, payload = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
        if checksum == hashlib.sha256(payload).digest():
            return payload
    return None


def write(path: Path, payload: bytes) -> None:
    with suppress(Exception):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        if path.parent == _default_folder():
            path.parent.chmod(0o700)
        if _is_private(path.parent.stat()):
            path.touch(0o600)
            path.chmod(0o600)
            with files.replacing(path) as file:
                file.write(hashlib.sha256(payload).digest() + payload)


def _default_folder() -> Path:
    return user_cache_path("mcframe", appauthor=False)


def _is_private(status: os.stat_result) -> bool:
    """Entries are run as code, so no other user may be able to write them."""
    if sys.platform == "win32":
        # Its modes don't tell, and the default folder is in the user's own profile.
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & 0o022
