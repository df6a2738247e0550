"""The actions that a table names: in its headings, in its keys or, for a policy, in its cells."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

from mcframe._util.numbers import parse_number
from mcframe.worlds.grid import ACTION_SIGNS
from mcframe.worlds.names import Names, key_of

BLANKS = {"", "#", ".", "-", "--", "na", "n/a", "#n/a", "<na>", "none", "null", "nan", "wall"}
SHARE = object()
"""In place of a probability: the action shares what the state's other actions leave."""

_PREFIX = re.compile(r"(?i)^(q|action|pi|p)[ _(\[]+(s, ?)?")
_NUMBERED = re.compile(r"(a|q|action)?[ _]?(\d{1,9})")


def number_in(cell: Any) -> float | None:
    """nan for a blank, and None for what is no number."""
    if isinstance(cell, Real):
        return float(cell) if -1e308 < cell < 1e308 else parse_number(f"{cell!s:.400}")  # type: ignore[operator]
    text = str(cell).strip()
    return math.nan if text.casefold() in BLANKS else parse_number(text)


def action_named(name: Any, actions: Names) -> int | None:
    """By its label, arrow or initial, alone or as in `q_up` and `Q(s,up)`."""
    found = actions.by_label(name)
    if found is None and isinstance(name, str) and not actions.has_numbers:
        return actions.by_label(_PREFIX.sub("", name).replace("_", "-"))
    return found


def actions_named(names: Sequence[Any], actions: Names, order: Sequence[int]) -> list[int | None]:
    """Each name's action: by label if all are labels, and else by number."""
    found = [action_named(name, actions) for name in names]
    are_indexes = tuple(actions.labels) == tuple(map(str, range(actions.size)))
    return actions_counted(names, actions, order) if None in found or are_indexes else found


def actions_counted(
    names: Sequence[Any], actions: Names, order: Sequence[int], first: int | None = None
) -> list[int | None]:
    """Each name's action, where numbers count along `order` from `first`.

    By default `a1` is the first action, as in the book, and bare numbers count from 0 unless the
    largest shows otherwise.
    """
    found = [action_named(name, actions) for name in names]
    matches = [_NUMBERED.fullmatch(_text(name)) for name in names]
    numbers = [int(match[2]) for match in matches if match]
    is_lettered = any(match and match[1] for match in matches)
    if first is None or is_lettered:
        first = int(min(numbers, default=0) > 0 and (is_lettered or max(numbers) == actions.size))
    for place, match in enumerate(matches):
        if match and (found[place] is None or actions.has_numbers):
            index = int(match[2]) - first
            found[place] = order[index] if 0 <= index < actions.size else None
    return found


def _text(name: Any) -> str:
    # An IntEnum counts as its number.
    return " ".join(map(str, key_of(int(name) if isinstance(name, int) else name)))


def chances_in(choice: Any, actions: Names, order: Sequence[int]) -> Iterable[tuple[Any, Any]]:
    """The names and probabilities in an action, a list of tied ones, a dict or a row."""
    choice = choice.tolist() if hasattr(choice, "tolist") else choice
    is_row = isinstance(choice, list | tuple) and len(choice) == actions.size
    is_row = is_row and any(isinstance(part, float) for part in choice)
    is_group = isinstance(choice, list | tuple | set | frozenset | range)
    if isinstance(choice, Mapping):
        return choice.items()
    if is_row and (isinstance(choice, list) or actions.by_label(choice) is None):
        return zip([actions.labels[action] for action in order], choice, strict=True)
    if (action := actions.by_label(choice)) is not None:
        return [(actions.labels[action] if is_group else choice, SHARE)]
    if is_group:
        return [
            (name if isinstance(name, Real) else _label(name, actions), SHARE) for name in choice
        ]
    if str(choice).strip().casefold() in BLANKS:
        return []
    arrows = re.sub(r"[\[\], ]", "", choice) if isinstance(choice, str) else ""
    if arrows and set(arrows) <= ACTION_SIGNS.keys():
        return [(arrow, SHARE) for arrow in dict.fromkeys(arrows)]
    return [(choice if isinstance(choice, Real) else str(choice), SHARE)]


def _label(name: Any, actions: Names) -> Any:
    return str(name) if (action := actions.by_label(name)) is None else actions.labels[action]


def shared_out(chances: Mapping[Any, Any]) -> dict[Any, float]:
    """With a number for each SHARE."""
    stated = [chance for chance in chances.values() if chance is not SHARE]
    share = max(0.0, 1 - sum(stated)) / max(1, len(chances) - len(stated))
    return {action: share if chance is SHARE else chance for action, chance in chances.items()}
