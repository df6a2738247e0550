"""MC ε-Greedy: Zhao, Algorithm 5.3."""

from mcframe.plugin import Algorithm, Run, hookimpl


def soft_policy_control(run: Run) -> None:
    length = run.rollout()
    g = 0.0
    for t in range(length - 1, -1, -1):
        g = run.gamma * g + run.rewards[t]
        if run.is_sample[t]:
            run.average(t, g)
    run.improve()


@hookimpl
def mcframe_plugins() -> list[Algorithm]:
    summary = "MC ε-Greedy: start where the world does, and let the policy explore"
    return [Algorithm("egreedy", soft_policy_control, summary, policy="epsilon")]
