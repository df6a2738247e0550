"""What stored JSON must look like, and how a file that is no such thing is refused."""

import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any, Literal, NotRequired, TypedDict

import msgspec

from mcframe.errors import InputError

Scalar = bool | int | float | str


class Settings(TypedDict):
    world: str
    set: list[str]
    gamma: float
    algo: str
    policy: str
    visit: NotRequired[str]
    steps: NotRequired[int]
    episodes: NotRequired[int]
    start: NotRequired[str]
    length: int
    tail: int
    average: Literal["mean", "recent", "constant", "fresh"]
    alpha: NotRequired[float]
    textbook: bool
    initial_policy: Literal["uniform"] | list[list[float | None]]
    initial_q: float
    seed: int
    interpret: bool
    options: dict[str, Scalar]
    plugins: dict[str, str]
    versions: dict[str, str]


class StoredWorld(TypedDict):
    name: str
    gamma: float
    text: NotRequired[str]
    changes: NotRequired[list[str]]
    actions: NotRequired[list[str]]
    states: NotRequired[list[int | str | list[int | str]]]
    axes: NotRequired[list[str]]


class SavedRun(TypedDict):
    world: StoredWorld
    cut_episodes: int
    stopped: Literal["budget", "stable", "interrupted"]
    seconds: float
    settings: Settings
    verdict: str
    notes: list[str]


def checked(shape: type, stored: object) -> Any:
    return msgspec.convert(stored, shape)


def check_version(path: Path, version: int, known: int) -> None:
    if version > known:
        raise InputError(
            f"{path} has format version {version}, and this mcframe reads up to {known}. "
            "Upgrade mcframe."
        )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns what libraries raise on a damaged file into our own error."""
    try:
        yield
    except InputError as error:
        raise error if str(error).startswith(str(path)) else _damaged(path, error) from None
    except (
        *(zipfile.BadZipFile, sqlite3.DatabaseError, msgspec.ValidationError, TokenError),
        *(OSError, EOFError, RuntimeError, MemoryError, SyntaxError),
        *(ValueError, TypeError, LookupError, ArithmeticError),
    ) as error:
        raise _damaged(path, error) from None


def _damaged(path: Path, error: Exception) -> InputError:
    cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
    return InputError(f"{path} is truncated or damaged: {cause:.300}.")
