"""A world by itself in a terminal, as `check` shows it."""

from itertools import groupby

from rich.console import Console

from mcframe.messages import words
from mcframe.report import boards, naming
from mcframe.report.graphs import Edge, small_edges
from mcframe.report.naming import part_name
from mcframe.report.terminal import screen
from mcframe.report.terminal.panels import fits, panel, span
from mcframe.report.terminal.screen import room, say, show_listing
from mcframe.worlds.model.model import Model
from mcframe.worlds.names import has_named_states, state_label, state_name, state_names
from mcframe.worlds.world import World

MOST_ACTIONS = 24


def show_world(console: Console, world: World) -> None:
    model = world.model
    screen.show_heading(console, world)
    if world.parameters:
        values = [f"{name} = {value}" for name, value in world.parameters.items()]
        say(console, words("Parameters, for --set: {values}", values=values))
    say(console, words("Actions: {actions}", actions=action_list(world)) + "\n")
    if charts := boards.charts(world):
        _show_boards(console, world, charts)
    elif edges := small_edges(model):
        _show_edges(console, world, edges)
    elif model.states:
        ends = {"first": state_name(world, 0), "last": state_name(world, model.n_states - 1)}
        say(console, words("The states run from {first} to {last}.", **ends))
    if not isinstance(model, Model):
        say(console, words("It can only be played: its probabilities aren't known."))
        return
    if ((starts := model.start > 0) == ~model.terminal).all():
        say(console, words("Episodes start anywhere."))
    else:
        say(console, words("Episodes start at {states}.", states=state_names(world, starts)))
    if world.grid and world.grid.exits:
        tiles = " ".join(sorted(world.grid.exits))
        say(console, words("Any action on an exit ends them: {tiles}", tiles=tiles))
    if model.terminal.any():
        say(console, words("They end at {states}.", states=state_names(world, model.terminal)))
    elif not model.ends.any():
        say(console, words("Nothing ends them, so they are cut at their length."))


def action_list(world: World, with_arrows: bool = False) -> list[str]:
    """Each with its number, unless the world's text names its states."""
    names = [
        f"{name} {sign}" if with_arrows and not sign.isascii() and sign != name else name
        for name, sign in zip(world.model.actions, naming.signs(world), strict=True)
    ]
    if not has_named_states(world):
        names = [f"a{n} {name}" for n, name in enumerate(names, 1)]
    return names if len(names) <= MOST_ACTIONS else [*names[:3], "…", names[-1]]


def _show_boards(console: Console, world: World, charts: list[boards.Board]) -> None:
    if not all(fits(board, room(console)) for board in charts):
        say(console, words("There is no room for the map here; --plot draws it."))
        return
    panels, names = [], [f"s{state + 1}" for state in range(world.model.n_states)]
    if ground := boards.whole_map(world):
        panels.append((words("Map"), panel(ground, [""] * len(names), False)))
    if world.grid or not ground:
        panels += [(boards.titled(words("States"), b), panel(b, names, False)) for b in charts]
        screen.show_legend(console, world, charts[0], with_key=False)
    screen.show_key(console, world, always=True)
    screen.show_panels(console, [pair for pair in panels if span(pair[1]) <= room(console)])
    if ground and not world.grid and world.model.axes:
        say(console, words("A state is ({axes}).", axes=[*map(part_name, world.model.axes)]))


def _show_edges(console: Console, world: World, edges: list[Edge]) -> None:
    rows = []
    for (state, action), some in groupby(edges, lambda edge: edge[:2]):
        lead = [state_label(world, state), world.model.actions[action]]
        for edge in some:
            target = words("end") if edge.target is None else state_label(world, edge.target)
            rows.append([*lead, f"→ {target}", f"{edge.probability:.4g}", f"{edge.reward:z.4g}"])
            lead = ["", ""]
    headings = [words("State"), words("Action"), words("Leads to")]
    show_listing(console, [*headings, words("Probability"), words("Mean reward")], rows)
    console.print()
