"""The softmax, or Boltzmann, policy: π(a|s) is in proportion to exp(q(s,a) / temperature)."""

import math

from mcframe.plugin import Floats, Option, PolicyType, hookimpl


def softmax(probabilities: Floats, q: Floats, temperature: float) -> None:
    top = q.max()
    for action in range(len(q)):
        probabilities[action] = math.exp((q[action] - top) / temperature)
    probabilities /= probabilities.sum()


@hookimpl
def mcframe_plugins() -> list[PolicyType]:
    option = Option(
        "temperature", 1.0, "A difference in q that makes an action e times likelier.", low=1e-12
    )
    summary = "Better actions more often, by the exponential of q"
    return [PolicyType("softmax", softmax, summary, options=[option])]
