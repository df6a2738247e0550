"""Parses a world's text into statements, and explains a text that doesn't parse."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, Protocol

import lark
from lark import Lark, Token, UnexpectedInput

from mcframe._util.cache import entry, read, write
from mcframe.messages import Message, suggestion, translatable
from mcframe.worlds.language.source import Place, Source, WorldError, hint, legible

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
    "wall": "wall (1,2) (1,3)",
    "let": "let noise = 0.2",
    "map": "map",
    "states": "states high low",
    "start": "start high",
    "terminal": "terminal won lost",
}
PROPERTY_EXAMPLES = {
    "slip": "tile I slip left 0.1 right 0.1",
    "gives": "tile K gives key",
    "needs": "tile D needs key",
    "only": "tile D only up right",
}
LINE_EXAMPLE = "low search -> low 0.6 reward 1, high 0.4 reward -3"
PROPERTIES = (
    "reward",
    "terminal",
    "start",
    "wall",
    "to",
    "blocks",
    *PROPERTY_EXAMPLES,
    "once",
    "exit",
)
# Of the tokens that could have come, the first that is here is named.
EXPECTED = {
    "_CLOSE": translatable(
        "expected + - * / or a closing `)` but found {found}\nWrite it like this: (1 - noise / 2)"
    ),
    "_NEXT": translatable(
        "expected a probability, `reward`, a comma or the end of the line but found {found}\n"
        "Write it like this: {example}"
    ),
    "_NL": translatable(
        "expected the end of the line but found {found}\nWrite it like this: {example}"
    ),
    "STRENGTHS": translatable(
        "expected the wind's strengths but found {found}\nWrite it like this: {example}"
    ),
    "PARAMETER": translatable("expected a number but found {found}\nWrite it like this: {example}"),
    "CHARACTER": translatable(
        "expected a tile, which is one character, but found {found}\nWrite it like this: "
        "{example}\nPut the tiles # = : , ' \" in quotes, as in: tile '#' blocks"
    ),
    "WORD": translatable("expected a direction but found {found}\nWrite it like this: {example}"),
    "NAME": translatable("expected a name but found {found}\nWrite it like this: {example}"),
    "DEFINED": translatable("expected a name but found {found}\nWrite it like this: {example}"),
    "TO": translatable("expected `to` but found {found}\nWrite it like this: {example}"),
    "TILE": translatable("expected `tile` but found {found}\nWrite it like this: {example}"),
}

_SETTING = re.compile(r"\s*+([^\W\d][\w-]*+) *+[=:]")
_ARITHMETIC = re.compile(r"(?![0-9.]++ *+/ *+[0-9])[0-9.]*+ *+(?:[*×/÷]|[-+−](?![0-9.>]))")


class Node(Protocol):
    """A lark tree, whose children are what the grammar's rule of that name says."""

    data: str
    children: list[Any]

    def iter_subtrees(self) -> Iterator["Node"]: ...


@cache
def _grammar() -> Lark:
    """Analysing the grammar takes longer than most runs, so its tables are kept."""
    text = Path(__file__).with_name("world.lark").read_text(encoding="utf-8")
    options: dict[str, Any] = {"parser": "lalr", "start": ["start", "setting"]}
    path = entry("grammar", text, options, lark.__version__)
    if tables := read(path):
        return Lark.load(BytesIO(tables))
    (grammar := Lark(text, **options)).save(saved := BytesIO())
    write(path, saved.getvalue())
    return grammar


def parse(source: Source, rule: str = "start") -> Node:
    parser = _grammar().parse_interactive(source.text, rule)
    try:
        for count, token in enumerate(parser.iter_parse()):
            if count > MAX_WORDS:
                raise place_of(token, source).error(
                    "the statements pass the limit of {most:,} words\nUse fewer.", most=MAX_WORDS
                )
        tree: Node = parser.feed_eof()
    except UnexpectedInput as error:
        raise _explained(Place(source, error.pos_in_stream or 0), parser.accepts()) from None
    return tree


def assigned(source: Source) -> Place | None:
    """The name, if the text begins `NAME =`."""
    found = _SETTING.match(source.text)
    return found and Place(source, found.start(1), found[1])


def place_of(part: Node | Token, source: Source) -> Place:
    """Where it begins. The word of a name or a keyword leaves out the `=` or `:` after it."""
    while not isinstance(part, Token):
        part = part.children[0]
    word: str = part.value
    if part.type == "CHARACTER":
        word = word[1] if len(word) >= 3 and word[2] in "'\"‘’“”" else word[0]
    elif part.type not in ("ROWS", "STRENGTHS"):
        word = word.rstrip(" =:")
    return Place(source, part.start_pos or 0, word)


