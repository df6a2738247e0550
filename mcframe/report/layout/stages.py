"""A world at one moment: the board that shows a state, and who stands where on it."""

import numpy as np

from mcframe.report.layout import layout_of
from mcframe.report.layout.boards import Board, board_of
from mcframe.report.layout.entities import initial
from mcframe.worlds.grid import Cell
from mcframe.worlds.names import state_label
from mcframe.worlds.world import World

AGENT = "@"


class Stage:
    def __init__(self, world: World) -> None:
        self.world, self.layout = world, layout_of(world)
        self._ground = self.layout.ground
        self._last: tuple[object, Board | None] | None = None

    def board(self, state: int) -> Board | None:
        """The same object for as long as it looks the same."""
        world = self.world
        if world.grid:
            look: object = int(world.grid.holding_of[state])
        elif self._ground:
            return self._ground.board
        else:
            label = world.model.states[state] if world.model.states else ()
            look = label[2:] if isinstance(label, tuple) else ()
        if self._last is None or self._last[0] != look:
            self._last = look, board_of(world, state)
        return self._last[1]

    def entities(self, state: int) -> dict[str, Cell]:
        """The cell of the AGENT, if it has one, after that of any other entity, by its initial."""
        if self._ground:
            cells = {initial(name): cells[state] for name, cells in self._ground.others.items()}
            cells[AGENT] = self._ground.cells[state]
        elif board := self.board(state):
            cells = dict(zip(AGENT, np.argwhere(board.grid.state_at == state), strict=False))
        else:
            return {}
        return {sign: (int(row), int(column)) for sign, (row, column) in cells.items() if row >= 0}

    def caption(self, state: int) -> str:
        model = self.world.model
        label = model.states[state] if model.states and model.axes else None
        if isinstance(label, tuple) and "" not in label:
            return ", ".join(f"{axis} {part}" for axis, part in zip(model.axes, label, strict=True))
        return state_label(self.world, state)
