"""Sarsa(λ), with accumulating traces: Sutton and Barto, section 12.7, as a table."""

from mcframe.plugin import Algorithm, Floats, Ints, Option, Run, Table, hookimpl

FADED = 1e-6


def sarsa_lambda(run: Run, lambda_: float, traces: Floats, traced: Ints) -> None:
    """`traced[:n]` lists the pairs that have a trace, so that no step sweeps them all."""
    state, n, width = run.begin(), 0, traces.shape[1]
    action = run.act(state)
    while not run.over:
        reward, next_state = run.step(action)
        next_action = 0 if run.ended else run.act(next_state)
        later = 0.0 if run.ended else run.q[next_state, next_action]
        delta = reward + run.gamma * later - run.q[state, action]
        run.update(state, action, run.q[state, action])  # Counts the visit, and moves nothing.
        if traces[state, action] == 0.0:
            traced[n], n = state * width + action, n + 1
        traces[state, action] += 1.0
        for k in range(n - 1, -1, -1):
            s, a = divmod(int(traced[k]), width)
            run.nudge(s, a, delta * traces[s, a])
            traces[s, a] *= run.gamma * lambda_
            if traces[s, a] < FADED or run.over:
                traces[s, a], traced[k], n = 0.0, traced[n - 1], n - 1
        run.improve()
        state, action = next_state, next_action


@hookimpl
def mcframe_plugins() -> list[Algorithm]:
    return [
        Algorithm(
            "sarsa-lambda",
            sarsa_lambda,
            "Sarsa(λ): each error also reaches the pairs that came before",
            options=[Option("lambda_", 0.8, "How slowly traces fade; 0 is Sarsa.", low=0, high=1)],
            tables=[Table("traces", "pair"), Table("traced", "key", 0)],
            visit=None,
            average="constant",
            tail=False,
            # A step updates many pairs, so there are fewer steps.
            defaults={"alpha": 0.01, "steps": lambda setup: setup.steps // 5},
        )
    ]
