"""The ways to give a policy or action values."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal
from mcframe._util.numbers import parse_number
from mcframe.plugin import Option
from mcframe.results.result import Result
from mcframe.storage import run_file
from mcframe.storage.tables.entries import Table
from mcframe.storage.tables.policies import from_function, policy_text, whole_policy
from mcframe.storage.tables.reader import Reader
from mcframe.worlds.policies import uniform_policy
from mcframe.worlds.process import MAX_REWARD
from mcframe.worlds.world import World

QLike = str | os.PathLike[str] | ArrayLike | Mapping[Any, Any] | Result
PolicyLike = QLike | Callable[[Any], Any]
ONE_Q = Option("initial_q", 0.0, "Every q at first.", low=-MAX_REWARD, high=MAX_REWARD)


def load_policy(source: PolicyLike, world: World) -> Floats:
    """From `"uniform"`, a function of the state, or any table that docs/tables.md lists."""
    if is_uniform(source):
        return uniform_policy(world.model)
    if callable(source):
        return from_function(source, world)
    if (result := as_result(source)) and result._is_from_log:
        # A log may lack some states and actions, or call them by their numbers.
        text = policy_text(result.world, result.policy)
        return _read(text, world, "policy", partial(whole_policy, or_first=True))
    return _read(source, world, "policy", whole_policy)


def as_result(source: Any) -> Result | None:
    if is_path(source) and run_file.is_saved_run(Path(source)):
        return run_file.read(Path(source))[0]
    return source if isinstance(source, Result) else None


def load_q(source: QLike, world: World) -> float | Floats:
    """From a number or its text, or any table of action values."""
    if isinstance(source, str) and (number := parse_number(source)) is not None:
        source = number
    if isinstance(source, Number | np.generic):
        return float(ONE_Q.checked(source))
    if is_path(source) and not os.path.lexists(str(source)):
        raise Refusal(
            "--initial-q must be a number or a file of action values, not {found!r:.60}.",
            found=str(source),
        )
    return _read(source, world, "q", _initial_q)


def is_uniform(source: Any) -> bool:
    """An array can't be compared with a word."""
    return isinstance(source, str) and source == "uniform"


def is_path(source: Any) -> bool:
    """A text of several lines is the table itself."""
    return isinstance(source, os.PathLike) or (isinstance(source, str) and "\n" not in source)


def _read(source: Any, world: World, kind: str, finish: Callable[..., Floats]) -> Floats:
    reader, finish = Reader(world, kind), partial(finish, world=world)
    if not is_path(source):
        return reader.read(source, finish)
    try:
        return reader.read(Path(source), finish)
    except Refusal as fault:
        raise in_file(os.fspath(source), fault) from None


def in_file(file: str, fault: Refusal) -> Refusal:
    """With the file's name, unless it points at a line of the file already."""
    is_placed = "caret" in fault.message.values
    return fault if is_placed else Refusal("{file}: {fault}", file=file, fault=fault.message)


def _initial_q(table: Table, world: World) -> Floats:
    """A pair that the table leaves blank starts at 0, as every pair does by default."""
    q = table.by_state()
    q = np.where(world.model.available & ~np.isnan(q), q, 0)
    if not (np.abs(q) <= MAX_REWARD).all():
        raise Refusal(
            "The initial q of each action that exists must be a number from -{most:g} to {most:g}.",
            most=MAX_REWARD,
        )
    return q
