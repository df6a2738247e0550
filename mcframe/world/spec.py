"""What a world's statements say, before they meet the map."""

from dataclasses import dataclass, field

from mcframe.world.source import Place

Reward = tuple[tuple[float, float], ...]
"""Amounts, each with its probability."""


@dataclass(frozen=True)
class Mention:
    """A tile's character, where it was written."""

    symbol: str
    place: Place


@dataclass
class Tile:
    """`properties` says where each was written. A tile that needs no declaring has no `place`."""

    place: Place | None = None
    properties: dict[str, Place | None] = field(default_factory=dict)
    reward: Reward | None = None
    to: Mention | None = None

    def has(self, *names: str) -> bool:
        return any(name in self.properties for name in names)


@dataclass(frozen=True)
class Jump:
    """A `from` rule."""

    origin: Mention
    to: Mention
    reward: Reward | None


@dataclass(frozen=True)
class Wind:
    direction: str
    strengths: str
    place: Place


@dataclass(frozen=True)
class Rows:
    """A map as it was typed. `place` is where `text` begins, and `keyword` where `map` stands."""

    text: str
    place: Place
    keyword: Place


def _ready_made() -> dict[str, Tile]:
    return {".": Tile(), "#": Tile(None, {"wall": None}), "S": Tile(None, {"start": None})}


@dataclass
class Spec:
    gamma: float = 0.9
    actions: tuple[str, ...] = ("up", "right", "down", "left", "stay")
    step: Reward = ((0.0, 1.0),)
    boundary: Reward | None = None
    boundary_plus_tile: bool = False
    tiles: dict[str, Tile] = field(default_factory=_ready_made)
    jumps: dict[str, Jump] = field(default_factory=dict)
    slip: dict[str, float] = field(default_factory=dict)
    wind: Wind | None = None
    gust: float = 0.0
    rows: Rows | None = None
    warnings: list[str] = field(default_factory=list)
