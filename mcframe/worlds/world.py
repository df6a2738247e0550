"""A World: a model, with what is needed to show it and to make it again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from mcframe._util.arrays import Bools
from mcframe._util.display import Pictured
from mcframe._util.errors import Refusal
from mcframe.messages import translatable
from mcframe.worlds.grid import Grid, exit_cells
from mcframe.worlds.log.world import Logged
from mcframe.worlds.model.model import Model
from mcframe.worlds.process import Gives
from mcframe.worlds.sampled.world import Sampled

LACKS = {
    Gives.PROBABILITIES: translatable(
        "{name} can only be played: its probabilities aren't known, so it has no exact answer. "
        "`run`, and `evaluate` with --episodes, work without one."
    ),
    Gives.STEPS: translatable("{name} can't be started from a state of your choice."),
    Gives.PLAY: translatable("{name} can't be played, so it gives no new episodes."),
    Gives.EPISODES: translatable("{name} holds no recorded episodes."),
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class World(Pictured):
    """`text`, with `changes` (as in `--set`) and the model's gamma, gives this world again.

    `source` is the path or name that it was loaded by. `parameters` has the value of each `let`,
    keyword or option that `--set` can set.
    """

    name: str
    model: Model | Sampled
    source: str | None = None
    grid: Grid | None = None
    text: str | None = None
    changes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<World {self.name!r}: {self.model.n_states} states>"


def gives(world: World, what: Gives) -> bool:
    return what in world.model.gives


def require(world: World, what: Gives) -> None:
    """The one place where a command is refused for what its world doesn't give."""
    if not gives(world, what) and gives(world, Gives.EPISODES):
        raise Refusal(
            "{name} is a log: it has no probabilities, and can't be played. `check`, `evaluate` "
            "and `run` work on it.",
            name=world.name,
        )
    if not gives(world, what):
        raise Refusal(LACKS[what], name=world.name)


def known_model(world: World) -> Model:
    """For work that can't be done without the probabilities."""
    require(world, Gives.PROBABILITIES)
    return cast(Model, world.model)


def model_of(world: World) -> Model | None:
    """For work that shows more where the probabilities are known."""
    return known_model(world) if gives(world, Gives.PROBABILITIES) else None


def sampled_of(world: World) -> Sampled | None:
    """The states that were met, where the world has no model."""
    return None if gives(world, Gives.PROBABILITIES) else cast(Sampled, world.model)


def logged_of(world: World) -> Logged | None:
    """The recorded episodes, where the world is a log."""
    return cast(Logged, world.model) if gives(world, Gives.EPISODES) else None


def on_exits(world: World) -> Bools:
    """By state."""
    if not (world.grid and world.grid.exits):
        return np.zeros(world.model.n_states, np.bool_)
    return np.asarray(exit_cells(world.grid)[tuple(world.grid.cells.T)])


def log_of(world: World) -> Logged:
    """For a world that is known to be one."""
    return cast(Logged, world.model)
