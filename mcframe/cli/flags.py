"""The arguments and flags that several commands share."""

from typing import Annotated, Any

import typer
from rich.markup import escape

from mcframe.api.loading import GAMMA, load_world
from mcframe.cli import output
from mcframe.plugin import Option
from mcframe.world import World

WORLD_HELP = "A world file, or a name from `mcframe worlds`."
METAVARS = {int: "INTEGER", float: "FLOAT", str: "TEXT"}


def parse(option: Option, text: str) -> Any:
    """The option's value as it is typed. A number may be written 10_000, 1e7 or 1/3."""
    value: object = text
    if option.type is bool:
        value = {"true": True, "false": False}.get(text.lower(), text)
    elif option.type is not str:
        above, slash, below = text.replace("−", "-").partition("/")
        try:
            value = float(above) / float(below) if slash else _number(above)
        except (ValueError, ZeroDivisionError):
            value = text
    return option.checked(value)


def flag(option: Option, panel: str | None = None, help: str | None = None) -> Any:
    """An Option as typer declares a flag. Its value stays None unless it is given."""
    if help is None:
        help = described(option)
    shared: dict[str, Any] = {"help": escape(help), "rich_help_panel": panel, "show_default": False}
    if option.type is bool:
        return typer.Option(f"{option.flag}/--no-{option.flag[2:]}", **shared)
    metavar = "|".join(option.choices) or METAVARS[option.type]
    return typer.Option(option.flag, parser=lambda t: parse(option, t), metavar=metavar, **shared)


def described(option: Option) -> str:
    is_shown = option.default is not None and not callable(option.default)
    return f"{option.help} Default {option.default}." if is_shown else option.help


def open_world(source: str, gamma: float | None, changes: list[str] | None) -> World:
    world = load_world(source, gamma=gamma, changes=changes or ())
    output.warn(world.warnings)
    return world


def _number(text: str) -> float:
    return int(text) if text.lstrip("+-").replace("_", "").isdecimal() else float(text)


WorldName = Annotated[str, typer.Argument(metavar="WORLD", help=WORLD_HELP, show_default=False)]
Gamma = Annotated[float | None, flag(GAMMA, "World")]
Changes = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="STATEMENT",
        help="Replace a statement of the world, as in 'tile X reward -1'. Repeatable.",
        rich_help_panel="World",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
