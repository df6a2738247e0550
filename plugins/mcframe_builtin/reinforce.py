"""REINFORCE with a baseline: Sutton and Barto, section 13.4, with a preference for each pair."""

from mcframe.plugin import Algorithm, Floats, Option, PolicyType, Run, Table, hookimpl
from mcframe_builtin.policy_types import softmax


def reinforce(
    run: Run, preferences: Floats, baseline: Floats, alpha: float, baseline_alpha: float
) -> None:
    g = 0.0
    for t in range(run.rollout() - 1, -1, -1):
        g = run.gamma * g + run.rewards[t]
        if run.is_sample[t]:
            state = run.states[t]
            delta = g - baseline[state]
            baseline[state] += baseline_alpha * delta
            step, policy = alpha * run.gamma**t * delta, run.policy(state)
            for action in range(len(policy)):
                preferences[state, action] += step * ((action == run.actions[t]) - policy[action])
            # Only to be shown: preferences aren't values, and q doesn't steer this policy.
            run.average(t, g)
    run.improve()


def by_preference(probabilities: Floats, state: int, preferences: Floats) -> None:
    softmax(probabilities, preferences[state, : len(probabilities)], 1.0)


@hookimpl
def mcframe_plugins() -> list[Algorithm | PolicyType]:
    preferences = Table("preferences", "pair")
    return [
        Algorithm(
            "reinforce",
            reinforce,
            "REINFORCE: Monte Carlo policy gradient, with a baseline",
            options=[
                Option("alpha", 0.02, "The step size of the preferences.", low=0),
                Option("baseline_alpha", 0.02, "That of the baseline; 0 for none.", low=0, high=1),
            ],
            tables=[preferences, Table("baseline", "state")],
            policy="preferences",
            learns_policy=True,
        ),
        PolicyType(
            "preferences",
            by_preference,
            "The softmax of the preferences that an algorithm learns",
            tables=[preferences],
        ),
    ]
