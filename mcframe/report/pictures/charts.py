"""A study's measures as a figure for a paper: no title, and a panel for each."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D

from mcframe._util.errors import Refusal
from mcframe.messages import translatable
from mcframe.report.pictures.curves import draw_panel, usual_count
from mcframe.report.pictures.style import literal
from mcframe.study import charts
from mcframe.study.charts import COUNTS, Chart, Panel
from mcframe.study.comparison import Comparison, by_problem, chart_of, lines_of, measures_of
from mcframe.study.labels import flat, with_parameters
from mcframe.study.measures import MEASURES, VARIANCE

MOST_PANELS = 36
WIDTH, HEIGHT = 4.8, 3.4


def has_chart(comparison: Comparison) -> bool:
    """If not, the gap and the share of optimal seeds say all."""
    lines = lines_of(comparison)
    has_metrics = any("start_gap" in run.get("curve", ()) for ln in lines for run in ln.runs[:1])
    has_metrics |= any(measure not in MEASURES for measure in measures_of(lines).values())
    return has_metrics or (chart_of(comparison) != Chart() and bool(measures_of(lines)))


def draw_chart(comparison: Comparison) -> Figure:
    chart, problems, lines = chart_of(comparison), by_problem(comparison), lines_of(comparison)
    known = measures_of(lines)
    settings = with_parameters(flat(line.settings) for line in lines)
    x = charts.x_column(chart.x, settings) if chart.x else usual_count(lines)
    if chart.measures:
        measures = [
            known[
                charts.column(
                    name,
                    known,
                    translatable(
                        "This study has no measure named {name!r}.{guess:?} It has: {known}. "
                        "`compare --metric` adds more."
                    ),
                )
            ]
            for name in chart.measures
        ]
    else:
        measures = [m for m in known.values() if m not in (*MEASURES, VARIANCE)]
        measures = measures or [
            m for m in known.values() if x not in COUNTS or any(ln.curves(m) for ln in lines)
        ]
    if x in COUNTS:
        panels = [
            Panel(problem, measure, charts.along(own, measure, x))
            for problem, own in problems.items()
            for measure in measures
        ]
    else:
        panels = charts.against(lines, measures, x)
    panels = [panel for panel in panels if panel.series]
    for measure in measures:
        if all(panel.measure != measure for panel in panels):
            raise Refusal(
                "This study has {name} only at the end of its runs, so plot it against a swept "
                "number. A gap gets its curve from `compare --metric`, and the variance from "
                "--start.",
                name=measure.name,
            )
    if not 0 < len(panels) <= MOST_PANELS:
        raise Refusal(
            "This plot would have {n:,} panels; from 1 to {most} can be drawn.",
            n=len(panels),
            most=MOST_PANELS,
        )
    columns = min(3, len(measures) if len(measures) > 1 else len(panels))
    columns = 2 if len(panels) == 4 else columns
    rows = -(-len(panels) // columns)
    figure = Figure((WIDTH * columns, HEIGHT * rows), layout=ConstrainedLayoutEngine(wspace=0.06))
    labels = [*dict.fromkeys(series.label for panel in panels for series in panel.series)]
    handles: dict[str, Line2D] = {}
    for place, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, place)
        is_recorded = x == "episodes" and all("record_every" in line.settings for line in lines)
        is_log = not is_recorded if x in COUNTS else _spans_decades(panel)
        handles |= draw_panel(axes, panel, x, labels, chart, is_log)
        if len({found.problem for found in panels}) > 1:
            axes.set_title(literal(panel.problem[:60]), loc="left", fontsize=10)
    across = max(1, min(len(labels), 4 * columns, 58 * columns // (max(map(len, labels)) + 8)))
    figure.set_figheight(HEIGHT * rows + 0.22 * -(-len(labels) // across))
    names = [*map(literal, handles)]
    figure.legend([*handles.values()], names, loc="outside upper center", ncols=across, fontsize=9)
    return figure


def _spans_decades(panel: Panel) -> bool:
    points = np.concatenate([series.x for series in panel.series])
    return bool(points.min() > 0 and points.max() > 30 * points.min())
