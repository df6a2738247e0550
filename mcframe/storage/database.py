"""A study's file: SQLite, which takes each run as it ends. docs/formats.md describes it."""

import hashlib
import json
import sqlite3
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcframe._util import files
from mcframe._util.errors import Refusal
from mcframe.learn.job import Job
from mcframe.messages import Message
from mcframe.storage import schemas
from mcframe.storage.packing import pack_world

VERSION = 2
APPLICATION = b"mcfr"
MAGIC = b"SQLite format 3\0"
HEADER_BYTES = 100
# How long to wait for another program's lock: at first, and once there are finished runs to lose.
OPENING_SECONDS, ADDING_SECONDS = 5, 120
COLUMNS = {
    "worlds": ("key", "description"),
    "variants": ("key", "world", "settings", "sample"),
    "runs": ("variant", "seed", "failed", "outcome"),
    "commands": ("text",),
}
SCHEMA = (
    "CREATE TABLE worlds (key TEXT PRIMARY KEY, description TEXT NOT NULL)",
    "CREATE TABLE variants (key TEXT PRIMARY KEY, world TEXT NOT NULL REFERENCES worlds,"
    " settings TEXT NOT NULL, sample BLOB)",
    "CREATE TABLE runs (variant TEXT NOT NULL REFERENCES variants, seed INTEGER NOT NULL,"
    " failed INTEGER NOT NULL, outcome TEXT NOT NULL, PRIMARY KEY (variant, seed))",
    "CREATE TABLE commands (text TEXT PRIMARY KEY)",
    f"PRAGMA application_id = {int.from_bytes(APPLICATION)}",
)


@dataclass(frozen=True)
class Trial:
    """One seed of a job. `outcome` is its numbers as JSON, or its `error`; `sample` is its run."""

    key: str
    seed: int
    outcome: dict[str, Any]
    sample: bytes | None = None


@dataclass(frozen=True, eq=False)
class Combination:
    """A world and settings, with the outcome of each seed. In the file it is a `variant`."""

    world_key: str
    settings: dict[str, Any]
    outcomes: dict[int, dict[str, Any]]
    sample: bytes | None


def is_database(path: Path) -> bool:
    return files.head(path, HEADER_BYTES).startswith(MAGIC)


def check_writable(path: Path) -> None:
    if is_database(path) and files.is_read_only(path):
        raise Refusal(
            "{path} is read-only, so no runs can be added to it. `mcframe show` displays it; to "
            "extend it, make it writable or use a copy.",
            path=str(path),
        )
    files.check_destination(path)


@contextmanager
def opened(path: Path | None, creating: bool) -> Iterator["Store"]:
    """With no path, a store in memory."""
    head = b"" if path is None else files.head(path, HEADER_BYTES)
    if path and (head or not creating):
        if not head.startswith(MAGIC) or (len(head) > 72 and head[68:72] != APPLICATION):
            raise Refusal(
                "{path} isn't an mcframe experiment. It is left as it is.", path=str(path)
            )
        schemas.check_version(path, int.from_bytes(head[60:64]), VERSION)
    try:
        connection = sqlite3.connect(
            path.absolute() if path else ":memory:", timeout=OPENING_SECONDS, isolation_level=None
        )
    except sqlite3.Error as error:
        raise Refusal("Can't open {path}: {cause}.", path=str(path), cause=str(error)) from None
    with closing(connection):
        store = Store(connection, path or Path("memory"))
        if path and head:
            store.check()
        if creating:
            store.create()
        yield store


