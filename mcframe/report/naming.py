"""How actions, tiles and the parts of states are written where there is little room."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from mcframe._util.arrays import Bools, Floats
from mcframe.messages import translatable, translated, words
from mcframe.worlds.grid import ARROWS, Grid, Role
from mcframe.worlds.names import has_named_states
from mcframe.worlds.world import World, on_exits

MOST_ACTIONS = 24
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?(e[-+]\d+)?")
# What the shipped worlds call the parts of their states. Labels stay English, and charts translate.
PARTS = (
    *(translatable("player"), translatable("dealer"), translatable("hand")),
    *(translatable("usable ace"), translatable("no usable ace"), translatable("natural")),
    *(translatable("row"), translatable("enemy row"), translatable("velocity down")),
    *(translatable("column"), translatable("enemy column"), translatable("velocity right")),
    *(translatable("first lot"), translatable("second lot")),
    *(translatable("capital"), translatable("stake")),
    *(translatable("stick"), translatable("hit")),
)
# The settings and the built-in options that a run's heading names.
OPTIONS = (
    *(translatable("algo"), translatable("policy"), translatable("visit"), translatable("start")),
    *(translatable("seed"), translatable("rollouts"), translatable("iterations")),
    *(translatable("sampling"), translatable("focus"), translatable("starts")),
    translatable("optimism"),
)


def part_name(name: str) -> str:
    return translated(name) if name in PARTS else name


def option_name(name: str) -> str:
    return translated(name) if name in OPTIONS else name


def state_heading(world: World) -> str:
    axes = [*map(part_name, world.model.axes)]
    return words("State ({axes})", axes=axes) if axes else words("State")


def state_axis(world: World) -> str:
    return ", ".join(map(part_name, world.model.axes)) or words("state")


def action_axis(world: World) -> str:
    return part_name(world.model.action_axis) or words("action")


def is_number(part: object) -> bool:
    return bool(_NUMBER.fullmatch(str(part)))


def rank(part: object) -> tuple[float, str]:
    """Orders numbers, and bins such as ..0, 0..1 and 1.. by their first edge. Words come last."""
    text = str(part[0] if isinstance(part, tuple) and part else part).replace("−", "-")
    if text.startswith(".."):
        return -math.inf, text
    first = _NUMBER.match(text)
    return float(first[0]) if first else math.inf, text


def as_numbers(names: Iterable[object]) -> Floats | None:
    """The numbers that these names spell, if all do."""
    texts = [str(name[0] if isinstance(name, tuple) and len(name) == 1 else name) for name in names]
    return np.array(texts, np.float64) if texts and all(map(is_number, texts)) else None


def runs(names: Sequence[str]) -> list[str]:
    """With three or more whole numbers in a row as one, such as 1…4."""
    groups: list[list[str]] = []
    for name in names:
        last = groups[-1][-1] if groups else ""
        if name.isdecimal() and last.isdecimal() and int(name) == int(last) + 1:
            groups[-1].append(name)
        else:
            groups.append([name])
    return [text for g in groups for text in (g if len(g) < 3 else [f"{g[0]}…{g[-1]}"])]


def directions(world: World) -> list[str]:
    """The direction of each action, if all have one. A car that coasts is pushed nowhere."""
    ways = ["stay" if action == "coast" else action for action in world.model.actions]
    return ways if len(set(ways) & ARROWS.keys()) == len(ways) else []


def signs(world: World) -> list[str]:
    """How each action is written on a board: as its arrow, its initial, or its name."""
    actions = world.model.actions
    if ways := directions(world):
        return [ARROWS[way] for way in ways]
    initials = [action[:1].upper() for action in actions]
    are_telling = len(set(initials)) == len(actions) and all(map(str.isalpha, initials))
    return initials if are_telling and len(world.model.axes) > 1 else list(actions)


def action_labels(world: World, chosen: Bools) -> list[str]:
    """The signs of each state's chosen actions. An exit has no choice, and so has none."""
    written, chosen = signs(world), chosen & world.model.available & ~on_exits(world)[:, None]
    if all(len(sign) == 1 and not sign.isdigit() for sign in written):
        return ["".join(compress(written, row)) for row in chosen]
    return [" ".join(runs([*compress(written, row)])) for row in chosen]


def likeliest(rows: Floats) -> Bools:
    """The largest of each row, with those that tie. nan is passed over."""
    top = np.fmax.reduce(rows, axis=1, keepdims=True)
    return np.asarray(np.isclose(rows, top, rtol=1e-9, atol=0) & np.isfinite(rows))


def action_list(world: World, with_arrows: bool = False) -> list[str]:
    """Each with its number, unless the world's text names its states."""
    names = [
        f"{name} {sign}" if with_arrows and not sign.isascii() and sign != name else name
        for name, sign in zip(world.model.actions, signs(world), strict=True)
    ]
    if not has_named_states(world):
        names = [f"a{n} {name}" for n, name in enumerate(names, 1)]
    return names if len(names) <= MOST_ACTIONS else [*names[:3], "…", names[-1]]


def action_key(world: World) -> str:
    """What initials stand for; nothing, where the signs speak for themselves."""
    pairs = zip(signs(world), world.model.actions, strict=True)
    return ", ".join(f"{s} {part_name(name)}" for s, name in pairs if s.isascii() and s != name)


def tile_key(grid: Grid) -> list[tuple[str, Role, str]]:
    """The symbol, role and meaning of each tile that has one."""
    found = [
        (symbol, role, ", ".join(_meanings(grid, symbol)))
        for symbol, role in zip(grid.symbols, grid.roles, strict=True)
    ]
    return [entry for entry in found if entry[2]]


def _meanings(grid: Grid, symbol: str) -> list[str]:
    has, reward = grid.properties.get(symbol, ()), grid.rewards.get(symbol, 0)
    pays = words("pays {reward:z.4g}", reward=reward)
    if "once" in has:
        pays = words("pays {reward:z.4g} once", reward=reward)
    ways = "".join(ARROWS[way] for way in grid.only.get(symbol, ()))
    meanings = {
        "start": words("start"),
        "wall": words("wall"),
        "blocks": words("blocks"),
        "finish": words("finish"),
        "exit": words("exit"),
        "reward": pays,
        "gives": words("gives {item}", item=grid.gives.get(symbol, "")),
        "needs": words("needs {item}", item=grid.needs.get(symbol, "")),
        "only": words("entered only by {arrows}", arrows=ways),
        "slip": words("has its own slip"),
        "to": words("sends you elsewhere"),
        "from": words("any action jumps"),
        "terminal": words("ends the episode"),
    }
    return [meaning for name, meaning in meanings.items() if name in has]
