from pathlib import Path
from typing import Annotated

import typer

from mcframe.api.commands import run_command
from mcframe.api.result import Result
from mcframe.cli import flags, output
from mcframe.errors import InputError
from mcframe.experiment.comparison import Comparison
from mcframe.experiment.study import load
from mcframe.view.comparison import show_comparison, write_csv
from mcframe.view.destinations import check_picture, check_suffix
from mcframe.view.screen import say
from mcframe.view.terminal import show_result


def show(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="From `run --out` or `compare --out`.")
    ],
    json: flags.Json = False,
    plot: flags.Plot = None,
    html: flags.Html = None,
    csv: flags.Csv = None,
) -> None:
    """Display a saved run or experiment."""
    saved = load(file)
    is_run = isinstance(saved, Result)
    if csv and is_run:
        raise InputError("--csv writes an experiment's runs. For one run, use --json.")
    check_exports(plot, csv, html, can_move=is_run)
    output.present(saved, show_result if is_run else show_comparison, json, plot)
    commands = [run_command(saved.settings)] if isinstance(saved, Result) else saved.commands
    for command in [] if json else commands:
        say(output.results(), f"From: {command}", "dim")
    export(saved, csv, html)


def check_exports(plot: Path | None, csv: Path | None, html: Path | None, can_move: bool) -> None:
    if plot:
        check_picture(plot, can_move)
    if csv:
        check_suffix(csv, (".csv",))
    if html:
        check_suffix(html, (".html", ".htm"))


def export(thing: Result | Comparison, csv: Path | None, html: Path | None) -> None:
    if csv and isinstance(thing, Comparison):
        write_csv(thing, csv)
    if html:
        from mcframe.view.page import write_page

        write_page(thing, html)
