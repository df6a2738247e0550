from pathlib import Path
from typing import Annotated

import typer

from mcframe._util.errors import Refusal
from mcframe.cli import flags, output, plot_flags
from mcframe.learn.job import run_command
from mcframe.messages import words
from mcframe.report.terminal.screen import say_whole
from mcframe.results.result import Result
from mcframe.study.charts import Chart
from mcframe.study.comparing import load
from mcframe.study.comparison import charted


def show(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="From `run --out` or `compare --out`.")
    ],
    json: flags.Json = False,
    plot: flags.Plot = None,
    plot_x: plot_flags.X = None,
    plot_y: plot_flags.Y = None,
    plot_log: plot_flags.Log = None,
    plot_range: plot_flags.Range = None,
    plot_seeds: plot_flags.Seeds = False,
    paths: flags.Paths = None,
    q: flags.Q = False,
    html: flags.Html = None,
    csv: flags.Csv = None,
    policy_out: flags.PolicyOut = None,
) -> None:
    saved = load(file)
    is_run = isinstance(saved, Result)
    chart = plot_flags.chart(
        None if is_run else plot, plot_x, plot_y, plot_log, plot_range, plot_seeds
    )
    if not isinstance(saved, Result):
        saved = charted(saved, Chart().changed(chart))
    if csv and is_run:
        raise Refusal("--csv writes an experiment's runs. For one run, use --json.")
    if policy_out and not is_run:
        raise Refusal("--policy-out writes the policy of one run, and this is an experiment.")
    output.check_files(plot, csv, html, can_move=is_run, policy=policy_out)
    if (paths or q) and not is_run:
        raise Refusal(
            "Only a run, a solution or an evaluation has paths and action values to show."
        )
    output.present(saved, json, plot=plot, csv=csv, html=html, policy=policy_out, paths=paths, q=q)
    commands = [run_command(saved.settings)] if isinstance(saved, Result) else saved.commands
    for command in [] if json else commands:
        say_whole(output.results(), words("From: {command}", command=command), "dim")
