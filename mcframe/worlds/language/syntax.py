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
from mcframe.messages import Finding, suggestion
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
    "_CLOSE": "expected-bracket",
    "_NEXT": "expected-outcome",
    "_NL": "expected-line-end",
    "STRENGTHS": "expected-strengths",
    "PARAMETER": "expected-number",
    "CHARACTER": "expected-tile",
    "WORD": "expected-direction",
    "NAME": "expected-name",
    "DEFINED": "expected-name",
    "TO": "expected-to",
    "TILE": "expected-plus-tile",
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
                raise place_of(token, source).error("world-too-long", most=MAX_WORDS)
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
        return place.error("wall-shape")
    if re.match(r",[0-9]", after):
        return place.error("number-with-comma")
    if "PARAMETER" in accepted and re.match(r"[-+−]?(nan\b|inf\b|infinity|∞)", word.lower()):
        return place.error("number-not-finite", word=word)
    if keyword == "map":
        return place.error("map-not-alone")
    if keyword == "let" and "=" in after and "=" not in before:
        return place.error("let-name")
    if "TERMINAL" in accepted and word.isalpha():
        return place.error("no-such-property", word=word, hint=hint(word, PROPERTIES))
    wants_number = "NUMBER" in accepted or "_AT" in accepted or "_NL" in accepted
    if wants_number and "SIGN" not in accepted and _ARITHMETIC.match(after):
        return place.error("formula-bare")
    if "_NL" in accepted and keyword == "actions":
        accepted = ["WORD"]
    code = next((EXPECTED[name] for name in EXPECTED if name in accepted), "expected-line-end")
    found = Finding("found-word", word=legible(word)) if word else Finding("found-nothing")
    return place.error(code, found=found, example=_example(keyword, before))


def _example(keyword: str, before: str) -> Finding:
    example = EXAMPLES.get(keyword, "end" if keyword == "end" else "noise = 0.2")
    if keyword == "tile":
        last = next((word for word in reversed(before.split()) if word in PROPERTIES), "")
        example = PROPERTY_EXAMPLES.get(last, example)
    elif keyword != "from" and re.search("[-−–—=]>|→", before):
        example = LINE_EXAMPLE
    return Finding("as-written", text=example)


def _no_statement(place: Place, word: str, line: str) -> WorldError:
    word = re.split("[=:]", word)[0] or word
    if word.lower() == "end":
        return place.error("end-without-map")
    if "\0" in line:
        return place.error("text-not-utf8")
    states = re.search(r"(?im)^ *+states\b(.*)", place.source.text)
    if "->" in line or (states and word in re.split("[ ,、:=]", states[1])):
        return place.error("line-shape", example=Finding("as-written", text=LINE_EXAMPLE))
    mend = suggestion(word, EXAMPLES)
    if not mend and re.match(r"[^\W\d]\w*+ *+[=: ] *+[-+−(.]*+[0-9]", line):
        mend = Finding("let-it", name=legible(word))
    has_floor = "." in word.strip("0123456789") and not re.search("[a-z]{3}|[0-9]", line)
    if (has_floor or len(word) == 1) and not states and not _SETTING.match(line):
        return place.error("row-outside-map")
    mend = mend or Finding("statement-choices", choices=list(EXAMPLES))
    return place.error("no-such-statement", word=word, hint=mend)
