"""What a world's statements say, and the faults that show when they are put together."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from mcframe.messages import Message, suggestion, translatable
from mcframe.worlds.grid import Cell
from mcframe.worlds.language.numbers import Parameters
from mcframe.worlds.language.source import Place, legible
from mcframe.worlds.language.syntax import EXAMPLES

EXCLUSIVE = ("wall", "blocks", "terminal", "start", "to", "exit")
NEED_A_MAP = ("map", "actions", "boundary", "tile", "from", "slip", "wind", "gust", "wall")

Reward = tuple[tuple[float, float], ...]
"""Amounts, each with its probability."""


@dataclass
class Tile:
    """`properties` says where each was written. A tile that needs no declaring has no `place`."""

    place: Place | None = None
    properties: dict[str, Place | None] = field(default_factory=dict)
    reward: Reward | None = None
    to: Place | None = None
    slip: dict[str, float] | None = None
    gives: Place | None = None
    needs: Place | None = None
    only: tuple[str, ...] = ()

    def has(self, *names: str) -> bool:
        return any(name in self.properties for name in names)


class Outcome(NamedTuple):
    state: Place
    chance: float
    reward: Reward | None


def _ready_made() -> dict[str, Tile]:
    return {".": Tile(), "#": Tile(None, {"wall": None}), "S": Tile(None, {"start": None})}


@dataclass
class Spec:
    gamma: float = 0.9
    step: Reward = ((0.0, 1.0),)
    parameters: Parameters = field(default_factory=Parameters)
    # Where each keyword first begins a statement. For a state's line, that is `state`.
    first: dict[str, Place] = field(default_factory=dict)
    warnings: list[Message] = field(default_factory=list)

    actions: tuple[str, ...] = ("up", "right", "down", "left", "stay")
    boundary: Reward | None = None
    boundary_plus_tile: bool = False
    tiles: dict[str, Tile] = field(default_factory=_ready_made)
    # Each `from` rule, as a tile with a `to`.
    jumps: dict[str, Tile] = field(default_factory=dict)
    slip: dict[str, float] = field(default_factory=dict)
    wind: str = "stay"
    # Plain strengths stay as one word, until the map says how many there may be.
    strengths: Place | None = None
    worked_out_strengths: list[int] = field(default_factory=list)
    gust: float = 0.0
    thin_walls: dict[tuple[Cell, Cell], Place] = field(default_factory=dict)
    map: Place | None = None
    rows: Place | None = None

    # What `states`, `start` and `terminal` list, and the line of each state and action.
    names: dict[str, list[Place]] = field(default_factory=dict)
    lines: dict[tuple[str, str], tuple[Place, list[Outcome]]] = field(default_factory=dict)

    def check_kind(self) -> None:
        """A world has either a map or named states."""
        for keyword, place in self.first.items():
            if "states" in self.first:
                if keyword in NEED_A_MAP:
                    raise place.error(
                        "`{keyword}` belongs to a world with a map, and this one has `states`\n"
                        "Drop one of them. With `states`, each line says all that an action does.",
                        keyword=keyword,
                    )
            elif keyword in ("start", "terminal") and "map" in self.first:
                raise place.error(
                    "a `{keyword}` statement lists named states, and this world has a map\nOn a "
                    "map it is a tile's property, as in: tile T {keyword}",
                    keyword=keyword,
                )
            elif keyword == "state" and (example := EXAMPLES.get(place.word.lower())):
                raise place.error(
                    "`{keyword}` takes no arrow\nWrite it like this: {example}",
                    keyword=place.word,
                    example=example,
                )
            elif keyword in ("state", "start", "terminal"):
                raise place.error(
                    "this names a state, but the world has no `states`\nList them all in one "
                    "line, as in: states high low"
                )

    def check_tiles(self, on_map: Collection[str]) -> None:
        items = {tile.gives.word for tile in self.tiles.values() if tile.gives}
        for tile in self.tiles.values():
            exclusive = [name for name in tile.properties if name in EXCLUSIVE]
            if len(exclusive) > 1 and (place := tile.properties[exclusive[1]]):
                raise place.error(
                    "a tile can't be both `{first}` and `{second}`\nKeep one of them.",
                    first=exclusive[0],
                    second=exclusive[1],
                )
            if tile.has("wall") and (place := tile.properties.get("reward")):
                raise place.error(
                    "a `wall` takes no reward\nFor a cell that stops the agent and pays, use "
                    "`blocks` in place of `wall`."
                )
            if tile.needs and (item := tile.needs.word) not in items:
                mend = suggestion(item, sorted(items)) or Message(
                    "Declare one that does, as in: tile K gives {name}", name=legible(item)
                )
                raise tile.needs.error("no tile gives `{name}`\n{hint}", name=item, hint=mend)
            self._check_destination(tile.to, on_map)
        for jump in self.jumps.values():
            self._check(
                jump.place,
                ("wall", "blocks", "terminal", "to"),
                translatable(
                    "`{symbol}` is a `{name}` tile, where no action is taken\nDrop this rule, or "
                    "that tile's `{name}`."
                ),
            )
            self._check(
                jump.place,
                ("exit",),
                translatable(
                    "`{symbol}` is an `exit` tile, where every action ends the episode\nDrop this "
                    "rule, or that tile's `exit`."
                ),
            )
            self._check_destination(jump.to, on_map)

    def _check_destination(self, symbol: Place | None, on_map: Collection[str]) -> None:
        self._check(
            symbol,
            ("wall", "blocks", "to"),
            translatable(
                "the agent can't be put on `{symbol}`, which is a `{name}` tile\nSend it to a "
                "tile that it can stand on."
            ),
        )
        if symbol and symbol.word not in on_map:
            raise symbol.error(
                "`{symbol}` isn't on the map\nPut it there, or name another tile.",
                symbol=symbol.word,
            )

    def _check(self, symbol: Place | None, unfit: tuple[str, ...], template: str) -> None:
        if symbol is None:
            return
        if symbol.word not in self.tiles:
            raise symbol.error(
                "the tile `{symbol}` isn't declared\nAdd the line: tile {symbol}",
                symbol=symbol.word,
            )
        for name in filter(self.tiles[symbol.word].has, unfit):
            raise symbol.error(template, symbol=symbol.word, name=name)
