"""States that have no map: against the number that each is, or as bars by name."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from mcframe._util.arrays import Bools, Floats
from mcframe.report.layout.boards import FEW_STATES
from mcframe.report.naming import action_axis, as_numbers, likeliest, state_axis
from mcframe.report.pictures.style import INK, SERIES, fitted_title, literal, name_ticks
from mcframe.report.text import figures
from mcframe.worlds.names import state_label
from mcframe.worlds.world import World


def draw_policy(
    axes: Axes, world: World, line: Floats, policy: Floats, title: str, wrong: Bools | None = None
) -> None:
    """A dot for each action, as large as its chance, and a line through the first likeliest."""
    heights = as_numbers(world.model.actions)
    if heights is None:
        heights = np.arange(world.model.n_actions, dtype=np.float64)
        name_ticks(axes.yaxis, world.model.actions, 20)
    else:
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.update_datalim(np.c_[[line.min()] * len(heights), heights])
        order = np.argsort(line)
        firsts = np.where(policy.any(axis=1), heights[likeliest(policy).argmax(axis=1)], np.nan)
        axes.plot(line[order], firsts[order], color=SERIES[5], lw=0.9, zorder=0)
    states, actions = np.nonzero(policy > 0)
    areas = np.clip(1400 / len(line), 2, 40) * policy[states, actions]
    axes.scatter(line[states], heights[actions], areas, SERIES[0], linewidths=0, gid="actions")
    if wrong is not None:
        taken = heights[policy.argmax(axis=1)]
        axes.plot(line[wrong], taken[wrong], "X", ms=6, color=SERIES[1], mec=INK, mew=0.4)
    _frame(axes, world, line, title, literal(action_axis(world)))


def draw_values(axes: Axes, world: World, line: Floats, values: Floats, title: str) -> None:
    """Terminal states are left out: their 0 would only pull the line down."""
    order = np.argsort(line)
    shown = np.where(np.isfinite(values) & ~world.model.terminal, values, np.nan)
    known = shown[order][~np.isnan(shown[order])]
    # Where the numbers only count the states, neighbours have nothing in common.
    is_jagged = len(known) > FEW_STATES and np.abs(np.diff(known)).mean() > np.ptp(known) / 10
    size, style = np.clip(400 / len(line), 3, 7), "." if is_jagged else ".-"
    axes.plot(line[order], shown[order], style, color=SERIES[0], ms=size, lw=1.2)
    _frame(axes, world, line, title, "")


def draw_bars(axes: Axes, world: World, states: list[int], values: Floats, title: str) -> None:
    values, is_count = values[states], values.dtype.kind in "iu"
    bars = axes.barh(range(len(values)), np.where(np.isfinite(values), values, 0), color=SERIES[5])
    texts = [f"{n:,}" for n in values] if is_count else figures(values)
    axes.bar_label(bars, texts, padding=3, size=10 if len(values) <= 20 else 8)
    name_ticks(axes.yaxis, [state_label(world, s) for s in states], FEW_STATES)
    axes.tick_params("y", labelsize=11 if len(values) <= 20 else 8, length=0)
    axes.axvline(0, color=INK, lw=0.8)
    axes.margins(x=0.25)
    axes.set_ylim(len(values) - 0.5, -0.5)
    axes.set_title(fitted_title(axes, title))


def _frame(axes: Axes, world: World, line: Floats, title: str, side: str) -> None:
    axis = literal(state_axis(world))
    axes.set(title=fitted_title(axes, title), xlabel=axis, ylabel=side)
    if (line % 1 == 0).all():
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 2.5, 5, 10]))
    axes.grid(color="#e6e6e6", lw=0.6)
    axes.set_axisbelow(True)
