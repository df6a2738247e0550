"""Policy files: arrows on a map, a table, or JSON."""

import json
import re
from itertools import islice
from pathlib import Path

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import InputError, message_of
from mcframe.messages import Message, translatable
from mcframe.storage.tables.policy_tables import from_dict, from_lines
from mcframe.worlds.grid import ACTION_SIGNS, Grid, exit_cells
from mcframe.worlds.language.source import Place, Source, WorldError, read_text
from mcframe.worlds.model.model import Model
from mcframe.worlds.model.reach import reachable
from mcframe.worlds.policies import checked_policy
from mcframe.worlds.process import Process
from mcframe.worlds.world import World, known_model

IDLE = ("#", ".")

_TABLE_LINE = re.compile(r"""(?mi)^[ (\["']*(s?\d|\*)""")
_ROW = re.compile(r"[^ \n][^\n]*")
_CELL = re.compile(r"\[[^\[\]]{0,40}\]|[^ ]")


def read_policy(path: Path, world: World) -> Floats:
    return parse_policy(read_text(path), world, str(path))


def parse_policy(text: str, world: World, origin: str = "policy") -> Floats:
    source = Source(text, origin)
    if source.text.lstrip().startswith("{"):
        return _from_json(source, world)
    if world.grid is None or _TABLE_LINE.search(source.text):
        try:
            return from_lines(source, world)
        except WorldError:
            if world.grid and _is_map_of_numbers(source.text, world.grid):
                raise WorldError(
                    "{origin} looks like a map of numbers, which could count the actions from 0 "
                    "or from 1. Write arrows in their place: ^ > v < o. `mcframe grade` reads it "
                    "as it is.",
                    origin=origin,
                ) from None
            raise
    return _from_arrows(source, world.grid, known_model(world))


def _is_map_of_numbers(text: str, grid: Grid) -> bool:
    height, width = grid.state_at.shape
    rows = [line.replace(",", " ").split() for line in text.strip().split("\n", height)]
    return len(rows) == height and all(len(r) == width and "".join(r).isdecimal() for r in rows)


def _from_json(source: Source, world: World) -> Floats:
    origin, actions = source.origin, list(world.model.actions)
    try:
        stored = json.loads(source.text)
    except json.JSONDecodeError as error:
        place = Place(source, min(error.pos, len(source.text.rstrip())))
        reason = Message("{text}", text=error.msg)
        raise place.error(
            "this isn't valid JSON: {reason}\nMend it, or save it again.", reason=reason
        ) from None
    except (RecursionError, ValueError):
        raise WorldError(
            "{origin} is nested too deeply, or has too long a number.", origin=origin
        ) from None
    if stored.keys() & {"format", "world"} and "policy" not in stored:
        raise WorldError(
            "{origin} has no `policy` field, as `mcframe run --json` prints.", origin=origin
        )
    if stored.get("actions", actions) != actions:
        raise WorldError(
            "{origin} has other actions than {actions}.", origin=origin, actions=actions
        )
    try:
        if isinstance(policy := stored.get("policy", stored), dict):
            return from_dict(policy, world)
        return checked_policy(policy, world.model)
    except InputError as error:
        raise WorldError("{origin}: {fault}", origin=origin, fault=message_of(error)) from None


def _from_arrows(source: Source, grid: Grid, model: Model) -> Floats:
    height, width = grid.state_at.shape
    shape = Message(
        "A policy has the map's shape, {height:,} rows of {width:,} arrows, and no comments.",
        height=height,
        width=width,
    )
    rows = list(islice(_ROW.finditer(source.text), height + 1))
    # One arrow serves a cell under every holding. All actions are alike on an exit.
    by_cell = np.zeros((height, width, model.n_actions))
    acting = np.flatnonzero(reachable(model) & ~model.terminal)
    first_acting = np.full((height, width), model.n_states)
    np.minimum.at(first_acting, tuple(grid.cells[acting].T), acting)
    first_acting[exit_cells(grid)] = model.n_states
    meanings: dict[str, Floats] = {}
    for row, states, chosen in zip(rows, first_acting.tolist(), by_cell, strict=False):
        cells = list(islice(_CELL.finditer(source.text, *row.span()), width + 1))
        for cell in cells:
            if cell[0] not in meanings:
                meanings[cell[0]] = _meaning(cell[0], Place(source, cell.start()), model)
        if len(cells) != width:
            code = (
                translatable("this row is too long\n{shape}")
                if len(cells) > width
                else translatable("this row is too short\n{shape}")
            )
            raise Place(source, cells[-1].start()).error(code, shape=shape)
        for cell, state in zip(cells, states, strict=True):
            if cell[0] in IDLE and state < model.n_states:
                raise Place(source, cell.start()).error(
                    "s{state} takes an action, and none is given\nWrite an arrow here.",
                    state=state + 1,
                )
        chosen[:] = [meanings[cell[0]] for cell in cells]
    if len(rows) != height:
        code = (
            translatable("this policy has too many rows\n{shape}")
            if len(rows) > height
            else translatable("this policy has too few rows\n{shape}")
        )
        raise Place(source, rows[-1].start() if rows else 0).error(code, shape=shape)
    return np.where(model.terminal[:, None], 0.0, by_cell[tuple(grid.cells.T)])


def _meaning(cell: str, place: Place, model: Process) -> Floats:
    row = np.zeros(model.n_actions)
    if cell in IDLE:
        return row + 1 / model.n_actions
    for arrow in re.sub(r"[\[\], ]", "", cell) or cell[0]:
        if arrow not in ACTION_SIGNS:
            raise place.error(
                "`{arrow}` is no arrow\nUse ^ > v < o or ↑ → ↓ ← ○ ↗ ↘ ↙ ↖, [>v] for several, and "
                "# or . for none.",
                arrow=arrow,
            )
        if ACTION_SIGNS[arrow] not in model.actions:
            raise place.error(
                "this world has no action `{name}`\nIts actions are: {actions}.",
                name=ACTION_SIGNS[arrow],
                actions=model.actions,
            )
        row[model.actions.index(ACTION_SIGNS[arrow])] = 1
    return np.asarray(row / row.sum())
