"""`grade`: marks for tables that other code has made."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mcframe._util.errors import InputError, Refusal, message_of
from mcframe.api.loading import PolicyLike, in_file, is_path, load_policy
from mcframe.api.opening import WorldLike, load_world
from mcframe.api.solving import EPSILON
from mcframe.homework.mark import Marks
from mcframe.plugin import Option

KIND = Option("kind", None, "What the tables hold.", type=str, choices=("q", "v", "policy"))
TOLERANCE_HELP = "The error and loss that pass. By default, 2% of the largest exact value."
TOLERANCE = Option("tolerance", None, TOLERANCE_HELP, type=float, low=0)
# What systems and editors leave in a folder.
LITTER = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")


def grade(
    world: WorldLike,
    table: Any,
    *,
    kind: str | None = None,
    actions: str | Sequence[str] | None = None,
    tolerance: float | None = None,
    epsilon: float = 0.0,
    against: PolicyLike | None = None,
    gamma: float | None = None,
    changes: str | Sequence[str] = (),
) -> Any:
    """The `Mark` of action values, state values or a policy: an array, DataFrame, dict or file.

    A folder, or a list of files and folders, gives `Marks`. The keywords are the flags of
    `mcframe grade`.
    """
    # scipy takes long to import, and not every command needs it.
    from mcframe.homework.exercise import Exercise
    from mcframe.homework.marking import Marker

    world, epsilon = load_world(world, gamma=gamma, changes=changes), EPSILON.checked(epsilon)
    marker = Marker(
        Exercise(world, epsilon, None if against is None else load_policy(against, world)),
        None if kind is None else KIND.checked(kind),
        actions.replace(",", " ").split() if isinstance(actions, str) else actions,
        None if tolerance is None else TOLERANCE.checked(tolerance),
    )
    named = None if against is None else os.fspath(against) if is_path(against) else "policy"  # type: ignore[arg-type]
    task = Marks(world=world, epsilon=epsilon, against=named, files=[], marks={}, _faults={})
    if not _is_class(table):
        file = os.fspath(table) if is_path(table) else None
        try:
            return marker.mark(table if file is None else Path(file), file)._within(task)
        except Refusal as fault:
            raise in_file(file or "table", fault) from None
    files = [*map(str, submissions([table] if is_path(table) else table))]
    marks, faults = {}, {}
    for file in files:
        try:
            marks[file] = marker.mark(Path(file), file)._within(task)
        except InputError as fault:
            faults[file] = message_of(fault)
    return replace(task, files=files, marks=marks, _faults=faults)


def submissions(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Each file once: those that are named, and all in and below the folders, by name."""
    found = []
    for path in (paths := [*map(Path, paths)]):
        if not os.path.isdir(path):  # noqa: PTH112
            found.append(path)
            continue
        below = sorted(entry for entry in path.rglob("*") if not os.path.isdir(entry))  # noqa: PTH112
        found += [f for f in below if not any(map(LITTER.fullmatch, f.relative_to(path).parts))]
    if not found:
        raise Refusal("There are no files in {path}.", path=", ".join(map(str, paths)))
    return list(dict.fromkeys(found))


def _is_class(table: Any) -> bool:
    """A list of words is a policy, unless one of them is a file or a folder."""
    if is_path(table):
        return os.path.isdir(table)  # noqa: PTH112
    is_names = isinstance(table, list | tuple) and all(map(is_path, table))
    return is_names and any(
        isinstance(name, os.PathLike) or (name != "." and os.path.exists(name))  # noqa: PTH110
        for name in table
    )
