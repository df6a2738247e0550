"""Blackjack as in Sutton and Barto, Example 5.1, with an endless deck and its exact model.

A hand is its total and whether it counts an ace as 11. Below 12 the player always hits, so those
hands are folded into the start. A natural, 21 in the first two cards, beats any other 21.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from mcframe.plugin import Labels, Model, WorldSource, hookimpl

CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
BUST, NATURAL = 0, 22
KINDS = {False: "no usable ace", True: "usable ace"}

Hand = tuple[int, bool]
State = tuple[int, int | str, str]


def world() -> Model:
    table: dict[State, dict[str, list[tuple[float, State, float, bool]]]] = {}
    start: dict[State, float] = defaultdict(float)
    for showing, showing_chance in CARDS.items():
        for hand in [(total, soft) for soft in (True, False) for total in range(21, 11, -1)]:
            state = _state(hand, showing)
            drawn = [(chance, with_card(hand, card)) for card, chance in CARDS.items()]
            table[state] = {
                "stick": _sticking(state, hand[0], showing),
                "hit": [
                    (chance, state, -1.0, True)
                    if after[0] > 21
                    else (chance, _state(after, showing), 0.0, False)
                    for chance, after in drawn
                ],
            }
        natural = _state((NATURAL, True), showing)
        table[natural] = {"stick": _sticking(natural, NATURAL, showing)}
        for chance, hand in _endings(12, (0, False), cards=0):
            start[_state(hand, showing)] += showing_chance * chance
    model = Model.from_outcomes(table, gamma=1.0, start=start, axes=("player", "dealer", "hand"))
    return replace(model, states=Labels(table, map(_observation, table)))


def _observation(state: State) -> tuple[int, int, bool]:
    """As Gymnasium has it, where a natural looks like any other 21 with a usable ace."""
    total, showing, kind = state
    return total, 1 if showing == "A" else int(showing), kind != KINDS[False]


def _state(hand: Hand, showing: int) -> State:
    total, soft = hand
    kind = "natural" if total == NATURAL else KINDS[soft]
    return min(total, 21), "A" if showing == 1 else showing, kind


def with_card(hand: Hand, card: int) -> Hand:
    total, soft = hand
    if card == 1 and total <= 10:
        return total + 11, True
    return (total + card - 10, False) if soft and total + card > 21 else (total + card, soft)


@cache
def _endings(least: int, hand: Hand, cards: int) -> list[tuple[float, Hand]]:
    """The hands that hitting below `least` ends with, and their chances."""
    if hand[0] >= least:
        score = NATURAL if (hand[0], cards) == (21, 2) else hand[0] if hand[0] <= 21 else BUST
        return [(1.0, (score, hand[1]))]
    chances: dict[Hand, float] = defaultdict(float)
    for card, chance in CARDS.items():
        for later_chance, ending in _endings(least, with_card(hand, card), min(cards + 1, 3)):
            chances[ending] += chance * later_chance
    return [(chance, ending) for ending, chance in chances.items()]


def dealer_scores(showing: int) -> list[tuple[float, int]]:
    """Each chance and score: a total, BUST or NATURAL."""
    return [(chance, hand[0]) for chance, hand in _endings(17, with_card((0, False), showing), 1)]


def _sticking(state: State, score: int, showing: int) -> list[tuple[float, State, float, bool]]:
    chances: dict[float, float] = defaultdict(float)
    for chance, dealer in dealer_scores(showing):
        # The dealer's natural counts only against the player's; otherwise it is a 21.
        dealer = dealer if score == NATURAL else min(dealer, 21)
        chances[float((score > dealer) - (score < dealer))] += chance
    return [(chance, state, reward, True) for reward, chance in chances.items()]


@hookimpl
def mcframe_plugins() -> list[WorldSource]:
    summary = "Episodes that end soon, and a model too tedious to write. Sutton and Barto, 5.1."
    return [WorldSource("blackjack", world, summary, file=Path(__file__))]
