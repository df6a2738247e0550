"""MC Basic: Zhao, Algorithm 5.1. Policy iteration, with q estimated from a batch of episodes."""

from mcframe.plugin import Algorithm, Ints, Option, Run, Setup, Table, hookimpl
from mcframe_builtin import large_worlds

BEGAN, LAST_SIZE = 0, 1


def basic(run: Run, rollouts: int | None, batch: Ints) -> None:
    state, action = run.pair_in_turn(run.episode)
    length = run.rollout(state, action)
    g = 0.0
    for t in range(length - 1, -1, -1):
        g = run.gamma * g + run.rewards[t]
        if run.is_sample[t]:
            run.average(t, g)

    size, rest = divmod(run.episode + 1 - batch[BEGAN], run.n_pairs)
    if rest == 0 and is_full(size, rollouts, batch[LAST_SIZE], run.progress):
        batch[BEGAN], batch[LAST_SIZE] = run.episode + 1, size
        drift = run.improve()
        run.forget()
        # A small batch can repeat a policy by luck, so growing ones go on until q stands still.
        if not run.policy_changed() and (rollouts is not None or (drift < 1e-9 and size >= 100)):
            run.stop()


def is_full(size: int, rollouts: int | None, last_size: int, progress: float) -> bool:
    """Early batches need only point the way. The last must tell close actions apart."""
    if rollouts is not None:
        return size == rollouts
    return size > last_size * 5 // 4 and not 0.5 < progress < 0.97


def default_rollouts(setup: Setup) -> int | None:
    iterations: int | None = setup.options["iterations"]
    if iterations is None and not setup.textbook:
        return None
    steps_a_round = setup.n_pairs * (setup.length + setup.tail)
    return max(1, setup.steps // (steps_a_round * (iterations or 30)))


def episodes(setup: Setup) -> int | None:
    iterations, rollouts = setup.options["iterations"], setup.options["rollouts"]
    return None if iterations is None else int(iterations * rollouts * setup.n_pairs)


@hookimpl
def mcframe_plugins() -> list[Algorithm]:
    rollouts_help = "Episodes from each pair in a batch. Unless it is fixed, batches grow."
    return [
        Algorithm(
            "basic",
            basic,
            "MC Basic: a batch of episodes from every pair, then one improvement",
            options=[
                Option("iterations", None, "Stop after this many batches.", type=int, low=1),
                Option("rollouts", default_rollouts, rollouts_help, type=int, low=1),
            ],
            tables=[Table("batch", per=2, fill=0)],
            policy="greedy",
            visit="initial",
            average=None,
            exploring_starts=True,
            takes_focus=False,
            follows_budget=True,
            defaults={"horizon": large_worlds.horizon},
            episodes=episodes,
        )
    ]
