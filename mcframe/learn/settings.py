"""The one declaration of a run's settings.

Flags, their help and checks, records, the command that repeats a run, and the axes of a study all
follow from it. To add a setting, declare it here and read it where it matters.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from mcframe._util.arrays import Floats
from mcframe._util.numbers import parse_number
from mcframe.plugin import Algorithm, Option, PolicyType, VisitStrategy
from mcframe.plugin.kinds import Plugin
from mcframe.worlds.process import MAX_REWARD

AVERAGES = ("mean", "recent", "constant", "fresh", "forgiving")
MAX_LENGTH = 10_000_000
METHOD, EPISODES, PREDICTION, PLUGINS = "Method", "Episodes", "Prediction", "Plugins"
# These hold a number for each pair, and may be given as a file.
TABLES = ("initial_policy", "initial_q", "evaluate", "behavior")

Given = Mapping[str, Any]
"""What a user asks for: settings, and plugins' options as NAME or PLUGIN.NAME."""


Rule = Callable[[Any, Sequence[Any]], Sequence[float]]
"""A table for a world whose states aren't listed: from a state and its actions to their numbers."""


class Setting(NamedTuple):
    """`panel` groups its flag in --help. A study can vary it if it `is_axis`."""

    option: Option
    panel: str
    is_axis: bool


def _setting(panel: str, default: Any, help: str, is_axis: bool = True, **limits: Any) -> Any:
    """A default of None leaves the choice to `resolve`."""

    def declare(name: str) -> Setting:
        return Setting(Option(name, default, help, **limits), panel, is_axis)

    return field(metadata={"declare": declare})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A run's settings, resolved. It ends at `steps`, `episodes` or `own_episodes`.

    `target` is the policy to `evaluate`, once `epsilon` is applied to it. A run of control has
    none, and a prediction has no policy type.
    """

    algo: Algorithm = _setting(
        METHOD,
        None,
        "An algorithm of `mcframe plugins`. By default es, or egreedy where episodes can't be "
        "started anywhere.",
        type=str,
    )
    policy: PolicyType | None = _setting(
        METHOD, None, "A policy type, in place of the algorithm's own.", type=str
    )
    visit: VisitStrategy | None = _setting(
        METHOD, None, "A visit strategy, in place of the algorithm's own.", type=str
    )
    steps: int | None = _setting(
        EPISODES, None, "The budget in steps, tails included.", type=int, low=1
    )
    episodes: int | None = _setting(EPISODES, None, "The budget in episodes.", type=int, low=1)
    start: tuple[int, int] = _setting(
        EPISODES,
        None,
        "A state or a pair, by number or label, in place of the world's starts: s1 or 2,3,up.",
        type=str,
    )
    length: int = _setting(
        EPISODES, None, "The steps that give samples.", type=int, low=1, high=MAX_LENGTH
    )
    tail: int = _setting(
        EPISODES, None, "Further steps, to complete returns.", type=int, low=0, high=MAX_LENGTH
    )
    horizon: str | None = _setting(
        EPISODES,
        None,
        "If adaptive, tails are as long as episodes need, up to --tail.",
        type=str,
        choices=("fixed", "adaptive"),
    )
    focus: float | None = _setting(
        EPISODES,
        None,
        "The share of exploring starts that lie along promising routes.",
        type=float,
        low=0,
        high=0.95,
    )
    starts: str | None = _setting(
        EPISODES,
        None,
        "If paired, exploring starts try a state's actions on common random numbers.",
        type=str,
        choices=("single", "paired"),
    )
    optimism: float | None = _setting(
        EPISODES,
        None,
        "Episodes take the action whose q is highest with so many standard errors added.",
        type=float,
        low=0,
        high=100,
    )
    average: str = _setting(METHOD, None, "How samples are averaged.", type=str, choices=AVERAGES)
    alpha: float | None = _setting(
        METHOD, None, "A step size; implies --average constant.", type=float, low=1e-12, high=1
    )
    textbook: bool = _setting(METHOD, False, "Follow the book: --average mean --tail 0.")
    initial_policy: Floats | None = _setting(METHOD, "uniform", "A policy file or a saved run.")
    initial_q: float | Floats = _setting(
        METHOD, None, "q at first: a number, a saved run, or an array in a .npy file.", type=str
    )
    evaluate: Floats | None = _setting(
        PREDICTION, None, "A policy whose values to estimate, in place of learning one.", type=str
    )
    behavior: Floats | None = _setting(
        PREDICTION, None, "The policy that acts: a file, a saved run, or uniform.", type=str
    )
    initial_v: float | None = _setting(
        PREDICTION,
        None,
        "Every v at first, in place of 0.",
        type=float,
        low=-MAX_REWARD,
        high=MAX_REWARD,
    )
    bins: str | None = _setting(
        METHOD,
        None,
        "Bins for a state's floats: one count, or one for each, as 6,6,12,12.",
        type=str,
    )
    within: str | None = _setting(
        EPISODES,
        None,
        "Stop once the policy is surely this near the best: 1%, or 0.05 in units of reward.",
        is_axis=False,
        type=str,
    )
    stop_at: int | None = _setting(
        EPISODES,
        None,
        "Stop after so many steps, while schedules still follow the whole budget.",
        is_axis=False,
        type=int,
        low=1,
    )
    no_model: bool | None = _setting(
        METHOD,
        None,
        "Judge by samples alone, and then show the exact answer beside the estimate.",
        is_axis=False,
        type=bool,
    )
    record_every: int | None = _setting(
        EPISODES, None, "Take a snapshot every so many episodes.", is_axis=False, type=int, low=1
    )
    seed: int = _setting(EPISODES, 0, "One seed gives one result.", is_axis=False, low=0)
    interpret: bool = _setting(
        PLUGINS, False, "Run as plain Python: the same numbers, slowly.", is_axis=False
    )

    options: Mapping[Plugin, Mapping[str, Any]]
    own_episodes: int | None
    epsilon: float = 0.0
    target: Floats | None = None
    rules: Mapping[str, Rule] = field(default_factory=dict)

    @property
    def is_built_in(self) -> bool:
        """Our own plugins always end their episodes, and draw only from the run's seed."""
        return all(p.function.__module__.startswith("mcframe_builtin.") for p in self.options)


