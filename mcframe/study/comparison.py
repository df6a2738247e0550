"""What `compare` gives back: the runs, a table of them, and what the table shows."""

import math
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any

from mcframe._util.display import Pictured
from mcframe.messages import Finding
from mcframe.messages.languages import for_programs
from mcframe.results import fields
from mcframe.storage.database import Combination
from mcframe.study import statistics
from mcframe.study.charts import Chart
from mcframe.study.instances import pooled
from mcframe.study.labels import names, with_parameters
from mcframe.study.measures import MEASURES, VARIANCE, Measure
from mcframe.study.pairs import paired, paired_leader
from mcframe.study.variants import Line, disputed_metrics

FEWEST_SEEDS = 5


class Comparison(Pictured):
    """`table` has a row for each combination, and `rows` one for each run. Both are flat lists of
    dicts, as pandas takes them, and hold `inf` for an infinite gap and for what never happened.
    `runs` holds each run's `settings`, `exact` and `curve`.
    """

    def __init__(
        self,
        combinations: Sequence[Combination],
        commands: Sequence[str],
        interrupted: bool = False,
    ) -> None:
        ended = [combination for combination in pooled(combinations) if combination.outcomes]
        labels, disputed = (
            names([(c.world_key, c.settings) for c in ended]),
            disputed_metrics(ended),
        )
        self._lines = [Line(c, *own, disputed) for c, own in zip(ended, labels, strict=True)]
        self._chart = Chart()
        self.commands, self.interrupted = tuple(commands), interrupted

    def __repr__(self) -> str:
        return f"<Comparison of {len(self._lines)} combinations. {' '.join(self.verdicts)}>"

    @cached_property
    def runs(self) -> list[dict[str, Any]]:
        return [run for line in self._lines for run in line.runs]

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        return with_parameters(dict(row) for line in self._lines for row in line.rows)

    @cached_property
    def table(self) -> list[dict[str, Any]]:
        return with_parameters(line.summary for line in self._lines)

    @cached_property
    def pairs(self) -> list[dict[str, Any]]:
        """Where each seed has its own world: each method less the first, seed by seed."""
        return [
            {"problem": problem, "label": line.summary["label"], "against": first.summary["label"]}
            | paired(measure, line.rows, first.rows)
            for problem, (first, *others) in by_problem(self).items()
            for line in others
            for measure in line.measures.values()
            if first.is_pooled and measure.name in first.measures and measure is not VARIANCE
        ]

    @property
    def verdicts(self) -> list[str]:
        """For each problem with several combinations, its winner, if the intervals show one."""
        return [str(verdict) for verdict in _verdicts(self)]

    def plot(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        x: str | None = None,
        y: str | Sequence[str] | None = None,
        log: str | None = None,
        y_range: tuple[float, float] | None = None,
        each_seed: bool | None = None,
        paths: int | None = None,
        q: bool = False,
    ) -> Any:
        """Draw it, and return the matplotlib Figure. With a path, save it too, as `--plot` does.

        `y` is one measure or several, and `x` is "steps", "episodes" or a number that was swept.
        `log` is "x", "y", "xy" or "none". `each_seed` draws the runs in place of their band.
        """
        given = {"x": x, "y": y, "log": log, "y_range": y_range, "each_seed": each_seed}
        return Pictured.plot(charted(self, self._chart.changed(given)), path, paths=paths, q=q)

    @for_programs()
    def to_dict(self) -> dict[str, Any]:
        """What `compare --json` prints. JSON has no infinity or nan, so those are None."""
        return {
            "format": fields.FORMAT,
            "runs": self.runs,
            "rows": [*map(_for_json, self.rows)],
            "table": [*map(_for_json, self.table)],
            **({"pairs": [*map(_for_json, self.pairs)]} if self.pairs else {}),
            "verdicts": self.verdicts,
            "codes": {"verdicts": [verdict.code for verdict in _verdicts(self)]},
            "commands": list(self.commands),
            "interrupted": self.interrupted,
        }


def charted(comparison: Comparison, chart: Chart) -> Comparison:
    """The same, with this as its picture."""
    twin = copy(comparison)
    twin._chart = chart
    return twin


def chart_of(comparison: Comparison) -> Chart:
    return comparison._chart


def lines_of(comparison: Comparison) -> list[Line]:
    return comparison._lines


