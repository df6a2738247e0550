"""Worlds so small that their best actions can be seen at a glance."""

from typing import NamedTuple

from mcframe.messages import translatable
from mcframe.worlds.model.builders import OutcomeTable
from mcframe.worlds.model.model import Model


class Lesson(NamedTuple):
    about: str
    model: Model
    best: dict[str, str]


def _now_or_later(gamma: float) -> Model:
    """1 now, or γ² times 3: that is 2.43 at γ = 0.9, and 0.48 at γ = 0.4."""
    table: OutcomeTable = {
        "fork": {"now": [(1, "end", 1)], "later": [(1, "near", 0)]},
        "near": {"later": [(1, "there", 0)]},
        "there": {"later": [(1, "end", 3)]},
        "end": {},
    }
    return Model.from_outcomes(table, gamma=gamma, start="fork")


_GAMBLE: OutcomeTable = {
    "door": {"safe": [(1, "table", 0)]},
    "table": {
        "risky": [(0.25, "end", 2), (0.75, "end", -2)],
        "safe": [(1, "end", 0)],
        "shrewd": [(0.75, "end", 2), (0.25, "end", -2)],
    },
    "end": {},
}

LESSONS = [
    Lesson(translatable("a larger reward that comes later"), _now_or_later(0.9), {"fork": "later"}),
    Lesson(
        translatable("a later reward that the discount outweighs"),
        _now_or_later(0.4),
        {"fork": "now"},
    ),
    Lesson(
        translatable("a gamble after the start"),
        Model.from_outcomes(_GAMBLE, gamma=1, start="door"),
        {"table": "shrewd"},
    ),
]


def _corridor(gamma: float) -> Model:
    """Three states, in each of which one may quit. Going on from the last pays 2 or nothing."""
    table: OutcomeTable = {
        0: {"on": [(1, 1, 0)], "quit": [(1, 3, 0)]},
        1: {"on": [(1, 2, 0)], "quit": [(1, 3, 0)]},
        2: {"on": [(0.75, 3, 2), (0.25, 3, 0)], "quit": [(1, 3, 0)]},
        3: {},
    }
    return Model.from_outcomes(table, gamma=gamma, start=0)


# The uniform policy's values: 0.75 in the last state, and γ/2 of the next in the others.
VALUED = [
    (translatable("a reward two states ahead"), _corridor(1), [0.1875, 0.375, 0.75, 0]),
    (translatable("a discounted reward"), _corridor(0.4), [0.03, 0.15, 0.75, 0]),
]
SKEWED = [[0.75, 0.25]] * 3 + [[0, 0]]

# Chance in moves and rewards, a wall, a loop and an ending: all that a plugin will meet.
ROUGH = """
actions up right down left
slip left 0.1 right 0.2
step -0.3 or 0.1
tile G reward 1 terminal
map
S . .
. # G
"""
