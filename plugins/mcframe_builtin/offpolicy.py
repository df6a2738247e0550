"""Off-policy Monte Carlo, by importance sampling: Sutton and Barto, sections 5.5 to 5.7."""

from mcframe.plugin import Algorithm, Option, Run, Setup, hookimpl

PESSIMISTIC = -1e6
SAMPLING = Option(
    "sampling", "weighted", "The importance sampling.", choices=("weighted", "ordinary")
)


def control(run: Run, sampling: str) -> None:
    """q(s,a) takes its action as given, so a step's own ratio counts only for earlier steps."""
    is_weighted = sampling == "weighted"
    g, ratio = 0.0, 1.0
    for t in range(run.rollout() - 1, -1, -1):
        g = run.gamma * g + run.rewards[t]
        if run.is_sample[t]:
            take(run, t, g, ratio, is_weighted)
            run.improve()
        ratio *= run.target(t) / run.chance(t)
        if ratio == 0.0 and is_weighted:
            break


def prediction(run: Run, sampling: str) -> None:
    is_weighted = sampling == "weighted"
    g, ratio = 0.0, 1.0
    for t in range(run.rollout() - 1, -1, -1):
        g = run.gamma * g + run.rewards[t]
        ratio *= run.target(t) / run.chance(t)
        if run.is_sample[t]:
            take(run, t, g, ratio, is_weighted)


def take(run: Run, t: int, g: float, ratio: float, is_weighted: bool) -> None:
    """Weighted: Σ ratio·g / Σ ratio. Ordinary: Σ ratio·g / n."""
    run.average(t, g if is_weighted else ratio * g, ratio if is_weighted else 1.0)


def is_large_undiscounted(setup: Setup) -> bool:
    """Undiscounted and large: episodes have to end, and most actions will never be tried."""
    return setup.is_large and setup.gamma == 1 and not setup.textbook


def length(setup: Setup) -> int:
    return setup.length if is_large_undiscounted(setup) else 50


def initial_q(setup: Setup) -> float:
    """An untried action that is greedy ends the greedy stretch, and so all learning before it."""
    return PESSIMISTIC if is_large_undiscounted(setup) else 0.0


def tail(setup: Setup) -> int:
    """Only an episode's last greedy stretch teaches anything, so episodes are short.

    Undiscounted, a greedy loop has no value, and only samples from just before a cut can expose it.
    """
    return setup.tail if setup.gamma < 1 else 0


@hookimpl
def mcframe_plugins() -> list[Algorithm]:
    return [
        Algorithm(
            "offpolicy",
            control,
            "Off-policy MC: a soft policy acts, and the greedy one is learned",
            options=[SAMPLING],
            off_policy=True,
            defaults={"length": length, "tail": tail, "initial_q": initial_q},
            prediction=prediction,
        )
    ]
