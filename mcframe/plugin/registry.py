"""Finds the installed plugins, ours and anyone's alike."""

import difflib
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from typing import TypeVar

import pluggy

from mcframe.errors import InputError, PluginError
from mcframe.plugin import hooks
from mcframe.plugin.kinds import Plugin

_Kind = TypeVar("_Kind", bound=Plugin)


@dataclass
class Registry:
    """`packages` says where each plugin came from, and `problems` what could not be loaded."""

    packages: dict[Plugin, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def named(self, kind: type[_Kind]) -> dict[str, _Kind]:
        return {plugin.name: plugin for plugin in self.packages if isinstance(plugin, kind)}

    def find(self, kind: type[_Kind], wanted: str | _Kind) -> _Kind:
        if isinstance(wanted, kind):
            return wanted
        plugins = self.named(kind)
        if isinstance(wanted, str) and wanted in plugins:
            return plugins[wanted]
        close = difflib.get_close_matches(str(wanted).lower(), plugins, n=1)
        guess = f" Did you mean {close[0]}?" if close else ""
        raise InputError(
            f"There is no {kind.kind} named {wanted!r}.{guess} Choose from: {', '.join(plugins)}."
        )

    def add_module(self, module: object, package: str) -> None:
        # A manager for each module, so that one module's faults can't reach another.
        manager = pluggy.PluginManager(hooks.PROJECT)
        manager.add_hookspecs(hooks)
        manager.register(module)
        manager.check_pending()
        for offered in manager.hook.mcframe_plugins():
            for plugin in offered:
                if plugin.name in (taken := self.named(type(plugin))):
                    owner = self.packages[taken[plugin.name]]
                    raise PluginError(f"{owner} already has the {plugin}.")
                self.packages[plugin] = package


@cache
def installed() -> Registry:
    """The plugins of the entry-point group, with this package's own first."""
    registry = Registry()
    found = [
        (entry.dist.name if entry.dist else "", entry) for entry in entry_points(group="mcframe")
    ]
    for package, entry in sorted(found, key=lambda item: (item[0] != hooks.PROJECT, item[0])):
        try:
            registry.add_module(entry.load(), package)
        except Exception as error:
            registry.problems.append(f"The plugin {entry.name} of {package} is left out: {error}")
    return registry
