"""One combination of a comparison: its runs, their rows, and its line of the table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.storage.database import Combination
from mcframe.study import statistics
from mcframe.study.labels import flat
from mcframe.study.measures import (
    ESTIMATED,
    MEASURES,
    VARIANCE,
    Measure,
    estimated_values,
    last_values,
)

NESTED = ("settings", "exact", "estimate", "curve", "metrics", "errors")


class Line:
    """`sample` is one saved run. `disputed` are the metrics that the study has several codes of."""

    def __init__(
        self, combination: Combination, problem: str, label: str, disputed: set[str]
    ) -> None:
        self.world_key, self.settings = combination.world_key, combination.settings
        self.sample, self._names = combination.sample, {"problem": problem, "label": label}
        self.is_pooled = any("settings" in outcome for outcome in combination.outcomes.values())
        self._outcomes = [
            {"settings": {**self.settings, "seed": seed}, **outcome}
            for seed, outcome in sorted(combination.outcomes.items())
        ]
        self._metrics = [
            {
                f"{name}@{found['code'][:6]}" if name in disputed else name: found
                for name, found in outcome.get("metrics", {}).items()
            }
            for outcome in self._outcomes
        ]

    @cached_property
    def measures(self) -> dict[str, Measure]:
        is_graded = any("exact" in outcome for outcome in self._outcomes)
        found = {measure.name: measure for measure in MEASURES if is_graded}
        for metrics in self._metrics:
            for name, stored in metrics.items():
                found.setdefault(name, Measure(name, stored["average"], stored["better"]))
                if name == "bias" and self._errors:
                    found[VARIANCE.name] = VARIANCE
        estimated = {name for outcome in self._outcomes for name in estimated_values(outcome)}
        for measure in ESTIMATED:
            if measure.name in estimated:
                found.setdefault(measure.name, measure)
        return found

    @cached_property
    def runs(self) -> list[dict[str, Any]]:
        runs = []
        for outcome, metrics in zip(self._outcomes, self._metrics, strict=True):
            runs.append(run := {k: v for k, v in outcome.items() if k != "metrics"})
            if curve := run.get("curve"):
                run["curve"] = dict(curve)
                for name, found in metrics.items():
                    run["curve"][name] = [None if type(v) is str else v for v in found["values"]]
        return runs

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        shared = flat(self.settings)
        return [
            {
                **self._names,
                **(flat(run["settings"]) if self.is_pooled else shared),
                "seed": run["settings"]["seed"],
                **{name: value for name, value in run.items() if name not in NESTED},
                **estimated_values(run),
                **{name: float(found["values"][-1]) for name, found in metrics.items()},
                **(last_values(run) if "exact" in run else {}),
            }
            for run, metrics in zip(self._outcomes, self._metrics, strict=True)
        ]

    @cached_property
    def summary(self) -> dict[str, Any]:
        rows, failed = self.rows, sum("error" in row for row in self.rows)
        summary: dict[str, Any] = {
            "seeds": len(rows) - failed,
            "failed": failed,
            "graded": sum("exact" in run or "errors" in run for run in self._outcomes),
            "uncertain": sum(row.get("uncertain", False) for row in rows),
        }
        for name, measure in self.measures.items():
            if measure is VARIANCE:
                interval = statistics.variance(self._errors)
            else:
                interval = measure.summarise([row[name] for row in rows if name in row])
            summary |= dict(zip(measure.columns, interval, strict=True))
        return {**self._names, **flat(self.settings), **summary}

    def curves(self, measure: Measure) -> list[tuple[Mapping[str, Any], Floats]]:
        """The runs that have it at each snapshot, with those values."""
        name = measure.name
        found: list[tuple[Mapping[str, Any], Floats]] = []
        if measure is VARIANCE and all(len(errors) == 1 for errors in self._errors):
            name = "bias"
        for run, metrics in zip(self._outcomes, self._metrics, strict=True):
            if name in metrics:
                found.append((run, np.array([*map(float, metrics[name]["values"])])))
            elif name in ("reachable_gap", "optimal") and "exact" in run:
                gaps = np.array(
                    [np.inf if gap is None else gap for gap in run["curve"]["reachable_gap"]]
                )
                found.append((run, 1.0 * (gaps == 0) if name == "optimal" else gaps))
            elif name in (estimated := estimated_values(run)):
                # Only a run's last policy is judged, so its curve is one point.
                end = {"curve": {count: [run[count]] for count in ("steps", "episodes")}}
                found.append((run | end, np.array([estimated[name]])))
        return found

    @cached_property
    def _errors(self) -> list[list[float]]:
        return [outcome["errors"] for outcome in self._outcomes if "errors" in outcome]


def disputed_metrics(combinations: Sequence[Combination]) -> set[str]:
    codes = defaultdict(set)
    for combination in combinations:
        for outcome in combination.outcomes.values():
            for name, found in outcome.get("metrics", {}).items():
                codes[name].add(found["code"])
    return {name for name, found in codes.items() if len(found) > 1}
