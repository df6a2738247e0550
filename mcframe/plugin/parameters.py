"""`--set 'NAME = VALUE'` for a world with no text: a source's options, a function's keywords."""

import ast
import inspect
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.messages import Message, suggestion, translated
from mcframe.plugin import Option
from mcframe.worlds.language import numbers, syntax
from mcframe.worlds.language.source import Place, Source, WorldError, legible
from mcframe.worlds.model.from_step.labelling import short_repr

GAMMA = Option("gamma", None, "The discount, in place of the world's.", type=float, low=0, high=1)
TYPES = {kind.__name__: kind for kind in (bool, int, float, str)}
_SETTING = re.compile(r"\s*+(?:let +)?([^\W\d][\w-]*+) *+[=:] *+|\s*+(gamma) ++", re.IGNORECASE)
_UNREADABLE = ValueError, SyntaxError, TypeError, MemoryError, RecursionError


class Parameters:
    """`values` grows as options and keywords take what was set, or else their defaults."""

    def __init__(self, world: str, changes: Sequence[str], options: Sequence[Option]) -> None:
        self.world, self.options = world, {option.name: option for option in options}
        self.values: dict[str, Any] = {}
        self.given: dict[str, tuple[Place, Place]] = {}
        self.statements: list[Place] = []
        for source in (Source(change, "--set") for change in changes):
            if found := _SETTING.match(source.text):
                name = Place(source, found.start(found.lastindex or 1), found[1] or GAMMA.name)
                value = Place(source, found.end(), source.typed[found.end() :].strip())
                self.given[name.word] = name, value
            else:
                self.statements.append(Place(source, 0))

    def of_options(self, are_all: bool) -> dict[str, Any]:
        for name, option in self.options.items():
            self.values[name] = self._value(name, option) if name in self.given else option.default
        if are_all:
            self.check_all_taken()
        return dict(self.values)

    def call(self, function: Callable[..., Any]) -> Any:
        keywords = inspect.signature(function).parameters.values()
        named = {k.name: k for k in keywords if k.kind in (k.POSITIONAL_OR_KEYWORD, k.KEYWORD_ONLY)}
        passed = {
            name: self._value(name, self.options.get(name) or _typed(keyword), keyword.default)
            for name, keyword in named.items()
            if name in self.given
        }
        if any(keyword.kind == keyword.VAR_KEYWORD for keyword in keywords):
            others = [name for name in self.given if name not in (*named, GAMMA.name)]
            passed |= {name: self._value(name, self.options.get(name)) for name in others}
        self.values |= {name: keyword.default for name, keyword in named.items()} | passed
        self.check_all_taken()
        for name in named:
            if self.values[name] is inspect.Parameter.empty:
                raise Refusal(
                    "{world} has no default for `{name}`. Give it with --set '{name} = VALUE'.",
                    world=self.world,
                    name=name,
                )
        return function(**passed)

    def check_all_taken(self) -> None:
        known = [*dict.fromkeys([*self.values, GAMMA.name])]
        hint = (
            Message("Its parameters are: {names}.", names=known)
            if self.values
            else Message("All that can be set here is `gamma`.")
        )
        for place in self.statements:
            raise place.error(
                "a statement changes a world's text, and {name} has none\nWrite NAME = VALUE. "
                "{hint}",
                name=self.world,
                hint=hint,
            )
        for name, (place, _) in self.given.items():
            if name not in known:
                guess = suggestion(name, known)
                raise place.error(
                    "this world has no parameter `{name}`\n{hint}", name=name, hint=guess or hint
                )
        # A faulty discount, too, is refused before the world is built.
        self.gamma(1)

    def gamma(self, default: float) -> float:
        """`gamma = …` sets the discount, if nothing else has that name."""
        is_set = GAMMA.name in self.given.keys() - self.values.keys()
        return float(self._value(GAMMA.name, GAMMA)) if is_set else default

    def plain(self) -> dict[str, Any]:
        """As JSON can hold them."""
        return {name: _plain(value) for name, value in self.values.items()}

    def _value(self, name: str, option: Option | None, default: object = None) -> Any:
        """With no option, it is whatever it is written as."""
        _, place = self.given[name]
        if not place.word:
            raise place.error("`{name}` needs a value\nWrite one after the `=`.", name=name)
        value = _read(place, option.type if option else None)
        if option is None:
            return value
        try:
            value = option.checked(value)
        except Refusal as error:
            text = Message("{text}", text=translated(option.help))
            mend = (
                text
                if option.help
                else Message(
                    "That is the type of its keyword in {world}, by the annotation or else by the "
                    "default.",
                    world=legible(self.world),
                )
            )
            wanted = error.message.values["wanted"]
            raise place.error(
                "`{name}` must be {wanted}, not {found}\n{help}",
                name=name,
                wanted=wanted,
                found=place.word,
                help=mend,
            ) from None
        # A keyword such as `goal=100` may count something, or may just as well be 0.5.
        is_whole = type(default) is int and option.type is float and value.is_integer()
        return int(value) if is_whole else value


def _typed(keyword: inspect.Parameter) -> Option | None:
    """Its type, by its annotation or else by its default."""
    if keyword.annotation is keyword.empty:
        kind = type(keyword.default).__name__.replace("int", "float")
    else:
        kind = getattr(keyword.annotation, "__name__", str(keyword.annotation))
    return replace(GAMMA, help="", type=TYPES[kind], low=None, high=None) if kind in TYPES else None


def _read(place: Place, kind: type | None) -> object:
    typed, tidy = place.word, place.source.text[place.offset :].strip()
    if kind is str:
        return typed[1:-1] if re.fullmatch("(?s)['\"‘“].*['\"’”]", typed) else typed
    if tidy.lower() in ("true", "false"):
        return tidy.lower() == "true"
    # Python would read 0,9 as a pair.
    if kind is None or "," not in tidy:
        with suppress(*_UNREADABLE):
            return ast.literal_eval(tidy)
    with suppress(WorldError):
        formula = Source(f"x = {tidy}", "--set")
        return numbers.Parameters().value(syntax.parse(formula, "setting").children[1], formula)
    return typed


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    is_number = type(value) in (int, float) and -math.inf < value < math.inf
    if is_number or value is None or type(value) in (bool, str):
        return value
    return getattr(value, "__name__", None) or short_repr(value)
