"""--lang, and help and usage errors in that language."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from inspect import cleandoc
from itertools import pairwise, takewhile
from typing import Any

from mcframe._util.errors import Refusal
from mcframe.cli.streams import warn
from mcframe.messages import Message, languages, translatable, translated, words
from mcframe.messages.languages import ENGLISH, VARIABLE
from mcframe.messages.line_breaks import chinese_breaks

HELP = "The language: en or zh. By default, that of MCFRAME_LANG or the locale."

# typer words its errors in English as it raises them, so they are known by their shape.
USAGE_ERRORS = (
    translatable("No such option: {name} (Possible options: {names})"),
    translatable("No such option: {name}"),
    translatable("No such command {name}. Did you mean {names}?"),
    translatable("No such command {name}."),
    translatable("Missing command."),
    translatable("Missing argument {name}."),
    translatable("Missing option {name}."),
    translatable("Option {name} requires an argument."),
    translatable("Option {name} requires {n} arguments."),
    translatable("Option {name} does not take a value."),
    translatable("Got unexpected extra argument(s) ({names})"),
    translatable("Invalid value for {name}: {kind} {path} is not readable."),
    translatable(
        "Invalid value for {name}: Input should be a valid number, unable to parse string "
        "as a number"
    ),
    translatable("Invalid value for {name}: {cause}"),
)
TYPERS_WORDS = (
    "ARGUMENTS_PANEL_TITLE",
    "OPTIONS_PANEL_TITLE",
    "COMMANDS_PANEL_TITLE",
    "ERRORS_PANEL_TITLE",
    "DEFAULT_STRING",
    "REQUIRED_LONG_STRING",
    "ABORTED_TEXT",
    "RICH_HELP",
)
_composed: dict[str, Callable[[], str]] = {}


@contextmanager
def chosen(arguments: Sequence[str]) -> Iterator[None]:
    """Read ahead of the parser, which speaks too. The variable takes it to other processes."""
    before = os.environ.get(VARIABLE)
    spoken = _language([*takewhile(lambda word: word != "--", arguments)])
    if spoken:
        os.environ[VARIABLE] = spoken
    try:
        with _typer_translated():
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


@contextmanager
def usage_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if hasattr(error, "format_message") and languages.language() != ENGLISH:
            message = _reworded(error.format_message())
            error.format_message = lambda: message
        raise


def _reworded(message: str) -> str:
    for template in USAGE_ERRORS:
        pattern = re.sub(r"\\{(\w+)\\}", r"(?P<\1>.*?)", re.escape(template))
        if found := re.fullmatch(pattern, message, re.DOTALL):
            return words(template, **found.groupdict())
    return message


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


@contextmanager
def _typer_translated() -> Iterator[None]:
    if languages.language() == ENGLISH:
        yield
        return
    from typer import rich_utils

    usual = {name: text for name, text in vars(rich_utils).items() if name in TYPERS_WORDS}
    vars(rich_utils).update({name: translated(text) for name, text in usual.items()})
    # Our own "Error" is a distance from the exact value.
    rich_utils.ERRORS_PANEL_TITLE = words("Usage error")
    try:
        with chinese_breaks(True):
            yield
    finally:
        vars(rich_utils).update(usual)
