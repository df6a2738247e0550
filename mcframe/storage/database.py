"""A study's file: SQLite, which takes each run as it ends. docs/formats.md describes it."""

import hashlib
import json
import sqlite3
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from mcframe._util import files
from mcframe._util.errors import Refusal
from mcframe.learn.job import Job
from mcframe.messages import Message
from mcframe.storage import schemas
from mcframe.storage.packing import pack_world

VERSION = 3
APPLICATION = b"mcfr"
MAGIC = b"SQLite format 3\0"
HEADER_BYTES = 100
# How long to wait for another program's lock: at first, and once there are finished runs to lose.
OPENING_SECONDS, ADDING_SECONDS = 5, 120
# What has a checksum: its table, the columns that name a row, and those that the checksum covers.
PARTS = {
    "world": ("worlds", ("key",), "description"),
    "variant": ("variants", ("key",), "world, settings"),
    "sample": ("variants", ("key",), "sample"),
    "run": ("runs", ("variant", "seed"), "failed, outcome"),
    "command": ("commands", ("text",), "text"),
}
MOST_NAMED = 10
SCHEMA = (
    "CREATE TABLE worlds (key TEXT PRIMARY KEY, description TEXT NOT NULL)",
    "CREATE TABLE variants (key TEXT PRIMARY KEY, world TEXT NOT NULL REFERENCES worlds,"
    " settings TEXT NOT NULL, sample BLOB)",
    "CREATE TABLE runs (variant TEXT NOT NULL REFERENCES variants, seed INTEGER NOT NULL,"
    " failed INTEGER NOT NULL, outcome TEXT NOT NULL, PRIMARY KEY (variant, seed))",
    "CREATE TABLE commands (text TEXT PRIMARY KEY)",
    f"PRAGMA application_id = {int.from_bytes(APPLICATION)}",
)
# One of the PARTS, and the values that name its row.
RowName = tuple[Any, ...]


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
    """`faulty` names the rows that are missing or damaged. They count as not there."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.connection, self.path = connection, path
        self.faulty: set[RowName] = set()
        # Bytes that aren't UTF-8 spoil their own row, and no other.
        connection.text_factory = lambda data: data.decode(errors="replace")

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
            if version == VERSION:
                rows = self._read("SELECT name, value FROM checksums")
                stored = {(tuple(schemas.parsed(self.path, n, list)), value) for n, value in rows}
                self.faulty = {name for name, _ in stored ^ self._checksums().items()}
            # A file whose making was cut off has nothing at all.
            elif self._read("SELECT name FROM sqlite_master"):
                self.faulty = self._faults_of_older(version)

    def problems(self) -> list[Message]:
        """A sentence on the rows that are left out, if there are any."""
        names = [*map(self._described, sorted(self.faulty, key=str)[:MOST_NAMED])]
        if len(self.faulty) > MOST_NAMED:
            names.append(Message("{n:,} more", n=len(self.faulty) - MOST_NAMED))
        message = Message(
            "In {path}, these are missing or damaged, and are left out: {names:and}. The `compare` "
            "command that made them makes them again.",
            path=str(self.path),
            names=names,
        )
        return [message] if names else []

    def create(self) -> None:
        """Make it, or bring it up to date."""
        with self._writing() as execute:
            [[version]] = execute("PRAGMA user_version")
            for statement in () if version else SCHEMA:
                execute(statement)
            if version < VERSION:
                execute("DROP TABLE IF EXISTS checksum")
                execute("CREATE TABLE checksums (name TEXT PRIMARY KEY, value INTEGER NOT NULL)")
                for name in self._checksums().keys() - self.faulty:
                    self._seal(*name)
                execute(f"PRAGMA user_version = {VERSION}")

    def plan(self, jobs: Mapping[Job, Mapping[str, Any]], command: str) -> None:
        with self._writing() as execute:
            execute("INSERT OR IGNORE INTO commands VALUES (?)", [json.dumps(command)])
            self._seal("command", json.dumps(command))
            for job, record in jobs.items():
                if self._lacks("world", job.world_key):
                    world = json.dumps(pack_world(job.world)[0])
                    execute("INSERT OR REPLACE INTO worlds VALUES (?, ?)", [job.world_key, world])
                    self._seal("world", job.world_key)
                if self._lacks("variant", job.key):
                    execute(
                        "INSERT INTO variants VALUES (?, ?, ?, NULL) ON CONFLICT (key) DO UPDATE"
                        " SET world = excluded.world, settings = excluded.settings",
                        [job.key, job.world_key, json.dumps(record)],
                    )
                    self._seal("variant", job.key)
                if self._lacks("sample", job.key):
                    self._set_sample(job.key, None)

    def add(self, trials: Iterable[Trial]) -> None:
        """A finished run stays, whatever another command finds for it, but gains its measures."""
        self._read(f"PRAGMA busy_timeout = {1000 * ADDING_SECONDS}")
        with self._writing() as execute:
            for trial in trials:
                found = "SELECT outcome FROM runs WHERE variant = ? AND seed = ? AND NOT failed"
                outcome = trial.outcome
                if ("run", trial.key, trial.seed) not in self.faulty:
                    for [text] in execute(found, [trial.key, trial.seed]).fetchall():
                        outcome = _merged(json.loads(text), outcome)
                execute(
                    "INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?)",
                    [trial.key, trial.seed, "error" in outcome, json.dumps(outcome)],
                )
                self._seal("run", trial.key, trial.seed)
                if trial.sample:
                    self._set_sample(trial.key, trial.sample)

    def combinations(self, keys: Container[str] | None = None) -> dict[str, Combination]:
        rows = self._read("SELECT key, world, settings, sample FROM variants ORDER BY rowid")
        return {
            key: Combination(
                str(world),
                self._record(settings),
                self.outcomes(key),
                None if ("sample", key) in self.faulty else sample,
            )
            for key, world, settings, sample in rows
            if (keys is None or key in keys) and ("variant", key) not in self.faulty
        }

    def outcomes(self, key: str) -> dict[int, dict[str, Any]]:
        rows = self._read("SELECT seed, outcome FROM runs WHERE variant = ? ORDER BY seed", key)
        return {
            schemas.checked(self.path, int, seed): self._outcome(text)
            for seed, text in rows
            if ("run", key, seed) not in self.faulty
        }

    def commands(self) -> list[str]:
        rows = self._read("SELECT text FROM commands ORDER BY rowid")
        sound = [text for [text] in rows if ("command", text) not in self.faulty]
        return [schemas.parsed(self.path, text, str) for text in sound]

    def _record(self, text: str) -> dict[str, Any]:
        return schemas.variant(self.path, schemas.parsed(self.path, text))

    def _outcome(self, text: str) -> dict[str, Any]:
        outcome = schemas.outcome(self.path, schemas.parsed(self.path, text))
        # In the file, a curve's reachable gap is named `gap`.
        if "gap" in (curve := outcome.get("curve", {})):
            curve["reachable_gap"] = curve.pop("gap")
        return outcome

    def _set_sample(self, key: str, sample: bytes | None) -> None:
        self.connection.execute("UPDATE variants SET sample = ? WHERE key = ?", [sample, key])
        self._seal("sample", key)

    def _lacks(self, *name: Any) -> bool:
        found = self._read("SELECT 1 FROM checksums WHERE name = ?", json.dumps(name))
        return name in self.faulty or not found

    def _seal(self, part: str, *key: Any) -> None:
        """Store the checksum of a row that has just been written."""
        table, naming, covered = PARTS[part]
        where = " AND ".join(f"{column} = ?" for column in naming)
        [row] = self.connection.execute(f"SELECT {covered} FROM {table} WHERE {where}", key)
        entry = json.dumps([part, *key]), _hash(*row)
        self.connection.execute("INSERT OR REPLACE INTO checksums VALUES (?, ?)", entry)
        self.faulty.discard((part, *key))

    def _checksums(self) -> dict[RowName, int]:
        return {
            (part, *row[: len(naming)]): _hash(*row[len(naming) :])
            for part, (table, naming, covered) in PARTS.items()
            for row in self.connection.execute(
                f"SELECT {', '.join(naming)}, {covered} FROM {table}"
            )
        }

    def _faults_of_older(self, version: int) -> set[RowName]:
        """Version 1 has no checksum. Version 2 has one for the whole file, which names no row."""
        faulty: set[RowName] = set()
        for key, seed, text in self._read("SELECT variant, seed, outcome FROM runs"):
            try:
                self._outcome(text)
            except Refusal:
                faulty.add(("run", key, seed))
        if version == 1:
            return faulty
        # Rows are numbered as they are added, so a deleted one leaves a hole.
        numbers = {number for [number] in self._read("SELECT rowid FROM runs")}
        holes = islice((n for n in range(1, max(numbers, default=0)) if n not in numbers), 1000)
        faulty |= {("row", number) for number in holes}
        total = 0
        for table in ("worlds", "variants", "runs", "commands"):
            total ^= _hash(*self._read("SELECT sql FROM sqlite_master WHERE name = ?", table))
            for row in self.connection.execute(f"SELECT * FROM {table}"):
                total ^= _hash(*row)
        if version == 2 and self._read("SELECT value FROM checksum") == [(total,)]:
            return set()
        if version != 2 or not faulty:
            cause = Message(
                "its contents don't match its checksum, which can't tell the rows apart. Run the "
                "study again with another --out"
            )
            raise schemas.damaged(self.path, cause)
        return faulty

    def _described(self, name: RowName) -> Message:
        part, key, *seed = *name, None, None
        key = ascii(key)[:60]
        if part == "run":
            return Message("seed {seed} of variant {key}", seed=ascii(seed[0]), key=key)
        return Message("`{part}` {key}", part=ascii(part)[1:-1], key=key)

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
    if not new.keys() & {"exact", "errors", "estimate", "metrics"}:
        return old
    if old.get("curve", {}).get("steps") != new.get("curve", {}).get("steps"):
        return new
    both = {k: old.get(k, {}) | new.get(k, {}) for k in ("curve", "metrics") if k in old}
    merged = old | new | both
    if merged.keys() & {"exact", "errors", "estimate"}:
        merged.pop("grade_withheld", None)
    return merged


def _hash(*row: object) -> int:
    digest = hashlib.sha256()
    for value in row:
        data = value if isinstance(value, bytes) else ascii(value).encode()
        digest.update(b"%d:%b" % (len(data), data))
    return int.from_bytes(digest.digest()[:8], signed=True)
