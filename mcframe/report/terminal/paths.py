"""Sample episodes in a terminal."""

import numpy as np
from rich.console import Console

from mcframe.messages import sentences, words
from mcframe.report.blocks import Paths
from mcframe.report.episodes import Episode
from mcframe.report.layout import Layout
from mcframe.report.layout.entities import initial
from mcframe.report.layout.trails import Ground
from mcframe.report.terminal.panels import fits, marked, span
from mcframe.report.terminal.screen import room, say, show_panels
from mcframe.worlds.grid import ARROWS, MOVES, Cell
from mcframe.worlds.names import state_label

# Of a longer episode, the steps that are spelled out at either end.
FIRST_STEPS, LAST_STEPS = 16, 4
WAYS = {move: ARROWS[name] for name, move in MOVES.items()}
JUMP, END, CUT = "x", "*", "?"


def show_paths(console: Console, block: Paths) -> None:
    episodes, floor = block.episodes, block.layout.ground
    say(console, f"\n{block.title}", "bold")
    for number, episode in enumerate(episodes, 1):
        say(console, words("Episode {number}: {outcome}.", number=number, outcome=str(episode)))
        say(console, _spelled(block.layout, episode), "dim")
    if not floor or floor.board.axes or not fits(floor.board, room(console)):
        return
    panels = [
        (words("Episode {number}", number=number), marked(floor.board, _marks(floor, episode)))
        for number, episode in enumerate(episodes, 1)
    ]
    if max(span(lines) for _, lines in panels) <= room(console):
        console.print()
        show_panels(console, panels)
        jump = words("a crash") if floor.velocities is not None else words("a jump")
        key = words(
            "Arrows show the way that it last left each cell. {x} {jump}, {end} the end, "
            "{cut} where it was cut.",
            x=JUMP,
            jump=jump,
            end=END,
            cut=CUT,
        )
        others = [
            words("{sign} is where the {name} was last.", sign=initial(n), name=n)
            for n in floor.others
        ]
        say(console, sentences([key, *others]), "dim")


def _spelled(layout: Layout, episode: Episode) -> str:
    world = layout.world
    n, actions = len(episode.actions), world.model.actions

    def step(t: int) -> str:
        reward = f",{episode.rewards[t]:+.4g}" if episode.rewards[t] else ""
        state = episode.states[t + 1]
        is_over = episode.ended and t == n - 1 and not world.model.terminal[state]
        is_idle = is_over and state == episode.states[t]
        arrival = words("end") if is_idle else state_label(world, state)
        if layout.is_grid and layout.map and not is_idle:
            # What is held is only spelled out where it changes.
            grid = layout.map.grid
            is_same = grid.holding_of[state] == grid.holding_of[episode.states[t]]
            arrival = "({},{})".format(*grid.cells[state] + 1) if is_same else arrival
        return f"─{actions[episode.actions[t]]}{reward}→ {arrival}"

    steps = [*map(step, range(min(n, FIRST_STEPS)))]
    if n > FIRST_STEPS + LAST_STEPS:
        steps.append("…")
    steps += map(step, range(max(FIRST_STEPS, n - LAST_STEPS), n))
    return " ".join([state_label(world, episode.states[0]), *steps])


def _marks(floor: Ground, episode: Episode) -> dict[Cell, str]:
    marks, last = {}, floor.cell(episode.states[0])
    for origin, last, is_jump in floor.strokes(episode):
        down, across = np.subtract(last, origin)
        way = np.rint(np.array([down, across]) / max(abs(down), abs(across))).astype(int)
        marks[origin] = JUMP if is_jump else WAYS[way[0], way[1]]
    for name, cells in floor.others.items():
        if (cell := tuple(cells[episode.states[-1]].tolist()))[0] >= 0:
            marks[cell] = initial(name)
    return marks | ({last: END if episode.ended else CUT} if last else {})
