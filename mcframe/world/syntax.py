"""Parses a world's text into statements, and explains a text that doesn't parse."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, Protocol

from lark import Lark, UnexpectedInput

from mcframe.world.source import Place, Source, WorldError, quoted, suggestion

MAX_WORDS = 200_000

EXAMPLES = {
    "gamma": "gamma 0.9",
    "actions": "actions up right down left",
    "step": "step -1",
    "boundary": "boundary -1",
    "tile": "tile T reward 1 terminal",
    "from": "from A to B reward 10",
    "slip": "slip left 0.1 right 0.1",
    "wind": "wind up 0 1 1 0",
    "gust": "gust 1/3",
    "map": "map",
}
NEEDS = {
    "NUMBER": "a number",
    "CHARACTER": "a tile, which is one character,",
    "WORD": "a direction",
    "STRENGTHS": "the wind's strengths",
    "ROWS": "the end of the line",
    "_NL": "the end of the line",
    "TO": "`to`",
    "TILE": "`tile`",
}
PROPERTIES = ("reward", "terminal", "start", "wall", "to", "blocks")


class Node(Protocol):
    """A lark tree, whose children are what the grammar's rule of that name says."""

    data: str
    children: list[Any]


@cache
def _grammar() -> Lark:
    return Lark.open("world.lark", rel_to=__file__, parser="lalr")


def parse(source: Source) -> list[Node]:
    parser = _grammar().parse_interactive(source.text)
    try:
        for count, token in enumerate(parser.iter_parse()):
            if count > MAX_WORDS:
                raise Place(source, token.start_pos or 0).error(
                    f"the statements pass the limit of {MAX_WORDS:,} words", "Use fewer."
                )
        statements: list[Node] = parser.feed_eof().children
    except UnexpectedInput as error:
        raise _explained(Place(source, error.pos_in_stream or 0), parser.accepts()) from None
    return statements


def _explained(place: Place, accepted: Iterable[str]) -> WorldError:
    text = place.source.text
    before = text[: place.offset].rpartition("\n")[2]
    after = text[place.offset :].partition("\n")[0]
    word = after.partition(" ")[0]
    if not before.strip(" ,"):
        return _no_statement(place, word, after)
    keyword = re.sub(r"[^a-z].*", "", before.strip(" ,").lower())
    usage = f"Write it like this: {EXAMPLES.get(keyword, 'end')}"
    if re.match(r",[0-9]", after):
        return place.error("a number can't hold a comma", "Write 0.9 for 0,9, and 1000 for 1,000.")
    if "NUMBER" in accepted and re.match(r"[-+−]?(nan|inf|∞)", word.lower()):
        return place.error(f"{quoted(word)} isn't a finite number", usage)
    if keyword == "map":
        return place.error("`map` stands alone on its line", "Begin the rows on the next line.")
    if "TERMINAL" in accepted and word.isalpha():
        return place.error(f"{quoted(word)} is no tile property", suggestion(word, PROPERTIES))
    if "CHARACTER" in accepted:
        usage += "\nPut the tiles # = : , ' \" in quotes, as in: tile '#' blocks"
    need = next((NEEDS[name] for name in NEEDS if name in accepted), "something else")
    return place.error(f"expected {need} but found {quoted(word) if word else 'nothing'}", usage)


def _no_statement(place: Place, word: str, line: str) -> WorldError:
    word = re.split("[=:]", word)[0] or word
    if word.lower() == "end":
        return place.error("this `end` closes no map", "Put a line `map` above the rows.")
    if "\0" in line:
        return place.error("this file isn't UTF-8 text", "Save it again as UTF-8.")
    if ("." in word.strip("0123456789") and not re.search("[a-z]{3}|[0-9]", line)) or len(
        word
    ) == 1:
        mend = "Put a line `map` above the rows, and a line `end` below them."
        return place.error("this looks like a row of a map, outside any map", mend)
    mend = suggestion(word, EXAMPLES)
    if mend.startswith("Choose"):
        mend += " Rows go between `map` and `end`, and a comment starts with #."
    return place.error(f"{quoted(word)} is no statement", mend)
