"""Predictions, which estimate a given policy's state values: Sutton and Barto, 5.1, 6.1 and 7.3.

Where the policy itself acts, each importance ratio is 1.
"""

from mcframe.plugin import Algorithm, Option, Run, hookimpl
from mcframe_builtin.offpolicy import SAMPLING, prediction


def td0(run: Run) -> None:
    state, t = run.begin(), 0
    while not run.over:
        reward, next_state = run.step(run.act(state))
        later = 0.0 if run.ended else run.v[next_state]
        run.average(t, reward + run.gamma * later, run.target(t) / run.chance(t))
        state, t = next_state, t + 1


def n_step_td(run: Run, n: int) -> None:
    state, steps, t = run.begin(), 0, 0
    while not run.over or t < steps:
        if not run.over:
            _, state = run.step(run.act(state))
            steps += 1
        if run.over or steps - t == n:
            g, ratio = 0.0 if run.ended else run.v[state], 1.0
            for k in range(steps - 1, t - 1, -1):
                g = run.gamma * g + run.rewards[k]
                ratio *= run.target(k) / run.chance(k)
            run.average(t, g, ratio)
            t += 1


@hookimpl
def mcframe_plugins() -> list[Algorithm]:
    n = Option("n", 4, "The rewards that come before a value is looked up.", low=1)
    return [
        Algorithm(
            "mc",
            prediction,
            "Monte Carlo prediction, for evaluate",
            options=[SAMPLING],
            visit="first",
            control=False,
        ),
        Algorithm(
            "td0",
            td0,
            "TD(0) prediction, for evaluate",
            visit=None,
            average="constant",
            tail=False,
            bootstraps=True,
            control=False,
        ),
        Algorithm(
            "tdn",
            n_step_td,
            "n-step TD prediction, for evaluate",
            options=[n],
            visit=None,
            average="constant",
            tail=False,
            bootstraps=True,
            control=False,
        ),
    ]
