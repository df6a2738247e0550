"""What every world has, whether or not its probabilities are known."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from mcframe._util.arrays import Bools, read_only
from mcframe._util.errors import Refusal

MAX_PAIRS = 40_000_000
# Sums of returns, squared and weighted, must stay finite in 64 bits.
MAX_REWARD = 1e50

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


class Labels(tuple[Label, ...]):
    """`originals` are the states as their author made them. They are never stored or sent."""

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
    """

    gives: ClassVar[Gives] = Gives(0)

    gamma: float
    actions: Sequence[str]
    states: Sequence[Label] | None = None
    axes: Sequence[str] = ()
    action_axis: str = ""

    def __post_init__(self) -> None:
        check_gamma(self.gamma)
        self._set("gamma", float(self.gamma))
        self._set("actions", tuple(map(str, self.actions)))
        self._set("axes", axis_names(self.axes))
        self._set("action_axis", str(self.action_axis))
        if not 0 < self.n_states * self.n_actions <= MAX_PAIRS:
            raise Refusal(
                "A world needs from 1 to {most:,} pairs of state and action.", most=MAX_PAIRS
            )
        if self.states is not None:
            originals = getattr(self.states, "originals", self.states)
            self._set("states", Labels(map(_plain, self.states), originals))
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

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)


class Player(Protocol):
    """Plays episodes. States and actions are numbered from 0."""

    def reset(self, seed: int) -> int:
        """Start an episode, all of whose chance comes from `seed`, and return its first state."""

    def step(self, action: int) -> tuple[int, float, bool, bool]:
        """The next state, the reward, whether the episode ended, and whether it was cut."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Environment(Process):
    """A world that can only be played: it needs `states`, and `player` makes a Player for a run."""

    gives = Gives.PLAY

    player: Callable[[], Player]


def axis_names(axes: Sequence[str]) -> tuple[str, ...]:
    """One name may stand alone, as it does in `("stock")`."""
    return (axes,) if isinstance(axes, str) and axes else tuple(map(str, axes))


def check_gamma(gamma: Any) -> None:
    is_number = isinstance(gamma, Real)
    if not (is_number and 0 <= gamma <= 1):
        raise Refusal("gamma must be a number from 0 to 1, not {given:.60}.", given=repr(gamma))


def _plain(label: object) -> Label:
    """A label as JSON can hold it."""
    if isinstance(label, tuple | list | np.ndarray):
        return tuple(map(_plain_part, label))
    return _plain_part(label)


def _plain_part(part: object) -> int | str:
    return int(part) if isinstance(part, int | np.integer) else str(part)
