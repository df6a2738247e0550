"""Q-learning: Sutton and Barto, section 6.5. It bootstraps, so it is a baseline too."""

from mcframe.plugin import Algorithm, Run, hookimpl


def q_learning(run: Run) -> None:
    state = run.begin()
    while not run.over:
        action = run.act(state)
        reward, next_state = run.step(action)
        later = 0.0 if run.ended else run.q[next_state, run.best[next_state]]
        run.update(state, action, reward + run.gamma * later)
        run.improve()
        state = next_state


@hookimpl
def mcframe_plugins() -> list[Algorithm]:
    return [
        Algorithm(
            "qlearning",
            q_learning,
            "Q-learning: off-policy temporal differences",
            visit=None,
            average="constant",
            tail=False,
            defaults={"alpha": 0.02},
            off_policy=True,
        )
    ]
