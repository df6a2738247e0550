"""The arguments and flags that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.markup import escape

from mcframe._util.errors import Refusal
from mcframe.api import opening
from mcframe.cli import output
from mcframe.cli.language import composed
from mcframe.learn.settings import parse
from mcframe.messages import Message, sentences, translated, words
from mcframe.plugin import Option, WorldSource
from mcframe.plugin.parameters import GAMMA
from mcframe.plugin.registry import Registry
from mcframe.report.contents.extras import PATHS
from mcframe.worlds.world import World

WORLD_HELP = "A world file, a name from `mcframe worlds`, or a source such as py:FILE (see below)."
Help = str | Callable[[], str] | None
METAVARS = {int: "INTEGER", float: "FLOAT", str: "TEXT"}


def flag(option: Option, panel: str | None = None, help: Help = None, name: str = "") -> Any:
    """An Option as typer declares a flag. Its value stays None unless it is given."""
    wording = partial(translated, help) if isinstance(help, str) else help
    text = composed(lambda: escape(wording() if wording else help_of(option)))
    shared: dict[str, Any] = {"help": text, "rich_help_panel": panel, "show_default": False}
    if option.type is bool:
        return typer.Option(f"{option.flag}/--no-{option.flag[2:]}", **shared)
    metavar = METAVARS[option.type]
    return typer.Option(
        name or option.flag, parser=partial(_parse_flag, option), metavar=metavar, **shared
    )


def help_of(option: Option) -> str:
    parts = [translated(option.help)]
    if option.choices:
        parts.append(words("One of {choices}.", choices=option.choices))
    if not (option.default is None or option.default is False or callable(option.default)):
        parts.append(words("Default {value}.", value=option.default))
    return sentences(parts)


def source_name(source: WorldSource) -> str:
    argument = "FILE" if source.recognizes else "…"
    return f"{source.name}:{argument}" if source.takes_argument else source.name


def sources_help(registry: Registry) -> str:
    """The shipped worlds are left to `mcframe worlds`."""
    lines = [words("Sources of worlds, and the parameters that --set 'NAME = VALUE' sets:")]
    for source in registry.named(WorldSource).values():
        if not source.file:
            options = [f"`{option.name}`: {help_of(option)}" for option in source.options]
            summary = words("{sentence}.", sentence=translated(source.summary).rstrip(".。"))
            lines.append(sentences([source_name(source), "—", summary, *options]))
    return escape("\n\n".join(lines))


def switch(name: str, help: str, panel: str | None = "Output", **more: Any) -> Any:
    return typer.Option(name, help=help, rich_help_panel=panel, **more)


def text(name: str, metavar: str, help: str, panel: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel=panel)


def file(name: str, help: str) -> Any:
    return text(name, "FILE", help, "Output")


def open_world(
    context: typer.Context, source: str, gamma: float | None, changes: list[str] | None
) -> World:
    world = opening.open_world(source, gamma, changes or (), lambda: context.obj)
    output.warn(world.warnings)
    return world


def _parse_flag(option: Option, text: str) -> Any:
    try:
        return parse(option, text)
    except Refusal as error:
        raise typer.BadParameter(
            str(Message("it must be {wanted}, not {found}.", **error.message.values))
        ) from None


WorldName = Annotated[str, typer.Argument(metavar="WORLD", help=WORLD_HELP, show_default=False)]
Gamma = Annotated[float | None, flag(GAMMA, "World")]
WorldNames = Annotated[list[str], typer.Argument(metavar="WORLD...", help=WORLD_HELP)]
SET_HELP = "Replace a statement or a parameter: 'tile X reward -1', 'noise = 0'. Repeatable."
Changes = Annotated[list[str] | None, text("--set", "STATEMENT", SET_HELP, "World")]
Json = Annotated[bool, switch("--json", "Print one JSON object.")]
Plot = Annotated[Path | None, file("--plot", "Draw it: .png, .svg, .pdf or, for a run, .gif.")]
Paths = Annotated[int | None, flag(PATHS, "Output")]
Q = Annotated[bool, switch("--q", "Show the action values.")]
WholeTrace = Annotated[bool, switch("--whole-trace", "Trace every round, and shorten nothing.")]
Csv = Annotated[Path | None, file("--csv", "Write a row for each run.")]
POLICY_OUT_HELP = "Write the policy as a table that `evaluate` reads."
PolicyOut = Annotated[Path | None, file("--policy-out", POLICY_OUT_HELP)]
Html = Annotated[Path | None, file("--html", "Write one page that works offline.")]
EXACT_HELP = (
    "Judge the policy: exactly, or by samples where there is no exact answer. --exact solves even "
    "a very large world."
)
Exact = Annotated[bool | None, switch("--exact/--no-exact", EXACT_HELP)]
PLUGIN_HELP, OPTION_HELP = "Load plugins from a file. Repeatable.", "Set any plugin's option."
PluginFiles = Annotated[list[str] | None, text("--plugin", "FILE.py", PLUGIN_HELP, "Plugins")]
Options = Annotated[list[str] | None, text("--option", "PLUGIN.NAME=VALUE", OPTION_HELP, "Plugins")]
