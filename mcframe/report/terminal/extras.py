"""Sample episodes and tables of action values in a terminal."""

from collections.abc import Sequence

import numpy as np
from rich.console import Console

from mcframe._util.arrays import Floats
from mcframe.messages import sentences, words
from mcframe.report.describing import likeliest
from mcframe.report.episodes import Episode
from mcframe.report.extras import Extras, most_met
from mcframe.report.movers import initial
from mcframe.report.terminal.panels import fits, marked, span
from mcframe.report.terminal.screen import room, say, show_listing, show_panels, state_heading
from mcframe.report.text import figures
from mcframe.report.trails import Ground, ground
from mcframe.worlds.grid import ARROWS, MOVES, Cell
from mcframe.worlds.names import state_label, state_name
from mcframe.worlds.world import World

MOST_ROWS, MOST_COLUMNS, MOST_RANKED = 500, 12, 6
# Of a longer episode, the steps that are spelled out at either end.
FIRST_STEPS, LAST_STEPS = 16, 4
WAYS = {move: ARROWS[name] for name, move in MOVES.items()}
JUMP, END, CUT = "x", "*", "?"


def show_extras(console: Console, world: World, policy: Floats, extras: Extras) -> None:
    if extras.q is not None:
        console.print()
        show_q(console, world, policy, extras.q, extras.q_title)
    if extras.episodes:
        console.print()
        _show_episodes(console, world, extras.episodes, extras.episodes_title)


def show_q(
    console: Console, world: World, policy: Floats, q: Floats, title: str, most: int = MOST_ROWS
) -> None:
    model, states = world.model, most_met(world, policy, q, most)
    table, available = q[states], model.available[states]
    best, known = likeliest(table), np.where(np.isnan(table), -np.inf, table)
    texts = np.reshape(figures(table.ravel()), table.shape).tolist()
    width = max([0, *(len(text) for row in texts for text in row)])
    cells = np.char.add(np.char.rjust(texts, width), np.where(best, "*", " ")) if states else texts
    headings = [*model.actions]
    rows = np.where(available, cells, "").tolist() if states else []
    if model.n_actions > MOST_COLUMNS:
        headings = [words("Action: value, the best first")]
        rows = [[_ranked(model.actions, *row)] for row in zip(rows, known, strict=True)]
    say(console, words("{title}, with * for the best", title=title), "bold")
    named = [[state_name(world, state), *row] for state, row in zip(states, rows, strict=True)]
    show_listing(console, [state_heading(world), *headings], named)
    if more := int((~np.isnan(q)).any(axis=1).sum()) - len(states):
        say(console, words("… and {n:,} more states; --json has them all.", n=more))


def _ranked(actions: Sequence[str], cells: Sequence[str], q: Floats) -> str:
    order = [action for action in np.argsort(-q.round(12), kind="stable") if cells[action]]
    entries = [f"{actions[action]}: {cells[action].strip()}" for action in order[:MOST_RANKED]]
    return ", ".join([*entries, "…"] if len(order) > MOST_RANKED else entries)


def _show_episodes(console: Console, world: World, episodes: list[Episode], title: str) -> None:
    say(console, title, "bold")
    for number, episode in enumerate(episodes, 1):
        say(console, words("Episode {number}: {outcome}.", number=number, outcome=str(episode)))
        say(console, _spelled(world, episode), "dim")
    floor = ground(world)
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


def _spelled(world: World, episode: Episode) -> str:
    n, actions = len(episode.actions), world.model.actions

    def step(t: int) -> str:
        reward = f",{episode.rewards[t]:+.4g}" if episode.rewards[t] else ""
        state = episode.states[t + 1]
        is_over = episode.ended and t == n - 1 and not world.model.terminal[state]
        is_idle = is_over and state == episode.states[t]
        arrival = words("end") if is_idle else state_label(world, state)
        if (grid := world.grid) and not is_idle:
            # What is held is only spelled out where it changes.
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
