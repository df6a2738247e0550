"""A policy as people type it: on each line a state, an action, and perhaps its probability."""

import re
from collections import defaultdict
from typing import Any

from mcframe._util.numbers import parse_number
from mcframe.storage.tables.choices import SHARE
from mcframe.storage.tables.sheets import OTHERS, Content, Terms, role_of
from mcframe.worlds.language.source import Place, Source, WorldError, hint
from mcframe.worlds.names import Names

MOST_WORDS = 40
_LINE = re.compile(r"(?m)^ *[^ #\n].*")
# An arrow between a state and its action only parts them.
_WORD = re.compile(r"""(?:->|→|=)(?= *[^ ,;])|([^ ,;:=()\[\]"']+)""")


def read_lines(source: Source, terms: Terms) -> Content:
    choices: dict[str, dict[str, Any]] = defaultdict(dict)
    for number, line in enumerate(_LINE.finditer(source.text)):
        found = _WORD.finditer(source.text, *line.span())
        parts = [Place(source, word.start(), word[1]) for word in found if word[1]]
        try:
            if parts:
                state, action, chance = _entry(parts[:MOST_WORDS], terms)
                choices[state][action] = chance
        except WorldError:
            if number or not _is_heading([role_of(part.word) for part in parts]):
                raise
    return Content([*choices.values()], [*choices], kind="policy")


def _is_heading(roles: list[str | None]) -> bool:
    """Whether it heads such lines: not values, nor columns in another order, as `x,y,action`."""
    is_other = {"q", "v", "value"} & {*roles} or (roles[0] in ("column", "policy") and roles[1:])
    return not is_other and bool({"state", "policy"} & {*roles})


def _entry(parts: list[Place], terms: Terms) -> tuple[str, str, Any]:
    """Labels may have spaces in them, so each way to cut the line is tried."""
    words = [part.word for part in parts]
    starts = {cut: " ".join(words[:cut]) for cut in range(len(words), 0, -1)}
    states = {
        cut: OTHERS if found is None else terms.states.typed(found)
        for cut, text in starts.items()
        if (found := _find(text, terms.states)) is not None or text == OTHERS
    }
    if not states:
        raise parts[0].error(
            "this line doesn't begin with a state\nEach line is a state, then its action. "
            "`mcframe check` shows the states.{guess:?}",
            guess=terms.states.suggestion(words[0]),
        )
    last = parse_number(words[-1])
    last = last if last is not None and 0 <= last <= 1 else None
    for end, chance in ((len(words), SHARE), (len(words) - 1, last)):
        for cut, state in states.items() if chance is not None else ():
            if cut < end and (action := _find(" ".join(words[cut:end]), terms.actions)) is not None:
                return state, str(terms.actions.labels[action]), chance
    cut = max(states)
    for end in range(len(words) - 1, cut, -1):
        if _find(" ".join(words[cut:end]), terms.actions) is not None:
            raise parts[end].error(
                "only one probability, from 0 to 1, may follow the action\nWrite it as 0.25, 1/4 "
                "or 25%, with a point and not a comma."
            )
    place = parts[min(cut, len(parts) - 1)]
    choices = [*map(str, terms.actions.labels)]
    raise place.error("an action should follow the state\n{hint}", hint=hint(place.word, choices))


def _find(text: str, names: Names) -> int | None:
    """A whole number counts from 0, as in arrays, unless labels are numbers or tuples."""
    if (found := names.find(text)) is not None or not re.fullmatch(r"[0-9]{1,9}", text):
        return found
    has_parts = any(isinstance(label, tuple) for label in names.labels[:1])
    return int(text) if int(text) < names.size and not (names.has_numbers or has_parts) else None
