"""The saved-run format: an uncompressed .npz of plain arrays, with a JSON header.

docs/formats.md describes it.
"""

import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import asdict
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from mcframe._util import files
from mcframe._util.errors import InputError, Refusal, message_of
from mcframe._util.npy import read_array
from mcframe.judge.exact.grade import Grade
from mcframe.judge.logged.held_out import LoggedEstimate
from mcframe.judge.sampled.estimate import Estimate
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.checkpoint import RETURNS
from mcframe.learn.kernel.reward_totals import MOST_RETURNS
from mcframe.learn.snapshot import Snapshot
from mcframe.learn.tables import for_users
from mcframe.messages import Finding, Message, translatable
from mcframe.messages.languages import ENGLISH, speaking
from mcframe.results.result import Findings, Result
from mcframe.storage import schemas
from mcframe.storage.packing import pack_world, unpack_world
from mcframe.worlds.process import MAX_PAIRS
from mcframe.worlds.world import World

VERSION = 2
HEADER = "mcframe-run.json"
SCALARS = ("cut_episodes", "stopped", "seconds", "settings", "verdict", "notes")
# Each array's kind of number, and how many axes it has.
HISTORY = {"steps": ("i", 1), "episodes": ("i", 1), "greedy": ("i", 2), "visits": ("i", 3)}
HISTORY |= dict.fromkeys(("q", "policy"), ("f", 3))
# Not every run has these.
LATER = dict.fromkeys(("total_reward", "total_return", "regret"), ("f", 1))
LATER |= {"starts": ("i", 2), "estimates": ("f", 2)}
GRADE = {"optimal_states": ("i", 0), "unbounded_states": ("i", 1), "uncertain_states": ("i", 1)}
GRADE |= dict.fromkeys(("gap", "start_gap", "soft_gap"), ("f", 0))
GRADE |= dict.fromkeys(("values", "optimal_values"), ("f", 1))
GRADE |= dict.fromkeys(("optimal", "wrong_action", "reachable"), ("b", 1))
OPTIONAL = ("soft_gap", "uncertain_states")

Arrays = dict[str, NDArray[Any]]

PART_DOES_NOT_FIT = translatable("its `{name}` is missing, or doesn't fit the rest")


@speaking(ENGLISH)
def write(file: BinaryIO, result: Result, state: Arrays) -> None:
    """The same file in any language. It is read in the reader's, from its findings."""
    world, arrays = pack_world(result.world)
    header = {"version": VERSION, "world": world, **{key: getattr(result, key) for key in SCALARS}}
    header["findings"] = [[*map(asdict, part)] for part in result.findings]
    header |= {"estimate": asdict(result.estimate)} if result.estimate else {}
    arrays |= {f"learner/{name}": array for name, array in state.items()}
    arrays |= {f"tables/{name}": table for name, table in result.tables.items()}
    for name in HISTORY | LATER:
        if (last := getattr(result.history[-1], name)) is not None:
            column = [getattr(shot, name) for shot in result.history]
            blank = np.zeros_like(last)
            arrays[f"history/{name}"] = np.array([blank if v is None else v for v in column])
    if result.exact:
        graded = {k: v for k, v in vars(result.exact).items() if k in GRADE and v is not None}
        arrays |= {f"exact/{name}": np.asarray(value) for name, value in graded.items()}
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(HEADER, json.dumps(header, allow_nan=False))
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def is_saved_run(path: Path) -> bool:
    """By its first bytes, which a truncated one still has."""
    head = files.head(path, 30 + len(HEADER))
    return head.startswith(b"PK\3\4") and head.endswith(HEADER.encode())


def check_replaceable(path: Path) -> None:
    files.check_destination(path)
    if path.exists() and path.stat().st_size:
        try:
            read(path)
        except InputError as error:
            raise Refusal(
                "{cause} It is left as it is; choose another name.", cause=message_of(error)
            ) from None


def read(path: Path) -> tuple[Result, Arrays]:
    """The result as it was saved, and the learner's state."""
    if not is_saved_run(path):
        raise Refusal(
            translatable("{path} isn't a saved run.")
            if path.is_file()
            else translatable("{path} can't be read: there is no such file."),
            path=str(path),
        )
    return parse(path, path)


