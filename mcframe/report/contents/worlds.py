"""The report of a world by itself, as `check` shows it."""

from itertools import groupby

from mcframe.messages import words
from mcframe.report.blocks import Report, Table, Text, WorldMap
from mcframe.report.contents.logs import of_log
from mcframe.report.layout import layout_of
from mcframe.report.layout.graphs import Edge, small_edges
from mcframe.report.naming import action_list
from mcframe.report.wording import heading
from mcframe.worlds.names import state_label, state_name, state_names
from mcframe.worlds.world import World, logged_of, model_of


def of_world(world: World) -> Report:
    layout = layout_of(world)
    yield from heading(world)
    if log := logged_of(world):
        yield from of_log(world, log)
        return
    if world.parameters:
        values = [f"{name} = {value}" for name, value in world.parameters.items()]
        yield Text(words("Parameters, for --set: {values}", values=values))
    yield Text(words("Actions: {actions}", actions=action_list(world)) + "\n")
    yield WorldMap(layout)
    if not layout.charts and (edges := small_edges(world)):
        yield from (_edge_table(world, edges), Text())
    elif not layout.charts and world.model.states:
        first, last = state_name(world, 0), state_name(world, world.model.n_states - 1)
        yield Text(words("The states run from {first} to {last}.", first=first, last=last))
    if not (model := model_of(world)):
        yield Text(words("It can only be played: its probabilities aren't known."))
        return
    if ((starts := model.start > 0) == ~model.terminal).all():
        yield Text(words("Episodes start anywhere."))
    else:
        yield Text(words("Episodes start at {states}.", states=state_names(world, starts)))
    if layout.map and (exits := layout.map.grid.exits):
        yield Text(words("Any action on an exit ends them: {tiles}", tiles=" ".join(sorted(exits))))
    if model.terminal.any():
        yield Text(words("They end at {states}.", states=state_names(world, model.terminal)))
    elif not model.ends.any():
        yield Text(words("Nothing ends them, so they are cut at their length."))


def _edge_table(world: World, edges: list[Edge]) -> Table:
    rows = []
    for (state, action), some in groupby(edges, lambda edge: edge[:2]):
        lead = [state_label(world, state), world.model.actions[action]]
        for edge in some:
            target = words("end") if edge.target is None else state_label(world, edge.target)
            rows.append([*lead, f"→ {target}", f"{edge.probability:.4g}", f"{edge.reward:z.4g}"])
            lead = ["", ""]
    headings = [words("State"), words("Action"), words("Leads to")]
    return Table([*headings, words("Probability"), words("Mean reward")], rows)
