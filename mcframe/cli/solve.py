from dataclasses import replace
from typing import Annotated, Any

import typer

from mcframe._util.errors import Refusal
from mcframe.api import solving
from mcframe.cli import flags, output, sweeps
from mcframe.cli.flags import flag
from mcframe.cli.progress import ProgressBar
from mcframe.learn.predicting import EPSILON
from mcframe.learn.settings import DECLARED, drop_none
from mcframe.learn.starts import starting_at
from mcframe.results.series import Trace
from mcframe.results.solution import Solution
from mcframe.results.sweep import Sweep
from mcframe.worlds.world import World

SWEEP_HELP = "Solve for each value of a parameter, side by side: 'noise = 0, 0.2'. Repeatable."
START_HELP = "A state, by number or label, in place of the world's starts: s1 or 2,3."
SEED_HELP = "One seed gives one set of --paths, and one measured model."
NO_MODEL_HELP = "Measure a model from samples, and then show the exact answer beside its own."
STEPS_HELP = "The steps in which a model is measured, where none is known."
TRACE_HELP = "Show policy iteration round by round."
TRACED_HELP = f"Trace this many rounds, in place of {solving.TRACED}."


def solve(
    context: typer.Context,
    world: flags.WorldName,
    epsilon: Annotated[
        float | None, flag(EPSILON, help="Find the best ε-greedy policy for this ε.")
    ] = None,
    horizon: Annotated[int | None, flag(solving.HORIZON)] = None,
    gamma: flags.Gamma = None,
    changes: flags.Changes = None,
    sweep: Annotated[
        list[str] | None, flags.text("--sweep", "NAME=VALUES", SWEEP_HELP, "World")
    ] = None,
    start: Annotated[str | None, flags.text("--start", "TEXT", START_HELP, "World")] = None,
    bins: Annotated[str | None, flag(DECLARED["bins"].option, "World")] = None,
    no_model: Annotated[bool, flags.switch("--no-model", NO_MODEL_HELP, "World")] = False,
    steps: Annotated[int | None, flag(DECLARED["steps"].option, "World", STEPS_HELP)] = None,
    json: flags.Json = False,
    plot: flags.Plot = None,
    html: flags.Html = None,
    paths: flags.Paths = None,
    seed: Annotated[int | None, flag(DECLARED["seed"].option, "Output", SEED_HELP)] = None,
    q: flags.Q = False,
    trace: Annotated[bool, flags.switch("--trace", TRACE_HELP)] = False,
    traced: Annotated[int | None, flag(solving.TRACE, "Output", TRACED_HELP, "--traced")] = None,
    whole_trace: flags.WholeTrace = False,
    plugin: flags.PluginFiles = None,
) -> None:
    output.check_files(plot, html=html)
    asked = drop_none({"epsilon": epsilon, "horizon": horizon})

    def solved(opened: World, **settings: Any) -> Solution:
        measuring: dict[str, Any] = {
            "bins": bins,
            "no_model": no_model,
            "steps": steps,
            "seed": seed or 0,
        }
        may_discount = gamma is None and not sweep
        return solving.solve_in(starting_at(start, opened), may_discount, **settings | measuring)

    if sweep:
        if trace or traced or whole_trace:
            raise Refusal(
                "--trace follows one solution, and --sweep finds several. Choose one with --set."
            )
        values = sweeps.read(sweep)
        problems = [*sweeps.problems(context, world, gamma, changes or (), values, asked)]
        with ProgressBar() as bar:
            bar.solving()
            found = [solved(one, **settings) for one, settings in problems]
        swept = Sweep(values, sweeps.combinations(values), found)
        output.present(swept, json, plot=plot, html=html, paths=paths, q=q)
        return
    opened = flags.open_world(context, world, gamma, changes)
    with ProgressBar() as bar:
        bar.solving()
        rounds = "whole" if whole_trace else trace if traced is None else traced
        solution = solved(opened, **asked, trace=rounds)
    if whole_trace:
        solution = replace(solution, trace=Trace(solution.trace[:traced]))
    output.present(solution, json, plot=plot, html=html, paths=paths, q=q)
