"""The metrics that a study is asked for, and their values along a run."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np

from mcframe._util.arrays import read_only
from mcframe._util.blame import users_frame
from mcframe._util.errors import PluginError, Refusal, message_of
from mcframe.learn.learner import Snapshot
from mcframe.plugin import Metric
from mcframe.plugin.fingerprint import fingerprint
from mcframe.plugin.hooks import PROJECT
from mcframe.plugin.registry import Registry
from mcframe.study.answers import Answer, Unknown
from mcframe.study.measures import COLUMNS

MetricLike = str | Metric | Callable[[Any, Any], Any]
Metrics = MetricLike | Sequence[MetricLike] | Mapping[str, MetricLike]
OF_PREDICTIONS = ("bias", "rms_error")


@dataclass(frozen=True)
class Asked:
    """A metric under the name of its column. Stored values stand only for the same `code`."""

    name: str
    metric: Metric
    code: str

    def along(self, history: Sequence[Snapshot], exact: Answer | Unknown) -> dict[str, Any]:
        """As it is stored. JSON has no ∞ or nan, so those are text."""
        with np.errstate(all="ignore"):
            values = np.array([self._value(snapshot, exact) for snapshot in history])
            if self.metric.per_episode:
                episodes = [snapshot.episodes for snapshot in history]
                values = np.diff(values, prepend=0) / np.diff(episodes, prepend=0)
        return {
            "code": self.code,
            "average": self.metric.average,
            "better": self.metric.better,
            "values": [v if math.isfinite(v) else str(v) for v in values.tolist()],
        }

    def check_code(self) -> None:
        """A function that can be imported reaches a worker by its name alone."""
        function = self.metric.function
        home = sys.modules.get(getattr(function, "__module__", ""))
        is_imported = getattr(home, getattr(function, "__name__", ""), None) is function
        if is_imported and _code(self.metric) != self.code:
            raise Refusal(
                "A worker has other code for {plugin}. Was its file edited?", plugin=self.name
            )

    def _value(self, snapshot: Snapshot, exact: Answer | Unknown) -> float:
        try:
            value = self.metric.function(snapshot, exact)
        except Exception as error:
            frame = None if isinstance(error, Refusal) else users_frame(error)
            place = frame and f"({frame.filename}:{frame.lineno})"
            cause = message_of(error)
            raise PluginError(
                "The metric {name} failed. {cause}{place:?}",
                name=self.name,
                cause=cause,
                place=place,
            ) from error
        if isinstance(value, np.ndarray | np.generic) and value.size == 1:
            value = value.item()
        if not isinstance(value, Real):
            raise PluginError(
                "The metric {name} must return one number, not {kind}.",
                name=self.name,
                kind=type(value).__name__,
            )
        return float(value)


def named(given: Metrics | None) -> dict[str, MetricLike]:
    if isinstance(given, Mapping):
        return {str(name): metric for name, metric in given.items()}
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    found: dict[Any, Any] = {}
    for metric in () if given is None else listed:
        name = metric if isinstance(metric, str) else getattr(metric, "__name__", None)
        name = metric.name if isinstance(metric, Metric) else name
        if name in (None, "<lambda>"):
            raise Refusal("Give metrics by their names, or as a dict such as {{'name': function}}.")
        found[name] = metric
    return found


def asked_for(given: Mapping[str, MetricLike], registry: Registry, taken: set[str]) -> list[Asked]:
    """`taken` are the names of the study's other columns."""
    found = {}
    for name, wanted in given.items():
        if callable(wanted):
            metric = Metric(getattr(wanted, "name", "given"), wanted)
        else:
            metric = registry.find(Metric, installed_name(wanted, registry))
            name = metric.name if name == wanted else name
        is_ours = name == metric.name and registry.origin(metric) == PROJECT
        if not is_ours and (
            not name or name in taken | COLUMNS or name.endswith(("_low", "_high"))
        ):
            raise Refusal(
                "A metric can't be named {name!r}, which is kept for a setting or another column. "
                "Choose another name.",
                name=name,
            )
        name = "reachable_gap" if name == "gap" else name
        found[name] = Asked(name, metric, _code(metric))
    return [*found.values()]


def installed_name(wanted: Any, registry: Registry) -> Any:
    """Flags are typed with -, and columns with _."""
    if not isinstance(wanted, str) or wanted in registry.named(Metric):
        return wanted
    return wanted.replace("-", "_").removeprefix("reachable_")


def sealed(snapshot: Snapshot) -> Snapshot:
    """So that no metric changes what the next one sees."""
    arrays = {k: read_only(v) for k, v in vars(snapshot).items() if isinstance(v, np.ndarray)}
    return replace(snapshot, **arrays)  # type: ignore[arg-type]


def _code(metric: Metric) -> str:
    return fingerprint((metric.function, metric.average, metric.better, metric.per_episode))
