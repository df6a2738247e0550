"""What the command line puts on offer. A page picks from it, and can name no file and no code."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.api.opening import make_world, named_sources, open_world
from mcframe.api.preparing import binned, prepare
from mcframe.learn.job import Job
from mcframe.learn.resolving import applicable, with_usual_method
from mcframe.learn.settings import DECLARED, FOR_CONTROL, parse
from mcframe.messages import translatable, translated, words
from mcframe.play.examples import examples
from mcframe.play.reference import reference
from mcframe.play.requests import MOST_LOGGED, Sheet
from mcframe.plugin import Option
from mcframe.plugin.kinds import ROLES, Plugin
from mcframe.plugin.registry import Registry, installed
from mcframe.report.viewer.layout import MOST_PAIRS
from mcframe.worlds.language.parsing import parse_world, shipped_worlds
from mcframe.worlds.language.source import read_text
from mcframe.worlds.policies import checked_policy, soften, uniform_policy
from mcframe.worlds.world import World, known_model

MOST_BYTES = 2**20

NOT_OFFERED = translatable(
    "`{name}` can't be chosen from a page. Give it on the command line of `mcframe play`."
)


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """`given` is the command line's world: a file's text, which may have faults, or a World."""

    registry: Registry
    given: Sheet | World | None = None
    path: str | None = None
    gamma: float | None = None
    changes: tuple[str, ...] = ()
    bins: str | None = None
    options: Mapping[str, Any]
    saved: Mapping[Path, int] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "saved", self._save_times())

    def edited(self) -> set[Path]:
        """Of the files of code and the modules beside them, those that have changed."""
        return {path for path, _ in self._save_times().items() ^ self.saved.items()}

    def reloaded(self) -> "Catalog":
        if not self.edited():
            return self
        files, given = self.registry.files, self.given
        registry = installed().extended(files) if files else self.registry
        if isinstance(given, World) and self.path:
            given = open_world(self.path, self.gamma, self.changes, lambda: registry)
        return replace(self, registry=registry, given=given)

    def check_unedited(self) -> None:
        for path in self.edited() & self._code():
            raise Refusal(
                "{file} has changed since this run began. Reset, to run its new code.",
                file=str(path),
            )

    def described(self) -> dict[str, Any]:
        """For the page's menus and forms."""
        given = Sheet(self.given.name, None, True) if isinstance(self.given, World) else self.given
        changes = [*self.changes, *([] if self.gamma is None else [f"gamma {self.gamma:g}"])]
        worlds = [Sheet(name, read_text(path)) for name, path in shipped_worlds().items()]
        # An algorithm that only predicts has no policy to show.
        learners = [p for p in self.registry.learners if getattr(p, "control", True)]
        algo = replace(DECLARED["algo"].option, default="es")
        preset = dict(self.options)
        if isinstance(self.given, World):
            usual = with_usual_method({}, self.given)
            preset = {"epsilon.epsilon" if k == "epsilon" else k: usual[k] for k in usual} | preset
        return {
            "given": given,
            "changes": changes,
            "worlds": [*worlds, *map(Sheet, named_sources(self.registry))],
            "summaries": {
                name: translated(s.summary) for name, s in named_sources(self.registry).items()
            },
            "examples": examples(),
            "reference": reference(),
            "most_bytes": MOST_BYTES,
            "most_logged": MOST_LOGGED,
            "settings": [*map(_field, (_settings() | {"algo": algo}).values())],
            "preset": {key: _typed(value) for key, value in preset.items()},
            "plugins": {
                role: [_declared(p) for p in learners if isinstance(p, kind)]
                for kind, role in ROLES.items()
            },
            "problems": [*map(str, self.registry.problems)],
        }

    def open(self, sheet: Sheet) -> World:
        world = self._named(sheet) if sheet.text is None else self._written(sheet, sheet.text)
        if (n := world.model.n_states * world.model.n_actions) > MOST_PAIRS:
            raise Refusal(
                "This world has {n:,} pairs of a state and an action, and a page can show "
                "{most:,}. Use `mcframe run` for it.",
                n=n,
                most=MOST_PAIRS,
            )
        return world

    def job(self, sheet: Sheet, typed: Mapping[str, str], painted: Mapping[int, int]) -> Job:
        options = {f"{p.name}.{o.name}": o for p in self.registry.learners for o in p.options}
        allowed = _settings() | {key: o for key, o in options.items() if not _is_text(o)}
        for key in typed.keys() - allowed.keys():
            raise Refusal(NOT_OFFERED, name=key)
        given = {key: parse(allowed[key], text.strip()) for key, text in typed.items()}
        fixed = {key: value for key, value in self.options.items() if key not in allowed}
        chosen = {role: given[role] for role in ROLES.values() if role in given}
        given = applicable(fixed | chosen, self.registry) | given
        if sheet.is_given and self.bins:
            given["bins"] = self.bins
        job = prepare(self.open(sheet), given, self.registry)
        return _with_policy(job, painted) if painted else job

    def _code(self) -> set[Path]:
        return {*map(Path, [*self.registry.files, *re.findall(r":(.+\.py)\b", self.path or "")])}

    def _save_times(self) -> dict[Path, int]:
        beside = (path for file in self._code() for path in file.parent.glob("*.py"))
        return {path: path.stat().st_mtime_ns for path in {*self._code(), *beside} if path.exists()}

    def _written(self, sheet: Sheet, text: str) -> World:
        name = re.sub(r"^-|[^\w. -]", "_", sheet.name[:80]) or "world"
        if not sheet.is_given:
            return parse_world(text, name=name)
        world = parse_world(text, name=name, changes=self.changes, gamma=self.gamma)
        is_as_saved = isinstance(self.given, Sheet) and text == self.given.text
        return replace(world, source=self.path) if is_as_saved else world

    def _named(self, sheet: Sheet) -> World:
        if sheet.is_given and isinstance(self.given, World):
            return binned(self.given, self.bins)
        if (source := named_sources(self.registry).get(sheet.name)) is None:
            raise Refusal(NOT_OFFERED, name=sheet.name)
        return make_world(source, sheet.name, None, (), self.registry)


