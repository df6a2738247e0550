"""A World: a model, with what is needed to show it and to make it again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools
from mcframe._util.display import Pictured
from mcframe._util.errors import Refusal
from mcframe.worlds.grid import Grid, exit_cells
from mcframe.worlds.model.model import Model
from mcframe.worlds.process import Environment


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class World(Pictured):
    """`text`, with `changes` (as in `--set`) and the model's gamma, gives this world again.

    `source` is the path or name that it was loaded by. `parameters` has the value of each `let`,
    keyword or option that `--set` can set.
    """

    name: str
    model: Model | Environment
    source: str | None = None
    grid: Grid | None = None
    text: str | None = None
    changes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<World {self.name!r}: {self.model.n_states} states>"


def known_model(world: World) -> Model:
    if not isinstance(world.model, Model):
        raise Refusal("world-only-played", name=world.name)
    return world.model


def on_exits(world: World) -> Bools:
    """By state."""
    if not (world.grid and world.grid.exits):
        return np.zeros(world.model.n_states, np.bool_)
    return np.asarray(exit_cells(world.grid)[tuple(world.grid.cells.T)])
