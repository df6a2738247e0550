"""The two ways to give a world with no model: a step function, or an object that can be played."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Protocol

from mcframe._util.errors import Refusal
from mcframe.worlds.process import Label, check_gamma, plain_label


@dataclass(frozen=True, eq=False, repr=False)
class Simulator:
    """A world made of a function that simulates one step. The function is only ever called.

    step     `step(state, action, rng)` returns (next state, reward), and optionally `ends`
    actions  a list, or a function of the state; a state with none is terminal
    start    a state, a dict of probabilities, or a function of `rng`
    observe  what the learner sees of a state; by default, the state
    bins     for the floats in that: a count, or for each part a count or a list of cuts
    limit    the steps after which an episode is cut

    `axes`, `action_axis`, `map` and `cell` are as in `Model.from_step`.
    """

    step: Callable[[Any, Any, Any], tuple[Any, ...]]
    _: KW_ONLY
    actions: Iterable[Any] | Callable[[Any], Iterable[Any]]
    start: Any
    gamma: float
    axes: Sequence[str] = ()
    action_axis: str = ""
    map: Sequence[str] | None = None
    cell: Callable[[Any], tuple[int, int] | None] | None = None
    observe: Callable[[Any], Any] | None = None
    bins: Any = None
    limit: int | None = None

    def __post_init__(self) -> None:
        _check(self.gamma, self.limit)
        if not all(callable(given) for given in (self.step, self.observe or len, self.cell or len)):
            raise Refusal("A Simulator's `step`, `observe` and `cell` must be functions.")
        # An Enum's class is callable, and is a list of actions too.
        if isinstance(self.actions, Iterable):
            object.__setattr__(self, "actions", tuple(dict.fromkeys(self.actions)))
        if not (callable(self.actions) or (isinstance(self.actions, tuple) and self.actions)):
            raise Refusal("`actions` must be a list of actions, or a function of the state.")


class Player(Protocol):
    """Plays episodes. Actions are numbered from 0, and so are states if the world lists them.

    It may have an attribute `mask`: None, or for each action whether it is allowed now.
    """

    def reset(self, seed: int) -> Any:
        """Start an episode, all of whose chance comes from `seed`, and return its first state."""

    def step(self, action: int) -> tuple[Any, float, bool, bool]:
        """The next state, the reward, whether the episode ended, and whether it was cut."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Environment:
    """A world that can only be played from its own starts. `player` makes a Player for each run.

    With no `states`, a player gives observations of any kind, whose floats are binned. Where they
    differ from the labels, `observations` and `controls` are the states and the actions as a user's
    program knows them. `limit` is the number of steps at which players cut their episodes.
    """

    player: Callable[[], Player]
    gamma: float
    actions: Sequence[Any]
    states: Sequence[Label] | None = None
    axes: Sequence[str] = ()
    action_axis: str = ""
    observations: Sequence[Any] | None = None
    controls: Sequence[Any] | None = None
    bins: Any = None
    limit: int | None = None

    def __post_init__(self) -> None:
        _check(self.gamma, self.limit)
        if self.states is not None:
            object.__setattr__(self, "states", tuple(map(plain_label, self.states)))


def _check(gamma: float, limit: Any) -> None:
    check_gamma(gamma)
    if limit is not None and not (hasattr(limit, "__index__") and 0 < limit < 2**31):
        raise Refusal("`limit` must be a whole number of steps, not {found!r:.40}.", found=limit)
