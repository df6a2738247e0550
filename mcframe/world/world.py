"""A world: a model, with what is needed to show it and to make it again."""

from dataclasses import dataclass

from mcframe.model import Model
from mcframe.world.grid import Grid


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class World:
    """`text`, with `changes` (as in `--set`) and the model's gamma, gives this world again."""

    name: str
    model: Model
    grid: Grid | None = None
    text: str | None = None
    changes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<World {self.name!r}: {self.model.n_states} states>"
