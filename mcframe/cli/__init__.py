"""The `mcframe` command. Each command has a thin module, which is imported only when it is used."""

import os
import sys
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated

import typer

from mcframe.cli import language
from mcframe.cli.parsing import Command, Group
from mcframe.cli.streams import guarded

if TYPE_CHECKING:
    from mcframe.plugin.registry import Registry

ABOUT = "Tabular Monte Carlo reinforcement learning, graded against the exact answer."
COMMANDS = {
    "run": "Learn a policy, show it on the map, and grade it against the exact answer.",
    "play": "Make a world and watch it being learned, in a browser.",
    "solve": "Compute the optimal values exactly, with all tied best actions.",
    "evaluate": "Compute a policy's values exactly and, with --episodes, estimate them.",
    "compare": "Run many seeds of every combination. Repeat a flag to make it an axis.",
    "grade": "Check the table and the episodes of your own code, and name its mistake.",
    "assign": "Give each student of a class a grid world of their own.",
    "show": "Display a saved run or experiment.",
    "figure": "Recompute a figure of the chapter, and check it against the book.",
    "check": "Validate worlds and draw them.",
    "worlds": "List the shipped worlds, or print one to copy.",
    "plugins": "List the plugins, start a new one, or test one.",
}


def main(arguments: Sequence[str] | None = None) -> None:
    # Pictures go to files. A notebook's shell names a backend that may not be installed here.
    os.environ.pop("MPLBACKEND", None)
    typed = sys.argv[1:] if arguments is None else arguments
    is_completing = "_MCFRAME_COMPLETE" in os.environ
    registry, used = None, [*COMMANDS] if is_completing else [w for w in typed if w in COMMANDS][:1]
    with language.chosen(typed), guarded():
        if used:
            from mcframe.plugin.registry import installed

            registry = installed().extended(_files_of("--plugin", typed))
            if used == ["compare"]:
                registry = _with_studys_plugins(registry, typed)
        # Only when it reads the arguments itself does typer expand * and ~ on Windows.
        application(registry, used)(arguments, prog_name="mcframe")


def application(registry: "Registry | None", used: Collection[str] = COMMANDS) -> typer.Typer:
    """The commands that aren't `used` are only listed."""
    app = typer.Typer(cls=Group, no_args_is_help=True, pretty_exceptions_enable=False)
    version = typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)

    @app.callback(help=ABOUT)
    def mcframe(context: typer.Context, _: Annotated[bool, version] = False) -> None:
        context.obj = registry

    for name, summary in COMMANDS.items():
        if registry and name in used:
            from mcframe.cli.commands import add_command

            registry = add_command(app, name, summary, registry)
        else:
            app.command(name, help=summary, cls=Command)(lambda: None)
    return app


def _with_studys_plugins(registry: "Registry", arguments: Sequence[str]) -> "Registry":
    from mcframe.study.study_files import read_study

    is_ours = all(o.name != "config" for plugin in registry.learners for o in plugin.options)
    files = _files_of("--config", arguments)
    return read_study(files[-1], registry)[1] if files and is_ours else registry


def _files_of(flag: str, arguments: Sequence[str]) -> list[str]:
    """Read ahead of the parser, because these files bring flags of their own."""
    apart = [value for name, value in pairwise(arguments) if name == flag]
    joined = [word.partition("=")[2] for word in arguments if word.startswith(f"{flag}=")]
    return [*map(os.path.expanduser, apart + joined)]


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"mcframe {version('mcframe')}")
        raise typer.Exit
