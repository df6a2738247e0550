"""The exact model of Gymnasium's blackjack, under each of its rules.

Its states are its observations: the player's total from 4, the dealer's card, and a usable ace.
Where a natural pays otherwise than another 21, it is a state of its own with the same observation.
"""

from collections import defaultdict
from typing import Any

from mcframe.plugin import Model
from mcframe_builtin.blackjack import CARDS, NATURAL, Hand, dealer_scores, with_card

AXES = ("player", "dealer", "usable ace")
DECK = [*range(1, 11), 10, 10, 10]
State = tuple[int, int, int | str]


def blackjack_model(sab: bool, natural: bool) -> Model:
    """With `sab` a natural beats every other 21. Else with `natural` it wins 1.5."""
    table: dict[State, dict[str, list[Any]]] = {}
    start: dict[State, float] = defaultdict(float)
    hands = [(total, soft) for total in range(4, 22) for soft in (False, True)[: 1 + (total > 11)]]
    states: list[State] = [(total, card, int(soft)) for total, soft in hands for card in CARDS]
    naturals: list[State] = [(21, card, "natural") for card in CARDS if sab or natural]
    for state in (*sorted(states), *naturals):
        total, showing, ace = state
        drawn = [(chance, with_card((total, bool(ace)), card)) for card, chance in CARDS.items()]
        table[state] = {
            "stick": [
                (chance, state, _reward(total, dealer, ace == "natural", sab), True)
                for chance, dealer in dealer_scores(showing)
            ],
            "hit": [
                (chance, state, -1.0, True)
                if hand[0] > 21
                else (chance, _state(hand, showing), 0.0, False)
                for chance, hand in drawn
            ],
        }
    for showing in CARDS:
        for first in CARDS:
            for second in CARDS:
                hand = with_card(with_card((0, False), first), second)
                state = (
                    naturals[showing - 1] if naturals and hand[0] == 21 else _state(hand, showing)
                )
                start[state] += CARDS[showing] * CARDS[first] * CARDS[second]
    model = Model.from_outcomes(table, gamma=1.0, start=start, axes=AXES)
    observations = [(total, showing, int(bool(ace))) for total, showing, ace in table]
    return model.known_as(observations, {"stick": 0, "hit": 1})


def _state(hand: Hand, showing: int) -> State:
    return hand[0], showing, int(hand[1])


def _reward(total: int, dealer: int, is_natural: bool, sab: bool) -> float:
    if is_natural and sab:
        return float(dealer != NATURAL)
    dealer = min(dealer, 21)
    return 1.5 if is_natural and total > dealer else float((total > dealer) - (total < dealer))
