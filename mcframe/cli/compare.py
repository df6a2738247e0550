from pathlib import Path
from typing import Annotated, Any

import typer

from mcframe._util.errors import Refusal
from mcframe.cli import flags, output, plot_flags, run_flags
from mcframe.cli.progress import ProgressBar
from mcframe.plugin.parameters import GAMMA
from mcframe.study.comparing import JOBS, SEEDS, planned, run_study
from mcframe.study.study_files import shipped_studies

CLUSTER_HELP = "Run on this Dask scheduler."
CONFIG_HELP = f"A study in TOML, which flags override. Or one of: {', '.join(shipped_studies())}."
METRIC_HELP = "Measure this too, at each snapshot: a metric of `mcframe plugins`. Repeatable."
OUT_HELP = "Keep the runs here, and do only those that are missing."


def compare(
    context: typer.Context,
    worlds: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORLD]...", help=flags.WORLD_HELP, show_default=False),
    ] = None,
    config: Annotated[str | None, flags.text("--config", "FILE", CONFIG_HELP, "Study")] = None,
    metric: Annotated[
        list[str] | None, flags.text("--metric", "NAME", METRIC_HELP, "Study")
    ] = None,
    seeds: Annotated[int | None, flags.flag(SEEDS, "Study")] = None,
    jobs: Annotated[int | None, flags.flag(JOBS, "Study")] = None,
    cluster: Annotated[
        str | None, flags.text("--cluster", "ADDRESS", CLUSTER_HELP, "Study")
    ] = None,
    gamma: Annotated[list[float] | None, flags.flag(GAMMA, "World")] = None,
    changes: flags.Changes = None,
    json: flags.Json = False,
    plot: flags.Plot = None,
    plot_x: plot_flags.X = None,
    plot_y: plot_flags.Y = None,
    plot_log: plot_flags.Log = None,
    plot_range: plot_flags.Range = None,
    plot_seeds: plot_flags.Seeds = False,
    csv: flags.Csv = None,
    html: flags.Html = None,
    out: Annotated[Path | None, flags.file("--out", OUT_HELP)] = None,
    exact: flags.Exact = None,
    plugin: flags.PluginFiles = None,
    option: flags.Options = None,
    **given: Any,
) -> None:
    registry = context.obj
    output.warn(registry.problems)
    given |= run_flags.addressed(option, registry) | {"gamma": gamma, "changes": changes}
    given |= {"worlds": worlds or None, "metrics": metric or None, "seeds": seeds, "exact": exact}
    given |= {"jobs": jobs, "cluster": cluster, "out": out}
    chart = plot_flags.chart(plot, plot_x, plot_y, plot_log, plot_range, plot_seeds)
    plan = planned(given, config, chart, registry)
    output.warn(plan.registry.problems[len(registry.problems) :])
    output.check_files(plot, csv, html, out=plan.out)
    with ProgressBar() as bar:
        comparison = run_study(
            plan,
            bar,
            lambda world: output.warn(world.warnings),
            lambda finding: output.warn([finding]),
        )
    output.present(comparison, json, plot=plot, csv=csv, html=html)
    if comparison.interrupted:
        raise typer.Exit(130)
    if not any(entry["seeds"] for entry in comparison.table):
        raise Refusal("Every run failed. The first: {cause}", cause=comparison.runs[0]["error"])
