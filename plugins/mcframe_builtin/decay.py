"""ε-greedy, with ε falling between episodes."""

from mcframe.plugin import Floats, Option, PolicyType, hookimpl
from mcframe_builtin.epsilon import epsilon_greedy


def decay(
    probabilities: Floats, best: int, progress: float, epsilon: float, epsilon_end: float
) -> None:
    # Like 1/k: a large ε soon gives way, because the best policy for it can be quite another.
    share = (1.0 - progress) / (1.0 + 100.0 * progress)
    epsilon_greedy(probabilities, best, epsilon_end + (epsilon - epsilon_end) * share)


@hookimpl
def mcframe_plugins() -> list[PolicyType]:
    options = [
        Option("epsilon", 1.0, "Where ε starts.", low=0, high=1),
        Option("epsilon_end", 0.001, "Where ε is when the budget is spent.", low=0, high=1),
    ]
    return [PolicyType("decay", decay, "ε-greedy, with ε falling toward 0", options=options)]
