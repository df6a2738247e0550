"""A class's folder: one for each student, and beside them the teacher's key."""

import os
import re
from pathlib import Path

import msgspec

from mcframe._util import files
from mcframe._util.errors import Refusal, reason_of

KEY, WORLD_FILE = "key.json", "my.world"
# What systems and editors leave in a folder, and the older logs that `record` keeps.
LITTER = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|.*\.kept-\d+\.\w+")
DATA = (".npy", ".npz", ".csv", ".xlsx", ".parquet", ".pkl", ".pickle")
TEXT = (".txt", ".tsv", ".json", ".jsonl", ".policy", ".dat")
TABLE_NAMES = re.compile(r"(?i)(q|v|policy)([-_]?(table|values?))?|table")
LOG_NAMES = re.compile(r"(?i)episodes?|log")


class Student(msgspec.Struct):
    name: str
    number: str
    folder: str
    world: str


class Key(msgspec.Struct):
    """`world` is the text that the students' worlds were shuffled from."""

    format: int
    name: str
    world: str
    students: list[Student]


def check_unused(folder: Path) -> None:
    if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
        raise Refusal(files.EXISTS, path=str(folder))


def write_class(folder: Path, key: Key) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / KEY).open("xb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(key)))
        for student in key.students:
            (folder / student.folder).mkdir()
            (folder / student.folder / WORLD_FILE).write_bytes(student.world.encode())
    except (OSError, UnicodeEncodeError) as error:
        raise Refusal(
            "Can't write {path}: {cause}.", path=str(folder), cause=reason_of(error)
        ) from None


def read_key(folder: Path) -> Key:
    try:
        key = msgspec.json.decode((folder / KEY).read_text("utf-8-sig"), type=Key)
        names = [student.folder for student in key.students]
        if key.format == 1 and not any(re.search(r"[/\\:]|^\.*$", name) for name in names):
            return key
    except (OSError, ValueError):
        pass
    raise Refusal(
        "{path} is missing or damaged. --class takes a folder that `mcframe assign` made.",
        path=str(folder / KEY),
    )


def files_below(folder: Path) -> list[Path]:
    below = sorted(entry for entry in folder.rglob("*") if not os.path.isdir(entry))  # noqa: PTH112
    return [f for f in below if not any(map(LITTER.fullmatch, f.relative_to(folder).parts))]


def handed_in(folder: Path) -> tuple[list[Path], list[Path]]:
    """The files that may be tables, and those that may be logs: the likeliest first.

    Those with the usual names come first, and then the newest.
    """
    found = [f for f in files_below(folder) if f.suffix.lower() in DATA + TEXT]
    found = [f for f in found if f.is_file() and not f.is_symlink()]
    found.sort(key=lambda f: (not is_named(f), -f.stat().st_mtime))
    logs = [f for f in found if f.name.lower() == "episodes.csv" or _has_steps(f)]
    return [f for f in found if f not in logs], logs


def is_named(file: Path) -> bool:
    """Whether its name says that it is a table or a log."""
    return bool(TABLE_NAMES.fullmatch(file.stem) or LOG_NAMES.fullmatch(file.stem))


def is_log(file: Path) -> bool:
    """By its name and its first lines."""
    return bool(LOG_NAMES.fullmatch(file.stem)) and _has_steps(file)


def _has_steps(file: Path) -> bool:
    head = files.head(file, 2000).lower()
    is_parquet = head.startswith(b"par1") and not TABLE_NAMES.fullmatch(file.stem)
    return is_parquet or any(
        b"action" in line and b"reward" in line for line in head.splitlines()[:5]
    )
