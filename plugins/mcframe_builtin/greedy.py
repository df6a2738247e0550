"""The greedy policy: π(a|s) = 1 for the best action."""

from mcframe.plugin import Floats, PolicyType, hookimpl


def greedy(probabilities: Floats, best: int) -> None:
    probabilities[best] = 1.0


@hookimpl
def mcframe_plugins() -> list[PolicyType]:
    return [PolicyType("greedy", greedy, "Always the best action", explores=False)]
