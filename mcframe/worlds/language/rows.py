"""From a map's rows to a Grid."""

import re
from collections import Counter
from itertools import islice

import numpy as np

from mcframe.messages import Message
from mcframe.worlds.grid import Grid, Role
from mcframe.worlds.language.source import Place, WorldError
from mcframe.worlds.language.spec import Reward, Spec
from mcframe.worlds.language.syntax import EXAMPLES

MAX_CELLS = 4_000_000
ROLES = {
    "exit": Role.EXIT,
    "gives": Role.KEY,
    "needs": Role.DOOR,
    "only": Role.DOOR,
    "once": Role.COIN,
}

_STATEMENT = re.compile(rf"^ *+({'|'.join(EXAMPLES)})\b", re.IGNORECASE | re.MULTILINE)


def read_grid(rows: Place, spec: Spec) -> Grid:
    n_cells = len(rows.word) - rows.word.count(" ") - rows.word.count("\n")
    if n_cells > MAX_CELLS:
        raise (spec.map or rows).error(
            "this map has {n:,} cells\nThe limit is {most:,}. Make it smaller.",
            n=n_cells,
            most=MAX_CELLS,
        )
    if not n_cells:
        raise (spec.map or rows).error("this map has no rows\nWrite them below this line.")
    lines = [line for line in rows.word.replace(" ", "").split("\n") if line]
    cells = "".join(lines)
    symbols = sorted(set(cells))
    widths = Counter(map(len, lines))
    if len(widths) > 1 or not spec.tiles.keys() >= set(symbols):
        raise _first_fault(rows, lines, widths.most_common(1)[0][0], set(spec.tiles))
    spec.check_tiles(set(symbols))

    codes = np.frombuffer(cells.encode("utf-32-le", "surrogatepass"), "<u4")
    tile_at = np.searchsorted([*map(ord, symbols)], codes).astype(np.int32).reshape(len(lines), -1)
    is_state = np.array([not spec.tiles[s].has("wall", "blocks") for s in symbols])[tile_at]
    numbered = is_state.cumsum(dtype=np.int32).reshape(is_state.shape) - 1
    height, width = tile_at.shape
    for (_, (row, column)), place in spec.thin_walls.items():
        if row >= height or column >= width:
            raise place.error(
                "this cell is off the map, which has {height:row|rows} and "
                "{width:column|columns}\nWrite a cell as (row,column), from 1. The map's edge "
                "needs no wall.",
                height=height,
                width=width,
            )
    tiles = {symbol: spec.tiles[symbol] for symbol in symbols}
    return Grid(
        tuple(symbols),
        _roles(symbols, spec),
        tile_at,
        np.where(is_state, numbered, -1),
        thin_walls=tuple(sorted(spec.thin_walls)),
        only={symbol: tile.only for symbol, tile in tiles.items() if tile.only},
        gives={symbol: tile.gives.word for symbol, tile in tiles.items() if tile.gives},
        needs={symbol: tile.needs.word for symbol, tile in tiles.items() if tile.needs},
        exits=frozenset(symbol for symbol, tile in tiles.items() if tile.has("exit")),
        slippery=frozenset(s for s, tile in tiles.items() if any((tile.slip or {}).values())),
        properties={s: (*t.properties, *["from"] * (s in spec.jumps)) for s, t in tiles.items()},
        rewards={symbol: _mean(tile.reward) for symbol, tile in tiles.items() if tile.reward},
    )


def _first_fault(rows: Place, lines: list[str], width: int, known: set[str]) -> WorldError:
    row = next(n for n, line in enumerate(lines) if len(line) != width or not known >= set(line))
    found = next(islice(re.finditer(r"[^ \n][^\n]*", rows.word), row, None))
    typed, line, start = found[0].rstrip(" "), lines[row], rows.at(found.start())
    if statement := _STATEMENT.search(rows.word):
        return rows.at(statement.start(1)).error(
            "this statement is inside the map\nClose the map with a line `end` above it."
        )
    strange = next((n for n, c in enumerate(typed) if c != " " and c not in known), len(typed))
    comment = typed.rfind("#", 0, strange)
    if comment >= 0 and re.match(r"#+ *[^\W\d_]{2}", typed[comment:]):
        return start.at(comment).error(
            "inside the map # is a cell, and starts no comment\nMove the comment above `map`."
        )
    if strange < len(typed):
        mend = _declaring(typed[strange], known)
        return start.at(strange).error(
            "the tile `{symbol}` isn't declared\n{hint}", symbol=typed[strange], hint=mend
        )
    aside = (
        Message("Inside the map # is a cell, and starts no comment.")
        if "#" in line[width:]
        else None
    )
    return start.at(len(typed) - 1).error(
        "this row has {n:,} cells, not {width:,}\nGive every row the same number of cells.{hint:?}",
        n=len(line),
        width=width,
        hint=aside,
    )


def _declaring(symbol: str, known: set[str]) -> Message:
    if symbol.swapcase() in known:
        return Message(
            "Tiles are case-sensitive. Did you mean `{symbol}`?", symbol=symbol.swapcase()
        )
    if symbol in "。·…":
        return Message("The floor is a plain full stop: `.`")
    if not symbol.isprintable():
        return Message("A tile is one visible character. Delete this one.")
    return Message(
        "Declare it above the map, as in: tile {symbol} reward -1",
        symbol=f'"{symbol}"' if symbol in "#=:,'\"" else symbol,
    )


def _roles(symbols: list[str], spec: Spec) -> tuple[Role, ...]:
    usual = _mean(spec.step)
    extra = {symbol: _mean(spec.tiles[symbol].reward or spec.step) - usual for symbol in symbols}
    top = max(0 if spec.tiles[symbol].has("once") else extra[symbol] for symbol in symbols)
    # Beside a terminal that pays, one that doesn't is a trap.
    has_goal = any(extra[symbol] > 0 and spec.tiles[symbol].has("terminal") for symbol in symbols)

    def role(symbol: str) -> Role:
        tile = spec.tiles[symbol]
        if tile.has("wall", "blocks"):
            return Role.WALL
        if extra[symbol] < 0 or (extra[symbol] == 0 and tile.has("terminal") and has_goal):
            return Role.PENALTY
        for name, found in () if tile.has("terminal") else ROLES.items():
            if tile.has(name):
                return found
        if tile.has("to") or symbol in spec.jumps:
            return Role.PORTAL
        if tile.has("terminal") or extra[symbol] == top > 0:
            return Role.TARGET
        return Role.BONUS if extra[symbol] else Role.START if tile.has("start") else Role.FLOOR

    return tuple(map(role, symbols))


def _mean(reward: Reward) -> float:
    return sum(amount * chance for amount, chance in reward)
