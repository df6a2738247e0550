"""Figures 5.6 and 5.7: what ε costs, for fixed arrows and for the best ones."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

import mcframe
from mcframe.book.report import PRINTED, Report, beside, policy_text, rounds_to
from mcframe.messages import translatable, words
from mcframe.report.layout import layout_of
from mcframe.report.pictures import maps
from mcframe.report.pictures.style import sheet

BOTH_PENALTIES = "boundary -1 plus tile"
TARGET = 17


def softened() -> Report:
    arrows = PRINTED["5.6"]["policy"]

    def compute(world: mcframe.World, epsilon: float) -> mcframe.Evaluation:
        return mcframe.evaluate(world, policy_text(arrows), epsilon=epsilon)

    commands = ["mcframe evaluate book-5x5 figure-5.6.policy --epsilon 0.5"]
    finding = words(
        "The same arrows are worth less and less as ε grows, and the target is among the worst."
    )
    title = words("Figure 5.6: the optimal arrows, softened by ε")
    report = _figure("5.6", title, compute, [finding], commands)
    return replace(report, policies={"figure-5.6.policy": arrows})


def best() -> Report:
    world = mcframe.load_world("book-5x5", changes=BOTH_PENALTIES)
    optimal, findings = mcframe.solve(world).best_actions, []
    for epsilon in list(PRINTED["5.7"]["values"])[1:]:
        greedy = mcframe.solve(world, epsilon=float(epsilon)).greedy
        agreeing = optimal[np.arange(len(greedy)), greedy].sum()
        findings.append(
            words(
                "At ε = {epsilon} the best action is an optimal one in {agreeing} of 25 "
                "states; on the target it is `{action}`.",
                epsilon=epsilon,
                agreeing=agreeing,
                action=world.model.actions[greedy[TARGET]],
            )
        )

    def compute(world: mcframe.World, epsilon: float) -> mcframe.Solution:
        return mcframe.solve(world, epsilon=epsilon)

    commands = ["mcframe solve book-5x5 --epsilon 0.5"]
    title = words("Figure 5.7: the best ε-greedy policies")
    return _figure("5.7", title, compute, findings, commands)


def _figure(
    number: str,
    title: str,
    compute: Callable[[mcframe.World, float], Any],
    findings: list[str],
    commands: list[str],
) -> Report:
    printed = PRINTED[number]["values"]
    texts, both = words("the text's rewards"), words("both penalties")
    titles = {
        texts: words("Values with the text's rewards"),
        both: words("Values with both penalties"),
    }
    worlds = {
        texts: mcframe.load_world("book-5x5"),
        both: mcframe.load_world("book-5x5", changes=BOTH_PENALTIES),
    }
    picture, axes = sheet(title, 3, 4, (3.2, 3.0))
    world = worlds[both]
    [board] = layout_of(world).charts
    tables, fits, leftovers = [], [], []
    for panels, (epsilon, book) in zip(axes.T, printed.items(), strict=True):
        found = {name: compute(reading, float(epsilon)) for name, reading in worlds.items()}
        values = {name: result.values for name, result in found.items()}
        maps.draw_policy(panels[0], world, board, found[both].policy, f"ε = {epsilon}")
        for panel, name in zip(panels[1:], reversed(worlds), strict=True):
            maps.draw_values(panel, board, values[name], titles[name], places=1)
        tables.append(beside(f"ε = {epsilon}", book, values))
        fits.append([rounds_to(ours, book) for ours in values.values()])
        for state in np.flatnonzero(~fits[-1][1]):
            row, column = divmod(state, 5)
            leftovers.append(
                words(
                    "Left over: cell ({row},{column}) at ε = {epsilon} is {ours:.3f}, and the "
                    "book prints {printed}.",
                    row=row + 1,
                    column=column + 1,
                    epsilon=epsilon,
                    ours=values[both][state],
                    printed=book[row][column],
                )
            )
    by_text, by_both = np.concatenate(fits, axis=1)
    return Report(
        title=title,
        picture=picture,
        tables=tables,
        matches=by_both,
        compared=translatable("{k} of {n} printed values match with `{statement}`."),
        details={"statement": BOTH_PENALTIES},
        findings=[
            words(
                "The text and the figure disagree. With the text's rewards only {n} match (* "
                "marks the rest). The figure's numbers come out if a bump into the edge from "
                "a forbidden cell pays both penalties.",
                n=by_text.sum(),
            ),
            *leftovers,
            *findings,
        ],
        commands=[*commands, f"{commands[-1]} --set '{BOTH_PENALTIES}'"],
    )
