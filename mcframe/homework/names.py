"""The many ways in which people name a state or an action."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from mcframe.worlds.grid import ACTION_SIGNS

Part = int | str
Key = tuple[Part, ...]

COMPASS = {"north": "up", "east": "right", "south": "down", "west": "left"}
SYNONYMS = {
    **ACTION_SIGNS,
    **COMPASS,
    **{way: point for point, way in COMPASS.items()},
    **{"stand": "stick", "still": "stay", "unchanged": "stay", "不动": "stay", "原地": "stay"},
}
# The names of fields and columns that say what they hold, the most telling kind first.
KINDS = {
    **dict.fromkeys(("q", "q_table", "qtable", "q_values", "action_values"), "q"),
    **dict.fromkeys(("v", "v_table", "v_values", "state_values", "values"), "v"),
    **dict.fromkeys(("policy", "pi", "greedy", "action", "best_action"), "policy"),
}
# Blackjack's labels, as Gymnasium and the book's readers write them.
NUMBERED = {"false": 0, "true": 1, "no usable ace": 0, "usable ace": 1}


def key_of(name: Any) -> Key:
    """The same for `((0, 1), "Up")`, for that tuple's text, and for `0,1,up`."""
    text = re.sub(r"np\.\w+\(|np\.(?=True|False)|(?<=True)_|(?<=False)_", "", str(name)[:500])
    parts = [part.strip(" '\"") for part in re.split(r"[,|()\[\]]|(?<=\d)[ _](?=\d)", text)]
    return tuple(_part(part.casefold()) for part in parts if part)


def _part(text: str) -> Part:
    whole = re.fullmatch(r"(-?\d{1,18})(\.0*)?", text)
    return int(whole[1]) if whole else NUMBERED.get(text, text)


def action_named(name: Part, actions: Sequence[str]) -> int | None:
    """By its name, arrow or initial, alone or as in `q_up` and `Q(s,up)`."""
    known = [action.casefold() for action in actions]
    whole = str(name).strip().casefold()
    bare = re.sub(r"^(q|action|pi|p)[ _(\[]+(s, ?)?|[)\]]$", "", whole).replace("_", "-")
    for word in (whole, bare, SYNONYMS.get(bare)):
        if word in known:
            return known.index(word)
    begun = [place for place, action in enumerate(known) if action[:1] == bare and bare.isalpha()]
    return begun[0] if len(begun) == 1 else None


def actions_in(cell: str, actions: Sequence[str]) -> list[int]:
    """The action that a policy's cell names, or the tied ones, as in `[>v]`. Else none."""
    if (action := action_named(cell, actions)) is not None:
        return [action]
    arrows = cell.strip("[]")
    found = [action_named(arrow, actions) for arrow in arrows[:9] if arrow in ACTION_SIGNS]
    return [a for a in found if a is not None] if len(arrows) == len(set(found) - {None}) else []


def actions_named(
    names: Sequence[Part], actions: Sequence[str], order: Sequence[int]
) -> list[int] | None:
    """Each name's action, if all are names or all are numbers. Numbers count along `order`."""
    found = [action_named(name, actions) for name in names]
    if None not in found and tuple(actions) != tuple(map(str, range(len(actions)))):
        return [action for action in found if action is not None]
    matches = [re.fullmatch(r"(?i)(a|q|action)?[ _]?(\d{1,9})", str(name)) for name in names]
    numbers = np.array([int(match[2]) for match in matches if match], np.int64)
    if not len(numbers) or len(numbers) < len(names):
        return None
    # The book counts a1, a2, …; a bare number counts from 0 unless the last one shows otherwise.
    is_lettered = any(match and match[1] for match in matches)
    numbers -= numbers.min() > 0 and (is_lettered or numbers.max() == len(actions))
    return [order[number] for number in numbers] if numbers.max() < len(actions) else None