class Store:
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.connection, self.path = connection, path
        connection.create_function("toggled", -1, _xor_checksum)

    def check(self) -> None:
        # One transaction, so that another command's runs can't arrive halfway through.
        with self._reading(), self.connection:
            self.connection.execute("BEGIN")
            [[verdict]] = self._read("PRAGMA integrity_check(1)")
            [[page_size]], [[version]] = map(
                self._read, ("PRAGMA page_size", "PRAGMA user_version")
            )
            if verdict != "ok" or self.path.stat().st_size % page_size:
                cause = Message("its last page is cut short") if verdict == "ok" else verdict
                raise schemas.damaged(self.path, cause)
            # Version 1 had no checksum, and a file whose making was cut off has nothing at all.
            if version == 1 or not self._read("SELECT name FROM sqlite_master"):
                return
            if version != VERSION or self._read("SELECT value FROM checksum") != [(self._sum(),)]:
                raise schemas.damaged(self.path, Message("its contents don't match its checksum"))

    def create(self) -> None:
        """Make it, or bring it up to date, and keep its checksum true from here on."""
        self._read("PRAGMA temp_store = MEMORY")
        with self._writing() as execute:
            [[version]] = execute("PRAGMA user_version")
            for statement in () if version else SCHEMA:
                execute(statement)
            if version < VERSION:
                execute("CREATE TABLE checksum (value INTEGER NOT NULL)")
                execute("INSERT INTO checksum VALUES (?)", [self._sum()])
                execute(f"PRAGMA user_version = {VERSION}")
            for trigger in _triggers():
                execute(trigger)

    def plan(self, jobs: Mapping[Job, Mapping[str, Any]], command: str) -> None:
        with self._writing() as execute:
            execute("INSERT OR IGNORE INTO commands VALUES (?)", [json.dumps(command)])
            for job, record in jobs.items():
                world = json.dumps(pack_world(job.world)[0])
                row = job.key, job.world_key, json.dumps(record)
                execute("INSERT OR IGNORE INTO worlds VALUES (?, ?)", [job.world_key, world])
                execute("INSERT OR IGNORE INTO variants VALUES (?, ?, ?, NULL)", row)

    def add(self, trials: Iterable[Trial]) -> None:
        """A finished run stays, whatever another command finds for it, but gains its measures."""
        self._read(f"PRAGMA busy_timeout = {1000 * ADDING_SECONDS}")
        with self._writing() as execute:
            for trial in trials:
                found = "SELECT outcome FROM runs WHERE variant = ? AND seed = ? AND NOT failed"
                outcome = trial.outcome
                for [text] in execute(found, [trial.key, trial.seed]).fetchall():
                    outcome = _merged(json.loads(text), outcome)
                execute(
                    "INSERT INTO runs VALUES (?, ?, ?, ?) ON CONFLICT (variant, seed) DO UPDATE"
                    " SET failed = excluded.failed, outcome = excluded.outcome",
                    [trial.key, trial.seed, "error" in outcome, json.dumps(outcome)],
                )
                if trial.sample:
                    execute(
                        "UPDATE variants SET sample = ? WHERE key = ?", [trial.sample, trial.key]
                    )

    def combinations(self, keys: Container[str] | None = None) -> dict[str, Combination]:
        rows = self._read("SELECT key, world, settings, sample FROM variants ORDER BY rowid")
        return {
            key: Combination(str(world), self._record(settings), self.outcomes(key), sample)
            for key, world, settings, sample in rows
            if keys is None or key in keys
        }

    def outcomes(self, key: str) -> dict[int, dict[str, Any]]:
        path = self.path
        rows = self._read("SELECT seed, outcome FROM runs WHERE variant = ? ORDER BY seed", key)
        return {
            schemas.checked(path, int, seed): schemas.outcome(path, schemas.parsed(path, outcome))
            for seed, outcome in rows
        }

    def commands(self) -> list[str]:
        rows = self._read("SELECT text FROM commands ORDER BY rowid")
        return [schemas.parsed(self.path, text, str) for [text] in rows]

    def _record(self, text: str) -> dict[str, Any]:
        return schemas.record(self.path, schemas.parsed(self.path, text))

    def _sum(self) -> int:
        total = 0
        for table, columns in COLUMNS.items():
            definition = self._read("SELECT sql FROM sqlite_master WHERE name = ?", table)
            total = _xor_checksum(total, *definition)
            for row in self.connection.execute(f"SELECT {', '.join(columns)} FROM {table}"):
                total = _xor_checksum(total, *row)
        return total

    def _read(self, query: str, *values: object) -> list[Any]:
        with self._reading():
            return self.connection.execute(query, values).fetchall()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with schemas.reading(self.path, sqlite3.DatabaseError, UnicodeError), self._unless_locked():
            yield

    @contextmanager
    def _writing(self) -> Iterator[Any]:
        try:
            with self._unless_locked(), self.connection:
                self.connection.execute("BEGIN IMMEDIATE")
                yield self.connection.execute
        except sqlite3.Error as error:
            raise Refusal(
                "Can't write {path}: {cause}. The runs that it holds are safe, and the same "
                "command goes on from them.",
                path=str(self.path),
                cause=str(error),
            ) from None

    @contextmanager
    def _unless_locked(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                raise Refusal(
                    "{path} is locked: another program is using it. Close that program, or wait "
                    "for it, and try again.",
                    path=str(self.path),
                ) from None
            raise


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    if not new.keys() & {"exact", "errors", "metrics"}:
        return old
    if old.get("curve", {}).get("steps") != new["curve"]["steps"]:
        return new
    both = {k: old.get(k, {}) | new.get(k, {}) for k in ("curve", "metrics") if k in old}
    merged = old | new | both
    if merged.keys() & {"exact", "errors"}:
        merged.pop("grade_withheld", None)
    return merged


def _xor_checksum(total: int, *row: object) -> int:
    """The checksum with a row put in, or taken out again: it is the XOR of the rows' hashes."""
    digest = hashlib.sha256()
    for value in row:
        data = value if isinstance(value, bytes) else ascii(value).encode()
        digest.update(b"%d:%b" % (len(data), data))
    return total ^ int.from_bytes(digest.digest()[:8], signed=True)


def _triggers() -> Iterator[str]:
    """They belong to the connection, not the file, so any SQLite can read it."""
    for table, columns in COLUMNS.items():
        old, new = (
            f"UPDATE checksum SET value = toggled(value, {age}.{f', {age}.'.join(columns)});"
            for age in ("old", "new")
        )
        for event, steps in (("INSERT", new), ("UPDATE", old + new)):
            yield f"CREATE TEMP TRIGGER {table}_{event} AFTER {event} ON {table} BEGIN {steps} END"
