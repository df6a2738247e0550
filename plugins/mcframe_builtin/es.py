"""MC Exploring Starts: Zhao, Algorithm 5.2."""

from mcframe.plugin import Algorithm, Run, hookimpl
from mcframe_builtin import large_worlds


def exploring_starts(run: Run) -> None:
    state, action = run.exploring_start()
    length = run.rollout(state, action)
    g = 0.0
    for t in range(length - 1, -1, -1):
        g = run.gamma * g + run.rewards[t]
        if run.is_sample[t]:
            run.average(t, g)
    run.improve()


@hookimpl
def mcframe_plugins() -> list[Algorithm]:
    summary = "MC Exploring Starts: start from each pair in turn, improve after every episode"
    defaults = {
        "horizon": large_worlds.horizon,
        "focus": large_worlds.focus,
        "starts": large_worlds.starts,
        "optimism": large_worlds.optimism,
        "average": large_worlds.average,
        "length": large_worlds.length,
        "steps": large_worlds.steps,
    }
    return [
        Algorithm(
            "es",
            exploring_starts,
            summary,
            policy="greedy",
            exploring_starts=True,
            defaults=defaults,
        )
    ]
