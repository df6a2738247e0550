"""Figure 5.8: how evenly one long episode visits the pairs."""

from typing import Any

import numpy as np

import mcframe
from mcframe.book.report import PRINTED, Report, Table, policy_text
from mcframe.messages import translatable, translated, words
from mcframe.report.layout import layout_of
from mcframe.report.layout.boards import Board
from mcframe.report.pictures import maps
from mcframe.report.pictures.style import INK, SERIES, sheet
from mcframe.worlds.grid import MOVES

PATHS, LONG, SEEDS = (100, 1_000, 10_000), 1_000_000, 40
CLAIMS = {1.0: translatable("about 8,000 each"), 0.5: translatable("very uneven, over 250,000")}


def figure() -> Report:
    world, arrows = mcframe.load_world("book-5x5"), PRINTED["5.6"]["policy"]
    title = words("Figure 5.8: one episode from (s1,a1), and its visits to each pair")
    picture, axes = sheet(title, 2, 4, (3.4, 3.3))
    rows, matches, busiest = [], [], {}
    for panels, (epsilon, claim) in zip(axes, CLAIMS.items(), strict=True):
        exact = mcframe.evaluate(world, policy_text(arrows), epsilon=epsilon)
        episode: dict[str, Any] = {"start": "s1,a1", "episodes": 1, "tail": 0}
        for panel, length in zip(panels, PATHS, strict=False):
            run = mcframe.run(
                world,
                algo="egreedy",
                initial_policy=exact.policy,
                length=length,
                trace=1,
                **episode,
            )
            _draw_path(
                panel,
                world,
                layout_of(world).charts[0],
                run.trace[0].paths[0],
                words("ε = {epsilon:g}, {length:,} steps", epsilon=epsilon, length=length),
            )

        runs = [
            mcframe.evaluate(world, exact.policy, visit="every", length=LONG, seed=seed, **episode)
            for seed in range(SEEDS)
        ]
        visits = np.array([run.visits for run in runs]).reshape(SEEDS, -1)
        expected = _expected_visits(exact)
        errors = visits.std(axis=0, ddof=1) / np.sqrt(SEEDS)
        matches += list(np.abs(visits.mean(axis=0) - expected) <= 4 * errors)
        busiest[epsilon] = expected.max()
        spans = [
            words("{low:,.0f} to {high:,.0f}", low=counts.min(), high=counts.max())
            for counts in (visits[0], expected)
        ]
        rows.append([f"{epsilon:g}", translated(claim), *spans])
        pairs = np.arange(1, len(expected) + 1)
        panels[3].plot(
            pairs, expected / 1000, "o", mfc="none", color=INK, mew=0.5, label=words("stationary")
        )
        panels[3].plot(pairs, visits[0] / 1000, ".", ms=4, color=SERIES[1], label=words("counted"))
        panels[3].set(
            title=words("A million steps"), xlabel=words("pair"), ylabel=words("visits, thousands")
        )
        panels[3].set_ylim(-0.03 * expected.max() / 1000, 1.2 * expected.max() / 1000)
    axes[0, 3].legend(fontsize=9, loc="center")

    other = _expected_visits(
        mcframe.evaluate(world, mcframe.solve(world, epsilon=0.5).policy)
    ).max()
    return Report(
        title=words("Figure 5.8: exploration"),
        picture=picture,
        tables=[
            Table(
                words("Visits a pair in a million steps"),
                ["ε", words("the book"), words("ours, seed 0"), words("stationary")],
                rows,
            )
        ],
        matches=matches,
        details={"seeds": SEEDS},
        compared=translatable(
            "{k} of {n} pairs' mean visits over {seeds} seeds are within 4 standard errors of "
            "the stationary distribution."
        ),
        findings=[
            words(
                "The text and the figure disagree. The text cites the policy of Figure "
                "5.6(d), whose busiest pair expects {busiest:,.0f} visits, and it reports "
                "over 250,000. The policy of Figure 5.7(d) would give {other:,.0f}.",
                busiest=busiest[0.5],
                other=other,
            )
        ],
        policies={"figure-5.8.policy": arrows},
        commands=[
            f"mcframe evaluate book-5x5 figure-5.8.policy --epsilon {epsilon:g} --start s1,a1 "
            f"--episodes 1 --length {LONG} --tail 0 --visit every --json"
            for epsilon in CLAIMS
        ],
    )


def _expected_visits(evaluation: mcframe.Evaluation) -> Any:
    return LONG * (evaluation.stationary_distribution()[:, None] * evaluation.policy).ravel()


def _draw_path(axes: Any, world: mcframe.World, board: Board, path: Any, title: str) -> None:
    """Each step is nudged a little, so that much-used ways look thick."""
    maps.draw_tiles(axes, board, title)
    cells = board.grid.cells[path.states].astype(np.float64)
    moves = np.array([MOVES[action] for action in world.model.actions])[path.actions]
    nudged = cells + np.random.default_rng(0).uniform(-0.2, 0.2, cells.shape)
    bumped = (cells[1:] == cells[:-1]).all(axis=1, keepdims=True)
    halfway = (nudged[1:] + nudged[:-1]) / 2 + 0.28 * moves * bumped
    line = np.stack([nudged[:-1], halfway], axis=1).reshape(-1, 2)
    axes.plot(line[:, 1], line[:, 0], color=INK, lw=min(0.9, 12 / np.sqrt(len(moves))), alpha=0.7)
