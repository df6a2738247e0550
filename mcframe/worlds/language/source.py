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
from mcframe.messages import Message, suggestion, translatable
from mcframe.worlds.language.file_kinds import OURS, binary_kind

MAX_BYTES = 32 * 2**20
EXCERPT = 36
MOST_CHOICES = 12

_INVISIBLE = re.compile("[\ufe00-\ufe0f\ufeff\u200b]")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SPACES = dict.fromkeys([0x09, 0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000], 0x20)


class WorldError(Refusal):
    """A fault in a world or a policy file. A `caret` under its `line` goes above the mend."""

    def __init__(self, template: str, /, **values: Any) -> None:
        super().__init__(template, **values)
        if "caret" in values:
            self.message = _Located(template, **values)
            self.args = (str(self.message),)


class _Located(Message):
    def __str__(self) -> str:
        cause, _, mend = super().__str__().partition("\n")
        return str(
            Message(
                "{place}: {cause}\n    {line}\n    {caret}\n{mend}",
                cause=cause,
                mend=mend,
                **self.values,
            )
        )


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

    def error(self, template: str, /, **values: Any) -> WorldError:
        """The template's first line is the cause, and the rest is the mend."""
        start = self.source.text.rfind("\n", 0, self.offset) + 1
        before = self.source.typed[start : self.offset]
        after = self.source.typed[self.offset :].partition("\n")[0]
        before = "…" + before[-EXCERPT:] if len(before) > EXCERPT else before
        after = after[:EXCERPT] + "…" if len(after) > EXCERPT else after
        line = "".join(c if c.isprintable() or c == "\u3000" else " " for c in before + after)
        caret = " " * cell_len(line[: len(before)]) + "^"
        values = {key: legible(v) if isinstance(v, str) else v for key, v in values.items()}
        return WorldError(template, place=str(self), line=line, caret=caret, **values)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            stored = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise Refusal(
            "Can't read {origin}: {reason}.", origin=str(path), reason=reason_of(error)
        ) from None
    if kind := binary_kind(stored):
        template = (
            translatable(
                "{origin} is {kind}, and a text file is needed here. `mcframe show {origin}` "
                "shows what it holds."
            )
            if kind.template in OURS
            else translatable(
                "{origin} is {kind}. A world or a policy file is plain text: name such a file, or "
                "write one in a text editor."
            )
        )
        raise WorldError(template, origin=str(path), kind=kind)
    _check_size(stored, str(path))
    try:
        return stored.decode("utf-8")
    except UnicodeDecodeError as error:
        raise WorldError(
            "{origin} isn't UTF-8 text (see line {line:,}). Save it again as UTF-8.",
            origin=str(path),
            line=stored.count(b"\n", 0, error.start) + 1,
        ) from None


def hint(word: str, choices: Collection[str]) -> Message:
    listed = [legible(choice) for choice in islice(choices, MOST_CHOICES)]
    more = ["…"] if len(choices) > MOST_CHOICES else []
    return suggestion(word, choices) or Message("Choose from: {choices}.", choices=listed + more)


def legible(text: str) -> str:
    """A user's word for a message: short, and with anything invisible spelled out."""
    spelled = "".join(c if c.isprintable() else f"U+{ord(c):04X}" for c in text[:EXCERPT])
    return spelled + "…" if len(text) > EXCERPT else spelled


def _check_size(text: str | bytes, origin: str) -> None:
    if len(text) > MAX_BYTES:
        raise WorldError(
            "{origin} is larger than the limit of {most} MiB.",
            origin=origin,
            most=MAX_BYTES // 2**20,
        )
