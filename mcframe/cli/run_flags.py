"""The flags of a run's settings and of the plugins' options, made from their declarations."""

import functools
import inspect
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Annotated, Any

from mcframe._util.errors import Refusal
from mcframe.cli.flags import Help, flag, help_of, switch
from mcframe.cli.output import warn
from mcframe.learn.settings import DECLARED, FOR_CONTROL, parse
from mcframe.messages import Message, sentences
from mcframe.plugin import Option
from mcframe.plugin.kinds import Plugin, described
from mcframe.plugin.registry import Registry

Shared = dict[str, dict[Plugin, Option]]
"""For each name that gets a flag, the plugins' options that share it."""


def shared_flags(plugins: Iterable[Plugin], commands: Iterable[Callable[..., None]]) -> Shared:
    """An option whose name is taken gets no flag. `--option` always reaches it."""
    own = {name for command in commands for name in _own_parameters(command)}
    taken, shared = {*DECLARED, *own, "help", "set", "lang"}, Shared()
    for plugin in plugins:
        for option in plugin.options:
            if option.name.removeprefix("no_").rstrip("_") not in taken:
                sharing = shared.setdefault(option.name, {})
                if all(other.type is option.type for other in sharing.values()):
                    sharing[plugin] = option
    return shared


def clashes(registry: Registry, shared: Shared) -> list[Message]:
    return [
        Message(
            "In {package}, {plugin} repeats the flag {flag}. Set it with --option {key}=VALUE.",
            package=package,
            plugin=described(p),
            flag=o.flag,
            key=f"{p.name}.{o.name}",
        )
        for p, package in registry.learners.items()
        for o in p.options
        if p not in shared.get(o.name, ()) and o.name != "alpha"
    ]


def with_flags(
    command: Callable[..., None],
    shared: Shared,
    settings: Collection[str] = FOR_CONTROL,
    has_axes: bool = False,
) -> Callable[..., None]:
    """`command`, with real flags in place of its `**given`. Only those that are given reach it."""
    parameters = _own_parameters(command)
    own = set(parameters)

    def add(name: str, option: Option, panel: str, is_axis: bool, help: Help = None) -> None:
        kind: Any = list[option.type] if has_axes and is_axis else option.type  # type: ignore[name-defined]
        info = flag(option, panel, help)
        if option.type is bool and not is_axis:
            info = switch(option.flag, option.help, panel)
        annotation: Any = Annotated[kind | None, info]
        parameter = inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
        )
        parameters.setdefault(name, parameter)

    for name in settings:
        add(name, *DECLARED[name])
    for name, options in shared.items():
        first, *others = options.values()
        help = functools.partial(_shared_help, options)
        # Plugins share a flag of one name and type, and each checks the value by its own limits.
        common = Option(name, None, "", type=first.type) if others else first
        add(name, common, "Plugins' options", True, help)

    @functools.wraps(command)
    def extended(**arguments: Any) -> None:
        given = {k: v for k, v in arguments.items() if k in own or v not in (None, [])}
        command(**given)

    extended.__signature__ = inspect.Signature([*parameters.values()])  # type: ignore[attr-defined]
    extended.__annotations__ = {name: found.annotation for name, found in parameters.items()}
    return extended


def addressed(assignments: list[str] | None, registry: Registry) -> dict[str, list[Any]]:
    """The values of `--option PLUGIN.NAME=VALUE`, by `PLUGIN.NAME`."""
    known = {f"{p.name}.{option.name}": option for p in registry.learners for option in p.options}
    values = defaultdict(list)
    for assignment in assignments or ():
        address, equals, text = assignment.partition("=")
        plugin, _, name = address.strip().partition(".")
        key = f"{plugin}.{name.replace('-', '_')}"
        if not equals or key not in known:
            raise Refusal(
                "--option takes PLUGIN.NAME=VALUE, not {found!r}. The options are: {known}.",
                found=assignment,
                known=[*known],
            )
        values[key].append(parse(known[key], text.strip()))
    return values


def with_options(
    given: Mapping[str, Any], assignments: list[str] | None, registry: Registry
) -> dict[str, Any]:
    options = dict(given)
    for key, values in addressed(assignments, registry).items():
        options[key] = last = values[-1]
        if len(values) > 1:
            warn(
                [
                    Message(
                        "{flag} is given {times} times, and only the last counts: {last}. To try "
                        "each, use `mcframe compare`.",
                        flag=f"--option {key}",
                        times=len(values),
                        last=last,
                    )
                ]
            )
    return options


def _shared_help(options: Mapping[Plugin, Option]) -> str:
    return sentences(f"{plugin.name}: {help_of(option)}" for plugin, option in options.items())


def _own_parameters(command: Callable[..., None]) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(command).parameters.items()
    return {name: found for name, found in parameters if found.kind is not found.VAR_KEYWORD}