def by_problem(comparison: Comparison) -> dict[str, list[Line]]:
    problems = defaultdict(list)
    for summary, line in zip(comparison.table, comparison._lines, strict=True):
        problems[summary["problem"]].append(line)
    return problems


def measures_of(lines: Sequence[Line]) -> dict[str, Measure]:
    return {name: measure for line in lines for name, measure in line.measures.items()}


def _for_json(row: Mapping[str, Any]) -> dict[str, Any]:
    return {k: None if isinstance(v, float) and not math.isfinite(v) else v for k, v in row.items()}


def _verdicts(comparison: Comparison) -> list[Finding]:
    return [_verdict(name, lines) for name, lines in by_problem(comparison).items() if lines[1:]]


def _verdict(problem: str, lines: list[Line]) -> Finding:
    entries = [line.summary for line in lines]
    measures = [
        measure
        for name, measure in measures_of(lines).items()
        if measure.better and all(name in row for line in lines for row in line.rows)
    ]
    metrics = [measure for measure in measures if measure not in MEASURES]
    fewest = min(entry["seeds" if metrics else "graded"] for entry in entries)
    if any(entry["failed"] for entry in entries):
        return Finding(
            "no-winner-failed",
            "{problem}: no winner, because some runs failed, and the table leaves them out.",
            problem=problem,
        )
    if not fewest:
        return Finding(
            "no-winner-ungraded",
            "{problem}: no winner, because not all of them were graded.",
            problem=problem,
        )
    if any(entry["uncertain"] for entry in entries):
        return Finding(
            "no-winner-uncertain",
            "{problem}: no winner, because some gaps rest on exact values that can't be vouched "
            "for.",
            problem=problem,
        )
    if fewest < FEWEST_SEEDS:
        return Finding(
            "no-winner-few-seeds",
            "{problem}: no winner; that takes at least {n} seeds each.",
            problem=problem,
            n=FEWEST_SEEDS,
        )
    budgets = {(entry.get("budget_steps"), entry.get("budget_episodes")) for entry in entries}
    if len(budgets) > 1 and metrics:
        return Finding(
            "no-winner-budgets-differ",
            "{problem}: no winner, because their budgets differ.",
            problem=problem,
        )
    if "budget_episodes" in entries[0] and metrics:
        # Errors and earnings are compared by episode, but the search for the optimum by step.
        measures = metrics
    elif len(budgets) > 1 or "budget_episodes" in entries[0]:
        return Finding(
            "no-winner-budgets",
            "{problem}: no winner, because their budgets aren't equal in steps. Give one --steps.",
            problem=problem,
        )
    leads = [(measure, leader) for measure in measures if (leader := _leader(measure, lines))]
    if len(leaders := [*dict.fromkeys(label for _, label in leads)]) > 1:
        return Finding(
            "no-winner-split",
            "{problem}: no single winner; {labels:and} are each clearly best in a different "
            "column.",
            problem=problem,
            labels=[f"`{x}`" for x in leaders],
        )
    if leads:
        named = {"problem": problem, "label": leaders[0], "measure": leads[0][0].name}
        if lines[0].is_pooled:
            return Finding(
                "winner-in-pairs",
                "{problem}: seed by seed, {label} has a better {measure} than each of the others "
                "more often than chance explains.",
                **named,
            )
        return leads[0][0].winner(**named)
    if lines[0].is_pooled:
        return Finding(
            "no-winner-in-pairs",
            "{problem}: no winner; seed by seed, none beats all the others more often than chance "
            "explains.",
            problem=problem,
        )
    if fewest < statistics.FEWEST_FOR_MEDIAN and measures != metrics:
        return Finding(
            "no-winner-no-intervals",
            "{problem}: no winner; the intervals of the seeds optimal overlap, and those of the "
            "medians take at least {n} seeds each.",
            problem=problem,
            n=statistics.FEWEST_FOR_MEDIAN,
        )
    return Finding(
        "no-winner",
        "{problem}: no winner; in each column the best one's interval overlaps another's.",
        problem=problem,
    )


def _leader(measure: Measure, lines: list[Line]) -> str | None:
    if lines[0].is_pooled:
        place = paired_leader(measure, [line.rows for line in lines])
        return None if place is None else lines[place].summary["label"]
    leader = measure.leader([line.summary for line in lines])
    return leader["label"] if leader else None
