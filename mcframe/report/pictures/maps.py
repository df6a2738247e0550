"""A board in the book's manner: coloured tiles, arrows as long as their probability, values."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import BoundaryNorm, ListedColormap, LogNorm, Normalize, to_rgb
from matplotlib.ticker import FuncFormatter

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe.messages import words
from mcframe.report.layout.boards import MOST_ARROWS, Board, titled
from mcframe.report.naming import action_labels, as_numbers, directions, likeliest, part_name, signs
from mcframe.report.pictures.style import INK, SERIES, fitted_title, literal, name_ticks, room
from mcframe.report.text import COLOURS, brief, figures
from mcframe.worlds.grid import MOVES, Role
from mcframe.worlds.world import World, on_exits

MOST_NUMBERS = 16
REACH, RADIUS = 0.44, 0.2
# The tiles that a colour alone wouldn't explain.
LETTERED = (Role.START, Role.FLOOR, Role.PORTAL, Role.KEY, Role.DOOR, Role.COIN, Role.EXIT)
ONE_WAY = "#7a3b12"
PALE = ("#cfe6f5", "#f9d9b4", "#c6eadd", "#f0d5e4", "#faf5b8", "#dddddd")


def size_of(board: Board) -> tuple[float, float]:
    """Inches for one panel of this board."""
    rows, columns = board.grid.state_at.shape
    longer = max(rows, columns)
    cell = min(
        0.8, max(3.1, min(0.52 * longer, 6.5)) / longer if longer <= MOST_ARROWS else 5 / longer
    )
    more = _label_room(board)
    return max(3.0, cell * columns + 0.7) + more, max(1.8, cell * rows + 0.8) + more


def draw_tiles(axes: Axes, board: Board, title: str, with_symbols: bool = False) -> None:
    grid = board.grid
    colours = np.array([to_rgb(COLOURS[role]) for role in grid.roles], np.float32)
    axes.imshow(colours[grid.tile_at], interpolation="nearest")
    _frame(axes, board, title)
    _draw_edges(axes, board)
    if _side(board) <= MOST_ARROWS:
        size, usual = points(axes, board, 0.2), np.bincount(grid.tile_at.ravel()).argmax()
        for (row, column), tile in np.ndenumerate(grid.tile_at):
            symbol = grid.symbols[tile]
            is_plain = grid.roles[tile] not in LETTERED and symbol in grid.properties
            is_plain |= tile == usual and not grid.properties.get(symbol)
            is_lettered = not is_plain and _side(board) <= MOST_NUMBERS
            if symbol not in ".# " and (with_symbols or is_lettered):
                text = literal(symbol)
                axes.text(column - 0.43, row - 0.42, text, size=size, va="top", color=INK)


def draw_policy(
    axes: Axes, world: World, board: Board, policy: Floats, title: str, wrong: Bools | None = None
) -> None:
    """A cross in its corner marks a `wrong` cell."""
    state_at = board.grid.state_at
    rows, columns = np.nonzero(state_at >= 0)
    states = state_at[rows, columns]
    policy = policy * ~on_exits(world)[:, None]
    if _side(board) > MOST_ARROWS or not directions(world):
        _draw_choices(axes, world, board, policy, title)
    else:
        draw_tiles(axes, board, title)
        for action, name in enumerate(directions(world)):
            taken = policy[states, action] > 0
            _draw_action(axes, columns[taken], rows[taken], name, policy[states, action][taken])
        leaving = on_exits(world)[states]
        for place in zip(columns[leaving], rows[leaving], strict=True):
            size = points(axes, board, 0.25)
            axes.text(*place, words("exit"), size=size, ha="center", va="center", color=INK)
    if wrong is not None and _side(board) <= MOST_ARROWS:
        marked, size = wrong[states], points(axes, board, 0.15)
        axes.plot(
            columns[marked] + 0.33,
            rows[marked] - 0.33,
            "X",
            ms=size,
            color=SERIES[1],
            mec=INK,
            mew=0.4,
        )


def draw_values(
    axes: Axes,
    board: Board,
    values: Floats,
    title: str,
    places: int | None = None,
    norm: Normalize | None = None,
) -> None:
    if _side(board) > MOST_NUMBERS:
        draw_heat(axes, board, values, title, norm or Normalize())
    else:
        draw_tiles(axes, board, title)
        texts = figures(values) if places is None else [f"{v:z.{places}f}" for v in values]
        draw_texts(axes, board, texts)


def draw_visits(axes: Axes, board: Board, visits: Ints, title: str) -> None:
    counts = visits.sum(axis=1).astype(np.float64)
    counts[counts == 0] = np.nan
    low, high = np.nanmin(counts, initial=np.inf), np.nanmax(counts, initial=1)
    norm = LogNorm(min(low, high / 2), high)
    draw_heat(axes, board, counts, title, norm)
    for letter in axes.texts:
        letter.set_bbox({"facecolor": "white", "alpha": 0.6, "linewidth": 0, "pad": 1})
    if _side(board) <= MOST_NUMBERS:
        texts = ["0" if np.isnan(n) else brief(n) for n in counts]
        draw_texts(axes, board, texts, is_dark=counts < norm.inverse(0.55))


def draw_texts(
    axes: Axes, board: Board, texts: Sequence[str] | Mapping[int, str], is_dark: Bools | None = None
) -> None:
    longest = max([1, *(len(texts[state]) for state in board.states)])
    size = points(axes, board, min(0.36 if _side(board) <= MOST_NUMBERS else 0.5, 1.25 / longest))
    for (row, column), state in np.ndenumerate(board.grid.state_at):
        if state >= 0:
            colour = "white" if is_dark is not None and is_dark[state] else INK
            text = literal(texts[int(state)])
            axes.text(column, row, text, size=size, ha="center", va="center_baseline", color=colour)


def _draw_edges(axes: Axes, board: Board) -> None:
    """Thin walls, the frame of each exit, and a wedge at each way into a one-way tile."""
    grid, width = board.grid, min(4.0, 60 / _side(board))
    if grid.thin_walls:
        cells = np.array(grid.thin_walls)[:, :, ::-1]
        middles, along = cells.mean(axis=1), (cells[:, 1] - cells[:, 0])[:, ::-1] / 2
        ends = [*np.stack([middles - along, middles + along], axis=1)]
        walls = LineCollection(ends, color=INK, lw=width, capstyle="round", gid="thin-walls")
        axes.add_collection(walls, autolim=False)
    wedges, frames = [], []
    for tile, symbol in enumerate(grid.symbols):
        if symbol in grid.only or symbol in grid.exits:
            places = np.argwhere(grid.tile_at == tile)[:, None, ::-1]
            for way in set(grid.only.get(symbol, ())) - {"stay"}:
                move = np.array(MOVES[way][::-1])
                ahead = move / np.hypot(*move)
                aside = 0.2 * ahead[::-1] * (1, -1)
                wedges += [*places - move / 2 + np.array([aside, 0.14 * ahead, -aside])]
            if symbol in grid.exits:
                frames += [*places + 0.455 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])]
    if wedges:
        axes.add_collection(PolyCollection(wedges, color=ONE_WAY, gid="one-way"), autolim=False)
    if frames:
        exits = PolyCollection(frames, facecolor="none", edgecolor=INK, lw=width / 5, gid="exits")
        axes.add_collection(exits, autolim=False)


def _draw_action(axes: Axes, x: Ints, y: Ints, name: str, chances: Floats) -> None:
    if name == "stay":
        sizes = 2 * RADIUS * chances
        circles = EllipseCollection(
            sizes, sizes, 0, units="xy", offsets=np.c_[x, y], offset_transform=axes.transData
        )
        thin = min(1, MOST_NUMBERS / max(axes.get_xlim() + axes.get_ylim()))
        circles.set(facecolor="none", edgecolor=INK, linewidth=(0.2 + 1.4 * chances) * thin)
        axes.add_collection(circles, autolim=False)
    elif len(x):
        down, across = REACH * np.array(MOVES[name]) / np.hypot(*MOVES[name])
        shape: dict[str, Any] = {
            "width": 0.04,
            "minshaft": 1.9,
            "headwidth": 4.2,
            "headlength": 4.2,
            "headaxislength": 3.8,
        }
        scaled: dict[str, Any] = {
            "angles": "xy",
            "scale_units": "xy",
            "scale": 1,
            "units": "xy",
            "minlength": 0,
        }
        axes.quiver(x, y, across * chances, down * chances, color=INK, **shape, **scaled)


def _draw_choices(axes: Axes, world: World, board: Board, policy: Floats, title: str) -> None:
    """Each cell in the colour of its likeliest action, and with its sign where there is room."""
    n = world.model.n_actions
    choices = np.where(policy.any(axis=1), policy.argmax(axis=1), np.nan)
    amounts = as_numbers(world.model.actions) if n > 2 else None
    draw_tiles(axes, board, title)
    if amounts is not None:
        taken = np.where(np.isnan(choices), np.nan, amounts[policy.argmax(axis=1)])
        # Room beyond the largest keeps the colours pale enough to write on.
        top = np.abs(amounts).max() * (1.5 if _side(board) <= MOST_ARROWS else 1)
        image = axes.imshow(_on(board, taken), "RdBu_r", vmin=-top, vmax=top)
        if _side(board) > MOST_ARROWS:
            axes.figure.colorbar(image, ax=axes, shrink=0.7)
    elif _side(board) <= MOST_ARROWS:
        colours = ListedColormap(PALE)
        axes.imshow(_on(board, choices % len(PALE)), colours, vmin=-0.5, vmax=len(PALE) - 0.5)
    elif n <= len(SERIES) + len(PALE):
        norm, colours = BoundaryNorm(np.arange(n + 1) - 0.5, n), ListedColormap((SERIES + PALE)[:n])
        image = axes.imshow(_on(board, choices), colours, norm, interpolation="nearest")
        bar = axes.figure.colorbar(image, ax=axes, shrink=0.7)
        bar.set_ticks(range(n), labels=[literal(sign[:10]) for sign in signs(world)])
    else:
        numbered = words("{title} (action number)", title=title)
        draw_heat(axes, board, choices + 1, numbered, Normalize())
    if _side(board) <= MOST_ARROWS:
        texts = action_labels(world, likeliest(policy) & (policy > 0))
        # An Enum's class would take all the room.
        texts = [re.sub(r"\b[A-Z]\w*\.(?=[^\W\d])", "", text) for text in texts]
        draw_texts(axes, board, [text if len(text) < 10 else text[:8] + "…" for text in texts])
    _stretch(axes, board)


def draw_heat(axes: Axes, board: Board, values: Floats, title: str, norm: Normalize) -> None:
    draw_tiles(axes, board, title)
    image = axes.imshow(_on(board, values), "viridis", norm, interpolation="nearest")
    if _side(board) > MOST_NUMBERS:
        axes.figure.colorbar(image, ax=axes, shrink=0.7, format=FuncFormatter(brief))
    _stretch(axes, board)


def _on(board: Board, values: Floats) -> Floats:
    state_at = board.grid.state_at
    return np.where((state_at >= 0) & np.isfinite(values[state_at]), values[state_at], np.nan)


def _frame(axes: Axes, board: Board, title: str) -> None:
    axes.set_title(fitted_title(axes, titled(title, board)))
    for axis, names in ((axes.xaxis, board.columns), (axes.yaxis, board.rows)):
        name_ticks(axis, names, MOST_NUMBERS if len(names) <= MOST_NUMBERS else 10, color="#555555")
    axes.tick_params(length=0)
    if _label_room(board):
        axes.tick_params("x", labelrotation=90)
    axes.spines[:].set(visible=True, color="#777777")
    if board.axes:
        down, across = (literal(part_name(name)) for name in board.axes)
        axes.set(ylabel=down, xlabel=across)
    height, width = board.grid.state_at.shape
    if _side(board) <= MOST_ARROWS:
        axes.hlines(np.arange(1, height) - 0.5, -0.5, width - 0.5, "#999999", lw=0.6)
        axes.vlines(np.arange(1, width) - 0.5, -0.5, height - 0.5, "#999999", lw=0.6)
    axes.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5))
    _stretch(axes, board)


def _stretch(axes: Axes, board: Board) -> None:
    height, width = board.grid.state_at.shape
    if not 1 / 12 < height / width < 12 and _side(board) > MOST_ARROWS:
        axes.set_aspect("auto")


def _label_room(board: Board) -> float:
    """Inches for long names of rows and columns, as bins have."""
    longest = min(24, max(map(len, board.columns)))
    return 0.08 * longest if longest > 4 else 0


def _side(board: Board) -> int:
    return int(max(board.grid.state_at.shape))


def points(axes: Axes, board: Board, share_of_cell: float) -> float:
    """A font size."""
    (width, height), (rows, columns) = room(axes), board.grid.state_at.shape
    more = _label_room(board)
    cell = min((width - 0.6 - more) / columns, (height - 0.9 - more) / rows)
    return float(np.clip(72 * cell * share_of_cell, 4, 15))
