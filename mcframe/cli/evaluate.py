from pathlib import Path
from typing import Annotated, Any

import typer

from mcframe.api.evaluating import evaluate_in, gamma_for
from mcframe.api.policies.loading import as_result
from mcframe.cli import flags, output, run_flags
from mcframe.cli.flags import flag, text
from mcframe.cli.progress import ProgressBar
from mcframe.cli.run import LOG_TO_HELP
from mcframe.learn.predicting import EPSILON, MONTE_CARLO
from mcframe.learn.settings import DECLARED, EPISODES, FOR_CONTROL, METHOD, drop_none

SETTINGS = (
    "start",
    "visit",
    "length",
    "tail",
    "seed",
    "interpret",
    "average",
    "alpha",
    "record_every",
    "bins",
    "no_model",
    *(name for name in DECLARED if name not in (*FOR_CONTROL, "evaluate")),
)
POLICY_HELP = "A policy file, a saved run, uniform, or for a log, logged."
RANDOM = flag(EPSILON, help="Take a random action instead with this chance.")
COUNT = flag(DECLARED["episodes"].option, EPISODES, "Estimate too, with this many from each state.")
AGAINST = text("--against", "POLICY", "Also subtract this policy's value at the start.", METHOD)
ALGO = text(
    "--algo", "NAME", "What estimates: Monte Carlo by default, td0, tdn or a plugin.", METHOD
)


def evaluate(
    context: typer.Context,
    world: flags.WorldName,
    policy: Annotated[str, typer.Argument(metavar="POLICY", help=POLICY_HELP)],
    against: Annotated[str | None, AGAINST] = None,
    epsilon: Annotated[float | None, RANDOM] = None,
    episodes: Annotated[int | None, COUNT] = None,
    algo: Annotated[str, ALGO] = MONTE_CARLO,
    gamma: flags.Gamma = None,
    changes: flags.Changes = None,
    json: flags.Json = False,
    plot: flags.Plot = None,
    html: flags.Html = None,
    log_to: Annotated[Path | None, flags.file("--log-to", LOG_TO_HELP)] = None,
    paths: flags.Paths = None,
    q: flags.Q = False,
    plugin: flags.PluginFiles = None,
    option: flags.Options = None,
    **given: Any,
) -> None:
    output.warn(context.obj.problems)
    output.check_files(plot, html=html)
    given |= drop_none({"algo": algo, "episodes": episodes})
    given = run_flags.with_options(given, option, context.obj)
    source = as_result(policy) or policy
    opened = flags.open_world(context, world, gamma_for(source, gamma, changes or ()), changes)
    with ProgressBar() as bar:
        found = evaluate_in(
            opened, source, epsilon or 0.0, given, context.obj, bar, against, log_to
        )
    output.present(found, json, plot=plot, html=html, paths=paths, q=q)
    if found.stopped == "interrupted":
        raise typer.Exit(130)