DECLARED: dict[str, Setting] = {
    found.name: found.metadata["declare"](found.name)
    for found in fields(Settings)
    if found.metadata
}
FOR_CONTROL = [name for name, setting in DECLARED.items() if setting.panel != PREDICTION]


def checked(name: str, value: object) -> Any:
    """A setting's value, or its default. A name, as of a plugin, is checked as it is looked up."""
    option = DECLARED[name].option
    if value is None:
        return option.default
    if option.type is str and not option.choices:
        return value
    return bool(value) if option.type is bool else option.checked(value)


def parse(option: Option, text: str) -> Any:
    """The option's value as it is typed. A number may be written 10_000, 1e7 or 1/3."""
    value: object = text
    if option.type is bool:
        value = {"true": True, "false": False}.get(text.lower(), text)
    elif option.type is not str:
        value = _number(text)
    return option.checked(value)


def _number(text: str) -> float | str:
    """A whole number keeps all its digits, and what is no number stays text."""
    if text.lstrip("+-").replace("_", "").isdecimal():
        with suppress(ValueError):
            return int(text)
    return text if (number := parse_number(text)) is None else number


def drop_none(found: Given) -> dict[str, Any]:
    return {name: value for name, value in found.items() if value is not None}


def keywords(arguments: Given) -> dict[str, Any]:
    """The settings and the plugins' options among the arguments of `run` or `evaluate`."""
    settings = {name: value for name, value in arguments.items() if name in DECLARED}
    return drop_none({**settings, **arguments["plugin_options"], **(arguments["options"] or {})})