def _explained(place: Place, accepted: Collection[str]) -> WorldError:
    text = place.source.text
    before = text[: place.offset].rpartition("\n")[2].strip(" ,").lower()
    after = text[place.offset :].partition("\n")[0]
    word = after.partition(" ")[0]
    if not before:
        return _no_statement(place, word, after)
    keyword = re.sub(r"\W.*", "", before)
    if keyword == "wall" and "->" not in before:
        return place.error(
            "a thin wall needs two cells, each as (row,column)\nWrite it like this: wall (1,2) "
            "(1,3)"
        )
    if re.match(r",[0-9]", after):
        return place.error("a number can't hold a comma\nWrite 0.9 for 0,9, and 1000 for 1,000.")
    if "PARAMETER" in accepted and re.match(r"[-+−]?(nan\b|inf\b|infinity|∞)", word.lower()):
        return place.error(
            "`{word}` isn't a finite number\nWrite one in digits, such as -100.", word=word
        )
    if keyword == "map":
        return place.error("`map` stands alone on its line\nBegin the rows on the next line.")
    if keyword == "let" and "=" in after and "=" not in before:
        return place.error(
            "a parameter's name is one word of letters, digits and `_`, which begins with no "
            "digit\nWrite it like this: let living_cost = 0.04"
        )
    if "TERMINAL" in accepted and word.isalpha():
        return place.error(
            "`{word}` is no tile property\n{hint}", word=word, hint=hint(word, PROPERTIES)
        )
    wants_number = "NUMBER" in accepted or "_AT" in accepted or "_NL" in accepted
    if wants_number and "SIGN" not in accepted and _ARITHMETIC.match(after):
        return place.error(
            "arithmetic stands in parentheses\nWrite it like this: (-cost), or (noise / 2). A "
            "number's sign has no space after it: -10"
        )
    if "_NL" in accepted and keyword == "actions":
        accepted = ["WORD"]
    code = next(
        (EXPECTED[name] for name in EXPECTED if name in accepted),
        translatable(
            "expected the end of the line but found {found}\nWrite it like this: {example}"
        ),
    )
    found = Message("`{word}`", word=legible(word)) if word else Message("nothing")
    return place.error(code, found=found, example=_example(keyword, before))


def _example(keyword: str, before: str) -> Message:
    example = EXAMPLES.get(keyword, "end" if keyword == "end" else "noise = 0.2")
    if keyword == "tile":
        last = next((word for word in reversed(before.split()) if word in PROPERTIES), "")
        example = PROPERTY_EXAMPLES.get(last, example)
    elif keyword != "from" and re.search("[-−–—=]>|→", before):
        example = LINE_EXAMPLE
    return Message("{text}", text=example)


def _no_statement(place: Place, word: str, line: str) -> WorldError:
    word = re.split("[=:]", word)[0] or word
    if word.lower() == "end":
        return place.error("this `end` closes no map\nPut a line `map` above the rows.")
    if "\0" in line:
        return place.error("this file isn't UTF-8 text\nSave it again as UTF-8.")
    states = re.search(r"(?im)^ *+states\b(.*)", place.source.text)
    if "->" in line or (states and word in re.split("[ ,、:=]", states[1])):
        return place.error(
            "a line needs a state, an action, `->` and its outcomes, and each name is one word\n"
            "Write it like this: {example}",
            example=Message("{text}", text=LINE_EXAMPLE),
        )
    mend = suggestion(word, EXAMPLES)
    if not mend and re.match(r"[^\W\d]\w*+ *+[=: ] *+[-+−(.]*+[0-9]", line):
        mend = Message("To make it a parameter, write: let {name} = 0.5", name=legible(word))
    if not mend and re.search(r"(?i)[,;\t].*\b(action|reward|episode)|^episode[,;\t]", line):
        mend = Message("If the file is a log of episodes, put `log:` before its name.")
    if re.match(r"""worlds? *= *["'\[]""", line):
        mend = Message("If the file describes a study, give it to `compare` with --config.")
    has_floor = "." in word.strip("0123456789") and not re.search("[a-z]{3}|[0-9]", line)
    if (has_floor or len(word) == 1) and not states and not _SETTING.match(line):
        return place.error(
            "this looks like a row of a map, outside any map\nPut a line `map` above the rows, "
            "and a line `end` below them."
        )
    mend = mend or Message(
        "Choose from: {choices}. Rows go between `map` and `end`, and a comment starts with #.",
        choices=list(EXAMPLES),
    )
    return place.error("`{word}` is no statement\n{hint}", word=word, hint=mend)
