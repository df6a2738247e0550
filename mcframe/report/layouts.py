"""Which kind of view suits a world."""

from dataclasses import dataclass, field

from mcframe._util.arrays import Bools, Floats
from mcframe.report.boards import FEW_STATES, Board, boards, charts
from mcframe.report.graphs import Graph, graph
from mcframe.report.naming import as_numbers
from mcframe.worlds.world import World


@dataclass(frozen=True, eq=False)
class Layout:
    """At most one of: its `boards`, the number on a `line` of each state, and its `graph`.

    With none, the states are few enough to be listed by name.
    """

    boards: list[Board] = field(default_factory=list)
    line: Floats | None = None
    graph: Graph | None = None


def layout(world: World, shown: Bools | None = None, policy: Floats | None = None) -> Layout:
    model = world.model
    if found := charts(world, shown, policy):
        return Layout(found)
    line = as_numbers(model.states or ())
    has_amounts = line is not None and model.n_actions > 2 and as_numbers(model.actions) is not None
    if not has_amounts and (drawn := graph(model)):
        return Layout(graph=drawn)
    if line is not None:
        return Layout(line=line)
    return Layout() if model.n_states <= FEW_STATES else Layout(boards(world))
