"""A study's measures as curves: against steps, episodes or a number that was swept."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.messages import translatable, words
from mcframe.report.blocks import Curve, Line, Report
from mcframe.report.wording import measure_name
from mcframe.study import charts
from mcframe.study.charts import COUNTS, Chart, Panel
from mcframe.study.comparison import Comparison, by_problem, chart_of, lines_of, measures_of
from mcframe.study.labels import flat, with_parameters
from mcframe.study.measures import ESTIMATED, MEASURES, VARIANCE, Measure

MOST_PANELS = 36
NO_SUCH_MEASURE = translatable(
    "This study has no measure named {name!r}.{guess:?} It has: {known}. "
    "`compare --metric` adds more."
)


def study_curves(comparison: Comparison) -> Report:
    chart, lines = chart_of(comparison), lines_of(comparison)
    by_episode = all(line.settings.keys() & {"episodes", "record_every"} for line in lines)
    x = "episodes" if by_episode else "steps"
    if chart.x:
        x = charts.x_column(chart.x, with_parameters(flat(line.settings) for line in lines))
    panels = _panels(comparison, x)
    labels = [*dict.fromkeys(series.label for panel in panels for series in panel.series)]
    is_recorded = x == "episodes" and all("record_every" in line.settings for line in lines)
    has_titles = len({panel.problem for panel in panels}) > 1
    for panel in panels:
        points = np.concatenate([series.x for series in panel.series])
        spans_decades = points.min() > 0 and points.max() > 30 * points.min()
        is_log = not is_recorded if x in COUNTS else spans_decades
        title = panel.problem[:60] if has_titles else ""
        curve = _curve(panel, title, x, chart, chart.log or ("x" if is_log else "none"), labels)
        yield _side_by_side(curve) if x in COUNTS and panel.measure in ESTIMATED else curve


def _side_by_side(curve: Curve) -> Curve:
    """Only a run's last policy has an estimate, so each method is a short level with its band."""
    lines = [
        line._replace(
            x=place + np.array([-0.4, 0.4]),
            y=line.y.repeat(2, axis=-1),
            band=None if line.band is None else line.band.repeat(2, axis=-1),
        )
        for place, line in enumerate(curve.lines, 1)
    ]
    return replace(curve, x_label=words("Method"), lines=lines, x_scale="linear")


def _panels(comparison: Comparison, x: str) -> list[Panel]:
    chart, lines = chart_of(comparison), lines_of(comparison)
    known = measures_of(lines)
    asked = [known[charts.column(name, known, NO_SUCH_MEASURE)] for name in chart.measures]
    drawable = [m for m in known.values() if x not in COUNTS or any(n.curves(m) for n in lines)]
    usual = [m for m in drawable if m not in (*MEASURES, VARIANCE, *ESTIMATED[1:])]
    measures = asked or usual or sorted(drawable, key=lambda m: m.average == "share")
    if x in COUNTS:
        panels = [
            Panel(problem, measure, charts.along(own, measure, x))
            for problem, own in by_problem(comparison).items()
            for measure in measures
        ]
    else:
        panels = charts.against(lines, measures, x)
    panels = [panel for panel in panels if panel.series]
    for measure in asked:
        if all(panel.measure != measure for panel in panels):
            raise Refusal(
                "This study has {name} only at the end of its runs, so plot it against a swept "
                "number. A gap gets its curve from `compare --metric`, and the variance from "
                "--start.",
                name=measure.name,
            )
    if chart != Chart() and not 0 < len(panels) <= MOST_PANELS:
        raise Refusal(
            "This plot would have {n:,} panels; from 1 to {most} can be drawn.",
            n=len(panels),
            most=MOST_PANELS,
        )
    return panels[:MOST_PANELS]


def _curve(
    panel: Panel, title: str, x: str, chart: Chart, log: str, labels: Sequence[str]
) -> Curve:
    measure, y_range = panel.measure, chart.y_range
    lines = [
        Line(one.label, one.x, one.seeds, labels.index(one.label))
        if chart.each_seed
        else Line(one.label, one.x, one.band[0], labels.index(one.label), one.band[1:])
        for one in panel.series
    ]
    y_scale = "log" if "y" in log else "linear"
    if y_scale == "linear" and not y_range:
        y_range = (-0.03, 1.03) if measure.average == "share" else None
        # One early gap of thousands would flatten the rest.
        is_steep = any((np.isfinite(line.y) & (line.y > 100)).any() for line in lines)
        y_scale = "symlog" if is_steep and measure.name.endswith("_gap") else y_scale
    counts = {"steps": words("Steps"), "episodes": words("Episodes")}
    return Curve(
        title,
        counts.get(x.removeprefix("budget_"), x.rpartition(".")[2]),
        measure_name(measure.name) if chart.each_seed else _over_seeds(measure),
        lines,
        x_scale="log" if "x" in log else "linear",
        y_scale=y_scale,
        y_range=y_range,
        levels=[("", 0.0)]
        if measure.name in ("bias", "reachable_gap") and y_scale != "log"
        else [],
        has_markers=x not in COUNTS,
    )


def _over_seeds(measure: Measure) -> str:
    name = measure_name(measure.name)
    return {
        "mean": words("{name}\n(mean, approximate 95% interval)", name=name),
        "median": words("{name}\n(median, 95% interval)", name=name),
        "share": words("{name}\n(share, 95% interval)", name=name),
    }.get(measure.average, words("{name}\n(approximate 95% interval)", name=name))
