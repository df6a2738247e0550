"""--lang: which language a command speaks."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from inspect import cleandoc
from itertools import pairwise, takewhile
from typing import Any

from mcframe._util.errors import Refusal
from mcframe.cli.streams import warn
from mcframe.messages import Message, languages, translated
from mcframe.messages.languages import ENGLISH, VARIABLE

HELP = "The language: en or zh. By default, that of MCFRAME_LANG or the locale."

_composed: dict[str, Callable[[], str]] = {}


@contextmanager
def chosen(arguments: Sequence[str]) -> Iterator[None]:
    """Read ahead of the parser, which speaks too. The variable takes it to other processes."""
    before = os.environ.get(VARIABLE)
    spoken = _language([*takewhile(lambda word: word != "--", arguments)])
    if spoken:
        os.environ[VARIABLE] = spoken
    try:
        yield
    finally:
        os.environ.pop(VARIABLE, None)
        os.environ.update({} if before is None else {VARIABLE: before})


def check(name: str | None) -> None:
    if name is not None and not languages.named(name):
        raise Refusal("{origin} must be en or zh, not {name!r:.40}.", origin="--lang", name=name)


def composed(wording: Callable[[], str]) -> str:
    """Help of several parts, in English. Flags are declared before the language is known."""
    with languages.speaking(ENGLISH):
        english = cleandoc(wording())
    _composed[english] = wording
    return english


def help_text(english: str | None) -> Any:
    return english and (_composed[english]() if english in _composed else translated(english))


def _language(arguments: Sequence[str]) -> str | None:
    """None leaves it to the locale."""
    flags = [
        value if name == "--lang" else value.partition("=")[2]
        for name, value in pairwise(["", *arguments])
        if name == "--lang" or value.startswith("--lang=")
    ]
    asked = (languages.named(flags[-1]) if flags else None) or languages.asked()
    if not (asked or flags) and (name := os.environ.get(VARIABLE)):
        warn([Message("{origin} must be en or zh, not {name!r:.40}.", origin=VARIABLE, name=name)])
    if "--json" in arguments:
        return asked or ENGLISH
    if (asked or languages.language()) != ENGLISH and (encoding := _narrow_encoding()):
        with languages.speaking(ENGLISH):
            warn(
                [
                    Message(
                        "The output's encoding, {encoding}, has no Chinese, so this is in "
                        "English. For Chinese, set PYTHONIOENCODING=utf-8.",
                        encoding=encoding,
                    )
                ]
            )
        return ENGLISH
    return asked


def _narrow_encoding() -> str | None:
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return None if "中文".encode(encoding, "ignore") else encoding
