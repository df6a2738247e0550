"""Sample episodes: on the world's map or chart, or as the state at each step."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from mcframe._util.arrays import Floats
from mcframe.messages import words
from mcframe.report.episodes import Episode
from mcframe.report.layout.boards import MOST_ARROWS
from mcframe.report.layout.trails import Ground
from mcframe.report.naming import state_axis
from mcframe.report.pictures import maps
from mcframe.report.pictures.style import INK, SERIES, fitted_title, literal, name_ticks
from mcframe.worlds.names import state_label
from mcframe.worlds.world import World

# Paths over the same cells run side by side, within this share of a cell.
SPREAD = 0.4


def draw_on_ground(axes: Axes, ground: Ground, episodes: Sequence[Episode], title: str) -> None:
    maps.draw_tiles(axes, ground.board, title)
    size = maps.points(axes, ground.board, 0.2)
    for number, episode in enumerate(episodes):
        shift = SPREAD * ((number + 0.5) / len(episodes) - 0.5)
        colour, strokes = SERIES[number % len(SERIES)], ground.strokes(episode)
        ends = np.reshape([s[:2] for s in strokes], (-1, 2, 2))[:, :, ::-1] + shift
        is_jump = np.array([stroke.is_jump for stroke in strokes], np.bool_)
        _lines(axes, ends[~is_jump], color=colour, lw=2.2, gid=f"path-{number}")
        _lines(axes, ends[is_jump], color=colour, lw=0.8, ls=":", gid=f"jumps-{number}")
        _heads(axes, ends[~is_jump], colour, max(ground.board.grid.tile_at.shape))
        if ground.velocities is not None:
            axes.plot(*ends[is_jump, 0].T, "X", color=colour, ms=size + 4, mec="white", mew=0.6)
        if first := ground.cell(episode.states[0]):
            last = ends[-1, 1] if strokes else np.add(first[::-1], shift)
            axes.plot(*np.add(first[::-1], shift), "o", color=colour, mfc="white", ms=size, mew=1.5)
            axes.plot(*last, _last_mark(episode), color=colour, ms=1.2 * size + 3, mec=INK, mew=0.5)
        for cells in ground.others.values():
            met = cells[episode.states]
            trail = met[met[:, 0] >= 0, ::-1] + shift / 2 + 0.28
            axes.plot(*trail.T, "--", color=colour, lw=1.3)
            axes.plot(*trail[-1:].T, "D", color=colour, ms=0.7 * size, mec=INK, mew=0.5)


def draw_in_time(
    axes: Axes, world: World, line: Floats | None, episodes: Sequence[Episode], title: str
) -> None:
    met = sorted({state for episode in episodes for state in episode.states})
    heights = np.zeros(world.model.n_states) if line is None else line
    if line is None:
        heights[met] = range(len(met))
        name_ticks(axes.yaxis, [state_label(world, state) for state in met], 20)
        axes.invert_yaxis()
    for number, episode in enumerate(episodes):
        shift = SPREAD * ((number + 0.5) / len(episodes) - 0.5) * (line is None)
        colour, ys = SERIES[number % len(SERIES)], heights[episode.states] + shift
        axes.plot(ys, ".-", color=colour, lw=1.4, gid=f"path-{number}")
        axes.plot(len(ys) - 1, ys[-1], _last_mark(episode), color=colour, ms=11, mec=INK, mew=0.5)
    axis = literal(state_axis(world))
    axes.set(title=fitted_title(axes, title), xlabel=words("step"), ylabel=axis)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def key(ground: Ground | None, episodes: Sequence[Episode]) -> list[Line2D]:
    entries = [
        Line2D([], [], color=colour, marker=_last_mark(one), ms=9, label=f"{number}: {one}")
        for number, (colour, one) in enumerate(zip(SERIES, episodes, strict=False), 1)
    ]
    if more := episodes[len(SERIES) :]:
        n_cut = sum(not episode.ended for episode in more)
        label = words("and {n:,} more, {cut:,} of them cut", n=len(more), cut=n_cut)
        entries.append(Line2D([], [], ls="", label=label))
    if ground and any(s.is_jump for episode in episodes for s in ground.strokes(episode)):
        is_race = ground.velocities is not None
        label = words("a crash, and back to a start") if is_race else words("a jump")
        entries.append(
            Line2D([], [], color=INK, ls=":", marker="X" if is_race else "", label=label)
        )
    for name in ground.others if ground and episodes else ():
        entries.append(Line2D([], [], color=INK, ls="--", lw=1, marker="D", label=literal(name)))
    return entries


def ends_key() -> list[Line2D]:
    marks = {"*": words("the episode ended"), "s": words("it was cut")}
    return [Line2D([], [], color=INK, ls="", marker=m, label=text) for m, text in marks.items()]


def _last_mark(episode: Episode) -> str:
    return "*" if episode.ended else "s"


def _lines(axes: Axes, ends: Floats, **style: Any) -> None:
    axes.add_collection(LineCollection([*ends], capstyle="round", zorder=2, **style), autolim=False)


def _heads(axes: Axes, ends: Floats, colour: str, side: int) -> None:
    """An arrowhead along each stroke, where cells are large enough to hold one."""
    if side > maps.MOST_NUMBERS:
        axes.plot(*ends[: 200 * (side <= 2 * MOST_ARROWS), 1].T, ".", color=colour, ms=5)
        return
    ways = ends[:, 1] - ends[:, 0]
    ways = 0.13 * ways / np.linalg.norm(ways, axis=1, keepdims=True)
    tips, asides = 0.3 * ends[:, 0] + 0.7 * ends[:, 1], 0.6 * ways[:, ::-1] * (1, -1)
    _lines(axes, np.stack([tips - ways + asides, tips, tips - ways - asides], 1), color=colour)
