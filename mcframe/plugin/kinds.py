"""The kinds of plugin. Each is a plain function and what it declares.

A function names what it wants as its parameters, in any order: any of its kind's `inputs`, its
own options and its own tables.
"""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from mcframe._util.errors import PluginError
from mcframe.messages import Message, translatable
from mcframe.plugin.options import Option, Setup, Table, Value


@dataclass(frozen=True, eq=False)
class Plugin:
    """`compiled=False` is for a function that needs all of Python; its runs are interpreted."""

    kind: ClassVar[str]
    inputs: ClassVar[tuple[str, ...]]

    name: str
    function: Callable[..., Any]
    summary: str = ""
    _: KW_ONLY
    options: Sequence[Option] = ()
    tables: Sequence[Table] = ()
    compiled: bool = True

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]*", self.name):
            raise PluginError(
                "The plugin's name {name!r} must be lower-case letters, digits, - and _.",
                name=self.name,
            )
        if self.compiled and not inspect.isfunction(
            getattr(self.function, "py_func", self.function)
        ):
            raise PluginError(
                "Give {plugin} a plain function, or compiled=False.", plugin=described(self)
            )
        if not isinstance(self.summary, str):
            raise PluginError(
                "The summary of {plugin} must be text. Give `options=` by name.",
                plugin=described(self),
            )
        declared = [option.name for option in self.options] + [table.name for table in self.tables]
        if len(set(declared)) < len(declared):
            raise PluginError(
                "Two options or tables of {plugin} have one name.", plugin=described(self)
            )
        self._check_parameters([*self.inputs, *declared])

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """What its function asks for."""
        return tuple(inspect.signature(self.function).parameters)

    def _check_parameters(self, offered: list[str]) -> None:
        for name in self.parameters:
            if name not in offered:
                raise PluginError(
                    "The function of {plugin} asks for `{name}`, which is none of {offered}. "
                    "Declare it as an Option or a Table.",
                    plugin=described(self),
                    name=name,
                    offered=offered,
                )

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Algorithm(Plugin):
    """Its function is called once for each episode, with the `Run`.

    policy            the policy type that it uses unless told otherwise
    visit             likewise its visit strategy; None if it uses none
    average           likewise its averaging; None if it is always the plain mean
    tail              whether its episodes go on past `--length` to complete their returns
    exploring_starts  whether it chooses where episodes start, which not all worlds allow
    off_policy        whether q belongs to the greedy policy, not to the one that acts
    defaults          its own for `length`, `tail`, `steps`, `alpha`, `horizon`, `focus`, `starts`,
                      `optimism`, `average`, `initial_q` and `PLUGIN.NAME`, as an Option's are
    episodes          how many episodes its options call for, if they set a budget of their own
    prediction        a second function, which estimates a given policy's state values
    control           False if it only predicts; its one function is then the prediction
    learns_policy     whether it learns probabilities, in a table that its policy type shares;
                      those are then graded, and not the greedy policy of q
    bootstraps        whether its prediction builds on its own estimates. It then has no standard
                      errors, and keeps the visit strategy, averaging and defaults of its control
    takes_focus       False if it chooses its starts without `exploring_start`, which heeds --focus
    follows_budget    whether it reads `progress`, so that a run with a new budget goes another way
    """

    kind = translatable("algorithm")
    inputs = ("run",)

    policy: str = "epsilon"
    visit: str | None = "every"
    average: str | None = "recent"
    tail: bool = True
    exploring_starts: bool = False
    off_policy: bool = False
    defaults: Mapping[str, Value | Callable[[Setup], Value]] = field(default_factory=dict)
    episodes: Callable[[Setup], int | None] | None = None
    prediction: Callable[..., None] | None = None
    control: bool = True
    learns_policy: bool = False
    bootstraps: bool = False
    takes_focus: bool = True
    follows_budget: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.control:
            object.__setattr__(self, "prediction", self.prediction or self.function)


