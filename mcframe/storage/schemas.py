"""What stored JSON must look like, and how a file that is no such thing is refused."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import msgspec

from mcframe._util.errors import Refusal
from mcframe.judge.logged.held_out import SAFE
from mcframe.learn.settings import DECLARED, TABLES
from mcframe.messages import Message

Scalar = bool | int | float | str


# Settings that were added since are optional, so that older files open.
REQUIRED = {"algo", "policy", "length", "tail", "average", "textbook", "initial_q", "interpret"}


class Damaged(Refusal):
    """A stored file that can't be trusted."""


class Pool(TypedDict):
    key: str
    world: str
    set: list[str]


class Record(TypedDict):
    """What a run's record has beside its declared settings."""

    world: str
    source: NotRequired[str]
    set: list[str]
    parameters: NotRequired[dict[str, Scalar | None]]
    gamma: float
    initial_policy: Literal["uniform"] | list[list[float | None]]
    initial_policy_file: NotRequired[str]
    initial_q: NotRequired[float | list[list[float | None]]]
    initial_q_file: NotRequired[str]
    evaluate: NotRequired[Literal["uniform"] | list[list[float | None]]]
    behavior: NotRequired[Literal["uniform"] | list[list[float | None]]]
    options: dict[str, Scalar]
    plugin_files: NotRequired[list[str]]
    plugins: dict[str, str]
    versions: dict[str, str]
    pool: NotRequired[Pool]


class StoredWorld(TypedDict):
    name: str
    gamma: float
    text: NotRequired[str]
    changes: NotRequired[list[str]]
    parameters: NotRequired[dict[str, Scalar | None]]
    actions: NotRequired[list[str]]
    states: NotRequired[list[int | str | list[int | str]]]
    axes: NotRequired[list[str]]
    action_axis: NotRequired[str]
    map: NotRequired[list[str]]
    limit: NotRequired[Annotated[int, msgspec.Meta(ge=1)]]
    bins: NotRequired[list[list[float] | None]]
    observes: NotRequired[bool]
    varies: NotRequired[bool]


class Estimated(TypedDict):
    value: float | None
    interval: tuple[float, float] | None
    reward: float | None
    reward_interval: tuple[float, float] | None
    gap_bound: float | None
    logged_value: NotRequired[float | None]
    logged_interval: NotRequired[tuple[float, float] | None]
    episodes: int
    samples: int
    steps: int


class SavedRun(TypedDict):
    world: StoredWorld
    cut_episodes: int
    stopped: Literal["budget", "stable", "within", "stop-at", "interrupted"]
    seconds: float
    settings: dict[str, Any]
    verdict: str
    notes: list[str]
    findings: NotRequired[Any]
    estimate: NotRequired[Estimated]


class Exact(TypedDict):
    gap: float | None
    start_gap: float | None
    optimal_states: int
    soft_gap: NotRequired[float | None]
    unbounded_states: list[int]
    uncertain_states: NotRequired[list[int]]


class Curve(TypedDict):
    steps: list[Annotated[int, msgspec.Meta(ge=1, le=2**62)]]
    episodes: NotRequired[list[Annotated[int, msgspec.Meta(ge=1, le=2**62)]]]
    gap: NotRequired[list[float | None]]


class Measured(TypedDict):
    code: str
    average: Literal["mean", "median", "rms"]
    better: Literal["less", "more"] | None
    values: list[float | Literal["inf", "-inf", "nan"]]


class Failed(TypedDict):
    error: str


class Ended(TypedDict):
    steps: int
    episodes: int
    cut_episodes: int
    stopped: str
    seconds: float
    grade_withheld: NotRequired[bool]
    estimate: NotRequired[Estimated]
    curve: NotRequired[Curve]
    metrics: NotRequired[dict[str, Measured]]
    errors: NotRequired[list[float]]
    uncertain: NotRequired[bool]


class Graded(Ended):
    exact: Exact
    optimal: bool
    steps_to_optimal: int | None


def record(path: Path, stored: dict[str, Any]) -> dict[str, Any]:
    checked(path, Record, stored)
    required = {"algo"} if stored.get("algo") == SAFE else REQUIRED
    for name in DECLARED.keys() & {*stored, *required} - {*TABLES}:
        with reading(path, Refusal):
            DECLARED[name].option.checked(stored.get(name))
    return stored


def variant(path: Path, stored: dict[str, Any]) -> dict[str, Any]:
    """A study makes a column of each setting, so one that we don't know must be a single value."""
    others = stored.keys() - DECLARED.keys() - Record.__annotations__.keys()
    checked(path, list[Scalar | None], [stored[name] for name in others])
    return record(path, stored)


def outcome(path: Path, stored: dict[str, Any]) -> dict[str, Any]:
    shape = Failed if "error" in stored else Graded if "exact" in stored else Ended
    found: dict[str, Any] = checked(path, shape, stored)
    if "estimate" in found:
        # As lists, which is how a new run has its intervals.
        found["estimate"] = stored["estimate"]
    curve, metrics = found.get("curve", {}), found.get("metrics", {})
    parts = [*curve.values(), *(metric["values"] for metric in metrics.values())]
    parts += [curve.get("gap", [])] if shape is Graded else []
    if not all(len(part) == len(curve.get("steps", ())) > 0 for part in parts):
        raise damaged(
            path, Message("its `{name}` is missing, or doesn't fit the rest", name="curve")
        )
    return found


def parsed(path: Path, text: Any, shape: Any = dict) -> Any:
    with reading(path, ValueError, TypeError, RecursionError):
        return checked(path, shape, json.loads(text))


def checked(path: Path, shape: Any, stored: object) -> Any:
    with reading(path, msgspec.ValidationError):
        return msgspec.convert(stored, shape)


def check_version(path: Path, version: int, known: int) -> None:
    if version > known:
        raise Refusal(
            "{path} has format version {version}, and this mcframe reads up to {known}. Upgrade "
            "mcframe.",
            path=str(path),
            version=version,
            known=known,
        )


@contextmanager
def reading(path: Path, *errors: type[Exception]) -> Iterator[None]:
    """`errors` are what the call within raises on a damaged file."""
    try:
        yield
    except Damaged:
        raise
    except errors as error:
        raise damaged(path, str(error).rstrip(".")) from None


def damaged(path: Path, cause: Message | str) -> Refusal:
    return Damaged("{path} is truncated or damaged: {cause:.300}.", path=str(path), cause=cause)
