"""The tuples of a result, which don't print as pages of arrays."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from mcframe._util.arrays import Floats
from mcframe._util.display import Traced
from mcframe.learn.snapshot import Snapshot
from mcframe.worlds.world import World

_Item = TypeVar("_Item")
_Round = TypeVar("_Round", bound=Traced)


class _Series(tuple[_Item, ...]):
    """Its slices are of its own kind. Type checkers keep the tuple's overloads."""

    if not TYPE_CHECKING:

        def __getitem__(self, key):
            found = super().__getitem__(key)
            return type(self)(found) if isinstance(key, slice) else found


class History(_Series[Snapshot]):
    def __repr__(self) -> str:
        steps = f", from {self[0].steps:,} to {self[-1].steps:,} steps" if self else ""
        return f"<History: {len(self):,} snapshots{steps}>"


class Trace(Traced, _Series[_Round]):
    def __repr__(self) -> str:
        return f"<Trace: {len(self):,} rounds>" if self else "()"


class RoundContext(NamedTuple):
    """`has_returns` and `episodes` are a run's. `policy` and `epsilon` are a solution's."""

    world: World
    is_whole: bool
    has_returns: bool = False
    episodes: int = 0
    policy: Floats | None = None
    epsilon: float = 0.0
    number: int = 0
    is_last: bool = False


def trace_of(rounds: Iterable[_Round], context: RoundContext) -> Trace[_Round]:
    found = [*rounds]
    return Trace(
        traced._within(context._replace(number=number, is_last=number == len(found)))
        for number, traced in enumerate(found, 1)
    )
