from pathlib import Path
from typing import Annotated, Any

import typer

from mcframe._util.errors import Refusal
from mcframe.api.resuming import RESUME_TAKES_NO_SETTINGS, resumed
from mcframe.api.runner import TRACE, TRACED, Runner
from mcframe.api.running import LogRunner, new_runner
from mcframe.cli import flags, output, run_flags
from mcframe.cli.progress import ProgressBar

TRACED_HELP = f"Trace this many, in place of {TRACED}."
LOG_TO_HELP = "Write the episodes as a log: .csv, .jsonl or .parquet."


def run(
    context: typer.Context,
    world: Annotated[str | None, typer.Argument(metavar="WORLD", help=flags.WORLD_HELP)] = None,
    gamma: flags.Gamma = None,
    changes: flags.Changes = None,
    json: flags.Json = False,
    plot: flags.Plot = None,
    html: flags.Html = None,
    policy_out: flags.PolicyOut = None,
    paths: flags.Paths = None,
    q: flags.Q = False,
    out: Annotated[Path | None, flags.file("--out", "Save the run as it goes.")] = None,
    resume: Annotated[Path | None, flags.file("--resume", "Go on with a saved run.")] = None,
    log_to: Annotated[Path | None, flags.file("--log-to", LOG_TO_HELP)] = None,
    exact: flags.Exact = None,
    trace: Annotated[bool, flags.switch("--trace", "Show the first improvements in full.")] = False,
    traced: Annotated[int | None, flags.flag(TRACE, "Output", TRACED_HELP, "--traced")] = None,
    whole_trace: flags.WholeTrace = False,
    plugin: flags.PluginFiles = None,
    option: flags.Options = None,
    **given: Any,
) -> None:
    registry = context.obj
    output.warn(registry.problems)
    output.check_files(plot, html=html, can_move=True, out=out, policy=policy_out)
    runner: Runner | LogRunner
    if resume:
        if given.keys() - {"steps", "episodes"} or changes or option or log_to or gamma is not None:
            raise Refusal(RESUME_TAKES_NO_SETTINGS)
        runner = resumed(resume, registry, out, named=world, budget=given)
        output.warn(runner.warnings)
    elif world is None:
        raise Refusal(
            "Give a WORLD: a world file, a name from `mcframe worlds`, or a source such as "
            "gym:Taxi-v4."
        )
    else:
        given = run_flags.with_options(given, option, registry)
        opened = flags.open_world(context, world, gamma, changes)
        runner = new_runner(opened, given, registry, out, log_to)
    with ProgressBar() as bar:
        rounds = trace and not whole_trace if traced is None else traced
        result = runner.run(bar, exact, rounds, whole_trace)
    output.present(result, json, plot=plot, html=html, policy=policy_out, paths=paths, q=q)
    if result.stopped == "interrupted":
        raise typer.Exit(130)
