from typing import Annotated

from mcframe.api import solving
from mcframe.cli import flags, output
from mcframe.cli.flags import flag
from mcframe.view.terminal import show_solution


def solve(
    world: flags.WorldName,
    epsilon: Annotated[
        float | None, flag(solving.EPSILON, help="Find the best ε-greedy policy for this ε.")
    ] = None,
    horizon: Annotated[int | None, flag(solving.HORIZON)] = None,
    gamma: flags.Gamma = None,
    changes: flags.Changes = None,
    json: flags.Json = False,
) -> None:
    """Compute the optimal values exactly, with all tied best actions."""
    opened = flags.open_world(world, gamma, changes)
    solution = solving.solve(opened, epsilon=epsilon or 0.0, horizon=horizon)
    if json:
        output.print_json(solution.to_dict())
    else:
        show_solution(output.results(), solution)
