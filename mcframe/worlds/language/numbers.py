"""Numbers as a world writes them: plainly, by a parameter's name, or as arithmetic."""

import math
import operator
import re
from collections.abc import Mapping
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter

from lark import Token

from mcframe.messages import Message, suggestion
from mcframe.worlds.language.source import Place, Source, WorldError, legible
from mcframe.worlds.language.syntax import Node, place_of
from mcframe.worlds.process import MAX_REWARD

MAX_DIGITS = 100
# Arithmetic is exact, so that 1 - 0.9 - 0.1 is a probability, until fractions grow this long.
EXACT_BITS = 2000
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_SIGNS = str.maketrans("−×÷", "-*/")


def number(place: Place) -> float:
    text = place.word
    if len(text) > MAX_DIGITS:
        raise place.error(
            "this number has {length:,} characters\nUse at most {most}.",
            length=len(text),
            most=MAX_DIGITS,
        )
    above, slash, below = text.replace("−", "-").partition("/")
    if slash and float(below) == 0:
        raise place.error("`{text}` divides by zero\nWrite a finite number.", text=text)
    value = float(above) / float(below) if slash else float(above)
    if not abs(value) <= MAX_REWARD or (slash and math.isinf(float(below))):
        raise place.error(
            "`{text}` is too large\nKeep numbers within ±{most:g}, so that no sum of returns "
            "overflows.",
            text=text,
            most=MAX_REWARD,
        )
    return value


def strength(place: Place) -> int:
    is_number = re.fullmatch(r"\+?[0-9]+(\.[0-9]*|/[0-9]+)?([eE]\+?[0-9]+)?", place.word)
    if not (is_number and number(place).is_integer()):
        raise place.error(
            "`{text}` can't be a strength\nWrite a whole number, 0 or more.", text=place.word
        )
    return int(number(place))


class Parameters:
    """A world's `let`s, each with where it is named and its formula. They may come in any order."""

    def __init__(self) -> None:
        self.lets: dict[str, tuple[Place, Node]] = {}
        self.used: set[str] = set()
        self._values: dict[str, Fraction] = {}

    def work_out(self) -> Mapping[str, float]:
        uses = {name: _names(formula) for name, (_, formula) in self.lets.items()}
        try:
            order = list(TopologicalSorter(uses).static_order())
        except CycleError as error:
            name = error.args[1][0]
            raise self.lets[name][0].error(
                "`{name}` is worked out from itself\nGive it a number, or a formula of other "
                "parameters that don't use it.",
                name=name,
            ) from None
        for name in filter(self.lets.__contains__, order):
            place, formula = self.lets[name]
            self._values[name] = self._exact(formula, place.source)
        self.used.clear()
        return {name: float(self._values[name]) for name in self.lets}

    def unused(self) -> list[str]:
        """Those that no statement depends on, once all statements have been read."""
        needed, waiting = set(self.used), list(self.used)
        while waiting:
            fresh = {*_names(self.lets[waiting.pop()][1])} - needed
            needed |= fresh
            waiting += fresh
        return [name for name in self.lets if name not in needed]

    def value(self, formula: Node, source: Source) -> float:
        first = formula.children[0]
        if isinstance(first, Token) and first.type == "NUMBER":
            return number(place_of(first, source))
        return float(self._exact(formula, source))

    def _exact(self, formula: Node, source: Source) -> Fraction:
        # From the leaves up, with no recursion for deep brackets to exhaust.
        values: dict[int, Fraction] = {}
        for node in formula.iter_subtrees():
            first, *rest = node.children
            if not isinstance(first, Token):
                value = values[id(first)]
                for sign, operand in zip(rest[::2], rest[1::2], strict=True):
                    value = _apply(value, place_of(sign, source), values[id(operand)])
            elif rest:
                value = -values[id(rest[0])] if first in ("-", "−") else values[id(rest[0])]
            elif first.type == "PARAMETER":
                value = self._named(place_of(first, source))
            else:
                is_zero = number(place_of(first, source)) == 0
                value = Fraction(0 if is_zero else first.translate(_SIGNS))
            values[id(node)] = value
        return values[id(formula)]

    def _named(self, name: Place) -> Fraction:
        if name.word not in self._values:
            raise self._unknown(name)
        self.used.add(name.word)
        return self._values[name.word]

    def _unknown(self, name: Place) -> WorldError:
        if name.word.lower() in ("nan", "inf", "infinity"):
            return name.error(
                "`{word}` isn't a finite number\nWrite one in digits, such as -100.", word=name.word
            )
        mend = suggestion(name.word, self.lets) or Message(
            "To make it a parameter, write: let {name} = 0.5", name=legible(name.word)
        )
        return name.error(
            "expected a number but found `{word}`, which is no parameter\n{hint}",
            word=name.word,
            hint=mend,
        )


def _names(formula: Node) -> list[str]:
    firsts = (node.children[0] for node in formula.iter_subtrees())
    return [str(first) for first in firsts if getattr(first, "type", None) == "PARAMETER"]


def _apply(left: Fraction, sign: Place, right: Fraction) -> Fraction:
    try:
        value: Fraction = OPERATIONS[sign.word.translate(_SIGNS)](left, right)
    except ZeroDivisionError:
        raise sign.error(
            "this divides by zero\nChange the formula, or the parameters in it."
        ) from None
    if abs(value) > MAX_REWARD:
        raise sign.error(
            "this gives too large a number\nKeep numbers within ±{most:g}, so that no sum of "
            "returns overflows.",
            most=MAX_REWARD,
        )
    return Fraction(float(value)) if value.denominator.bit_length() > EXACT_BITS else value