def parse(file: Path | BinaryIO, path: Path) -> tuple[Result, Arrays]:
    members = _unzipped(file, path)
    header = schemas.parsed(path, members.pop(HEADER, b""))
    schemas.check_version(path, schemas.checked(path, int, header.get("version")), VERSION)
    stored = schemas.checked(path, schemas.SavedRun, header)
    arrays = {name.removesuffix(".npy"): _array(members.pop(name), path) for name in [*members]}
    with schemas.reading(path, InputError):
        world = unpack_world(stored["world"], arrays)
        grade, history = (
            _grade(_under("exact/", arrays), world),
            _history(_under("history/", arrays), world),
        )
        state = _under("learner/", arrays)
        # A run on a log keeps nothing of any one episode.
        is_logged = "logged_value" in stored.get("estimate", ())
        returns = _returns(state, 0 if is_logged else history[-1].episodes)
    result = Result(
        returns=returns,
        _state=state,
        tables=_under("tables/", arrays)
        if header["version"] > 1
        else for_users(_under("table.", state), ActionIndex(world.model.available)),
        world=world,
        exact=grade,
        estimate=_estimate(**stored["estimate"]) if "estimate" in stored else None,
        history=history,
        findings=_findings(stored),
        settings=schemas.record(path, stored["settings"]),
        **{key: stored[key] for key in ("cut_episodes", "stopped", "seconds")},
    )
    return result, state


def _estimate(**stored: Any) -> Estimate:
    return (LoggedEstimate if "logged_value" in stored else Estimate)(**stored)


def _unzipped(file: Path | BinaryIO, path: Path) -> dict[str, bytes]:
    unzip_errors = zipfile.BadZipFile, OSError, EOFError, RuntimeError, ValueError
    with schemas.reading(path, *unzip_errors), zipfile.ZipFile(file) as archive:
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
            raise schemas.damaged(path, Message("it has been compressed"))
        return {name: archive.read(name) for name in archive.namelist()}


def _array(stored: bytes, path: Path) -> NDArray[Any]:
    with schemas.reading(path, Refusal):
        # An array with an empty axis holds no bytes, whatever its other axes.
        return read_array(BytesIO(stored), len(stored) + 8 * MAX_PAIRS)


def _under(folder: str, arrays: Mapping[str, NDArray[Any]]) -> Arrays:
    return {name.removeprefix(folder): a for name, a in arrays.items() if name.startswith(folder)}


def _findings(stored: Mapping[str, Any]) -> Findings:
    """From their templates or, where those are missing or can't be worded, from the file's text."""

    def message(values: dict[str, Any], code: str = "", template: str = "") -> Any:
        template = template or templates_of_0_2()[code]
        if re.search(r"\{[^}]*(\d{3}|\{)", template):
            raise ValueError("A field this wide could fill the memory.")
        inner = {k: message(**v) if isinstance(v, dict) else v for k, v in dict(values).items()}
        str(found := Finding(code, template, **inner) if code else Message(template, **inner))
        return found

    try:
        return Findings(*(tuple(message(**entry) for entry in part) for part in stored["findings"]))
    except (LookupError, TypeError, ValueError):
        texts = [stored["verdict"]], stored["notes"]
        as_written = partial(Finding, "as-written", "{text}")
        return Findings(*(tuple(as_written(text=text) for text in part) for part in texts))


@cache
def templates_of_0_2() -> dict[str, str]:
    """That release stored a finding's code and values, but not its template."""
    return dict(json.loads(Path(__file__).with_name("findings_0_2.json").read_bytes()))


def _history(arrays: Arrays, world: World) -> tuple[Snapshot, ...]:
    n, model = max(1, arrays.get("steps", np.zeros(0)).size), world.model
    stored = HISTORY | {name: LATER[name] for name in LATER if name in arrays}
    for name, (kind, ndim) in stored.items():
        _check(arrays, name, (n, *model.available.shape)[:ndim], kind)
    greedy = arrays["greedy"][:, ~model.terminal]
    is_action = ((greedy >= 0) & (greedy < model.n_actions)).all()
    if not (is_action and model.available[np.flatnonzero(~model.terminal), greedy].all()):
        raise Refusal(PART_DOES_NOT_FIT, name="greedy")
    return tuple(Snapshot(**{name: _plain(arrays[name][k]) for name in stored}) for k in range(n))


def _returns(state: Arrays, episodes: int) -> NDArray[Any]:
    shape = (min(max(episodes, 0), MOST_RETURNS),)
    if RETURNS not in state:
        return np.broadcast_to(np.nan, shape)
    _check(state, RETURNS, shape, "f")
    return state[RETURNS]


def _grade(arrays: Arrays, world: World) -> Grade | None:
    for name, (kind, ndim) in GRADE.items() if arrays else ():
        if name in arrays or name not in OPTIONAL:
            size = np.size(arrays.get(name, 0)) if kind == "i" else world.model.n_states
            _check(arrays, name, (size,)[:ndim], kind)
    return Grade(**{k: _plain(arrays[k]) for k in GRADE if k in arrays}) if arrays else None


def _check(arrays: Arrays, name: str, shape: tuple[int, ...], kind: str) -> None:
    if name not in arrays or (arrays[name].shape, arrays[name].dtype.kind) != (shape, kind):
        raise Refusal(PART_DOES_NOT_FIT, name=name)


def _plain(array: Any) -> Any:
    return array if array.ndim else array.item()
