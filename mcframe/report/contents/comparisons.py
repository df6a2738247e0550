"""The report of a comparison: its tables, its verdicts, its curves and some of its runs."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from io import BytesIO
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from mcframe.messages import sentences, words
from mcframe.report.blocks import Medium, Only, Report, Table, Text, Viewer
from mcframe.report.contents.study_curves import study_curves
from mcframe.report.text import brief
from mcframe.report.viewer.runs import run_data
from mcframe.report.wording import measure_name
from mcframe.storage import run_file
from mcframe.study.comparison import Comparison, by_problem, lines_of, measures_of
from mcframe.study.measures import ESTIMATED, MEASURES, VARIANCE, Measure
from mcframe.study.statistics import FEWEST_FOR_MEDIAN
from mcframe.study.variants import Line

MOST_NOTES, MOST_VIEWED = 10, 24


def of_comparison(comparison: Comparison) -> Report:
    worlds = ", ".join(dict.fromkeys(entry["world"] for entry in comparison.table))
    yield Only(Medium.PAGE, [Text(worlds or words("Experiment"), "title")])
    headings = [words("Method"), *(measure_name(m.name) for m in _measures(comparison))]
    for title, rows in tables(comparison).items():
        columns = zip(headings, *rows, strict=True)
        names, *filled = zip(*(column for column in columns if any(column[1:])), strict=True)
        yield from (Text(title, "heading"), Table(names, filled), Text())
    yield from _pairs(comparison)
    yield Text(legend(comparison), "faint")
    yield from (Text(verdict, "strong") for verdict in comparison.verdicts)
    yield from map(Text, notes(comparison)[:MOST_NOTES])
    if comparison.interrupted:
        yield Text(words("Interrupted: these are the runs that had ended."))
    yield Only(Medium.GRAPHIC, study_curves(comparison))
    yield Only(Medium.PAGE, _viewer(comparison))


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
    if ESTIMATED[0] in measures:
        parts.append(
            words(
                "There is no exact answer, so each run's greedy policy played fresh episodes. "
                "Value is their discounted return, and reward their plain sum."
            )
        )
    if VARIANCE in measures:
        parts.append(
            words(
                "Bias, variance and RMS error are across seeds, at --start or else averaged over "
                "the states."
            )
        )
    metrics = [m for m in measures if m not in MEASURES and m.name not in ("bias", "rms_error")]
    if names := [measure_name(m.name) for m in metrics if m.average == "mean"]:
        parts.append(words("Means over seeds: {names}.", names=names))
    if names := [measure_name(m.name) for m in metrics if m.average == "median"]:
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


def _pairs(comparison: Comparison) -> Report:
    names = [words("Method"), words("Measure"), words("Difference"), words("More"), words("Less")]
    for (problem, against), pairs in groupby(comparison.pairs, itemgetter("problem", "against")):
        title = words("{problem}, seed by seed, less {label}", problem=problem, label=against)
        rows = [
            [
                p["label"],
                measure_name(p["measure"]),
                interval_text(p, "difference"),
                str(p["more"]),
                str(p["less"]),
                f"{p['p']:.2g}",
            ]
            for p in pairs
            if p["difference"] is not None
        ]
        yield from (Text(title, "heading"), Table([*names, words("Sign test's p")], rows), Text())


def _viewer(comparison: Comparison) -> Report:
    """One run of each combination."""
    lines, runs = lines_of(comparison), []
    sampled = [(line, line.sample) for line in lines if line.sample][:MOST_VIEWED]
    for line, sample in sampled:
        result, _ = run_file.parse(BytesIO(sample), Path("The experiment"))
        names, seed = {k: line.summary[k] for k in ("problem", "label")}, result.settings["seed"]
        title = words("{problem}: {label}, seed {seed}", **names, seed=seed)
        runs.append(run := run_data(title, result, len(sampled)))
        # The study checked the run more often than it kept its tables.
        own = next((one for one in line.runs if one["settings"]["seed"] == seed), {})
        if "reachable_gap" in (curve := own.get("curve") or {}):
            points = zip(curve["steps"], curve["reachable_gap"], strict=True)
            run["checks"] = [{"steps": steps, "gap": gap} for steps, gap in points]
    if 0 < len(runs) < len(lines):
        yield Text(
            words("{kept} of its {n:,} combinations have a map.", kept=len(runs), n=len(lines))
        )
    needs = [words("It needs the files that it names. A world's own can be saved above.")]
    needs = needs if any(run["text"] for run in runs) else []
    yield Viewer(runs, [{"text": command, "notes": needs} for command in comparison.commands])


def _measures(comparison: Comparison) -> list[Measure]:
    return [*measures_of(lines_of(comparison)).values()] or [*MEASURES]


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
