"""Finds the plugins, ours and anyone's alike. A broken one is reported, and harms only itself."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cache, partial
from importlib.metadata import entry_points
from pathlib import Path
from types import ModuleType
from typing import TypeVar

import pluggy

from mcframe._util.blame import users_frame
from mcframe._util.errors import InputError, PluginError, Refusal, message_of, reason_of
from mcframe.messages import Message, suggestion, translated, words
from mcframe.plugin import hooks
from mcframe.plugin.files import running
from mcframe.plugin.kinds import ROLES, Plugin, described

_Kind = TypeVar("_Kind", bound=Plugin)


@dataclass
class Registry:
    """`packages` says where each plugin came from, and `problems` what to warn of."""

    packages: dict[Plugin, str] = field(default_factory=dict)
    problems: list[Message] = field(default_factory=list)
    files: list[str] = field(default_factory=list)

    def origin(self, plugin: Plugin) -> str | None:
        """Its package or file. An algorithm's prediction comes from where the algorithm does."""
        for known, package in self.packages.items():
            functions = known.function, getattr(known, "prediction", None)
            if str(known) == str(plugin) and plugin.function in functions:
                return package
        return None

    @property
    def learners(self) -> dict[Plugin, str]:
        """Those of `packages` whose options are a run's. A source's are its world's."""
        return {p: origin for p, origin in self.packages.items() if isinstance(p, tuple(ROLES))}

    def named(self, kind: type[_Kind]) -> dict[str, _Kind]:
        return {plugin.name: plugin for plugin in self.packages if isinstance(plugin, kind)}

    def find(self, kind: type[_Kind], wanted: str | _Kind) -> _Kind:
        if isinstance(wanted, kind):
            return wanted
        if not isinstance(wanted, str):
            raise Refusal(
                "Expected a name or a mcframe.plugin.{kind}, not {found}.",
                kind=kind.__name__,
                found=repr(wanted),
            )
        if wanted not in (known := self.named(kind)):
            guess = suggestion(wanted, known)
            raise Refusal(
                "There is no {kind} named {name!r}.{guess:?} Choose from: {known}.",
                kind=translated(kind.kind),
                name=wanted,
                guess=guess,
                known=[*known],
            )
        return known[wanted]

    def extended(self, plugins: Iterable[str | os.PathLike[str] | Plugin]) -> "Registry":
        """With these plugins or their files too. They were asked for, so a fault is an error."""
        more = Registry(dict(self.packages), list(self.problems))
        for given in dict.fromkeys(p if isinstance(p, Plugin) else Path(p) for p in plugins):
            if isinstance(given, Plugin):
                more.packages[given] = ""
            elif faults := more.add(partial(load_file, given), str(given)):
                raise PluginError(
                    "Can't use the plugin file {path}: {faults}", path=str(given), faults=faults
                )
            else:
                more.files.append(str(given))
        return more

    def add(self, load: Callable[[], object], package: str) -> list[Message]:
        """Add the plugins of the module that `load` gives, and return its faults."""
        try:
            # What a module prints as it loads must not end up in our JSON.
            with redirect_stdout(sys.stderr):
                offered = _offered(load())
        except InputError as error:
            return [message_of(error)]
        except (Exception, SystemExit) as error:
            frame = users_frame(error)
            place = frame and f"({frame.filename}:{frame.lineno})"
            return [Message("{cause}{place:?}", cause=message_of(error), place=place)]
        faults = []
        for plugin in offered:
            if twin := self.named(type(plugin)).get(plugin.name):
                faults.append(
                    Message(
                        "{package} already has {plugin}.",
                        package=self.packages[twin],
                        plugin=described(plugin),
                    )
                )
            else:
                self.packages[plugin] = package
        return faults


@cache
def installed() -> Registry:
    """The plugins of the entry-point group, with this package's own first."""
    registry = Registry()
    found = [(e.dist.name if e.dist else "", e) for e in entry_points(group=hooks.PROJECT)]
    for package, entry in sorted(found, key=lambda item: (item[0] != hooks.PROJECT, item[0])):
        for fault in registry.add(entry.load, package):
            registry.problems.append(
                Message(
                    "The plugin {name} of {package} is left out: {fault}",
                    name=entry.name,
                    package=package,
                    fault=fault,
                )
            )
    return registry


def _offered(module: object) -> list[Plugin]:
    if (contract := getattr(module, "MCFRAME_CONTRACT", 1)) > hooks.CONTRACT:
        raise PluginError(
            "it was written for plugin contract {wanted}, and this mcframe has {known}. Upgrade "
            "mcframe.",
            wanted=contract,
            known=hooks.CONTRACT,
        )
    # A manager for each module, so that one module's faults can't reach another.
    manager = pluggy.PluginManager(hooks.PROJECT)
    manager.add_hookspecs(hooks)
    manager.register(module)
    try:
        manager.check_pending()
    except pluggy.PluginValidationError:
        [stray, *_] = [name for name in vars(manager.hook) if name != "mcframe_plugins"]
        raise PluginError(
            "there is no hook {name}. Did you mean mcframe_plugins?", name=stray
        ) from None
    results = manager.hook.mcframe_plugins()
    offered = [*results[0]] if results and isinstance(results[0], Iterable) else results
    if not offered or not all(isinstance(plugin, Plugin) for plugin in offered):
        raise PluginError(
            "it needs `@hookimpl def mcframe_plugins()`, returning a list of plugins."
        )
    return offered


def load_file(path: Path) -> ModuleType:
    try:
        source = path.read_bytes()
    except OSError as error:
        raise PluginError("{text}", text=words("{sentence}.", sentence=reason_of(error))) from None
    with running(path, source) as module:
        return module
