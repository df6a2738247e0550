"""The `mcframe` command: one thin module for each of its commands."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer
from rich.text import Text

from mcframe import __version__
from mcframe.cli import check, evaluate, output, plugins, run, solve, worlds
from mcframe.cli.plugin_flags import with_plugin_flags
from mcframe.errors import InputError
from mcframe.plugin.registry import Registry, installed
from mcframe.view.text import ASCII_FALLBACK, printable


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=ASCII_FALLBACK)
    try:
        _application(installed())(arguments, prog_name="mcframe")
    except InputError as error:
        output.messages().print(Text(printable(str(error))), soft_wrap=True)
        sys.exit(2)


def _application(registry: Registry) -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def mcframe(
        context: typer.Context,
        _: Annotated[
            bool,
            typer.Option("--version", help="Print the version.", callback=_version, is_eager=True),
        ] = False,
    ) -> None:
        """Tabular Monte Carlo reinforcement learning, graded against the exact answer."""
        context.obj = registry

    app.command()(with_plugin_flags(run.run, registry))
    for command in (solve.solve, evaluate.evaluate, check.check, worlds.worlds, plugins.plugins):
        app.command()(command)
    return app


def _version(wanted: bool) -> None:
    if wanted:
        print(f"mcframe {__version__}")
        raise typer.Exit
