"""What every world has, whether or not its probabilities are known."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np

from mcframe._util.arrays import Bools, read_only
from mcframe._util.errors import Refusal

MAX_PAIRS = 40_000_000
# Sums of returns, squared and weighted, must stay finite in 64 bits.
MAX_REWARD = 1e50

GOES_ON, ENDS, CUTS = 0, 1, 2
"""What a step does to its episode. A cut is no ending: the last state still has its value."""

Label = int | str | tuple[int | str, ...]


class Gives(Flag):
    """What a world offers to learn from. Each command uses the most that its world gives."""

    PROBABILITIES = auto()
    STEPS = auto()
    """A step from any state, and so exploring starts."""
    PLAY = auto()
    """Episodes from its own starts."""
    EPISODES = auto()
    """Episodes that were recorded."""


class Labels(tuple[Any, ...]):
    """`originals` are the states or actions as their author made them. They aren't pickled."""

    originals: Sequence[Any]

    def __new__(cls, labels: Iterable[Label], originals: Iterable[Any]) -> Self:
        made = super().__new__(cls, labels)
        made.originals = tuple(originals)
        return made

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Process:
    """`states` may label each state. Labels that are tuples, whose parts `axes` names, are
    shown as charts: the first part down, the second across, and a chart for each of the rest.
    Other labels may have one axis. `action_axis` says what the actions are, such as "stake".
    `limit` is the number of steps at which the world itself cuts an episode.
    """

    gamma: float
    actions: Sequence[str]
    states: Sequence[Label] | None = None
    axes: Sequence[str] = ()
    action_axis: str = ""
    limit: int | None = None

    def __post_init__(self) -> None:
        check_gamma(self.gamma)
        self._set("gamma", float(self.gamma))
        self._set("actions", Labels(map(str, self.actions), originals_of(self.actions)))
        self._set("axes", axis_names(self.axes))
        self._set("action_axis", str(self.action_axis))
        if not 0 < self.n_states * self.n_actions <= MAX_PAIRS:
            raise Refusal(
                "A world needs from 1 to {most:,} pairs of state and action.", most=MAX_PAIRS
            )
        if self.states is not None:
            self._set("states", Labels(map(plain_label, self.states), originals_of(self.states)))
            if not len(set(self.states)) == len(self.states) == self.n_states:
                raise Refusal("`states` needs a different label for each state.")
        sizes = {len(label) if isinstance(label, tuple) else 0 for label in self.states or ()}
        if self.axes and sizes not in ({len(self.axes)}, {0} if len(self.axes) == 1 else None):
            raise Refusal(
                "`axes` needs one name for each part of a state: as many as its tuple has, or one "
                "if it is a number or a word."
            )

    def __repr__(self) -> str:
        sizes = f"{self.n_states} states, {self.n_actions} actions"
        return f"<{type(self).__name__}: {sizes}, gamma {self.gamma:g}>"

    @property
    def gives(self) -> Gives:
        return Gives(0)

    @property
    def n_states(self) -> int:
        return len(self.states or ())

    @property
    def n_actions(self) -> int:
        return len(self.actions)

    @cached_property
    def available(self) -> Bools:
        """Whether each action is in A(s), by state, then action."""
        return read_only(np.ones((self.n_states, self.n_actions), np.bool_))

    @cached_property
    def terminal(self) -> Bools:
        """Whether each state has no actions."""
        return read_only(np.logical_not(self.available.any(axis=1)))

    def known_as(self, states: Any, actions: Mapping[str, Any], limit: int | None = None) -> Self:
        """With the states, and the actions by name, as a user's program knows them."""
        return replace(
            self,
            states=Labels(self.states or (), states),
            actions=Labels(self.actions, [actions[name] for name in self.actions]),
            limit=limit,
        )

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)


def originals_of(labels: Sequence[Any]) -> Sequence[Any]:
    return getattr(labels, "originals", labels)


def map_rows(given: Any, cells: object) -> tuple[str, ...] | None:
    """A map's rows, from a list of them or from one text."""
    if (given is None) != (cells is None):
        raise Refusal("A map and the states' cells on it go together. Give both or neither.")
    if given is None:
        return None
    if isinstance(given, str):
        given = textwrap.dedent(given).strip("\r\n").splitlines()
    rows = tuple(given) if isinstance(given, Iterable) else ()
    if not (rows and all(isinstance(row, str) and 0 < len(row) == len(rows[0]) for row in rows)):
        raise Refusal("`map` must be rows of text, all of one length.")
    return tuple(map(str, rows))


def axis_names(axes: Sequence[str]) -> tuple[str, ...]:
    """One name may stand alone, as it does in `("stock")`."""
    return (axes,) if isinstance(axes, str) and axes else tuple(map(str, axes))


def check_gamma(gamma: Any) -> None:
    is_number = isinstance(gamma, Real)
    if not (is_number and 0 <= gamma <= 1):
        raise Refusal("gamma must be a number from 0 to 1, not {given:.60}.", given=repr(gamma))


def plain_label(label: object) -> Label:
    """A label as JSON can hold it."""
    if isinstance(label, tuple | list | np.ndarray):
        return tuple(map(_plain_part, label))
    return _plain_part(label)


def _plain_part(part: object) -> int | str:
    return int(part) if isinstance(part, int | np.integer) else str(part)
