"""A comparison in words, as rows and as CSV: what the terminal, pictures and pages share."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mcframe.messages import sentences, words
from mcframe.messages.languages import for_programs
from mcframe.report.spreadsheets import write_rows
from mcframe.report.text import brief
from mcframe.study.comparison import Comparison, by_problem, measures_of
from mcframe.study.measures import MEASURES, VARIANCE, Measure
from mcframe.study.statistics import FEWEST_FOR_MEDIAN
from mcframe.study.variants import Line


def heading(name: str) -> str:
    """A measure's. Those of users' metrics are their names."""
    return {
        "optimal": words("Seeds optimal"),
        "reachable_gap": words("Reachable gap"),
        "start_gap": words("Start gap"),
        "steps_to_optimal": words("Steps to stay optimal"),
        "bias": words("Bias"),
        "variance": words("Variance"),
        "rms_error": words("RMS error"),
        "squared_error": words("Squared error"),
        "overall_rms_error": words("RMS error over all states"),
        "estimate": words("Estimate"),
        "return": words("Return per episode"),
        "regret": words("Regret"),
    }.get(name, name)


def headings(comparison: Comparison) -> list[str]:
    return [words("Method"), *(heading(measure.name) for measure in _measures(comparison))]


def legend(comparison: Comparison) -> str:
    if not comparison.table:
        return words("No run has ended yet.")
    parts, measures = [], _measures(comparison)
    if MEASURES[0] in measures:
        parts += [
            words("Gaps and steps are medians over seeds."),
            words("Brackets cover a median or a share at least 95% of the time."),
            words("Optimal and reachable gap are about the states that a start can reach."),
        ]
    if VARIANCE in measures:
        parts.append(
            words(
                "Bias, variance and RMS error are across seeds, at --start or else averaged over "
                "the states."
            )
        )
    metrics = [m for m in measures if m not in MEASURES and m.name not in ("bias", "rms_error")]
    if names := [heading(m.name) for m in metrics if m.average == "mean"]:
        parts.append(words("Means over seeds: {names}.", names=names))
    if names := [heading(m.name) for m in metrics if m.average == "median"]:
        parts.append(words("Medians over seeds: {names}.", names=names))
    if any(measure.average not in ("median", "share") for measure in measures):
        parts.append(
            words(
                "The brackets of a mean, a variance or an RMS are approximate 95% intervals, and "
                "too narrow where rare runs are far off, as with ordinary importance sampling."
            )
        )
    has_medians = any(measure.average == "median" for measure in measures)
    if has_medians and any(0 < entry["seeds"] < FEWEST_FOR_MEDIAN for entry in comparison.table):
        parts.append(
            words("A median of fewer than {n} seeds has no interval.", n=FEWEST_FOR_MEDIAN)
        )
    return sentences(parts)


def tables(comparison: Comparison) -> dict[str, list[list[str]]]:
    """For each problem's title, its rows under the headings."""
    found, measures = {}, _measures(comparison)
    for problem, lines in by_problem(comparison).items():
        entries = [line.summary for line in lines]
        budgets = {entry.get("budget_steps") for entry in entries}
        title = problem
        if len(budgets) == 1 and all(budgets):
            title = words("{problem}, {n:step|steps} a run", problem=problem, n=budgets.pop())
        found[title] = [_cells(line, measures) for line in lines]
    return found


def notes(comparison: Comparison) -> list[str]:
    """What the table can't vouch for, and the runs that it leaves out."""
    doubts = [
        words(
            "{problem}: in {uncertain:run|runs} of {label}, the grade rests on exact values that "
            "can't be vouched for.",
            **{name: entry[name] for name in ("problem", "label", "uncertain")},
        )
        for entry in comparison.table
        if entry["uncertain"]
    ]
    errors = Counter((row["label"], row["error"]) for row in comparison.rows if "error" in row)
    return doubts + [
        words("{n:run|runs} of {label} failed: {error}", n=n, label=label, error=error)
        for (label, error), n in errors.items()
    ]


@for_programs()
def write_csv(comparison: Comparison, path: Path) -> None:
    columns = list(dict.fromkeys(name for row in comparison.rows for name in row))
    write_rows(columns, comparison.rows, path)


def _measures(comparison: Comparison) -> list[Measure]:
    lines = [line for found in by_problem(comparison).values() for line in found]
    return [*measures_of(lines).values()] or [*MEASURES]


def _cells(line: Line, measures: Sequence[Measure]) -> list[str]:
    entry = line.summary
    label, cells = entry["label"], []
    if entry["failed"]:
        label = words("{label} ({n:,} failed)", label=label, n=entry["failed"])
    if entry["uncertain"]:
        label = words("{label} ({n:,} uncertain)", label=label, n=entry["uncertain"])
    for name in (measure.name for measure in measures):
        n = sum(name in row for row in line.rows)
        if name not in line.measures:
            cells.append("")
        elif name == "optimal":
            interval = f"[{entry['optimal_low']:.0%}, {entry['optimal_high']:.0%}]"
            cells.append(f"{round(entry['optimal'] * n)}/{n} {interval}")
        elif 0 < n < entry["seeds"] and line.measures[name] not in MEASURES:
            cells.append(words("{value} of {n:seed|seeds}", value=interval_text(entry, name), n=n))
        else:
            cells.append(interval_text(entry, name))
    if entry["seeds"] and not any(cells):
        cells[0] = words("not graded")
    return [label, *cells]


def interval_text(entry: Mapping[str, Any], name: str) -> str:
    def shown(value: float) -> str:
        if not math.isfinite(value):
            endless = words("never") if name == "steps_to_optimal" else "∞"
            return {math.inf: endless, -math.inf: "−∞"}.get(value, words("undefined"))
        return f"{value:.3g}" if name.endswith("_gap") or abs(value) >= 1e12 else brief(value)

    values = [entry[f"{name}{end}"] for end in ("", "_low", "_high")]
    middle, *ends = (shown(value) for value in values if value is not None)
    return f"{middle} [{', '.join(ends)}]" if ends else middle
