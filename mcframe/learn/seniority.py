"""A plugin of contract 1 keeps the flags and keywords that we have since taken for ourselves.

Its value goes under the key `.NAME`, which is the option NAME of any plugin, and never a setting.
"""

from collections.abc import Collection, Iterable
from typing import Any

from mcframe.learn.settings import Given
from mcframe.plugin import Algorithm
from mcframe.plugin.kinds import ROLES, Plugin
from mcframe.plugin.registry import Registry

# The names that no option had as a flag in 0.1.0.
FIRST_FLAGS = {"algo", "policy", "visit", "textbook", "average", "alpha", "initial_policy"}
FIRST_FLAGS |= {"initial_q", "steps", "episodes", "length", "tail", "start", "help", "gamma", "set"}
FIRST_FLAGS |= {"seed", "seeds", "json", "plot", "out", "exact", "plugin", "option", "interpret"}
FIRST_FLAGS |= {"trace", "traced", "resume", "jobs", "cluster", "csv", "html", "behavior"}
FIRST_FLAGS |= {"context", "world", "worlds", "changes"}


def is_senior(plugin: Plugin, registry: Registry) -> bool:
    return registry.contracts.get(plugin, 1) == 1


def yielded(given: Given, names: Collection[str], registry: Registry) -> dict[str, Any]:
    """The keywords, with those of `names` given up to any chosen plugin that has such an option."""
    if not any(given.get(name) is not None for name in names):
        return dict(given)
    chosen = [p for kind, role in ROLES.items() for p in _known(kind, given.get(role), registry)]
    for algo in [plugin for plugin in chosen if isinstance(plugin, Algorithm)]:
        for kind, role in ROLES.items():
            chosen += [] if given.get(role) else _known(kind, getattr(algo, role, None), registry)
    theirs = {o.name for p in chosen if is_senior(p, registry) for o in p.options} & {*names}
    return {f".{name}" if name in theirs else name: value for name, value in given.items()}


def _known(kind: type[Plugin], given: object, registry: Registry) -> list[Plugin]:
    each = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    found = [registry.named(kind).get(one) if isinstance(one, str) else one for one in each]
    return [plugin for plugin in found if isinstance(plugin, kind)]
