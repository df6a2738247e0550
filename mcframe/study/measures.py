"""What is measured of each run, under one name in rows, tables, curves and verdicts."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from mcframe.messages import Finding
from mcframe.study import statistics

# No metric may take these names.
COLUMNS = {
    *("problem", "label", "seeds", "failed", "graded", "uncertain", "error", "grade_withheld"),
    *("steps", "episodes", "cut_episodes", "stopped", "seconds", "optimal", "steps_to_optimal"),
    *("gap", "reachable_gap", "start_gap", "soft_gap", "optimal_states"),
    *("bias", "variance", "rms_error"),
}


@dataclass(frozen=True)
class Measure:
    """`name` is its column, `average` how seeds are summarised, and `better` is "less" or "more".

    `winner` makes the verdict for a lead in it.
    """

    name: str
    average: str = "median"
    better: str | None = "less"
    winner: Callable[..., Finding] = partial(  # noqa: RUF009
        Finding,
        "winner-metric",
        "{problem}: {label} ends with the best {measure}, and its interval is clear of all "
        "the others.",
    )

    @property
    def columns(self) -> tuple[str, str, str]:
        return self.name, f"{self.name}_low", f"{self.name}_high"

    def summarise(self, values: Sequence[float]) -> statistics.Interval:
        return statistics.AVERAGES[self.average](values)

    def leader(self, entries: Sequence[Mapping[str, Any]]) -> Mapping[str, Any] | None:
        """The entry whose interval is better than all the others, and clear of them."""
        spans = [[entry.get(column) for column in self.columns[1:]] for entry in entries]
        if any(None in span for span in spans):
            return None
        ends: list[Any] = spans
        ends = [[-high, -low] for low, high in ends] if self.better == "more" else ends
        best, second, *_ = sorted(range(len(ends)), key=ends.__getitem__)
        return entries[best] if ends[best][1] < ends[second][0] else None


MEASURES = (
    Measure(
        "optimal",
        "share",
        "more",
        partial(
            Finding,
            "winner-optimal",
            "{problem}: {label} ends optimal most often, and its interval is clear of all the "
            "others.",
        ),
    ),
    Measure(
        "reachable_gap",
        winner=partial(
            Finding,
            "winner-gap",
            "{problem}: {label} ends with the smallest reachable gap, and its interval is clear "
            "of all the others.",
        ),
    ),
    Measure(
        "start_gap",
        winner=partial(
            Finding,
            "winner-start-gap",
            "{problem}: {label} ends with the smallest start gap, and its interval is clear of "
            "all the others.",
        ),
    ),
    Measure(
        "steps_to_optimal",
        winner=partial(
            Finding,
            "winner-steps",
            "{problem}: {label} needs the fewest steps to stay optimal, and its interval is clear "
            "of all the others.",
        ),
    ),
)
# Where there is no exact answer, a run's `estimate` gives these. Only the first picks a winner.
ESTIMATED = (
    Measure(
        "value",
        "mean",
        "more",
        partial(
            Finding,
            "winner-value",
            "{problem}: {label} ends with the policy that earns most, and its interval is clear "
            "of all the others.",
        ),
    ),
    Measure("reward", "mean", None),
    Measure("gap_bound", "median", None),
)
VARIANCE = Measure("variance", "variance", None)


def estimated_values(run: Mapping[str, Any]) -> dict[str, float]:
    """Those that could be claimed."""
    estimate = run.get("estimate", {})
    return {m.name: estimate[m.name] for m in ESTIMATED if estimate.get(m.name) is not None}


def last_values(run: Mapping[str, Any]) -> dict[str, Any]:
    """A graded run's numbers at its end. As it is stored, None stands for infinity."""
    values = {
        "optimal": run["optimal"],
        "steps_to_optimal": run["steps_to_optimal"],
        "reachable_gap": run["curve"]["reachable_gap"][-1],
        **{name: value for name, value in run["exact"].items() if not isinstance(value, list)},
    }
    if "uncertain_states" in run["exact"]:
        values["uncertain"] = bool(run["exact"]["uncertain_states"])
    return {name: math.inf if value is None else value for name, value in values.items()}
