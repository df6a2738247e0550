"""Where a move takes the agent, from every cell at once."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np

from mcframe._util.arrays import Bools, Ints
from mcframe.messages import Message, translatable
from mcframe.worlds.grid import MOVES, Grid
from mcframe.worlds.language import numbers
from mcframe.worlds.language.source import Place
from mcframe.worlds.language.spec import Spec

Move = tuple[int, int]
"""Rows down, and columns to the right."""

Locked = Callable[[Ints, Ints], Bools]
"""Given some of the movers, by their index, and a door's cell for each: whether it stops them."""

# For each axis, a step back and a step ahead.
STEPS = (((-1, 0), (1, 0)), ((0, -1), (0, 1)))


def slipped(move: Move, way: str) -> Move:
    down, across = move
    turns = {"left": (-across, down), "right": (across, -down), "back": (-down, -across)}
    return turns.get(way, (0, 0))


class Terrain:
    """Walls, doors and wind. A cell is its number in reading order."""

    def __init__(self, spec: Spec, grid: Grid) -> None:
        self.grid, self.tiles = grid, [spec.tiles[symbol] for symbol in grid.symbols]
        shape = grid.tile_at.shape
        self.width = shape[1]
        self.blows = MOVES[spec.wind]
        self.axis = 0 if self.blows[0] else 1
        lanes = _lanes(spec, spec.strengths, shape, self.axis) if spec.strengths else np.int32(0)
        self.strength = np.broadcast_to(lanes, shape).ravel()
        self._shut: dict[Move, Bools] = {(0, 0): np.zeros(shape, np.bool_)}

    def land(self, cells: Ints, move: Move, gust: int, locked: Locked) -> tuple[Ints, Bools]:
        """Where each ends up, and whether a wall, a door or the edge stopped it on the way."""
        stopped = self._is_shut(move).ravel()[cells]
        ends = np.where(stopped, cells, cells + move[0] * self.width + move[1])
        if self.grid.needs:
            at_door = np.flatnonzero(self._is_door.ravel()[ends] & (ends != cells))
            barred = at_door[locked(at_door, ends[at_door])]
            ends[barred], stopped[barred] = cells[barred], True
        strength = self.strength[cells] + gust
        if (windy := np.flatnonzero(strength > 0)).size:
            along, across = self.axis, 1 - self.axis
            carried = move[along] + self.blows[along] * strength[windy]
            halfway, held = self._travel(windy, cells[windy], across, move[across], locked)
            ends[windy], held_again = self._travel(windy, halfway, along, carried, locked)
            stopped[windy] = held | held_again
        return ends, stopped

    def _is_shut(self, move: Move) -> Bools:
        """From which cells this move is stopped, whatever the agent holds."""
        if move not in self._shut:
            refuses = [
                tile.has("wall") or (tile.has("only") and move not in map(MOVES.get, tile.only))
                for tile in self.tiles
            ]
            self._shut[move] = _next(np.array(refuses)[self.grid.tile_at], move)
            if self.grid.thin_walls:
                self._shut[move] |= self._crosses_thin_wall(move)
        return self._shut[move]

    def _crosses_thin_wall(self, move: Move) -> Bools:
        if all(move):
            down, across = (move[0], 0), (0, move[1])
            going_down, going_across = map(self._crosses_thin_wall, (down, across))
            one_way = going_down | _next(going_across, down)
            return one_way & (going_across | _next(going_down, across))
        crosses = np.zeros(self.grid.tile_at.shape, np.bool_)
        for wall in self.grid.thin_walls:
            for here, there in (wall, wall[::-1]):
                crosses[here] |= (there[0] - here[0], there[1] - here[1]) == move
        return crosses

    def _travel(
        self, movers: Ints, cells: Ints, axis: int, wanted: Ints | int, locked: Locked
    ) -> tuple[Ints, Bools]:
        back, ahead = self._room[axis]
        gone = np.clip(wanted, -back[cells], ahead[cells])
        stride = 1 if axis else self.width
        if self.grid.needs:
            # From door to door, until one is locked or the way is gone.
            back, ahead = self._room_before_doors[axis]
            sign, done, going = np.sign(gone), np.zeros_like(gone), np.flatnonzero(gone)
            while going.size:
                here = cells[going] + done[going] * stride
                done[going] += np.where(sign[going] > 0, ahead[here], -back[here])
                going = going[abs(done[going]) < abs(gone[going])]
                barred = locked(movers[going], cells[going] + (done[going] + sign[going]) * stride)
                gone[going[barred]] = done[going[barred]]
                going = going[~barred]
                done[going] += sign[going]
        return cells + gone * stride, gone != wanted

    @cached_property
    def _is_door(self) -> Bools:
        return np.array([tile.has("needs") for tile in self.tiles])[self.grid.tile_at]

    @cached_property
    def _room(self) -> list[list[Ints]]:
        return [[_free_steps(self._is_shut(step), step) for step in axis] for axis in STEPS]

    @cached_property
    def _room_before_doors(self) -> list[list[Ints]]:
        return [[_free_steps(_next(self._is_door, step), step) for step in axis] for axis in STEPS]


def _next(marks: Bools, move: Move) -> Bools:
    """For each cell, the mark of the cell that the move leads to. Off the map, all is marked."""
    height, width = marks.shape
    fenced = np.ones((height + 2, width + 2), np.bool_)
    fenced[1:-1, 1:-1] = marks
    return fenced[1 + move[0] :, 1 + move[1] :][:height, :width].copy()


def _free_steps(is_shut: Bools, step: Move) -> Ints:
    """How often the step can be taken from each cell, before it is shut."""
    axis = 0 if step[0] else 1
    flipped = (axis,) if step[axis] > 0 else ()
    place = np.expand_dims(np.arange(is_shut.shape[axis], dtype=np.int32), 1 - axis)
    last_shut = np.maximum.accumulate(np.where(np.flip(is_shut, flipped), place, 0), axis)
    return np.flip(place - last_shut, flipped).ravel()


def _lanes(spec: Spec, strengths: Place, shape: tuple[int, ...], axis: int) -> Ints:
    n_lanes = shape[1 - axis]
    words = strengths.word.replace(",", " ").replace("、", " ").split(maxsplit=n_lanes)
    if (n_given := len(spec.worked_out_strengths or words)) != n_lanes:
        given = Message("more than {n:,}", n=n_lanes) if n_given > n_lanes else f"{n_given:,}"
        code = (
            translatable(
                "this wind has {given} strengths, and the map has {n:,} rows\nWind that blows "
                "{direction} needs one for each row."
            )
            if axis
            else translatable(
                "this wind has {given} strengths, and the map has {n:,} columns\nWind that blows "
                "{direction} needs one for each column."
            )
        )
        raise strengths.error(code, given=given, n=n_lanes, direction=spec.wind)
    lanes = spec.worked_out_strengths
    if not lanes:
        values: dict[str, int] = {}
        for found in re.finditer(r"[^\s,、]+", strengths.word):
            if found[0] not in values:
                values[found[0]] = numbers.strength(strengths.at(found.start(), found[0]))
        lanes = [values[word] for word in words]
    # Any stronger wind ends at the same wall, whatever the move and the gust.
    return np.expand_dims(
        np.minimum(np.array(lanes, float), shape[axis] + 2).astype(np.int32), axis
    )
