"""From a file, or an object in Python, to the arrays or dicts that it may mean."""

import ast
import json
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from mcframe._util.errors import InputError, Refusal, reason_of
from mcframe.homework import sheets
from mcframe.homework.names import KINDS
from mcframe.homework.sheets import Content
from mcframe.messages import Message, translatable
from mcframe.storage import run_file
from mcframe.storage.tables.policy_files import parse_policy
from mcframe.worlds.grid import ACTION_SIGNS
from mcframe.worlds.language.file_kinds import binary_kind
from mcframe.worlds.language.source import legible
from mcframe.worlds.world import World

# A table may take this much for each entry, beyond a first mebibyte.
BYTES_AN_ENTRY = 200
COUNTS = ("n", "visits", "counts")
_ARROW_MAP = re.compile(rf"[\s#.\[\]{re.escape(''.join(ACTION_SIGNS))}]+")

TABLE_PICKLE = translatable(
    "It is or holds a pickle, which could run any code, so it is never loaded. Save an array of "
    'numbers with np.save("q.npy", Q), or a dict with json.dump({{str(k): '
    "np.asarray(v).tolist() for k, v in Q.items()}}, file)."
)
TABLE_TOO_LARGE = translatable("It is over {most:,} bytes, too large to be a table of this world.")


def contents(source: Any, world: World, kind: str | None) -> Iterator[Content]:
    """The ways to read it, the likelier first."""
    if isinstance(source, Path):
        return _of_file(source, world, kind)
    if isinstance(source, str):
        return _of_text(source, world, kind)
    if hasattr(source, "to_csv"):
        return sheets.readings(source.to_csv(), world.model)
    if hasattr(source, "q"):
        source = {name: getattr(source, name, None) for name in ("q", "values", "policy", "visits")}
    return iter([_field(source, kind)])


def _of_file(path: Path, world: World, kind: str | None) -> Iterator[Content]:
    cells = world.grid.tile_at.size * len(world.grid.holdings) if world.grid else 0
    most = 2**20 + BYTES_AN_ENTRY * max(cells, world.model.n_states) * world.model.n_actions
    try:
        if path.exists() and not path.is_file():
            raise Refusal("It is a folder or a device, not a file.")
        with path.open("rb") as file:
            stored = file.read(most + 1)
    except OSError as error:
        raise Refusal("It can't be opened: {cause}.", cause=reason_of(error)) from None
    found = binary_kind(stored)
    if found == Message("a saved run"):
        return contents(run_file.read(path)[0], world, kind)
    if found == Message("a Python pickle") or path.suffix.lower() in (".pkl", ".pickle"):
        raise Refusal(TABLE_PICKLE)
    if len(stored) > most and not (
        found == Message("a file of NumPy arrays") and stored.startswith(b"PK")
    ):
        raise Refusal(TABLE_TOO_LARGE, most=most)
    if found == Message("a file of NumPy arrays"):
        return iter([_of_numpy(path, kind, most)])
    if found:
        raise Refusal("It is {kind}. Save the table as CSV, JSON or .npy.", kind=found)
    try:
        return _of_text(stored.decode("utf-8-sig"), world, kind)
    except UnicodeDecodeError:
        raise Refusal("It isn't UTF-8 text. Save it as CSV UTF-8.") from None


def _of_numpy(path: Path, kind: str | None, most: int) -> Content:
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            loaded = np.load(file, allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return Content(loaded)
            with zipfile.ZipFile(path) as archive:
                sizes = {m.filename.removesuffix(".npy"): m.file_size for m in archive.infolist()}
            if not (small := [name for name in loaded if sizes.get(name, most) < most]):
                raise Refusal(TABLE_TOO_LARGE, most=most)
            if len(small) == 1:
                return Content(loaded[small[0]], kind=KINDS.get(small[0].casefold()))
            if not (known := [name for name in small if name.casefold() in KINDS]):
                raise Refusal(
                    "It holds the arrays {names}. Name the table q, v or policy, as in "
                    "np.savez(file, q=Q).",
                    names=[*map(legible, small[:8])],
                )
            known += [name for name in small if name.casefold() in (*COUNTS, "actions")][:8]
            return _field({name: loaded[name] for name in known[:16]}, kind)
    except Refusal:
        raise
    # numpy passes on whatever its tokenizer, its parser, zipfile or zlib raises.
    except Exception as error:
        if "allow_pickle" in str(error):
            raise Refusal(TABLE_PICKLE) from None
        raise Refusal("It is cut short or damaged: {cause:.200}.", cause=str(error)) from None


def _of_text(text: str, world: World, kind: str | None) -> Iterator[Content]:
    if _ARROW_MAP.fullmatch(text):
        text = "\n".join(" ".join(re.findall(r"\[.*?\]|\S", line)) for line in text.splitlines())
        text = text.replace("[", "").replace("]", "")
    if not text.lstrip().startswith(("{", "[")) and not re.search(r"(?m)^\{", text):
        return _of_lines(text, world)
    try:
        return iter([_field(json.loads(text), kind)])
    except (json.JSONDecodeError, RecursionError) as error:
        fault = Refusal("It is cut short or damaged: {cause:.200}.", cause=str(error))
    except ValueError as error:
        raise (
            error
            if isinstance(error, Refusal)
            else Refusal("It holds no table of numbers or actions.")
        ) from None
    if text.lstrip().startswith("[") and text.rstrip().endswith("]"):
        return sheets.readings(text, world.model)
    try:
        # A dict as `print` shows it. Only literals are read, and nothing is run.
        with warnings.catch_warnings(action="ignore"):
            printed = ast.literal_eval(re.sub(r"np\.\w+(?=\()|array(?=\()", "", text.strip()))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise fault from None
    return iter([_field(printed, kind)])


def _of_lines(text: str, world: World) -> Iterator[Content]:
    """A sheet, or else a policy file as `evaluate` takes it."""
    fault = None
    try:
        yield from sheets.readings(text, world.model)
    except Refusal as error:
        fault = error
    with suppress(InputError):
        yield Content(parse_policy(text, world), world.model.actions, "policy")
    if fault:
        raise fault


def _field(data: Any, kind: str | None) -> Content:
    """A dict of named tables gives the one of this kind, or else the most telling."""
    if isinstance(data, list) and data and all(isinstance(row, Mapping) for row in data):
        data = dict(enumerate(data))
    if not isinstance(data, Mapping):
        return Content(data)
    fields = {str(name).casefold(): value for name, value in data.items() if value is not None}
    if {"columns", "data"} <= fields.keys():
        return Content(fields["data"], _names(fields["columns"]))
    # A state may be named `v` too, but its entry is no table.
    tables = [name for name in KINDS if name in fields and not np.isscalar(fields[name])]
    if not tables:
        return Content(data)
    name = next((name for name in tables if KINDS[name] == kind), tables[0])
    visits = next((fields[name] for name in COUNTS if name in fields), None)
    return Content(fields[name], _names(fields.get("actions")), KINDS[name], visits)


def _names(listed: Any) -> list[str] | None:
    is_list = isinstance(listed, list | tuple) or (isinstance(listed, np.ndarray) and listed.ndim)
    return [*map(str, listed)] if is_list else None
