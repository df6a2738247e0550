"""A log as its user describes it, and the world that it is opened as."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mcframe._util.arrays import Ints
from mcframe._util.errors import Refusal
from mcframe.worlds.log.episodes import Episodes
from mcframe.worlds.process import Gives, check_gamma
from mcframe.worlds.sampled.world import Sampled

Columns = str | Sequence[str] | None


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    """A world made of recorded episodes: a DataFrame or a file, with a row for each step.

    The keywords from `state` to `probability` name the columns, where those have other names.
    "none" ignores a column, and `episode="row"` makes each row an episode.

    gamma  by default 1, where every episode ends
    ends   "cut" or "real": how the longest episodes stopped, where no column says
    bins   for the floats in a state: a count, or for each part a count or a list of cuts
    """

    table: Any
    _: KW_ONLY
    gamma: float | None = None
    state: Columns = None
    action: Columns = None
    reward: str | None = None
    episode: Columns = None
    step: str | None = None
    next_state: Columns = None
    terminated: str | None = None
    truncated: str | None = None
    probability: str | None = None
    ends: str | None = None
    bins: Any = None

    def __post_init__(self) -> None:
        if self.gamma is not None:
            check_gamma(self.gamma)
        if self.ends not in (None, "cut", "real"):
            raise Refusal("`ends` must be cut or real, not {found!r:.40}.", found=self.ends)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Logged(Sampled):
    """Every action of the log is allowed in every state, but those where episodes only end.

    `observations` has each part of each step's state before it was binned, if it was.
    """

    log: Log
    episodes: Episodes
    observations: Sequence[Any] = ()

    @property
    def gives(self) -> Gives:
        return Gives.EPISODES

    @cached_property
    def visits(self) -> Ints:
        """How many steps took each action in each state."""
        pairs = self.episodes.states * self.n_actions + self.episodes.actions
        return np.bincount(pairs, minlength=self.allowed.size).reshape(self.allowed.shape)
