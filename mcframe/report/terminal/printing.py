"""Prints each block of a report."""

import numpy as np
from rich.console import Console

from mcframe.messages import words
from mcframe.report.blocks import (
    ActionValues,
    Curve,
    Medium,
    Paths,
    Report,
    SideBySide,
    States,
    Table,
    Text,
    WorldMap,
    blocks_for,
)
from mcframe.report.cells import action_value_table
from mcframe.report.terminal import states
from mcframe.report.terminal.paths import show_paths
from mcframe.report.terminal.screen import say, say_whole, show_listing
from mcframe.report.text import figures

STYLES = {"plain": "", "faint": "dim", "good": "bold green", "bad": "bold red"}
HEIGHTS = "▁▂▃▄▅▆▇█"


def print_report(console: Console, report: Report) -> None:
    # Nothing is printed if a block is refused.
    for block in [*blocks_for(Medium.TERMINAL, report)]:
        match block:
            case Text(style="code"):
                say_whole(console, block.text)
            case Text():
                say(console, block.text, STYLES.get(block.style, "bold"))
            case Table():
                show_listing(console, block.headings, block.rows)
            case States():
                states.show_states(console, block)
            case WorldMap():
                states.show_map(console, block.layout)
            case SideBySide():
                states.show_side_by_side(console, block)
            case ActionValues():
                print_report(console, [Text(), *action_value_table(block)])
            case Paths():
                show_paths(console, block)
            case Curve():
                _show_curve(console, block)


def _show_curve(console: Console, curve: Curve) -> None:
    for line in curve.lines:
        heights = np.nan_to_num((line.y - line.y.min()) / (np.ptp(line.y) or 1))
        bars = "".join(HEIGHTS[round(height * (len(HEIGHTS) - 1))] for height in heights)
        first, last = figures(line.y[[0, -1]])
        named = {"title": curve.title, "bars": bars, "first": first, "last": last}
        say(console, words("{title}: {bars} from {first} to {last}", **named) + "\n")
