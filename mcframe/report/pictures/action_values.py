"""Action values: a triangle for each direction in a cell, or a table of states and actions."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.ticker import FuncFormatter

from mcframe._util.arrays import Bools, Floats
from mcframe.report.layout.boards import Board
from mcframe.report.naming import action_axis, directions, likeliest, state_axis
from mcframe.report.pictures import maps
from mcframe.report.pictures.style import INK, SERIES, fitted_title, literal, name_ticks, room
from mcframe.report.text import brief, figures
from mcframe.worlds.grid import MOVES
from mcframe.worlds.names import state_label
from mcframe.worlds.world import World

MOST_NUMBERS, MOST_COLUMNS, MOST_ROWS = 12, 12, 40
SHADES = "YlGnBu"


def scale(q: Floats) -> Normalize:
    """Where a few values lie far below the rest, as beside a cliff, they share one colour."""
    finite = q[np.isfinite(q)]
    low, tenth, high = np.quantile(finite, [0, 0.1, 1]) if finite.size else (0, 0, 1)
    return Normalize(tenth if tenth - low > 2 * (high - tenth) > 0 else low, high)


def draw_triangles(axes: Axes, world: World, board: Board, q: Floats, title: str) -> None:
    """`stay` is a square in the middle. The best of each cell is in bold, or has a dot."""
    maps.draw_tiles(axes, board, title)
    actions, state_at = directions(world), board.grid.state_at
    places, q_here = np.argwhere(state_at >= 0)[:, ::-1], q[state_at[state_at >= 0]]
    is_crowded = any(all(MOVES[name]) for name in actions)
    has_numbers = max(state_at.shape) <= MOST_NUMBERS // (2 if is_crowded else 1)
    norm, best = scale(q), likeliest(q_here)
    texts = np.reshape(_short(q_here.ravel()), q_here.shape)
    share = (
        (0.125 if is_crowded or "stay" in actions else 0.155) * 4 / max(4, *map(len, texts.flat))
    )
    size = maps.points(axes, board, share)
    for action, name in sorted(enumerate(actions), key=lambda pair: pair[1] == "stay"):
        has, move = ~np.isnan(q_here[:, action]), np.array(MOVES[name][::-1])
        shapes = PolyCollection(
            [*places[has, None] + _outline(move, is_crowded)],
            array=q_here[has, action],
            cmap=SHADES,
            norm=norm,
            edgecolor="white",
            lw=0.5,
            zorder=0.5,
            gid=f"q-{name}",
        )
        axes.add_collection(shapes, autolim=False)
        middles = places + move * (
            (0.34, 0.36) if is_crowded or "stay" in actions else (0.28, 0.34)
        )
        for cell in np.flatnonzero(has) if has_numbers else ():
            is_dark = norm(q_here[cell, action]) > 0.6
            _write(axes, middles[cell], texts[cell, action], size, is_dark, best[cell, action])
        if not has_numbers:
            axes.plot(
                *middles[best[:, action]].T, "o", ms=size / 2, color="white", mec=INK, mew=0.4
            )
    if not has_numbers:
        extend = "min" if (norm(q[np.isfinite(q)]) < 0).any() else "neither"
        axes.figure.colorbar(
            shapes, ax=axes, shrink=0.7, format=FuncFormatter(brief), extend=extend
        )


def draw_table(
    axes: Axes, world: World, states: Sequence[int], q: Floats, title: str, tick: str = ""
) -> None:
    """A row for each of the `states`, with its largest in bold. A `tick` replaces numbers."""
    model, table = world.model, q[[*states]]
    best = likeliest(table)
    norm = Normalize(0, 1) if tick else scale(table)
    axes.set(title=fitted_title(axes, title), xlabel=literal(action_axis(world)))
    if not states:
        return
    image = axes.imshow(table, SHADES, norm, aspect="auto", interpolation="nearest")
    name_ticks(axes.yaxis, [state_label(world, state) for state in states], MOST_ROWS)
    name_ticks(axes.xaxis, model.actions, MOST_COLUMNS)
    if model.n_actions > 5 and max(map(len, model.actions)) > 4:
        axes.tick_params("x", labelrotation=45)
    axes.set_ylabel(literal(state_axis(world)))
    if model.n_actions > MOST_COLUMNS or len(states) > MOST_ROWS:
        axes.plot(*np.argwhere(best).T[::-1], "o", ms=3, color="white", mec=INK, mew=0.4)
        axes.figure.colorbar(image, ax=axes, shrink=0.7, format=FuncFormatter(brief))
        return
    width, height = room(axes)
    size = min(12, 16 * (width - 1.2) / model.n_actions, 50 * (height - 1) / len(states))
    texts = np.reshape(figures(table.ravel()), table.shape)
    for row, column in np.argwhere(~np.isnan(table)):
        is_dark = norm(table[row, column]) > 0.6
        _write(axes, (column, row), tick or texts[row, column], size, is_dark, best[row, column])


def draw_policy(
    axes: Axes,
    world: World,
    states: list[int],
    policy: Floats,
    title: str,
    wrong: Bools | None = None,
) -> None:
    """As a table of probabilities, with a cross beside each `wrong` state."""
    tick = "●" if np.isin(policy, (0, 1)).all() else ""
    draw_table(axes, world, states, np.where(policy > 0, policy, np.nan), title, tick)
    rows = np.flatnonzero(wrong[states]) if wrong is not None else np.zeros(0)
    axes.plot(0 * rows - 0.4, rows, "X", color=SERIES[1], mec=INK, mew=0.4)


def draw_against_line(axes: Axes, world: World, line: Floats, q: Floats, title: str) -> None:
    """The states run across, as in the other panels of such a world."""
    order = np.argsort(line)
    table = q[order].T
    image = axes.imshow(table, SHADES, scale(q), aspect="auto", origin="lower")
    best = likeliest(q)[order]
    axes.plot(*np.argwhere(best).T, "o", ms=2.5, color="white", mec=INK, mew=0.4)
    name_ticks(axes.xaxis, [state_label(world, state) for state in order], MOST_COLUMNS)
    name_ticks(axes.yaxis, world.model.actions, MOST_COLUMNS)
    axis = literal(state_axis(world))
    axes.set(title=fitted_title(axes, title), xlabel=axis, ylabel=literal(action_axis(world)))
    axes.figure.colorbar(image, ax=axes, shrink=0.7, format=FuncFormatter(brief))


def _outline(move: Floats, is_crowded: bool) -> Floats:
    if not move.any():
        return np.array([(-0.17, -0.14), (0.17, -0.14), (0.17, 0.14), (-0.17, 0.14)])
    if move.all():
        return np.array([(0, 0), move * (0.5, 0.2), move / 2, move * (0.2, 0.5)])
    aside = move[::-1] * (0.2 if is_crowded else 0.5)
    return np.array([(0, 0), move / 2 + aside, move / 2 - aside])


def _short(values: Floats) -> list[str]:
    """With fewer places than a whole cell has room for."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    if not 0.2 <= largest < 1e5:
        return figures(values)
    return [f"{v:z.{2 if largest < 10 else int(abs(v) < 100)}f}" for v in values]


def _write(
    axes: Axes, place: Sequence[float], text: str, size: float, is_dark: object, is_best: bool
) -> None:
    colour, weight = "white" if is_dark else INK, "bold" if is_best else "normal"
    x, y = place
    axes.text(x, y, text, size=size, ha="center", va="center", color=colour, weight=weight)
