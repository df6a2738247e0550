"""Every text that users see is an English template, written where it is used.

`words` fills one in now, and a `Message` when it is shown. Both follow `str.format`, with:

    {n:step|steps}   a count and its noun
    {hint:?}         a space and the value, or nothing if it is None
    {names}          a list, joined with commas; `{names:and}` joins it with "and"

A template is also the key to its translation, which `python -m tests.translations` collects.
"""

import difflib
import re
import string
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mcframe.messages.languages import translatable as translatable
from mcframe.messages.languages import translated as translated
from mcframe.messages.line_breaks import CLOSING, HAN, OPENING

# Stands for a space beside a field, until it is known whether Chinese is on both sides of it.
_GAP = "\ufdd0"
_NEEDLESS = f"(?<=[{HAN}]){_GAP}(?=[{HAN}])|(?<=[{CLOSING}]){_GAP}|{_GAP}(?=[{OPENING}{CLOSING}])"
_JOINTS = {"": translatable(", "), "and": translatable(" and "), "or": translatable(" or ")}


@dataclass(init=False)
class Message:
    """Its values are numbers, texts, None, other messages and lists of these. `str` words it."""

    template: str
    values: dict[str, Any]

    def __init__(self, template: str, /, **values: Any) -> None:
        self.template, self.values = template, values

    def __str__(self) -> str:
        return words(self.template, **self.values)


@dataclass(init=False)
class Finding(Message):
    """A verdict or a note. Programs read its `code`, so a code never changes its meaning."""

    code: str

    def __init__(self, code: str, template: str, /, **values: Any) -> None:
        super().__init__(template, **values)
        self.code = code


def words(template: str, /, **values: Any) -> str:
    """The template in the reader's language, filled in as by `str.format`."""
    if (translation := translated(template)) != template:
        # A plugin's translation may have other fields than its template.
        with suppress(LookupError, ValueError, AttributeError):
            gapped = translation.replace(" {", _GAP + "{").replace("} ", "}" + _GAP)
            return _closed(_Wording(_GAP).vformat(gapped, (), values))
    return _Wording(" ").vformat(template, (), values)


def sentences(parts: Iterable[object]) -> str:
    """One after another. Chinese has no space after a full stop."""
    return "".join(t if t.endswith("。") else f"{t} " for t in map(str, parts)).removesuffix(" ")


def suggestion(word: str, choices: Iterable[str]) -> Message | None:
    close = difflib.get_close_matches(word[:40].lower(), list(choices), n=1)
    return Message("Did you mean `{name}`?", name=close[0]) if close else None


def _closed(text: str) -> str:
    return re.sub(_NEEDLESS, "", text).replace(_GAP, " ")


@dataclass
class _Wording(string.Formatter):
    space: str

    def get_field(self, field_name: str, args: Any, kwargs: Any) -> tuple[Any, str]:
        """A stored template must not reach into the attributes of its values."""
        return kwargs[field_name], field_name

    def format_field(self, value: Any, spec: str) -> str:
        if "|" in spec:
            one, many = spec.split("|")
            return f"{value:,} {one if value == 1 else many}"
        if spec == "?":
            return "" if value is None else f"{self.space}{value}"
        if isinstance(value, list | tuple):
            return translated(_JOINTS[spec]).replace(" ", self.space).join(map(str, value))
        return format(str(value) if isinstance(value, Message) else value, spec)
