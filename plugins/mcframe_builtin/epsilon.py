"""The ε-greedy policy: π(a|s) = ε/|A(s)|, and 1 − ε more for the best action."""

from mcframe.plugin import Floats, Option, PolicyType, hookimpl


def epsilon_greedy(probabilities: Floats, best: int, epsilon: float) -> None:
    probabilities[:] = epsilon / len(probabilities)
    probabilities[best] += 1.0 - epsilon


@hookimpl
def mcframe_plugins() -> list[PolicyType]:
    option = Option("epsilon", 0.1, "The chance of a random action.", low=0, high=1)
    summary = "The best action, or with chance ε any action"
    return [PolicyType("epsilon", epsilon_greedy, summary, options=[option])]
