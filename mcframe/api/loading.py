"""From the ways to name a world, a policy or a start to the thing itself."""

import difflib
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from numpy.typing import ArrayLike

from mcframe.arrays import Floats
from mcframe.errors import InputError
from mcframe.model import Model
from mcframe.plugin import Option
from mcframe.plugin.run import ANY
from mcframe.world import (
    World,
    checked_policy,
    parse_world,
    read_policy,
    read_world,
    shipped_worlds,
    uniform_policy,
)

WorldLike = str | os.PathLike[str] | World | Model
PolicyLike = str | os.PathLike[str] | ArrayLike

GAMMA = Option("gamma", None, "The discount, in place of the world's.", type=float, low=0, high=1)


def load_world(
    source: WorldLike, *, gamma: float | None = None, changes: str | Sequence[str] = ()
) -> World:
    """The world of a path, a shipped name, a text of several lines, or a Model.

    `gamma` replaces its discount, and `changes` are statements that replace its own, as `--set`.
    """
    changes = (changes,) if isinstance(changes, str) else tuple(changes)
    gamma = None if gamma is None else GAMMA.checked(gamma)
    if isinstance(source, Model):
        source = World(name="model", model=source)
    if isinstance(source, World):
        return _changed(source, gamma, changes)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"A world is a path, a name, a text or a Model, not {source!r:.60}.")
    if isinstance(source, str) and "\n" in source:
        return parse_world(source, changes=changes, gamma=gamma)
    return read_world(_find(os.fspath(source)), changes=changes, gamma=gamma)


def shipped_world(name: str) -> Path:
    shipped = shipped_worlds()
    if name not in shipped:
        close = difflib.get_close_matches(name, shipped, n=1)
        guess = f" Did you mean {close[0]}?" if close else ""
        raise InputError(f"No shipped world is named {name!r}.{guess} See `mcframe worlds`.")
    return shipped[name]


def load_policy(source: PolicyLike, world: World) -> Floats:
    """The probabilities of `"uniform"`, a policy file, or an array by state, then action."""
    if isinstance(source, str) and source == "uniform":
        return uniform_policy(world.model)
    if isinstance(source, str | os.PathLike):
        return read_policy(Path(source), world)
    return checked_policy(source, world.model)


def parse_start(text: str, model: Model) -> tuple[int, int]:
    """The state and the action (or ANY) of `s1` or `s1,a1`, counted from 0."""
    found = re.fullmatch(
        r"\(?s(\d{1,9})(?:[,，]a(\d{1,9}))?\)?", "".join(str(text).lower().split())
    )
    if not found:
        raise InputError(f"--start takes a state or a pair, such as s1 or s1,a1, not {text!r}.")
    state = int(found[1]) - 1
    if not 0 <= state < model.n_states:
        raise InputError(f"--start {text}: the states are s1 to s{model.n_states}.")
    if model.terminal[state]:
        raise InputError(f"--start {text}: that state is terminal, so no episode starts there.")
    if found[2] is None:
        return state, ANY
    action = int(found[2]) - 1
    if not (0 <= action < model.n_actions and model.available[state, action]):
        raise InputError(f"--start {text}: s{state + 1} has no action a{action + 1}.")
    return state, action


def _find(name: str) -> Path:
    # Unlike Path's, these tests don't raise on a name that is too long or can't be looked up.
    if os.path.isfile(name):  # noqa: PTH113
        return Path(name)
    if re.fullmatch(r"[\w-]+", name) and (name in shipped_worlds() or not os.path.exists(name)):  # noqa: PTH110
        try:
            return shipped_world(name)
        except InputError as error:
            raise InputError(f"There is no file {name!r}. {error}") from None
    return Path(name)


def _changed(world: World, gamma: float | None, changes: tuple[str, ...]) -> World:
    if changes:
        if world.text is None:
            raise InputError(f"--set changes a world's text, and {world.name} has none.")
        as_written = parse_world(world.text, changes=world.changes).model.gamma
        if gamma is None and world.model.gamma != as_written:
            gamma = world.model.gamma
        changes = (*world.changes, *changes)
        return parse_world(world.text, name=world.name, changes=changes, gamma=gamma)
    return world if gamma is None else replace(world, model=replace(world.model, gamma=gamma))
