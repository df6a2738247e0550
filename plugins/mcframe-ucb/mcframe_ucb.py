"""MC-UCB: first-visit Monte Carlo control that treats each state as a bandit."""

import math

from mcframe.plugin import Algorithm, Floats, Ints, Option, PolicyType, Run, hookimpl

MCFRAME_CONTRACT = 1


def upper_bound(probabilities: Floats, q: Floats, visits: Ints, confidence: float) -> None:
    """π(s) = argmax q(s,a) + C √(log N(s) / N(s,a)), where an untried action is best of all."""
    log_visits = math.log(max(1, visits.sum()))
    chosen, top = 0, -math.inf
    for action in range(len(q)):
        bonus = confidence * math.sqrt(log_visits / visits[action]) if visits[action] else math.inf
        if q[action] + bonus > top:
            chosen, top = action, q[action] + bonus
    probabilities[chosen] = 1.0


def mc_ucb(run: Run) -> None:
    g = 0.0
    for t in reversed(range(run.rollout())):
        g = run.gamma * g + run.rewards[t]
        if run.is_sample[t]:
            run.average(t, g)
    run.improve()


@hookimpl
def mcframe_plugins() -> list[Algorithm | PolicyType]:
    option = Option("confidence", math.sqrt(2), "C, the weight of the bonus.", low=0)
    return [
        PolicyType("ucb", upper_bound, "The action with the highest upper bound", options=[option]),
        Algorithm(
            "ucb",
            mc_ucb,
            "MC-UCB: explore by optimism, with no exploring starts",
            policy="ucb",
            visit="first",
            off_policy=True,
        ),
    ]
