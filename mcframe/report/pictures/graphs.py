"""A small world as a graph: circles for states, dots for actions, arrows for outcomes."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, FancyArrowPatch
from rich.cells import cell_len

from mcframe._util.arrays import Bools, Floats
from mcframe.messages import words
from mcframe.report.layout.graphs import Edge, Graph
from mcframe.report.pictures.style import INK, SERIES, fitted_title, literal, room
from mcframe.report.text import COLOURS
from mcframe.worlds.grid import Role
from mcframe.worlds.names import state_label
from mcframe.worlds.world import World, known_model

RADIUS, MARGIN, FAINT = 0.36, 0.55, "#8c8c8c"


def size_of(graph: Graph) -> tuple[float, float]:
    width, height = np.ptp([*graph.states.values(), *graph.dots.values()], axis=0) + 2 * MARGIN
    inch = min(1.0, 10 / width, 7 / height)
    return max(4.0, inch * width), max(2.6, inch * height + 0.5)


def draw_graph(
    axes: Axes,
    world: World,
    graph: Graph,
    title: str,
    policy: Floats | None = None,
    wrong: Bools | None = None,
) -> None:
    """The actions of a `policy` are in colour, and a cross marks a `wrong` state."""
    places = np.array([*graph.states.values(), *graph.dots.values()])
    (left, low), (right, high) = places.min(axis=0) - MARGIN, places.max(axis=0) + MARGIN
    axes.set(xlim=(left, right), ylim=(low, high), aspect=1, title=fitted_title(axes, title))
    axes.set_axis_off()
    width, height = room(axes)
    size = 11.5 * min(1.05, width / (right - left), (height - 0.5) / (high - low))
    circles = {state: _draw_state(axes, world, graph, state, size) for state in graph.states}
    for (state, action), dot in graph.dots.items():
        chance = 1.0 if policy is None else float(policy[state, action])
        colour = INK if policy is None else SERIES[0] if chance else FAINT
        width = 1.0 if policy is None else 0.7 + 1.8 * chance
        axes.plot(*np.c_[graph.states[state], dot], color=colour, lw=width, zorder=1)
        name = literal(world.model.actions[action][:16])
        box = {"boxstyle": "round,pad=0.25", "fc": colour if chance else "white", "ec": colour}
        axes.text(
            dot[0],
            dot[1],
            name if chance in (0, 1) else f"{name} {chance:.0%}",
            size=0.85 * size,
            color="white" if chance else "#555555",
            ha="center",
            va="center",
            bbox=box,
            zorder=4,
            gid="action" if chance else "untaken",
        )
        for edge in graph.edges:
            if edge[:2] == (state, action):
                _draw_edge(axes, edge, dot, circles[edge.target], colour, size)
    for state in np.flatnonzero(wrong).tolist() if wrong is not None else ():
        corner = graph.states[state] + 0.8 * RADIUS
        axes.plot(*corner, "X", ms=size, color=SERIES[1], mec=INK, mew=0.4, zorder=6)


def _draw_state(axes: Axes, world: World, graph: Graph, state: int | None, size: float) -> Circle:
    model, (x, y) = known_model(world), graph.states[state]
    is_end = state is None or model.terminal[state]
    is_start = state is not None and model.start[state] > 0
    colour = COLOURS[Role.TARGET if is_end else Role.START if is_start else Role.FLOOR]
    circle = Circle((x, y), RADIUS, fc=colour, ec=INK, lw=2.2 if is_start else 1, zorder=3)
    axes.add_patch(circle)
    name = words("end") if state is None else state_label(world, state)
    lines = textwrap.wrap(name, 10, max_lines=3, placeholder="…")
    size *= min(1.2, 6.5 / max([1, *map(cell_len, lines)]))
    text = literal("\n".join(lines))
    axes.text(x, y, text, size=size, ha="center", va="center", zorder=5, gid="state")
    return circle


def _draw_edge(
    axes: Axes, edge: Edge, dot: Floats, target: Circle, colour: str, size: float
) -> None:
    # A way back to its own state bends clear of the line that it came by.
    bend, end = 0.6 if edge.target == edge.state else 0.1, np.array(target.center)
    arrow = FancyArrowPatch(
        (dot[0], dot[1]),
        (end[0], end[1]),
        connectionstyle=f"arc3,rad={bend}",
        arrowstyle="-|>",
        mutation_scale=1.4 * size,
        patchB=target,
        color=colour,
        zorder=2,
    )
    axes.add_patch(arrow)
    way = end - dot
    x, y = dot + 0.47 * way + bend / 2 * way[::-1] * (1, -1)
    facts = [f"{edge.probability:.3g}"] if edge.probability < 1 - 1e-9 else []
    facts += [f"r = {edge.reward:z.3g}"] if edge.reward else []
    box = {"boxstyle": "round,pad=0.1", "fc": "white", "ec": "none", "alpha": 0.9}
    if facts:
        text = "\n".join(facts)
        axes.text(x, y, text, size=0.75 * size, ha="center", va="center", bbox=box, gid="outcome")
