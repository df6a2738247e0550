"""Figure 5.5: MC ε-Greedy with one episode of a million steps in each iteration."""

import numpy as np

import mcframe
from mcframe._util.arrays import Bools, Ints
from mcframe.book.report import Report, Table
from mcframe.messages import translatable, translated, words
from mcframe.report.layout import layout_of
from mcframe.report.pictures import maps
from mcframe.report.pictures.style import sheet

EPSILON, LENGTH, SEEDS = 0.5, 1_000_000, 21
READINGS = {
    "mean": translatable("Running sums, as printed"),
    "fresh": translatable("Sums reset each episode"),
}


def figure() -> Report:
    world = mcframe.load_world("book-5x5-mild")
    best = mcframe.solve(world, epsilon=EPSILON)

    def wrong(greedy: Ints) -> Bools:
        return np.asarray(~best.best_actions[np.arange(len(greedy)), greedy])

    title = words(
        "Figure 5.5: ε = {epsilon}, a million steps an episode (✖ not the best action)",
        epsilon=EPSILON,
    )
    picture, axes = sheet(title, 2, 4, (3.2, 3.3))
    [board] = layout_of(world).charts
    uniform = mcframe.evaluate(world, "uniform")
    rows, medians = [], []
    for panels, average in zip(axes, READINGS, strict=True):
        reading = translated(READINGS[average])
        settings = {"epsilon": EPSILON, "length": LENGTH, "episodes": 2, "average": average}
        runs = [
            mcframe.run(world, algo="egreedy", textbook=True, exact=False, seed=seed, **settings)  # type: ignore[arg-type]
            for seed in range(SEEDS)
        ]
        counts = np.array([[(~wrong(shot.greedy)).sum() for shot in run.history] for run in runs])
        medians.append(np.median(counts[:, 1]))
        rows.append(
            [
                reading,
                *(
                    words(
                        "{median:g} ({low} to {high})",
                        median=np.median(c),
                        low=c.min(),
                        high=c.max(),
                    )
                    for c in counts.T
                ),
            ]
        )
        maps.draw_policy(panels[0], world, board, uniform.policy, f"{reading}\nπ0")
        for number, shot in enumerate(runs[0].history, 1):
            name = words(
                "Iteration {number}, seed 0\n{n} of 25 best", number=number, n=counts[0, number - 1]
            )
            maps.draw_policy(panels[number], world, board, shot.policy, name, wrong(shot.greedy))

    evaluation, exact = uniform, []
    for _ in range(2):
        greedy = np.asarray(evaluation.q).argmax(axis=1)
        evaluation = mcframe.evaluate(world, np.eye(world.model.n_actions)[greedy], epsilon=EPSILON)
        exact.append(int((~wrong(greedy)).sum()))
    rows.append([words("Exact policy iteration"), *map(str, exact)])
    name = words("Two exact iterations\n{n} of 25 best", n=exact[1])
    maps.draw_policy(axes[1, 3], world, board, evaluation.policy, name, wrong(greedy))
    maps.draw_policy(axes[0, 3], world, board, best.policy, words("The best\nε-greedy policy"))

    heading = words(
        "States with the best action, of 25: the median and range over {seeds} seeds", seeds=SEEDS
    )
    command = (
        f"mcframe run book-5x5-mild --algo egreedy --textbook --epsilon {EPSILON} "
        f"--length {LENGTH} --episodes 2"
    )
    return Report(
        title=words("Figure 5.5: two iterations of MC ε-Greedy"),
        picture=picture,
        tables=[
            Table(
                heading,
                ["", words("iteration 1"), words("iteration 2")],
                [*rows, [words("The book's text"), "", "25"]],
            )
        ],
        matches=[median >= exact[1] for median in medians],
        compared=translatable("{k} of {n} readings do as well as the book's panel (c)."),
        findings=[
            words(
                "The text and the figure disagree. Algorithm 5.3 never resets its sums, so "
                "the first episode's returns still weigh on the second: {running:g} states "
                "get the best action. With sums reset for each episode, {reset:g} do.",
                running=medians[0],
                reset=medians[1],
            ),
            words(
                "The book's panel (c) is exact policy iteration's second step, which is "
                "itself wrong in {n} cells.",
                n=25 - exact[1],
            ),
        ],
        commands=[
            command,
            f"{command} --average fresh",
            f"mcframe solve book-5x5-mild --epsilon {EPSILON}",
        ],
    )
