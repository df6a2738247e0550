"""From the ways to name a world to the world itself."""

import inspect
import os
import re
import warnings
from codecs import BOM_UTF8
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from mcframe._util import files
from mcframe._util.errors import Refusal
from mcframe.api.policies.loading import in_file, is_path
from mcframe.messages import Message, suggestion, translatable, translated
from mcframe.plugin import WorldSource
from mcframe.plugin.faults import asking
from mcframe.plugin.kinds import described
from mcframe.plugin.parameters import GAMMA, Parameters
from mcframe.plugin.registry import Registry, installed
from mcframe.worlds.language.parsing import parse_world, read_world, shipped_worlds
from mcframe.worlds.language.source import WorldError
from mcframe.worlds.log.world import Log, Logged
from mcframe.worlds.model.model import Model, end_at_absorbing_states
from mcframe.worlds.sampled.pilot import opened
from mcframe.worlds.sampled.sources import Environment, Simulator
from mcframe.worlds.sampled.world import Sampled
from mcframe.worlds.world import World


class GymnasiumEnv(Protocol):
    observation_space: Any


WorldLike = str | os.PathLike[str] | World | Model | Simulator | Environment | Log | GymnasiumEnv

RECOGNIZED_BYTES = 2**16


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MadeWorld(World):
    """A source made it in this process, so it may be made again. A stored world never is one.

    `own_gamma` is its discount without `--gamma`, and `package` is where its source came from.
    """

    own_gamma: float
    package: str


def load_world(
    source: WorldLike, *, gamma: float | None = None, changes: str | Sequence[str] = ()
) -> World:
    """The world of a path, a shipped name, `SOURCE:…`, a text of several lines, or an object.

    `gamma` replaces its discount, and `changes` are statements that replace its own, as `--set`.
    """
    world = open_world(source, gamma, changes, installed)
    for text in () if isinstance(source, World) or world.text is None else world.warnings:
        warnings.warn(text, RuntimeWarning, stacklevel=2)
    return world


def open_world(
    source: WorldLike,
    gamma: float | None,
    changes: str | Sequence[str] | None,
    plugins: Callable[[], Registry],
) -> World:
    changes = () if changes is None else changes
    if isinstance(changes, Mapping) or not all(isinstance(change, str) for change in changes):
        raise Refusal("`changes` are statements, as in ['step -1', 'tile X reward -5'].")
    changes = (changes,) if isinstance(changes, str) else tuple(changes)
    gamma = None if gamma is None else GAMMA.checked(gamma)
    if (model := _model_from(source, "model", plugins)) is not None:
        # An environment isn't named `gym:ID`, which would open it without the user's changes.
        kind = type(getattr(source, "unwrapped", source)).__name__
        usual = (
            "model"
            if isinstance(source, Model | Environment | Sampled)
            else kind.replace("Sim", "sim").replace("Log", "log")
        )
        name = getattr(getattr(source, "spec", None), "id", usual)
        source = World(name=name, model=model)
    if isinstance(source, World):
        return _changed(source, gamma, changes, plugins)
    if not isinstance(source, str | os.PathLike):
        raise Refusal(
            "A world is a path, a name, a text, a Model, a Simulator or an environment, not "
            "{found:.60}.",
            found=repr(source),
        )
    if isinstance(source, str) and "\n" in source:
        return parse_world(source, changes=changes, gamma=gamma)
    found = _find(os.fspath(source), plugins) if isinstance(source, str) else Path(source)
    if isinstance(found, WorldSource):
        return make_world(found, os.fspath(source), gamma, changes, plugins())
    try:
        return replace(read_world(found, changes=changes, gamma=gamma), source=os.fspath(source))
    except WorldError:
        _check_prefix(found, plugins())
        raise


def named_sources(registry: Registry) -> dict[str, WorldSource]:
    """The sources that are one world each."""
    return {name: s for name, s in registry.named(WorldSource).items() if not s.takes_argument}


def no_such_world(name: str, registry: Registry, may_be_file: bool = False) -> Refusal:
    guess = suggestion(name, [*shipped_worlds(), *named_sources(registry)])
    if may_be_file and os.path.isfile(file := f"{name}.world"):  # noqa: PTH113
        guess = Message("Did you mean `{name}`?", name=file)
    if may_be_file:
        return Refusal(
            "There is no file {name!r}, and no shipped world of that name.{guess:?} See `mcframe "
            "worlds`.",
            name=name,
            guess=guess,
        )
    return Refusal(
        "No shipped world is named {name!r}.{guess:?} See `mcframe worlds`.", name=name, guess=guess
    )


def _model_from(made: Any, name: str, plugins: Callable[[], Registry]) -> Model | Sampled | None:
    """None unless `made` is a world in itself."""
    if all(hasattr(made, part) for part in ("reset", "step")):
        with asking(
            Message("opening {name}", name=type(made).__name__ if name == "model" else name)
        ):
            made = plugins().find(WorldSource, "gym").function(made)
    if isinstance(made, Simulator | Environment):
        return opened(made)
    if isinstance(made, Log):
        return opened_log(made)
    return made if isinstance(made, Model | Sampled) else None


