from typing import Annotated

import typer

from mcframe.api.fields import FORMAT, world_fields
from mcframe.cli import flags, output
from mcframe.errors import InputError
from mcframe.view.terminal import show_world


def check(
    worlds: Annotated[list[str], typer.Argument(metavar="WORLD...", help=flags.WORLD_HELP)],
    gamma: flags.Gamma = None,
    changes: flags.Changes = None,
    json: flags.Json = False,
) -> None:
    """Validate worlds and draw them."""
    console, valid, errors = output.results(), [], []
    for source in worlds:
        try:
            valid.append(flags.open_world(source, gamma, changes))
        except InputError as error:
            errors.append(str(error))
    if json:
        found = [{**world_fields(world), "warnings": list(world.warnings)} for world in valid]
        output.print_json({"format": FORMAT, "worlds": found, "errors": errors})
    else:
        for place, world in enumerate(valid):
            if place:
                console.print()
            show_world(console, world)
    if errors:
        raise InputError("\n\n".join(errors))
