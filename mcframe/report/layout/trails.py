"""An episode as strokes on a map or a chart."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from mcframe._util.arrays import Ints
from mcframe.report.episodes import Episode
from mcframe.report.layout import entities
from mcframe.report.layout.boards import Board, charts, whole_map
from mcframe.worlds.grid import MOVES, Cell, Role
from mcframe.worlds.world import World, model_of


class Stroke(NamedTuple):
    """A jump isn't travelled: a teleport, or the way back to a start after a crash."""

    origin: Cell
    target: Cell
    is_jump: bool = False


class Ground:
    """The one `board` that paths are drawn on, and the cell there of each state, or -1 twice."""

    def __init__(self, world: World, board: Board, cells: Ints) -> None:
        self.world, self.board, self.cells = world, board, cells
        model = model_of(world)
        self.velocities = entities.velocities(model) if model else None
        self.others = entities.others(model) if model else {}

    def strokes(self, episode: Episode) -> list[Stroke]:
        """One for each step that changes the cell."""
        found = []
        for step, (state, following) in enumerate(pairwise(episode.states), 1):
            origin, target = self.cell(state), self.cell(following)
            is_last = episode.ended and step == len(episode.actions)
            if is_last and self.velocities is not None and not self._is_finish(target):
                target = self._finish(state) or target
            if origin and target and origin != target:
                is_jump = self._is_jump(origin, target, following, is_last)
                found.append(Stroke(origin, target, is_jump))
        return found

    def cell(self, state: int) -> Cell | None:
        row, column = self.cells[state].tolist()
        return (row, column) if row >= 0 else None

    def _is_jump(self, origin: Cell, target: Cell, following: int, is_last: bool) -> bool:
        model, grid = model_of(self.world), self.world.grid
        move = (target[0] - origin[0], target[1] - origin[1])
        if grid:
            declared = {name for names in grid.properties.values() for name in names}
            is_step = sum(map(abs, move)) == 1 or move in map(MOVES.get, self.world.model.actions)
            has_left = "from" in grid.properties[grid.symbols[grid.tile_at[origin]]]
            return has_left or ("to" in declared and not is_step)
        if self.velocities is not None:
            return not is_last and move != tuple(self.velocities[following])
        is_restart = model and model.map and model.start[following] > 0
        return bool(is_restart) and max(map(abs, move)) > 1

    def _is_finish(self, cell: Cell | None) -> bool:
        grid = self.board.grid
        return cell is not None and grid.roles[grid.tile_at[cell]] == Role.TARGET

    def _finish(self, state: int) -> Cell | None:
        """Where the end has no cell: the finish that is nearest to the line of the car's travel."""
        grid, velocities = self.board.grid, np.asarray(self.velocities)
        finishes = np.argwhere(np.array(grid.roles)[grid.tile_at] == Role.TARGET)
        line = self.cells[state] + np.linspace(0, 1, 9)[:, None] * velocities[state]
        if not len(finishes):
            return None
        distances = np.linalg.norm(finishes[:, None] - line, axis=2).min(axis=1)
        row, column = finishes[distances.argmin()].tolist()
        return row, column


def ground(world: World) -> Ground | None:
    """None if the states have no one board between them."""
    model = world.model
    if board := whole_map(world):
        placed: Any = world.grid or model
        return Ground(world, board, placed.cells)
    found = charts(world)
    if len(found) != 1:
        return None
    state_at, cells = found[0].grid.state_at, np.full((model.n_states, 2), -1)
    cells[state_at[state_at >= 0]] = np.argwhere(state_at >= 0)
    return Ground(world, found[0], cells)