def sheet_of(path: Path) -> Sheet:
    text = read_text(path).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if len(text.encode()) > MOST_BYTES:
        raise Refusal(
            "{origin} is larger than the limit of {most} MiB.",
            origin=str(path),
            most=MOST_BYTES // 2**20,
        )
    return Sheet(path.stem, text, is_given=True)


def _with_policy(job: Job, painted: Mapping[int, int]) -> Job:
    """An ε-greedy policy type explores around the painted actions from the first step."""
    settings, model = job.settings, known_model(job.world)
    policy = uniform_policy(model)
    for state, action in painted.items():
        if state < model.n_states and action < model.n_actions and model.available[state, action]:
            policy[state] = np.arange(model.n_actions) == action
    if settings.policy and (
        epsilon := settings.policy.epsilon_at(0, settings.options[settings.policy])
    ):
        policy = soften(model, policy, epsilon)
    settings = replace(settings, initial_policy=checked_policy(policy, model))
    return replace(job, settings=settings, files={"initial_policy": "initial-policy.csv"})


def _is_text(option: Option) -> bool:
    """Free text could be a file's name."""
    return option.type is str and not option.choices


def _settings() -> dict[str, Option]:
    """Of texts, only those that are looked up in a list. A page chooses its own pauses."""
    names = (*ROLES.values(), "start")
    own = ("record_every", "stop_at")
    options = {name: DECLARED[name].option for name in FOR_CONTROL if name not in own}
    options["initial_q"] = Option("initial_q", 0.0, words("Every q at first."))
    return {name: o for name, o in options.items() if name in names or not _is_text(o)}


def _declared(plugin: Plugin) -> dict[str, Any]:
    fields = ("name", "policy", "visit")
    options = [_field(option) | {"is_locked": _is_text(option)} for option in plugin.options]
    return {name: getattr(plugin, name, None) for name in fields} | {
        "summary": translated(plugin.summary),
        "options": options,
    }


def _field(option: Option) -> dict[str, Any]:
    return {
        "name": option.name,
        "flag": option.flag,
        "help": translated(option.help),
        "type": option.type.__name__,
        "choices": option.choices,
        "usual": "" if callable(option.default) else _typed(option.default),
    }


def _typed(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
