"""From a map's rows to a Grid."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice

import numpy as np

from mcframe.world.grid import Grid, Role
from mcframe.world.source import Place, WorldError, quoted
from mcframe.world.spec import Reward, Rows, Spec
from mcframe.world.syntax import EXAMPLES

MAX_CELLS = 4_000_000

_STATEMENT = re.compile(rf"^ *+({'|'.join(EXAMPLES)})\b", re.IGNORECASE | re.MULTILINE)


def read_grid(rows: Rows, spec: Spec) -> Grid:
    n_cells = len(rows.text) - rows.text.count(" ") - rows.text.count("\n")
    if n_cells > MAX_CELLS:
        raise rows.keyword.error(
            f"this map has {n_cells:,} cells", f"The limit is {MAX_CELLS:,}. Make it smaller."
        )
    if not n_cells:
        raise rows.keyword.error("this map has no rows", "Write them below this line.")
    lines = [line for line in rows.text.replace(" ", "").split("\n") if line]
    cells = "".join(lines)
    symbols = sorted(set(cells))
    widths = Counter(map(len, lines))
    if len(widths) > 1 or not spec.tiles.keys() >= set(symbols):
        raise _first_fault(rows, lines, widths.most_common(1)[0][0], spec.tiles)

    codes = np.frombuffer(cells.encode("utf-32-le", "surrogatepass"), "<u4")
    tile_at = np.searchsorted([*map(ord, symbols)], codes).astype(np.int32).reshape(len(lines), -1)
    is_state = np.array([not spec.tiles[s].has("wall", "blocks") for s in symbols])[tile_at]
    numbered = is_state.cumsum(dtype=np.int32).reshape(is_state.shape) - 1
    roles = _roles(symbols, spec)
    return Grid(tuple(symbols), roles, tile_at, np.where(is_state, numbered, -1))


def _first_fault(
    rows: Rows, lines: list[str], width: int, declared: Mapping[str, object]
) -> WorldError:
    known = set(declared)
    row = next(n for n, line in enumerate(lines) if len(line) != width or not known >= set(line))
    found = next(islice(re.finditer(r"[^ \n][^\n]*", rows.text), row, None))
    typed, line = found[0].rstrip(" "), lines[row]

    def at(column: int) -> Place:
        return Place(rows.place.source, rows.place.offset + found.start() + column)

    if statement := _STATEMENT.search(rows.text):
        return Place(rows.place.source, rows.place.offset + statement.start(1)).error(
            "this statement is inside the map", "Close the map with a line `end` above it."
        )
    strange = next((n for n, c in enumerate(typed) if c != " " and c not in known), len(typed))
    comment = typed.rfind("#", 0, strange)
    if comment >= 0 and re.match(r"#+ *[^\W\d_]{2}", typed[comment:]):
        return at(comment).error(
            "inside the map # is a cell, and starts no comment", "Move the comment above `map`."
        )
    if strange < len(typed):
        return at(strange).error(
            f"the tile {quoted(typed[strange])} isn't declared", _declaring(typed[strange], known)
        )
    mend = "Give every row the same number of cells."
    if "#" in line[width:]:
        mend += " Inside the map # is a cell, and starts no comment."
    return at(len(typed) - 1).error(f"this row has {len(line):,} cells, not {width:,}", mend)


def _declaring(symbol: str, known: set[str]) -> str:
    if symbol.swapcase() in known:
        return f"Tiles are case-sensitive. Did you mean {quoted(symbol.swapcase())}?"
    if symbol in "。·…":
        return "The floor is a plain full stop: `.`"
    if not symbol.isprintable():
        return "A tile is one visible character. Delete this one."
    written = f'"{symbol}"' if symbol in "#=:,'\"" else symbol
    return f"Declare it above the map, as in: tile {written} reward -1"


def _roles(symbols: list[str], spec: Spec) -> tuple[Role, ...]:
    usual = _mean(spec.step)
    extra = {symbol: _mean(spec.tiles[symbol].reward or spec.step) - usual for symbol in symbols}
    top = max(extra.values())
    # Beside a terminal that pays, one that doesn't is a trap.
    has_goal = any(extra[symbol] > 0 and spec.tiles[symbol].has("terminal") for symbol in symbols)

    def role(symbol: str) -> Role:
        tile = spec.tiles[symbol]
        if tile.has("wall", "blocks"):
            return Role.WALL
        if extra[symbol] < 0 or (extra[symbol] == 0 and tile.has("terminal") and has_goal):
            return Role.PENALTY
        if tile.has("to") or symbol in spec.jumps:
            return Role.PORTAL
        if tile.has("terminal") or extra[symbol] == top > 0:
            return Role.TARGET
        return Role.BONUS if extra[symbol] else Role.START if tile.has("start") else Role.FLOOR

    return tuple(map(role, symbols))


def _mean(reward: Reward) -> float:
    return sum(amount * chance for amount, chance in reward)
