"""A measure against steps, episodes or a swept number, as plain series for a view to draw."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal
from mcframe.learn.settings import drop_none
from mcframe.messages import suggestion, translatable
from mcframe.study.labels import is_of_the_world, names, without
from mcframe.study.measures import Measure
from mcframe.study.statistics import shared_points
from mcframe.study.variants import Line

COUNTS = ("steps", "episodes")


class Chart(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What to plot. What is left out is chosen to suit the study."""

    x: str | None = None
    y: str | list[str] | None = None
    log: Literal["x", "y", "xy", "none"] | None = None
    y_range: tuple[float, float] | None = None
    each_seed: bool | None = None

    @property
    def measures(self) -> list[str]:
        return [self.y] if isinstance(self.y, str) else self.y or []

    def changed(self, given: Mapping[str, Any]) -> "Chart":
        """The range and the scale of one measure don't suit another."""
        own, given = msgspec.structs.asdict(self), drop_none(given)
        if "y" in given or "x" in given:
            own |= {"log": None} | ({"y_range": None} if "y" in given else {})
        try:
            chart = msgspec.convert(own | given, Chart)
        except msgspec.ValidationError as error:
            raise Refusal(
                "The plot can't be drawn as asked. {cause}. It takes x, y, log (x, y, xy or "
                "none), y_range and each_seed.",
                cause=str(error).replace("$.", ""),
            ) from None
        if chart.y_range and not -math.inf < chart.y_range[0] < chart.y_range[1] < math.inf:
            raise Refusal("A plot's range is two finite numbers, the lower first.")
        return chart


class Series(NamedTuple):
    """`band` is the value, low and high at each `x`, and `seeds` has a row for each run."""

    label: str
    x: Floats
    band: Floats
    seeds: Floats


@dataclass(frozen=True)
class Panel:
    problem: str
    measure: Measure
    series: list[Series]


def column(wanted: str, known: Collection[str], refusal: str) -> str:
    """A column as people name it: `n` for `tdn.n`, and with - for _."""
    plain = wanted.replace("-", "_")
    for name in (wanted, plain, *(name for name in known if name.endswith(f".{plain}"))):
        if name in known:
            return name
    raise Refusal(refusal, name=wanted, guess=suggestion(wanted, known), known=[*known])


def x_column(wanted: str, entries: Iterable[Mapping[str, Any]]) -> str:
    """Steps, episodes, or a number that the combinations differ in. A swept budget is one."""
    values = defaultdict(set)
    for entry in entries:
        for name, value in entry.items():
            if type(value) in (int, float):
                values[name].add(value)
    swept = [name for name, found in values.items() if len(found) > 1]
    if f"budget_{wanted}" in swept:
        return f"budget_{wanted}"
    plain = wanted.replace("-", "_")
    if sum(_is_option(name, plain) for name in swept) > 1:
        return plain
    return column(
        wanted,
        [*COUNTS, *swept],
        translatable(
            "Nothing can be plotted against {name!r}: it isn't a number that this study "
            "varies.{guess:?} Choose from: {known}."
        ),
    )


def along(lines: Sequence[Line], measure: Measure, x: str) -> list[Series]:
    """Each combination's curve, at the points that its runs share."""
    found = []
    for line in lines:
        if not (runs := line.curves(measure)):
            continue
        if any(x not in run["curve"] for run, _ in runs):
            raise Refusal(
                "These runs were stored without their snapshots' episodes. Plot them against steps."
            )
        counts = [run["curve"][x] for run, _ in runs]
        # A run that stopped by itself would have stayed as it was.
        ends = [
            run["curve"][x][-1] for run, _ in runs if run["stopped"] not in ("stable", "within")
        ]
        points = shared_points(counts, min(ends, default=max(own[-1] for own in counts)))
        places = (np.searchsorted(own, points, side="right") - 1 for own in counts)
        seeds = np.array([v[at] for (_, v), at in zip(runs, places, strict=True)])
        band = np.array([measure.summarise(values) for values in seeds.T.tolist()], float).T
        found.append(Series(line.summary["label"], points, band, seeds))
    return found


def against(lines: Sequence[Line], measures: Sequence[Measure], x: str) -> list[Panel]:
    """The last values, with a series for each method. One that has no `x` is a level line."""
    moves_world = any(is_of_the_world(line.settings, x) for line in lines)
    lines = [line for line in lines if type(line.summary.get(x)) in (int, float) or not moves_world]
    rest = [("" if moves_world else line.world_key, without(line.settings, x)) for line in lines]
    at_each = defaultdict(list)
    for line, (problem, _) in zip(lines, names(rest), strict=True):
        at_each[problem, _x_of(line, x)].append(line)
    groups: dict[str, dict[str, list[Line]]] = defaultdict(lambda: defaultdict(list))
    for (problem, value), alike in at_each.items():
        # Defaults may follow x, so a method is known by what sets it apart at one value of it.
        labels = names([(line.world_key, line.settings) for line in alike])
        for line, (_, label) in zip(alike, labels, strict=True):
            groups[problem][line.summary["label"] if value is None else label].append(line)
    swept = sorted({value for _, value in at_each if value is not None})
    panels = []
    for (problem, methods), measure in product(groups.items(), measures):
        series = (_swept(label, own, measure, x, swept) for label, own in methods.items())
        panels.append(Panel(problem, measure, [one for one in series if one]))
    return panels


def _x_of(line: Line, x: str) -> float | None:
    """One flag, such as --alpha, sets a setting in some methods and a plugin's option in others."""
    options = [name for name in line.settings.get("options", ()) if _is_option(name, x)]
    values = (line.summary.get(name) for name in (x, *options))
    return next((value for value in values if type(value) in (int, float)), None)


def _is_option(name: str, plain: str) -> bool:
    return name.endswith(f".{plain}") and not name.startswith("world.")


def _swept(
    label: str, lines: Sequence[Line], measure: Measure, x: str, swept: Sequence[float]
) -> Series | None:
    points = [
        (value, line)
        for line, own in ((line, _x_of(line, x)) for line in lines)
        if measure.name in line.measures
        for value in (swept if own is None else [own])
    ]
    if not points:
        return None
    values, lines = zip(*sorted(points, key=itemgetter(0)), strict=True)
    band = np.array([[line.summary[name] for line in lines] for name in measure.columns], float)
    by_seed = [{row["seed"]: row.get(measure.name) for row in line.rows} for line in lines]
    seeds = np.array([[found.get(seed) for found in by_seed] for seed in by_seed[0]], float)
    return Series(label, np.array(values, float), band, seeds)
