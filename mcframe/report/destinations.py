"""Which files a picture, a page or a table may be written to. Checked before the work is done."""

from pathlib import Path

from mcframe._util import files
from mcframe._util.errors import Refusal
from mcframe.storage.database import is_database
from mcframe.storage.run_file import is_saved_run

STILLS = (".png", ".svg", ".pdf")


def check_picture(path: Path, can_move: bool = False) -> None:
    if path.suffix.lower() == ".gif" and not can_move:
        raise Refusal("A .gif shows a run's policy evolving. Use {suffixes} here.", suffixes=STILLS)
    check_suffix(path, (*STILLS, ".gif") if can_move else STILLS)


def check_suffix(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes:
        raise Refusal(
            "Can't write {path}: its name must end in {suffixes:or}.",
            path=str(path),
            suffixes=suffixes,
        )
    files.check_destination(path)
    if is_saved_run(path) or is_database(path):
        raise Refusal(
            "{path} holds saved results, and is left as it is. Choose another name.", path=str(path)
        )
