"""A comparison's tables in a terminal."""

from itertools import groupby
from operator import itemgetter

from rich.console import Console

from mcframe.messages import words
from mcframe.report.comparisons import heading, headings, interval_text, legend, notes, tables
from mcframe.report.terminal.screen import say, show_listing
from mcframe.study.comparison import Comparison


def show_comparison(console: Console, comparison: Comparison) -> None:
    for title, rows in tables(comparison).items():
        say(console, title, "bold")
        columns = zip(headings(comparison), *rows, strict=True)
        names, *filled = zip(*(column for column in columns if any(column[1:])), strict=True)
        show_listing(console, names, filled)
        console.print()
    _show_pairs(console, comparison)
    say(console, legend(comparison), "dim")
    for verdict in comparison.verdicts:
        say(console, verdict, "bold")
    for note in notes(comparison)[:10]:
        say(console, note)
    if comparison.interrupted:
        say(console, words("Interrupted: these are the runs that had ended."))


def _show_pairs(console: Console, comparison: Comparison) -> None:
    names = [words("Method"), words("Measure"), words("Difference"), words("More"), words("Less")]
    for (problem, against), pairs in groupby(comparison.pairs, itemgetter("problem", "against")):
        title = words("{problem}, seed by seed, less {label}", problem=problem, label=against)
        say(console, title, "bold")
        rows = [
            [
                p["label"],
                heading(p["measure"]),
                interval_text(p, "difference"),
                str(p["more"]),
                str(p["less"]),
                f"{p['p']:.2g}",
            ]
            for p in pairs
            if p["difference"] is not None
        ]
        show_listing(console, [*names, words("Sign test's p")], rows)
        console.print()