def opened_log(log: Log) -> Logged:
    # pandas takes long to import.
    from mcframe.storage.logs.reading import open_log

    try:
        return open_log(log)
    except Refusal as fault:
        raise in_file(os.fspath(log.table), fault) if is_path(log.table) else fault from None


def _discounted(model: Model | Sampled, gamma: float) -> Model | Sampled:
    """A log whose episodes were cut has a fault only until its discount is stated."""
    if isinstance(model, Logged):
        return replace(model, gamma=gamma, fault=None, log=replace(model.log, gamma=gamma))
    return replace(model, gamma=gamma)


def runs_code(name: str, registry: Registry) -> bool:
    prefix, _, argument = name.partition(":")
    source = registry.named(WorldSource).get(prefix)
    runs = source is not None and source.runs_code
    return runs(argument) if callable(runs) else runs


def _find(name: str, plugins: Callable[[], Registry]) -> Path | WorldSource:
    # Unlike Path's, these tests don't raise on a name that is too long or can't be looked up.
    if os.path.isfile(name):  # noqa: PTH113
        return Path(name)
    if name in shipped_worlds():
        return shipped_worlds()[name]
    prefix, colon, argument = name.partition(":")
    if source := plugins().named(WorldSource).get(prefix):
        if source.takes_argument != bool(argument if source.recognizes else colon):
            code = (
                translatable("Write the world {name!r} as {source}:…. {summary}")
                if source.takes_argument
                else translatable(
                    "Write the world {name!r} as {source}, with nothing after it. {summary}"
                )
            )
            raise Refusal(code, name=name, source=prefix, summary=translated(source.summary))
        return source
    if not os.path.exists(name):  # noqa: PTH110
        if re.fullmatch(r"[\w-]+", name):
            raise no_such_world(name, plugins(), may_be_file=True)
        if colon and re.fullmatch(r"[a-z][\w-]+", prefix):
            raise Refusal(
                "There is no file {name!r}, and no source {source}. See `mcframe plugins`.",
                name=name,
                source=prefix,
            )
    return Path(name)


def _check_prefix(path: Path, registry: Registry) -> None:
    # A pipe has been read already, and would keep us waiting.
    head = files.head(path, RECOGNIZED_BYTES) if path.is_file() else b""
    for source in registry.named(WorldSource).values():
        with asking(described(source)):
            if source.recognizes and source.recognizes(head.removeprefix(BOM_UTF8)):
                raise Refusal(
                    "{path} isn't in the world language, but looks like a file for {source}:. "
                    "Write the world as {source}:{path}",
                    path=str(path),
                    source=source.name,
                ) from None


def make_world(
    source: WorldSource, name: str, gamma: float | None, changes: Sequence[str], registry: Registry
) -> World:
    parameters = Parameters(name, changes, source.options)
    wanted = inspect.signature(source.function).parameters
    offered = {"argument": name.partition(":")[2], "with_parameters": parameters.call}
    offered |= parameters.of_options(are_all="with_parameters" not in wanted)
    with asking(Message("opening {name}", name=name)):
        made = source.function(**{key: offered[key] for key in wanted})
    parameters.check_all_taken()
    if (model := _model_from(made, name, lambda: registry)) is None:
        raise Refusal(
            "The world source {source} must return a Model, a Simulator or an Environment, not "
            "{found:.60}.",
            source=name,
            found=repr(made),
        )
    own_gamma = parameters.gamma(model.gamma)
    is_stated = gamma is not None or GAMMA.name in parameters.given
    gamma = own_gamma if gamma is None else gamma
    if gamma != model.gamma or (is_stated and isinstance(model, Logged)):
        model = _discounted(model, gamma)
        model = end_at_absorbing_states(model) if isinstance(model, Model) else model
    return MadeWorld(
        name=name,
        source=name,
        model=model,
        changes=tuple(changes),
        parameters=parameters.plain(),
        own_gamma=own_gamma,
        package=registry.packages[source],
    )


def _changed(
    world: World, gamma: float | None, changes: tuple[str, ...], plugins: Callable[[], Registry]
) -> World:
    every = (*world.changes, *changes)
    if changes and world.text is not None:
        as_written = parse_world(world.text, changes=world.changes).model.gamma
        if gamma is None and world.model.gamma != as_written:
            gamma = world.model.gamma
        changed = parse_world(world.text, name=world.name, changes=every, gamma=gamma)
        return replace(changed, source=world.source)
    if changes and isinstance(world, MadeWorld):
        if gamma is None and world.model.gamma != world.own_gamma:
            gamma = world.model.gamma
        source = plugins().find(WorldSource, world.name.partition(":")[0])
        return make_world(source, world.name, gamma, every, plugins())
    if changes:
        (parameters := Parameters(world.name, changes, ())).check_all_taken()
        gamma = parameters.gamma(world.model.gamma) if gamma is None else gamma
        world = replace(world, changes=every)
    if gamma is None:
        return world
    return replace(world, model=_discounted(world.model, gamma))
