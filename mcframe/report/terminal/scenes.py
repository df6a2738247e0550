"""A world with the agent in it, as plain text."""

from mcframe.report.layout.boards import FEW_STATES
from mcframe.report.layout.stages import Stage
from mcframe.report.terminal.panels import marked
from mcframe.report.text import printable
from mcframe.worlds.names import state_label


def scene(stage: Stage, state: int) -> str:
    world, lines = stage.world, []
    if board := stage.board(state):
        marks = {cell: sign for sign, cell in stage.entities(state).items()}
        lines = [line.plain.rstrip() for line in marked(board, marks)]
    elif world.model.n_states <= FEW_STATES:
        names = [state_label(world, other) for other in range(world.model.n_states)]
        lines = [" ".join(f"[{name}]" if n == state else name for n, name in enumerate(names))]
    return printable("\n".join([*lines, stage.caption(state), ""]))
