from typing import Annotated

import typer

from mcframe.api.job import prepare
from mcframe.api.running import perform
from mcframe.cli import flags, output
from mcframe.cli.flags import flag
from mcframe.cli.plugin_flags import PANEL, addressed_options
from mcframe.cli.progress import ProgressBar
from mcframe.engine import settings
from mcframe.plugin.registry import Registry
from mcframe.view.terminal import show_result


def _text(help: str, metavar: str, panel: str) -> typer.models.OptionInfo:
    info: typer.models.OptionInfo = typer.Option(help=help, metavar=metavar, rich_help_panel=panel)
    return info


def run(
    context: typer.Context,
    world: flags.WorldName,
    algo: Annotated[str, _text("An algorithm of `mcframe plugins`.", "NAME", "Method")] = "es",
    policy: Annotated[
        str | None, _text("A policy type, in place of the algorithm's own.", "NAME", "Method")
    ] = None,
    visit: Annotated[
        str | None, _text("A visit strategy, in place of the algorithm's own.", "NAME", "Method")
    ] = None,
    textbook: Annotated[
        bool,
        typer.Option(
            help="The pseudocode to the letter: --average mean --tail 0.", rich_help_panel="Method"
        ),
    ] = False,
    average: Annotated[str | None, flag(settings.AVERAGE, "Method")] = None,
    alpha: Annotated[float | None, flag(settings.ALPHA, "Method")] = None,
    initial_policy: Annotated[
        str, _text("A policy file, or uniform.", "POLICY", "Method")
    ] = "uniform",
    initial_q: Annotated[float | None, flag(settings.INITIAL_Q, "Method")] = None,
    steps: Annotated[int | None, flag(settings.STEPS, "Episodes")] = None,
    episodes: Annotated[int | None, flag(settings.EPISODES, "Episodes")] = None,
    length: Annotated[int | None, flag(settings.LENGTH, "Episodes")] = None,
    tail: Annotated[int | None, flag(settings.TAIL, "Episodes")] = None,
    start: Annotated[
        str | None, _text("s1 or s1,a1, in place of the world's starts.", "START", "Episodes")
    ] = None,
    seed: Annotated[int | None, flag(settings.SEED, "Episodes")] = None,
    gamma: flags.Gamma = None,
    set: flags.Changes = None,
    json: flags.Json = False,
    exact: Annotated[bool, typer.Option(help="Grade against the exact answer.")] = True,
    interpret: Annotated[
        bool, typer.Option("--interpret", help="Run as plain Python: the same numbers, slowly.")
    ] = False,
    option: Annotated[
        list[str] | None, _text("Any plugin's option. Repeatable.", "PLUGIN.NAME=VALUE", PANEL)
    ] = None,
    **plugin_options: object,
) -> None:
    """Learn a policy, show it on the map, and grade it against the exact answer."""
    registry: Registry = context.obj
    output.warn(registry.problems)
    request = settings.Request(
        algo=algo,
        policy=policy,
        visit=visit,
        steps=steps,
        episodes=episodes,
        length=length,
        tail=tail,
        average=average,
        textbook=textbook,
        initial_q=initial_q or 0.0,
        seed=seed or 0,
        interpret=interpret,
        options={"alpha": alpha, **plugin_options, **addressed_options(option or [], registry)},
    )
    job = prepare(flags.open_world(world, gamma, set), request, start, initial_policy, registry)
    with ProgressBar() as bar:
        result = perform(job, exact, bar)
    if json:
        output.print_json(result.to_dict())
    else:
        show_result(output.results(), result)
    if result.stopped == "interrupted":
        raise typer.Exit(130)