@dataclass(frozen=True, eq=False, kw_only=True)
class PolicyType(Plugin):
    """Its function fills `probabilities`, a row of zeros for the actions of one state.

    It may read the `state`, its `best` action, its rows of `q` and `visits`, and `progress`, the
    share of the budget that is spent. It is asked again only when those may have changed. But one
    that has tables, or draws from `rng`, is asked anew for each action. A table that the algorithm
    declares too is shared with it. `explores` is False if it takes only `best`.

    An ε-greedy type declares `epsilon`: a function of its options, and of `progress`, that gives
    ε. A run is then graded against the best policy with that ε too.
    """

    kind = translatable("policy type")
    inputs = ("probabilities", "best", "q", "visits", "progress", "state", "rng")

    explores: bool = True
    epsilon: Callable[..., float] | None = None

    def epsilon_at(self, progress: float, options: Mapping[str, Any]) -> float | None:
        if self.epsilon is None:
            return None
        offered = {**options, "progress": progress}
        return self.epsilon(**{k: offered[k] for k in inspect.signature(self.epsilon).parameters})


@dataclass(frozen=True, eq=False, kw_only=True)
class VisitStrategy(Plugin):
    """Its function marks the steps of one episode that give a sample, in `is_sample`, all False.

    `keys[t]` numbers what step t visits: its pair or, where state values are estimated, its
    state. `episode` is a number that differs for each episode and is never negative. `random[t]`
    is a number from 0 up to 1, from the run's seed.
    `only_start` is True if it never marks a step after the first.
    """

    kind = translatable("visit strategy")
    inputs = ("is_sample", "keys", "episode", "random")

    only_start: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class WorldSource(Plugin):
    """Its function returns a Model or, where the probabilities aren't known, an Environment.

    The world is `NAME:ARGUMENT` if the function asks for `argument`, and otherwise plain `NAME`.
    Its options are the world's parameters, which `--set` sets. Where they or their defaults depend
    on the argument, return `with_parameters(make)`: that calls `make`, whose keywords they are.

    recognizes  whether a file is its kind, by the first bytes; a user who forgot `NAME:` is told
    runs_code   whether it runs what the argument names; then a saved run alone can't have it
                opened. Where only some arguments name code, a test of the argument
    file        what `mcframe worlds NAME` prints, to copy
    """

    kind = translatable("world source")
    inputs = ("argument", "with_parameters")

    recognizes: Callable[[bytes], object] | None = None
    runs_code: bool | Callable[[str], bool] = False
    file: Path | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.tables or any(callable(option.default) for option in self.options):
            raise PluginError(
                "The world source {name} can't have tables, nor a default that is a function: it "
                "comes before any run.",
                name=self.name,
            )

    @property
    def takes_argument(self) -> bool:
        return "argument" in inspect.signature(self.function).parameters


@dataclass(frozen=True, eq=False, kw_only=True)
class Metric(Plugin):
    """Its function is plain Python. It takes a `Snapshot` and the `Exact` answer, to a number.

    average      how seeds are summarised: "mean", "median" or "rms", their root mean square
    better       "less" or "more", if a lead in it makes a winner
    per_episode  whether it is a running total, of which each episode's share is wanted
    """

    kind = translatable("metric")
    inputs = ("snapshot", "exact")

    compiled: bool = False
    average: str = "mean"
    better: str | None = None
    per_episode: bool = False

    def _check_parameters(self, offered: list[str]) -> None:
        is_known = self.average in ("mean", "median", "rms") and self.better in (
            None,
            "less",
            "more",
        )
        if self.options or self.tables or not is_known:
            raise PluginError(
                "The metric {name} can have no options or tables. Its `average` is mean, median "
                "or rms, and its `better` is less, more or None.",
                name=self.name,
            )
        try:
            inspect.signature(self.function).bind(*self.inputs)
        except (TypeError, ValueError):
            raise PluginError(
                "A metric is a function of two arguments: a snapshot and the exact answer."
            ) from None


ROLES = {Algorithm: "algo", PolicyType: "policy", VisitStrategy: "visit"}
"""The setting that chooses each kind."""
_NAMED = {
    "algorithm": translatable("the algorithm {name}"),
    "policy": translatable("the policy type {name}"),
    "visit": translatable("the visit strategy {name}"),
    "metric": translatable("the metric {name}"),
}


def short_kind(plugin: Plugin | type[Plugin]) -> str:
    return plugin.kind.partition(" ")[0]


def described(plugin: Plugin) -> Message:
    return Message(
        _NAMED.get(short_kind(plugin), translatable("the world source {name}")), name=plugin.name
    )
