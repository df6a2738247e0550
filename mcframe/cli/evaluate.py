from typing import Annotated

import typer

from mcframe.api import solving
from mcframe.cli import flags, output
from mcframe.cli.flags import flag
from mcframe.view.terminal import show_evaluation


def evaluate(
    world: flags.WorldName,
    policy: Annotated[str, typer.Argument(metavar="POLICY", help="A policy file, or uniform.")],
    epsilon: Annotated[
        float | None, flag(solving.EPSILON, help="Take a random action instead with this chance.")
    ] = None,
    gamma: flags.Gamma = None,
    changes: flags.Changes = None,
    json: flags.Json = False,
) -> None:
    """Compute a policy's values exactly."""
    opened = flags.open_world(world, gamma, changes)
    evaluation = solving.evaluate(opened, policy, epsilon=epsilon or 0.0)
    if json:
        output.print_json(evaluation.to_dict())
    else:
        show_evaluation(output.results(), evaluation)
