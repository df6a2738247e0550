"""The ways to give a policy or action values."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal
from mcframe.learn.settings import fraction
from mcframe.plugin import Option
from mcframe.results.result import Result
from mcframe.storage import run_file
from mcframe.storage.tables.policy_files import parse_policy, read_policy
from mcframe.storage.tables.policy_tables import from_dict, from_function
from mcframe.worlds.model.model import MAX_REWARD
from mcframe.worlds.policies import checked_policy, uniform_policy
from mcframe.worlds.world import World

QLike = str | os.PathLike[str] | ArrayLike | Result
PolicyLike = str | os.PathLike[str] | ArrayLike | Mapping[Any, Any] | Callable[[Any], Any]
ONE_Q = Option("initial_q", 0.0, "Every q at first.", low=-MAX_REWARD, high=MAX_REWARD)


def load_policy(source: PolicyLike, world: World) -> Floats:
    """From `"uniform"`, a policy file or its text, a saved run, a result, a dict, a function of
    the state, or an array.
    """
    if isinstance(source, str) and source == "uniform":
        return uniform_policy(world.model)
    if isinstance(source, str | os.PathLike) and run_file.is_saved_run(Path(source)):
        return checked_policy(_saved_run(source, world).policy, world.model)
    if isinstance(source, str) and "\n" in source:
        return parse_policy(source, world)
    if isinstance(source, str | os.PathLike):
        if Path(source).suffix == ".npy" and (array := _read_array(source)) is not None:
            return checked_policy(array, world.model)
        return read_policy(Path(source), world)
    if isinstance(source, Mapping):
        return from_dict(source, world)
    if callable(source):
        return from_function(source, world)
    table: Any = getattr(source, "policy", source)
    if hasattr(table, "to_dict") and np.ndim(table) == 1 and any(isinstance(a, str) for a in table):
        # A pandas Series of action names, by state.
        return from_dict(table.to_dict(), world)
    return checked_policy(table, world.model)


def load_q(source: QLike, world: World) -> float | Floats:
    """From a number or its text, a saved run, a .npy file, a result, or an array."""
    model, found = world.model, getattr(source, "q", source)
    if isinstance(found, str | os.PathLike):
        found = _read_q(found, world)
    if not isinstance(found, np.ndarray | list | tuple):
        return float(ONE_Q.checked(found))
    try:
        q = np.asarray(found, np.float64)
    except (TypeError, ValueError, OverflowError):
        q = np.empty(0)
    if q.shape != model.available.shape:
        raise Refusal(
            "--initial-q must be one number, or one for each state and action, as an array of "
            "{states:,} by {actions:,}.",
            states=model.n_states,
            actions=model.n_actions,
        )
    if not (np.abs(table := np.where(model.available, q, 0)) <= MAX_REWARD).all():
        raise Refusal(
            "The initial q of each action that exists must be a number from -{most:g} to {most:g}.",
            most=MAX_REWARD,
        )
    return table


def _read_q(source: str | os.PathLike[str], world: World) -> Any:
    with suppress(ValueError, ZeroDivisionError):
        return fraction(str(source))
    if run_file.is_saved_run(Path(source)):
        return _saved_run(source, world).q
    if (array := _read_array(source)) is None:
        raise Refusal(
            "--initial-q must be a number, a saved run or a .npy file, not {found!r:.60}.",
            found=str(source),
        )
    return array


def _read_array(path: str | os.PathLike[str]) -> Any:
    """None unless it is a .npy file that needs no pickle."""
    with suppress(OSError, ValueError, EOFError, MemoryError), Path(path).open("rb") as file:
        return np.lib.format.read_array(file)
    return None


def _saved_run(path: str | os.PathLike[str], world: World) -> Result:
    saved, _ = run_file.read(Path(path))
    if saved.world.model.actions != world.model.actions:
        raise Refusal(
            "{path} has other actions than {actions}.", path=str(path), actions=world.model.actions
        )
    return saved
