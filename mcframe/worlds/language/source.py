"""A text as people type it, and errors that point into it."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from mcframe._util.errors import Refusal, reason_of
from mcframe.messages import Finding, suggestion
from mcframe.worlds.language.file_kinds import binary_kind

MAX_BYTES = 32 * 2**20
EXCERPT = 36
MOST_CHOICES = 12

_INVISIBLE = re.compile("[\ufe00-\ufe0f\ufeff\u200b]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SPACES = dict.fromkeys([0x09, 0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000], 0x20)


class WorldError(Refusal):
    """A fault in a world or a policy file. A `caret` under its `line` goes above the mend."""

    def __init__(self, code: str, /, **values: Any) -> None:
        super().__init__(code, **values)
        if "caret" in values:
            self.finding = _Located(code, **values)
            self.args = (str(self.finding),)


class _Located(Finding):
    def __str__(self) -> str:
        cause, _, mend = super().__str__().partition("\n")
        return str(Finding("world-fault", cause=cause, mend=mend, **self.values))


class Source:
    """`text` is the tidy form of `typed`, character for character."""

    def __init__(self, typed: str, origin: str) -> None:
        _check_size(typed, origin)
        self.origin = origin
        visible = _INVISIBLE.sub("", typed).replace("\r\n", "\n").replace("\r", "\n")
        self.typed = unicodedata.normalize("NFC", visible) + "\n"
        self.text = self.typed.translate(_FULL_WIDTH | _SPACES)


@dataclass(frozen=True)
class Place:
    """A place in a text, and the `word` that stands there."""

    source: Source
    offset: int
    word: str = ""

    def at(self, characters: int, word: str = "") -> "Place":
        return Place(self.source, self.offset + characters, word)

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.offset) + 1

    def __str__(self) -> str:
        column = self.offset - self.source.text.rfind("\n", 0, self.offset)
        return f"{self.source.origin}:{self.line}:{column}"

    def error(self, code: str, /, **values: Any) -> WorldError:
        """The template's first line is the cause, and the rest is the mend."""
        start = self.source.text.rfind("\n", 0, self.offset) + 1
        before = self.source.typed[start : self.offset]
        after = self.source.typed[self.offset :].partition("\n")[0]
        before = "…" + before[-EXCERPT:] if len(before) > EXCERPT else before
        after = after[:EXCERPT] + "…" if len(after) > EXCERPT else after
        line = "".join(c if c.isprintable() or c == "\u3000" else " " for c in before + after)
        caret = " " * cell_len(line[: len(before)]) + "^"
        values = {key: legible(v) if isinstance(v, str) else v for key, v in values.items()}
        return WorldError(code, place=str(self), line=line, caret=caret, **values)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            stored = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise Refusal("text-unreadable", origin=str(path), reason=reason_of(error)) from None
    if kind := binary_kind(stored):
        code = "text-is-ours" if kind.code in ("file-saved-run", "file-study") else "text-is-binary"
        raise WorldError(code, origin=str(path), kind=kind)
    _check_size(stored, str(path))
    try:
        return stored.decode("utf-8")
    except UnicodeDecodeError as error:
        before = Source(stored[: error.start].decode("utf-8"), str(path)).text
        place = Place(Source(stored.decode("utf-8", "replace"), str(path)), len(before) - 1)
        raise place.error("text-not-utf8") from None


def hint(word: str, choices: Collection[str]) -> Finding:
    listed = [legible(choice) for choice in islice(choices, MOST_CHOICES)]
    more = ["…"] if len(choices) > MOST_CHOICES else []
    return suggestion(word, choices) or Finding("world-choices", choices=listed + more)


def legible(text: str) -> str:
    """A user's word for a message: short, and with anything invisible spelled out."""
    spelled = "".join(c if c.isprintable() else f"U+{ord(c):04X}" for c in text[:EXCERPT])
    return spelled + "…" if len(text) > EXCERPT else spelled


def _check_size(text: str | bytes, origin: str) -> None:
    if len(text) > MAX_BYTES:
        raise WorldError("text-too-large", origin=origin, most=MAX_BYTES // 2**20)
