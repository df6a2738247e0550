"""Turns the plugins' options into a command's flags."""

import functools
import inspect
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from mcframe.cli.flags import described, flag, parse
from mcframe.errors import InputError
from mcframe.plugin import Option
from mcframe.plugin.kinds import Plugin
from mcframe.plugin.registry import Registry

PANEL = "Plugins' options"


def with_plugin_flags(command: Callable[..., None], registry: Registry) -> Callable[..., None]:
    """`command`, with a flag for each plugin option in place of its `**keywords`."""
    signature = inspect.signature(command)
    parameters = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    declared: dict[str, dict[Plugin, Option]] = defaultdict(dict)
    for plugin in registry.packages:
        for option in plugin.options:
            declared[option.name][plugin] = option
    for name, options in declared.items():
        if name not in signature.parameters:
            parameters.append(_parameter(options))

    @functools.wraps(command)
    def extended(**arguments: Any) -> None:
        command(**arguments)

    extended.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    extended.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return extended


def addressed_options(assignments: list[str], registry: Registry) -> dict[str, object]:
    """The values of `--option PLUGIN.NAME=VALUE`."""
    known = {f"{p.name}.{option.name}": option for p in registry.packages for option in p.options}
    values = {}
    for assignment in assignments:
        address, equals, text = assignment.partition("=")
        plugin, _, name = address.strip().partition(".")
        key = f"{plugin}.{name.replace('-', '_')}"
        if not equals or key not in known:
            raise InputError(
                f"--option takes PLUGIN.NAME=VALUE, not {assignment!r}. "
                f"The options are: {', '.join(known)}."
            )
        values[key] = parse(known[key], text.strip())
    return values


def _parameter(options: Mapping[Plugin, Option]) -> inspect.Parameter:
    """One flag for all the plugins that declare it. Each checks the value by its own limits."""
    first, *others = options.values()
    help = " ".join(f"{plugin.name}: {described(option)}" for plugin, option in options.items())
    shared = Option(first.name, None, help, type=first.type) if others else first
    annotation = Annotated[first.type | None, flag(shared, PANEL, help)]  # type: ignore[name-defined, valid-type]
    return inspect.Parameter(
        first.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
