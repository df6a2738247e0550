"""Figure 5.4: how the length of episodes limits what MC Basic can learn."""

import numpy as np

import mcframe
from mcframe.book.report import PRINTED, Report, beside, rounds_to
from mcframe.messages import translatable, words
from mcframe.report.layout import layout_of
from mcframe.report.pictures import maps
from mcframe.report.pictures.style import sheet

BOTTOM_LEFT = 20


def figure() -> Report:
    world, printed = mcframe.load_world("book-5x5"), PRINTED["5.4"]["values"]
    results = {
        length: mcframe.run(world, algo="basic", textbook=True, length=int(length), rollouts=1)
        for length in printed
    }
    title = words("Figure 5.4: MC Basic with episodes of different lengths (✖ not optimal)")
    picture, axes = sheet(title, 4, 4, (3.0, 2.9))
    [board] = layout_of(world).charts
    for (left, right), (length, result) in zip(axes.reshape(-1, 2), results.items(), strict=True):
        wrong = result.exact.wrong_action if result.exact else None
        maps.draw_values(
            left, board, result.values, words("Length {length}: values", length=length), places=1
        )
        maps.draw_policy(
            right,
            world,
            board,
            result.policy,
            words("Length {length}: policy", length=length),
            wrong,
        )

    reached = next(length for length, result in results.items() if result.values[BOTTOM_LEFT] > 0)
    optimal = [length for length, r in results.items() if r.exact and r.exact.gap == 0]
    return Report(
        title=words("Figure 5.4: episode length"),
        picture=picture,
        tables=[
            beside(words("Length {n}", n=n), printed[n], {words("ours"): r.values})
            for n, r in results.items()
        ],
        matches=np.concatenate([rounds_to(r.values, printed[n]) for n, r in results.items()]),
        compared=translatable("{k} of {n} printed values match."),
        findings=[
            words(
                "The bottom-left cell is worth 0 until length {reached}, its way to the target.",
                reached=reached,
            ),
            words(
                "The policy is optimal at the lengths {optimal}. Where a cell sees no reward, "
                "its actions tie, and its arrow is a matter of chance.",
                optimal=optimal,
            ),
        ],
        commands=[
            f"mcframe run book-5x5 --algo basic --textbook --rollouts 1 --length {n}"
            for n in printed
        ],
    )
