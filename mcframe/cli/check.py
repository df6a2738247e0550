from dataclasses import replace

import typer

from mcframe._util.errors import InputError, Refusal
from mcframe.cli import flags, output
from mcframe.report import outputs
from mcframe.report.contents.logs import log_fields
from mcframe.results.fields import FORMAT, world_fields
from mcframe.worlds.world import sampled_of


def check(
    context: typer.Context,
    worlds: flags.WorldNames,
    gamma: flags.Gamma = None,
    changes: flags.Changes = None,
    json: flags.Json = False,
    plot: flags.Plot = None,
    html: flags.Html = None,
    plugin: flags.PluginFiles = None,
) -> None:
    if (plot or html) and len(worlds) > 1:
        raise Refusal("--plot and --html show one world. Check them one at a time.")
    output.check_files(plot, html=html)
    console, valid, errors = output.results(), [], []
    for source in worlds:
        try:
            world = flags.open_world(context, source, gamma, changes)
            if (sampled := sampled_of(world)) and sampled.fault:
                world = replace(world, warnings=(str(sampled.fault),))
                output.warn(world.warnings)
            valid.append(world)
        except InputError as error:
            errors.append(str(error))
    if json and valid:
        found = [
            {**world_fields(world), **log_fields(world), "warnings": list(world.warnings)}
            for world in valid
        ]
        output.print_json({"format": FORMAT, "worlds": found, "errors": errors})
    for place, world in enumerate([] if json else valid):
        if place:
            console.print()
        outputs.show(world, console)
    if errors:
        raise Refusal("{text}", text="\n\n".join(errors))
    output.present(valid[0], json, plot=plot, html=html, is_printed=False)
