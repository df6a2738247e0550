"""Curves: one on a panel, or several as a figure for a paper."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter
from rich.cells import cell_len

from mcframe._util.arrays import Floats
from mcframe.messages import words
from mcframe.report.blocks import Curve
from mcframe.report.pictures.style import DASHES, INK, SERIES, fitted_title, literal
from mcframe.report.text import brief

WIDTH, HEIGHT = 4.8, 3.4


def curves_figure(curves: Sequence[Curve]) -> Figure:
    """With no title, and one legend above all the panels."""
    n_measures = len({curve.y_label for curve in curves})
    columns = 2 if len(curves) == 4 else min(3, n_measures if n_measures > 1 else len(curves) or 1)
    rows, handles = -(-len(curves) // columns) or 1, dict[str, Any]()
    figure = Figure((WIDTH * columns, HEIGHT * rows), layout=ConstrainedLayoutEngine(wspace=0.06))
    for place, curve in enumerate(curves, 1):
        handles |= draw_curve(figure.add_subplot(rows, columns, place), curve, has_legend=False)
    if not curves:
        figure.text(0.5, 0.5, words("Nothing was measured while these runs learned."), ha="center")
    if names := [*handles]:
        fitting = 58 * columns // (max(map(cell_len, names)) + 8)
        across = max(1, min(len(names), 4 * columns, fitting))
        figure.set_figheight(HEIGHT * rows + 0.22 * -(-len(names) // across))
        figure.legend(handles.values(), names, loc="outside upper center", ncols=across, fontsize=9)
    return figure


def draw_curve(axes: Axes, curve: Curve, has_legend: bool = True) -> dict[str, Any]:
    """Returns a line of each label, for a legend."""
    is_log = curve.y_scale == "log"
    axes.set_xscale(curve.x_scale)
    axes.set_yscale(curve.y_scale, **({"linthresh": 1} if curve.y_scale == "symlog" else {}))
    if curve.y_scale == "symlog":
        axes.yaxis.set_major_formatter(FuncFormatter(brief))
    arrays = [part for line in curve.lines for part in (line.y, line.band) if part is not None]
    drawn = np.concatenate([*map(np.ravel, arrays), [level for _, level in curve.levels]])
    ends, handles = _mark_infinities(axes, drawn[drawn > 0] if is_log else drawn), {}
    for line in curve.lines:
        colour, y = SERIES[line.look % len(SERIES)], np.clip(line.y, *ends)
        marker = "osD^v"[line.look % 5] if curve.has_markers else "." * (len(line.x) < 5)
        style: dict[str, Any] = {"lw": 0.9, "ms": 2} if y.ndim > 1 else {"ms": 4}
        style |= {"color": colour, "ls": DASHES[line.look % len(DASHES)], "marker": marker}
        handles[line.label], *_ = axes.plot(line.x, y.T, **style, label=line.label)
        if line.band is not None:
            low, high = np.clip(line.band, *ends)
            # A band that reaches 0 would stretch a log scale without end.
            floor = y[y > 0].min(initial=np.inf) / 3 if is_log else -np.inf
            axes.fill_between(line.x, np.maximum(low, floor), high, color=colour, alpha=0.18, lw=0)
    for label, level in curve.levels:
        handles[label] = axes.axhline(np.clip(level, *ends), color=INK, ls=":", lw=1)
    axes.xaxis.set(major_formatter=FuncFormatter(brief), minor_formatter=NullFormatter())
    if curve.x_scale == "log" and axes.dataLim.x1 < 20 * axes.dataLim.x0:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 3, 5)))
    elif curve.x_scale == "linear":
        # A line of two points may be a short level around its place.
        places = [line.x.mean() if len(line.x) == 2 else line.x for line in curve.lines]
        are_whole = all(np.all(np.round(x, 9) % 1 == 0) for x in places)
        locator = MaxNLocator(6, integer=are_whole, steps=[1, 2, 5, 10], min_n_ticks=2 - are_whole)
        axes.xaxis.set_major_locator(locator)
    axes.set(title=fitted_title(axes, curve.title), xlabel=literal(curve.x_label))
    axes.set_ylabel(literal(curve.y_label), fontsize=10)
    if curve.y_range:
        axes.set_ylim(curve.y_range)
    handles = {literal(label): handle for label, handle in handles.items() if label}
    if has_legend and handles:
        axes.legend(handles.values(), handles, fontsize=9, loc="best")
    return handles


def _mark_infinities(axes: Axes, values: Floats) -> tuple[float, float]:
    """Where to draw −∞ and ∞: beyond the finite values, each with a line and a tick."""
    if not np.isinf(values).any():
        return -np.inf, np.inf
    finite = values[np.isfinite(values)].tolist() or [0.0]
    low, high = min(finite), max(finite)
    scale = axes.yaxis.get_transform()
    bottom, top = scale.transform(np.array([low, high]))
    margin = 0.2 * (top - bottom or abs(top) or 1)
    below, above = scale.inverted().transform(np.array([bottom - margin, top + margin]))
    locator = MaxNLocator(5) if axes.get_yscale() == "linear" else axes.yaxis.get_major_locator()
    round_ones = [tick for tick in locator.tick_values(low, high) if low <= tick <= high]
    ticks = {tick: brief(tick) for tick in (round_ones if low < high else [low])}
    for infinity, level, sign in ((-np.inf, below, "−∞"), (np.inf, above, "∞")):
        if infinity in values:
            ticks[level] = sign
            axes.axhline(level, color=INK, lw=0.5, alpha=0.4)
    axes.set_yticks([*ticks], [*ticks.values()])
    return below, above
