"""Learning curves."""

from collections.abc import Sequence, Sized
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from mcframe._util.arrays import Floats
from mcframe.messages import words
from mcframe.report.comparisons import heading
from mcframe.report.pictures.style import DASHES, INK, SERIES, literal
from mcframe.report.text import brief
from mcframe.results.result import Result, thinned
from mcframe.study.charts import COUNTS, Chart, Panel, along
from mcframe.study.comparison import measures_of
from mcframe.study.statistics import curves_at, quartile_band, share_band
from mcframe.study.variants import Line
from mcframe.worlds.model.model import Model

# Each point of a curve solves a policy, so a large world gets fewer.
GRADED_STATES = 1_000_000


def draw_learning(axes: Axes, result: Result) -> None:
    model = result.world.model
    history = thinned(result.history, max(3, GRADED_STATES // model.n_states))
    steps = [max(1, shot.steps) for shot in history]
    weights = (
        model.start
        if isinstance(model, Model)
        else result.visits.sum(axis=1) / max(1, result.visits.sum())
    )
    if result.exact and (counted := weights * np.isfinite(result.exact.optimal_values)).any():
        # As in the grade, a start with no finite best value is left out.
        weights = counted / counted.sum()
    learned = [weights @ shot.values for shot in history]
    axes.plot(
        steps, learned, "--", color=SERIES[1], label=words("its own estimate"), marker=_dots(steps)
    )
    if result.exact and isinstance(model, Model):
        from mcframe.judge.exact.policy_values import greedy_values

        starts = weights > 0
        earned = greedy_values(model, np.array([shot.greedy for shot in history]))[:, starts]
        with np.errstate(invalid="ignore"):
            exact = earned @ weights[starts]
        best = float(weights[starts] @ result.exact.optimal_values[starts])
        ends = _mark_infinities(axes, np.r_[learned, exact, best])
        label = words("its greedy policy, exactly")
        if result.exact.uncertain_states is not None and result.exact.uncertain_states.size:
            label = words("its greedy policy (uncertain)")
        axes.plot(steps, np.clip(exact, *ends), color=SERIES[0], label=label, marker=_dots(steps))
        axes.axhline(np.clip(best, *ends), color=INK, ls=":", label=words("optimal"))
    is_known = isinstance(model, Model)
    axes.set(
        title=words("Learning curve"),
        ylabel=words("value at the start") if is_known else words("value of visited states"),
    )
    log_steps(axes)
    axes.legend(fontsize=9, loc="best")


def draw_comparison(
    gaps: Axes, shares: Axes, lines: Sequence[Line], is_narrow: bool = False
) -> None:
    known, x = measures_of(lines), usual_count(lines)
    if "optimal" not in known and (metrics := [m for m in known.values() if along(lines, m, x)]):
        labels = [line.summary["label"] for line in lines]
        for axes, measure in zip((gaps, shares), metrics[::-1], strict=False):
            drawn_lines = draw_panel(
                axes, Panel("", measure, along(lines, measure, x)), x, labels, Chart(), True
            )
        gaps.legend(drawn_lines.values(), map(literal, drawn_lines), fontsize=9)
        shares.set_visible(len(metrics) > 1)
        return
    bands = {}
    for place, found in enumerate(lines):
        if curves := [run["curve"] for run in found.runs if "exact" in run]:
            steps, values = curves_at(curves, "reachable_gap")
            bands[place] = steps, quartile_band(values), 100 * share_band(values == 0)
    drawn = np.concatenate([[0], *(gap.ravel() for _, gap, _ in bands.values())])
    top = drawn[np.isfinite(drawn)].max()
    if top > 100:
        gaps.set_yscale("symlog", linthresh=1)
        gaps.yaxis.set_major_formatter(FuncFormatter(brief))
    ends = _mark_infinities(gaps, drawn)
    for place, (steps, gap, share) in bands.items():
        colour = SERIES[place % len(SERIES)]
        line: dict[str, Any] = {
            "color": colour,
            "ls": DASHES[place % len(DASHES)],
            "label": literal(lines[place].summary["label"]),
        }
        for axes, (middle, low, high) in ((gaps, np.clip(gap, *ends)), (shares, share)):
            axes.plot(steps, middle, **line, marker=_dots(steps))
            axes.update_datalim(np.c_[steps, 0 * steps])
            axes.fill_between(steps, low, high, color=colour, alpha=0.18, lw=0)
    gaps.set(ylabel=words("reachable gap: median, quartiles"))
    if not drawn.any():
        gaps.text(0.5, 0.5, words("no gap above 0"), ha="center", transform=gaps.transAxes)
    gaps.set_ylim(bottom=-0.03 * min(top or 1, 10))
    shares.set(ylabel=words("% of seeds optimal, 95% interval"), ylim=(-3, 103))
    log_steps(gaps)
    log_steps(shares)
    if handles := shares.get_lines():
        names = [str(handle.get_label()) for handle in handles]
        corner = (0, -0.2) if is_narrow else (1, 1)
        shares.legend(handles, names, fontsize=9, loc="upper left", bbox_to_anchor=corner)


def usual_count(lines: Sequence[Line]) -> str:
    by_episode = all(line.settings.keys() & {"episodes", "record_every"} for line in lines)
    return "episodes" if by_episode else "steps"


def draw_panel(
    axes: Axes, panel: Panel, x: str, labels: Sequence[str], chart: Chart, is_log: bool
) -> dict[str, Any]:
    """A label's place among `labels` gives its colour. Returns a line of each, for a legend."""
    shown = [series.seeds if chart.each_seed else series.band for series in panel.series]
    log, measure = chart.log or ("x" if is_log else "none"), panel.measure
    axes.set(xscale="log" if "x" in log else "linear", yscale="log" if "y" in log else "linear")
    drawn = np.concatenate([values.ravel() for values in shown])
    ends = _mark_infinities(axes, drawn[drawn > 0] if "y" in log else drawn)
    handles = {}
    for series, values in zip(panel.series, shown, strict=True):
        place, values = labels.index(series.label), np.clip(values, *ends)
        colour = SERIES[place % len(SERIES)]
        style: dict[str, Any] = {"color": colour, "ls": DASHES[place % len(DASHES)]}
        style["marker"] = _dots(series.x) if x in COUNTS else "osD^v"[place % 5]
        if chart.each_seed:
            handles[series.label], *_ = axes.plot(series.x, values.T, **style, lw=0.9, ms=2)
        else:
            [handles[series.label]] = axes.plot(series.x, values[0], **style, ms=4)
            # A band that reaches 0 would stretch a log scale without end.
            floor = values[0][values[0] > 0].min(initial=np.inf) / 3 if "y" in log else -np.inf
            axes.fill_between(
                series.x, np.maximum(values[1], floor), values[2], color=colour, alpha=0.18, lw=0
            )
    axes.xaxis.set(major_formatter=FuncFormatter(brief), minor_formatter=NullFormatter())
    points = np.unique(np.concatenate([series.x for series in panel.series]))
    if "x" not in log:
        are_whole = bool((points == points.round()).all())
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=are_whole, steps=[1, 2, 5, 10]))
    counts = {"steps": words("Steps"), "episodes": words("Episodes")}
    name = counts.get(x.removeprefix("budget_"), x.rpartition(".")[2])
    over_seeds = {
        "mean": words("{name}\n(mean, approximate 95% interval)", name=heading(measure.name)),
        "median": words("{name}\n(median, 95% interval)", name=heading(measure.name)),
        "share": words("{name}\n(share, 95% interval)", name=heading(measure.name)),
    }
    usual = words("{name}\n(approximate 95% interval)", name=heading(measure.name))
    label = heading(measure.name) if chart.each_seed else over_seeds.get(measure.average, usual)
    axes.set_xlabel(literal(name))
    axes.set_ylabel("\n".join(map(literal, label.split("\n"))), fontsize=10)
    if chart.y_range:
        axes.set_ylim(chart.y_range)
    if measure.name == "bias":
        axes.axhline(0, color=INK, lw=0.5)
    return handles


def log_steps(axes: Axes, label: str | None = None) -> None:
    if not np.isfinite(axes.dataLim.x1):
        axes.update_datalim([(1, 0), (10, 0)])
    axes.set(xscale="log", xlabel=words("steps") if label is None else label)
    axes.xaxis.set(major_formatter=FuncFormatter(brief), minor_formatter=NullFormatter())


def _dots(points: Sized) -> str:
    return "." if len(points) < 5 else ""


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
