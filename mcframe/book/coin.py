"""Figure 5.2 and section 5.1: the mean of n samples, independent and not."""

from typing import Any

import numpy as np

import mcframe
from mcframe._util.arrays import Floats
from mcframe.book.report import Report, Table
from mcframe.messages import translatable, words
from mcframe.report.pictures.style import INK, SERIES, sheet

SHOWN, REPEATS = 200, 2000
SIZES = np.array([1, 2, 5, 10, 20, 50, 100, 200])
STICKY = 0.9

COIN = """flip = lambda side: [({p}, side, side), (1 - {p}, -side, -side)]
coin = mcframe.Model.from_outcomes({{s: {{"flip": flip(s)}} for s in (1, -1)}}, gamma=0)
run = mcframe.run(coin, episodes=1, length={n}, tail=0, trace=1)
flips = run.trace[0].paths[0].rewards"""


def flips(repeats_last: float) -> Floats:
    """REPEATS rows of flips of a coin of ±1 that repeats its last side with this probability."""
    table = {
        side: {"flip": [(repeats_last, side, side), (1 - repeats_last, -side, -side)]}
        for side in (1, -1)
    }
    coin = mcframe.Model.from_outcomes(table, gamma=0)
    # Each row is followed by as many flips again, after which the coin has forgotten it.
    result = mcframe.run(coin, episodes=1, length=2 * SHOWN * REPEATS, tail=0, trace=1)
    return result.trace[0].paths[0].rewards.reshape(REPEATS, -1)[:, :SHOWN]


def variance_of_mean(n: int, correlation: float) -> float:
    """var(X)/n × (1 + 2 Σ (1 − k/n) ρᵏ), where var(X) = 1 and flips k apart correlate by ρᵏ."""
    lags = np.arange(1, n)
    return float(1 + 2 * ((1 - lags / n) * correlation**lags).sum()) / n


def figure() -> Report:
    picture, [axes] = sheet(
        words("Figure 5.2: the mean of n flips of a coin of ±1"), 1, 3, (4.4, 3.8)
    )
    n = np.arange(1, SHOWN + 1)
    coins = {words("fair coin, measured"): 0.5, words("sticky coin, measured"): STICKY}
    rows, matches, outside = [], [], []
    for place, (name, repeats_last) in enumerate(coins.items()):
        samples = flips(repeats_last)
        means = samples.cumsum(axis=1) / n
        _draw_means(axes[place], samples[0], means, SERIES[place])
        squares = means[:, SIZES - 1] ** 2
        measured, errors = squares.mean(axis=0), squares.std(axis=0, ddof=1) / np.sqrt(REPEATS)
        expected = np.array([variance_of_mean(size, 2 * repeats_last - 1) for size in SIZES])
        matches += list(np.abs(measured - expected) <= 3 * errors + 1e-12)
        outside.append((np.abs(means[:, -1]) > 1.96 / np.sqrt(SHOWN)).mean())
        axes[2].plot(SIZES, measured, "os"[place], color=SERIES[place], label=name)
        axes[2].plot(
            SIZES,
            expected,
            ("-", "--")[place],
            color=SERIES[place],
            label=("var(X)/n", words("with correlation"))[place],
        )
        rows.append(
            [
                [f"{m:.4f} ± {e:.4f}", f"{x:.4f}"]
                for m, e, x in zip(measured, errors, expected, strict=True)
            ]
        )
    axes[0].set_title(words("Independent flips"))
    axes[1].set_title(words("Each flip repeats the last with p = {sticky}", sticky=STICKY))
    axes[0].legend(fontsize=9, loc="upper right", bbox_to_anchor=(1, 0.92))
    axes[2].set(
        yscale="log", title=words("Variance of the mean, over {repeats:,} repeats", repeats=REPEATS)
    )
    axes[2].set(xscale="log", xlabel="n")
    axes[2].xaxis.set_major_formatter("{x:g}")
    axes[2].legend(fontsize=9)
    table = [[str(size), *fair, *sticky] for size, fair, sticky in zip(SIZES, *rows, strict=True)]
    headings = [
        "n",
        words("fair coin"),
        words("the book's var(X)/n"),
        words("sticky coin"),
        words("with correlation"),
    ]
    return Report(
        title=words("Figure 5.2: mean estimation"),
        picture=picture,
        tables=[Table(words("The variance of the mean of n flips"), headings, table)],
        matches=matches,
        compared=translatable(
            "{k} of {n} variances are within 3 standard errors of their formula."
        ),
        findings=[
            words(
                "After {shown} flips, {fair:.0%} of the fair coin's means lie outside "
                "±1.96/√n, and {sticky:.0%} of the sticky coin's. Correlated samples leave "
                "the mean unbiased, but tell less. Returns within one episode are such "
                "samples.",
                shown=SHOWN,
                fair=outside[0],
                sticky=outside[1],
            )
        ],
        commands=[
            words("# In Python, with p = 0.5 or 0.9:"),
            *COIN.format(p="p", n=2 * SHOWN * REPEATS).split("\n"),
        ],
    )


def _draw_means(axes: Any, samples: Floats, means: Floats, colour: str) -> None:
    n = np.arange(1, SHOWN + 1)
    for width, alpha in ((1.96, 0.12), (1.0, 0.2)):
        band = width / np.sqrt(n)
        axes.fill_between(n, -band, band, color=INK, alpha=alpha, lw=0, label=f"±{width:g}/√n")
    axes.plot(n, samples, ".", ms=3, color=INK)
    axes.plot(n, means[1:6].T, color=colour, lw=0.7, alpha=0.5)
    axes.plot(n, means[0], color=colour, lw=2.2, label=words("running mean"))
    axes.set(xlabel="n", ylim=(-1.1, 1.1), xlim=(0, SHOWN))
