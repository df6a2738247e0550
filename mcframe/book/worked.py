"""Figure 5.3: the worked example of MC Basic."""

import numpy as np

import mcframe
from mcframe.book.report import PRINTED, Report, Table, policy_text, rounds_to
from mcframe.messages import translatable, words
from mcframe.report.layout import layout_of
from mcframe.report.pictures import maps
from mcframe.report.pictures.style import SERIES, sheet

BOOK_Q = [-10, 7.29, 7.29, -10, -9]
LENGTH = 200


def figure() -> Report:
    world, arrows = mcframe.load_world("book-3x3"), PRINTED["5.3"]["initial_policy"]
    initial = mcframe.evaluate(world, policy_text(arrows)).policy
    result = mcframe.run(
        world,
        algo="basic",
        textbook=True,
        initial_policy=initial,
        iterations=1,
        rollouts=1,
        length=LENGTH,
    )
    best = mcframe.solve(world).best_actions
    wrong, still = (
        np.asarray(((policy > 0) & ~best).any(axis=1)) for policy in (initial, result.policy)
    )

    picture, [axes] = sheet(words("Figure 5.3: one iteration of MC Basic"), 1, 3, (3.8, 3.5))
    [board] = layout_of(world).charts
    maps.draw_policy(axes[0], world, board, initial, words("π0 (✖ not optimal)"), wrong)
    names = [f"a{n}\n{action}" for n, action in enumerate(world.model.actions, 1)]
    axes[1].bar_label(axes[1].bar(names, result.q[0], color=SERIES[0]), fmt="%.2f", padding=2)
    axes[1].set(title=words("q(s1, a) under π0"), ylim=(-12, 10))
    maps.draw_policy(axes[2], world, board, result.policy, "π1", still)

    rows = [[f"q(s1,a{a + 1})", f"{BOOK_Q[a]:g}", f"{result.q[0, a]:.4f}"] for a in range(5)]
    before, after = (", ".join(f"s{s + 1}" for s in np.flatnonzero(w)) for w in (wrong, still))
    return Report(
        title=words("Figure 5.3: the worked example"),
        picture=picture,
        tables=[
            Table(words("Action values under π0"), ["", words("the book"), words("ours")], rows)
        ],
        matches=rounds_to(result.q[0], BOOK_Q, places=2),
        compared=translatable("{k} of {n} printed values match."),
        findings=[
            words(
                "π0 is wrong in {before}. After one improvement it is wrong in {after}.",
                before=before,
                after=after,
            )
            if after
            else words(
                "π0 is wrong in {before}. After one improvement it is wrong in no state.",
                before=before,
            )
        ],
        policies={"figure-5.3.policy": arrows},
        commands=[
            "mcframe run book-3x3 --algo basic --textbook --initial-policy figure-5.3.policy "
            f"--iterations 1 --rollouts 1 --length {LENGTH} --trace",
        ],
    )
