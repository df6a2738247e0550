"""Section 5.2.3: small rewards near the target, as a cure for short episodes."""

import numpy as np

import mcframe
from mcframe._util.arrays import Bools
from mcframe.book.report import Report, Table
from mcframe.messages import translatable, words
from mcframe.report.layout import layout_of
from mcframe.report.pictures import maps
from mcframe.report.pictures.style import SERIES, sheet

LENGTHS, SHORT = range(1, 17), 5
TOO_MUCH = "tile c reward 0.8"


def figure() -> Report:
    sparse, dense = mcframe.load_world("book-5x5"), mcframe.load_world("book-5x5-dense")
    lavish = mcframe.load_world(dense, changes=TOO_MUCH)
    optimal = mcframe.solve(sparse).values

    def falls_short(policy: object) -> Bools:
        """Whatever it learned from, a policy is judged by the sparse rewards: they are the task."""
        return np.asarray(
            ~np.isclose(np.asarray(mcframe.evaluate(sparse, np.asarray(policy)).values), optimal)
        )

    title = words("Dense rewards (✖ not optimal from there, by the sparse rewards)")
    picture, axes = sheet(title, 2, 3, (3.9, 3.5))
    counts, names = {}, {"sparse": words("sparse"), "dense": words("dense")}
    titles = {"sparse": words("Sparse rewards"), "dense": words("Dense rewards")}
    for place, (name, world) in enumerate({"sparse": sparse, "dense": dense}.items()):
        runs = [
            mcframe.run(world, algo="basic", textbook=True, rollouts=1, length=n) for n in LENGTHS
        ]
        counts[name] = [int((~falls_short(run.policy)).sum()) for run in runs]
        short, [board] = runs[LENGTHS.index(SHORT)], layout_of(world).charts
        rewards = mcframe.solve(world, horizon=1).q[:, world.model.actions.index("stay")]
        maps.draw_values(axes[place, 0], board, rewards, titles[name], places=1)
        label = words("Learned with length {short}", short=SHORT)
        maps.draw_policy(
            axes[place, 1],
            world,
            layout_of(sparse).charts[0],
            short.policy,
            label,
            falls_short(short.policy),
        )
        axes[0, 2].plot(
            LENGTHS, counts[name], ("o-", "s--")[place], color=SERIES[place], label=names[name]
        )
    axes[0, 2].set(
        title=words("States where it is optimal"),
        xlabel=words("episode length"),
        ylim=(0, 26),
        xticks=LENGTHS[::2],
    )
    axes[0, 2].legend(loc="lower right")
    shaped, misled = (mcframe.solve(world).policy for world in (dense, lavish))
    label = words("Optimal with\n{too_much}", too_much=TOO_MUCH)
    maps.draw_policy(
        axes[1, 2], lavish, layout_of(lavish).charts[0], misled, label, falls_short(misled)
    )

    enough = {
        name: 1 + max(n for n, right in zip(LENGTHS, found, strict=True) if right < len(optimal))
        for name, found in counts.items()
    }
    moved, misleading = falls_short(shaped).sum(), falls_short(misled).sum()
    rows = [[names[name], *map(str, found)] for name, found in counts.items()]
    command = f"--algo basic --textbook --rollouts 1 --length {SHORT}"
    return Report(
        title=words("Section 5.2.3: dense rewards"),
        picture=picture,
        tables=[
            Table(
                words("States where the learned policy is optimal"),
                [words("length"), *map(str, LENGTHS)],
                rows,
            )
        ],
        matches=[enough["dense"] < enough["sparse"]],
        compared=translatable(
            "{k} of {n} claims hold (the book prints no numbers): dense rewards make shorter "
            "episodes do."
        ),
        findings=[
            words(
                "With sparse rewards the policy is optimal from length {sparse} on, and with "
                "dense ones from {dense}.",
                sparse=enough["sparse"],
                dense=enough["dense"],
            ),
            words(
                "These rewards rise toward the target, and change the optimum in {moved} "
                "states. With `{too_much}`, staying on the way pays better than arriving, and "
                "the new optimal policy fails the task from {misleading} states.",
                moved=moved,
                too_much=TOO_MUCH,
                misleading=misleading,
            ),
        ],
        commands=[
            f"mcframe run book-5x5 {command}",
            f"mcframe run book-5x5-dense {command}",
            f'mcframe solve book-5x5-dense --set "{TOO_MUCH}"',
        ],
    )
