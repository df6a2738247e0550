"""The policy types. Each fills one state's row of probabilities, π(·|s)."""

import math

from mcframe.plugin import Floats, Option, PolicyType, hookimpl


def greedy(probabilities: Floats, best: int) -> None:
    probabilities[best] = 1.0


def epsilon_greedy(probabilities: Floats, best: int, epsilon: float) -> None:
    probabilities[:] = epsilon / len(probabilities)
    probabilities[best] += 1.0 - epsilon


def decay(
    probabilities: Floats, best: int, progress: float, epsilon: float, epsilon_end: float
) -> None:
    epsilon_greedy(probabilities, best, decayed(progress, epsilon, epsilon_end))


def decayed(progress: float, epsilon: float, epsilon_end: float) -> float:
    # Like 1/k: a large ε soon gives way, because the best policy for it can be quite another.
    share = (1.0 - progress) / (1.0 + 100.0 * progress)
    return epsilon_end + (epsilon - epsilon_end) * share


def softmax(probabilities: Floats, q: Floats, temperature: float) -> None:
    top = q.max()
    for action in range(len(q)):
        probabilities[action] = math.exp((q[action] - top) / temperature)
    probabilities /= probabilities.sum()


@hookimpl
def mcframe_plugins() -> list[PolicyType]:
    epsilon = Option("epsilon", 0.1, "The chance of a random action.", low=0, high=1)
    first = Option("epsilon", 1.0, "Where ε starts.", low=0, high=1)
    last = Option("epsilon_end", 0.001, "Where ε is when the budget is spent.", low=0, high=1)
    temperature = Option(
        "temperature", 1.0, "A difference in q that makes an action e times likelier.", low=1e-12
    )
    return [
        PolicyType("greedy", greedy, "Always the best action", explores=False),
        PolicyType(
            "epsilon",
            epsilon_greedy,
            "The best action, or with chance ε any action",
            options=[epsilon],
            epsilon=lambda epsilon: epsilon,
        ),
        PolicyType(
            "decay",
            decay,
            "ε-greedy, with ε falling toward 0",
            options=[first, last],
            epsilon=decayed,
        ),
        PolicyType(
            "softmax",
            softmax,
            "Better actions more often, by the exponential of q",
            options=[temperature],
        ),
    ]
