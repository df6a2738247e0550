"""From a map's rows to a Grid."""

import re
from collections import Counter
from itertools import islice

import numpy as np

from mcframe.messages import Finding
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
        raise (spec.map or rows).error("map-too-large", n=n_cells, most=MAX_CELLS)
    if not n_cells:
        raise (spec.map or rows).error("map-empty")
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
            raise place.error("wall-off-map", height=height, width=width)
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
        properties={s: (*t.properties, *["from"] * (s in spec.jumps)) for s, t in tiles.items()},
        rewards={symbol: _mean(tile.reward) for symbol, tile in tiles.items() if tile.reward},
    )


def _first_fault(rows: Place, lines: list[str], width: int, known: set[str]) -> WorldError:
    row = next(n for n, line in enumerate(lines) if len(line) != width or not known >= set(line))
    found = next(islice(re.finditer(r"[^ \n][^\n]*", rows.word), row, None))
    typed, line, start = found[0].rstrip(" "), lines[row], rows.at(found.start())
    if statement := _STATEMENT.search(rows.word):
        return rows.at(statement.start(1)).error("statement-in-map")
    strange = next((n for n, c in enumerate(typed) if c != " " and c not in known), len(typed))
    comment = typed.rfind("#", 0, strange)
    if comment >= 0 and re.match(r"#+ *[^\W\d_]{2}", typed[comment:]):
        return start.at(comment).error("comment-in-map")
    if strange < len(typed):
        mend = _declaring(typed[strange], known)
        return start.at(strange).error("cell-undeclared", symbol=typed[strange], hint=mend)
    aside = Finding("hash-is-cell") if "#" in line[width:] else None
    return start.at(len(typed) - 1).error("row-uneven", n=len(line), width=width, hint=aside)


def _declaring(symbol: str, known: set[str]) -> Finding:
    if symbol.swapcase() in known:
        return Finding("tile-other-case", symbol=symbol.swapcase())
    if symbol in "。·…":
        return Finding("tile-full-stop")
    if not symbol.isprintable():
        return Finding("tile-invisible")
    return Finding("tile-declare", symbol=f'"{symbol}"' if symbol in "#=:,'\"" else symbol)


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
