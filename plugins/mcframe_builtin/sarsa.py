"""Sarsa: Sutton and Barto, section 6.4. It bootstraps, so it is a baseline, not Monte Carlo."""

from mcframe.plugin import Algorithm, Run, hookimpl


def sarsa(run: Run) -> None:
    state = run.begin()
    action = run.act(state)
    while not run.over:
        reward, next_state = run.step(action)
        next_action = 0 if run.ended else run.act(next_state)
        later = 0.0 if run.ended else run.q[next_state, next_action]
        run.update(state, action, reward + run.gamma * later)
        run.improve()
        state, action = next_state, next_action


@hookimpl
def mcframe_plugins() -> list[Algorithm]:
    summary = "Sarsa: on-policy temporal differences"
    return [
        Algorithm(
            "sarsa",
            sarsa,
            summary,
            visit=None,
            average="constant",
            tail=False,
            defaults={"alpha": 0.01},
        )
    ]
