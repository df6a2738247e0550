"""Policy types that explore most where they have the fewest samples."""

import math

from mcframe.plugin import Floats, Ints, Option, PolicyType, Rng, Table, hookimpl
from mcframe_builtin.policy_types import epsilon_greedy


def thompson(
    probabilities: Floats,
    state: int,
    q: Floats,
    visits: Ints,
    rng: Rng,
    spread: float,
    seen: Ints,
    fresh: Floats,
) -> None:
    """Draw a value for each action from a normal belief about it, and take the highest.

    Returns change with the policy, so old samples fade from the count, as under `recent`. And an
    action that is far behind shows that returns vary by that much, which widens its belief.
    """
    fading = ((1 + seen[state].sum()) / (1 + visits.sum())) ** 4
    chosen, top, best_q = 0, -math.inf, q.max()
    for a in range(len(q)):
        fresh[state, a] = fading * fresh[state, a] + visits[a] - seen[state, a]
        seen[state, a] = visits[a]
        doubt = (spread + best_q - q[a]) / math.sqrt(1 + fresh[state, a])
        drawn = q[a] + doubt * rng.normal()
        if drawn > top:
            chosen, top = a, drawn
    probabilities[chosen] = 1.0


def by_visits(probabilities: Floats, best: int, visits: Ints, n0: float) -> None:
    epsilon_greedy(probabilities, best, n0 / (n0 + visits.sum()))


@hookimpl
def mcframe_plugins() -> list[PolicyType]:
    spread = Option("spread", 1.0, "About how widely returns vary.", low=1e-12)
    n0 = Option("n0", 100.0, "N₀: the samples of a state that halve its ε.", low=1e-12)
    return [
        PolicyType(
            "thompson",
            thompson,
            "Thompson sampling: each action as often as it may be the best",
            options=[spread],
            tables=[Table("seen", "pair", 0), Table("fresh", "pair")],
        ),
        PolicyType("visits", by_visits, "ε-greedy, with ε = N₀/(N₀ + N(s))", options=[n0]),
    ]
