"""Gives each statement its meaning, and refuses one that makes no sense by itself."""

import math
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from lark import Token

from mcframe.messages import Message, suggestion, translatable
from mcframe.worlds.grid import CHINESE, MOVES
from mcframe.worlds.language import syntax
from mcframe.worlds.language.source import Place, Source, hint, legible
from mcframe.worlds.language.spec import Outcome, Reward, Spec, Tile
from mcframe.worlds.language.syntax import EXAMPLES, PROPERTIES, Node, place_of
from mcframe.worlds.model.model import PROBABILITY_SLACK

SLIPS = ("left", "right", "back", "stay")
WINDS = ("up", "down", "left", "right")
ENTRIES = tuple(move for move in MOVES if move != "stay")
# The words that each kind of name could be taken for.
NO_STATE = {*EXAMPLES, "end", "reward", "or"}
NO_PARAMETER = {*NO_STATE, *PROPERTIES, "plus"}


def keys(statement: Node, source: Source) -> list[str]:
    """What a statement sets: the statement itself and then, for a tile, its properties."""
    first, *rest = statement.children
    if statement.data == "let":
        return [place_of(rest[0], source).word]
    if statement.data == "line":
        return [f"{place_of(first, source).word} {place_of(rest[0], source).word} ->"]
    key = first.type.lower()
    if key == "wall":
        leaves = ((node.children for node in cell.iter_subtrees()) for cell in rest)
        cells = (" ".join(t for ts in cell for t in ts if isinstance(t, Token)) for cell in leaves)
        return [" ".join([key, *sorted(cells)])]
    if key in ("tile", "from"):
        key += " " + place_of(rest[0], source).word
    properties = rest[1:] if first.type == "TILE" else []
    return [key, *(found.children[0].type.lower() for found in properties)]


class Reader:
    """Applies a source's statements to a Spec. A `change` adds to a tile; a file replaces it.

    Making one declares its parameters. `read` does the rest, once all of those are worked out.
    """

    def __init__(self, source: Source, spec: Spec, is_change: bool) -> None:
        self.source, self.spec, self.is_change = source, spec, is_change
        self.statements: list[Node] = []
        name = syntax.assigned(source) if is_change else None
        if name and name.word.lower() not in EXAMPLES:
            self._set(name)
            return
        self.statements = syntax.parse(source).children
        if is_change and len(self.statements) != 1:
            raise Place(source, 0).error(
                "--set takes one statement\nGive each its own, as in --set 'tile X reward -1'."
            )
        # A wall may well be listed from both of its sides.
        single = (tree for tree in self.statements if tree.data != "wall")
        _refuse_twins(self._at(tree).at(0, keys(tree, source)[0]) for tree in single)
        for tree in self.statements:
            spec.first.setdefault(tree.children[0].type.lower(), self._at(tree))
            if tree.data == "let":
                name = self._name(tree.children[1], NO_PARAMETER)
                spec.parameters.lets[name.word] = name, tree.children[2]

    def read(self) -> None:
        for statement in self.statements:
            if statement.data != "let":
                getattr(self, f"_{statement.data}")(*statement.children)

    def _set(self, name: Place) -> None:
        lets = self.spec.parameters.lets
        if name.word not in lets:
            mend = suggestion(name.word, lets) or suggestion(name.word, EXAMPLES)
            mend = mend or (
                hint(name.word, lets)
                if lets
                else Message("It has none: a world names each with `let`.")
            )
            raise name.error(
                "this world has no parameter `{name}`\n{hint}", name=name.word, hint=mend
            )
        lets[name.word] = name, syntax.parse(self.source, "setting").children[1]

    def _gamma(self, _: Token, value: Node) -> None:
        self.spec.gamma = self._share(
            value, translatable("gamma must be from 0 to 1, not {value:.12g}\n{hint}")
        )

    def _actions(self, _: Token, *words: Token) -> None:
        self.spec.actions = self._choices(
            words, MOVES, translatable("`{word}` is no action\n{hint}")
        )

    def _step(self, _: Token, reward: Node) -> None:
        self.spec.step = self._reward(reward)

    def _boundary(self, _: Token, reward: Node, plus: Token | None, __: Token | None) -> None:
        self.spec.boundary, self.spec.boundary_plus_tile = self._reward(reward), plus is not None

    def _tile(self, _: Token, character: Token, *properties: Node) -> None:
        place = self._at(character)
        keywords = [self._at(found).at(0, self._at(found).word.lower()) for found in properties]
        _refuse_twins(keywords)
        before = self.spec.tiles.get(place.word, Tile())
        tile = self.spec.tiles[place.word] = before if self.is_change else Tile()
        tile.place = place
        for found in properties:
            self._property(tile, *found.children)
        for dropped in before.properties.keys() - tile.properties.keys():
            lost = Message(
                "{place}: declared anew, `{symbol}` is no longer a `{name}` tile.",
                place=str(place),
                symbol=legible(place.word),
                name=dropped,
            )
            self.spec.warnings.append(lost)

    def _property(self, tile: Tile, keyword: Token, *values: Any) -> None:
        name = keyword.type.lower()
        tile.properties.pop(name, None)
        tile.properties[name] = self._at(keyword)
        match name:
            case "reward":
                tile.reward = self._reward(*values)
            case "to":
                tile.to = self._at(*values)
            case "slip":
                tile.slip = self._slips(keyword, values)
            case "only":
                tile.only = self._choices(
                    values,
                    ENTRIES,
                    translatable("`{word}` is no direction to enter a tile by\n{hint}"),
                )
            case "gives" | "needs":
                setattr(tile, name, self._name(values[0], PROPERTIES))

    def _jump(
        self, _: Token, origin: Token, __: Token, to: Token, ___: Token, reward: Node | None
    ) -> None:
        place, paid = self._at(origin), None if reward is None else self._reward(reward)
        self.spec.jumps[place.word] = Tile(place, reward=paid, to=self._at(to))

    def _slip(self, keyword: Token, *items: Any) -> None:
        self.spec.slip = self._slips(keyword, items)

    def _wind(self, _: Token, word: Token, *strengths: Any) -> None:
        [self.spec.wind] = self._choices(
            [word], WINDS, translatable("`{word}` is no direction of wind\n{hint}")
        )
        self.spec.strengths = self._at(strengths[0])
        self.spec.worked_out_strengths = [
            self._whole(
                value,
                translatable("`{text}` can't be a strength\nWrite a whole number, 0 or more."),
                least=0,
            )
            for value in strengths
            if not isinstance(value, Token)
        ]

    def _gust(self, _: Token, value: Node) -> None:
        self.spec.gust = self._share(
            value,
            translatable(
                "gust, the chance of both a stronger and a weaker wind, must be from 0 to 0.5, "
                "not {value:.12g}\n{hint}"
            ),
            most=0.5,
        )

    def _wall(self, _: Token, *cells: Node) -> None:
        ends = {}
        for cell in cells:
            row, column = (
                self._whole(
                    part,
                    translatable(
                        "`{text}` can't be a row or a column\nWrite a whole number: they count "
                        "from 1, from the top left."
                    ),
                    1,
                )
                for part in cell.children[1:]
            )
            ends[row - 1, column - 1] = self._at(cell)
        if math.dist(min(ends), max(ends)) != 1:
            raise self._at(cells[1]).error(
                "these two cells don't share a side\nA thin wall stands between neighbours, as "
                "in: wall (1,2) (1,3)"
            )
        self.spec.thin_walls[min(ends), max(ends)] = ends[max(ends)]

    def _map(self, keyword: Token, rows: Token) -> None:
        self.spec.map, self.spec.rows = self._at(keyword), self._at(rows)

    def _names(self, keyword: Token, *words: Token) -> None:
        names = [self._name(word, NO_STATE) for word in words]
        _refuse_twins(names)
        self.spec.names[keyword.type.lower()] = names

    def _line(self, state: Token, action: Token, *outcomes: Node) -> None:
        targets, values, _, rewards = zip(*(found.children for found in outcomes), strict=True)
        chances = [1.0]
        if len(outcomes) > 1 or values[0]:
            if None in values:
                raise self._at(targets[values.index(None)]).error(
                    "this outcome has no probability, and the line has several\nWrite one after "
                    "each next state, as in: low 0.6, high 0.4"
                )
            chances = self._distribution(
                values,
                values[0],
                translatable(
                    "this line's probabilities sum to {total:.10g}\nMake them sum to 1. A third "
                    "is written 1/3, and a reward comes after the word `reward`."
                ),
            )
        origin = self._name(state, NO_STATE)
        self.spec.lines[origin.word, self._at(action).word] = (
            origin,
            [
                Outcome(self._name(target, NO_STATE), chance, reward and self._reward(reward))
                for target, chance, reward in zip(targets, chances, rewards, strict=True)
            ],
        )

    def _slips(self, keyword: Token, items: Sequence[Any]) -> dict[str, float]:
        ways = self._choices(items[::2], SLIPS, translatable("`{word}` is no way to slip\n{hint}"))
        chances = [
            self._share(
                value, translatable("a probability must be from 0 to 1, not {value:.12g}\n{hint}")
            )
            for value in items[1::2]
        ]
        if (total := math.fsum(chances)) > 1 + PROBABILITY_SLACK:
            raise self._at(keyword).error(
                "the slip probabilities sum to {total:.10g}\nKeep their sum at 1 or less.",
                total=total,
            )
        return {way: p / max(total, 1) for way, p in zip(ways, chances, strict=True)}

    def _reward(self, reward: Node) -> Reward:
        pairs = [amount.children for amount in reward.children]
        amounts = [self._value(amount) for amount, _ in pairs]
        bare = [amount for amount, chance in pairs if chance is None]
        if len(bare) == len(pairs):
            return tuple((amount, 1 / len(amounts)) for amount in amounts)
        if bare:
            raise self._at(bare[0]).error(
                "this amount has no probability, and others have\nGive one to each, as in 10 @ "
                "0.1 or 0 @ 0.9, or to none."
            )
        chances = self._distribution(
            [chance for _, chance in pairs],
            reward,
            translatable(
                "this reward's probabilities sum to {total:.10g}\nMake them sum to 1. A third is "
                "written 1/3."
            ),
        )
        return tuple((a, p) for a, p in zip(amounts, chances, strict=True) if p)

    def _distribution(self, values: Iterable[Node], whole: Node, code: str) -> list[float]:
        chances = [
            self._share(
                value, translatable("a probability must be from 0 to 1, not {value:.12g}\n{hint}")
            )
            for value in values
        ]
        if abs((total := math.fsum(chances)) - 1) > PROBABILITY_SLACK:
            raise self._at(whole).error(code, total=total)
        return [chance / total for chance in chances]

    def _share(self, formula: Node, code: str, most: float = 1.0) -> float:
        if 0 <= (value := self._value(formula)) <= most:
            return value
        mend = Message("Write a number in that range.")
        if 2 < value <= 100 * most:
            mend = Message("For {n:g}%, write {share:g}.", n=value, share=value / 100)
        raise self._at(formula).error(code, value=value, hint=mend)

    def _whole(self, formula: Node, code: str, least: int) -> int:
        if not ((value := self._value(formula)).is_integer() and value >= least):
            raise self._at(formula).error(code, text=f"{value:.12g}")
        return int(value)

    def _value(self, formula: Node) -> float:
        return self.spec.parameters.value(formula, self.source)

    def _choices(
        self, words: Iterable[Token], known: Collection[str], code: str
    ) -> tuple[str, ...]:
        chosen = []
        for word in map(self._at, words):
            name = CHINESE.get(word.word, word.word.lower())
            if name not in known:
                is_run = len(name) > 1 and CHINESE.keys() >= set(name)
                mend = (
                    Message("Put a space between directions, as in: 上 右 下 左")
                    if is_run
                    else hint(name, known)
                )
                raise word.error(code, word=word.word.lower(), hint=mend)
            chosen.append(word.at(0, name))
        _refuse_twins(chosen)
        return tuple(choice.word for choice in chosen)

    def _name(self, token: Token, keywords: Collection[str]) -> Place:
        name = self._at(token)
        if name.word.lower() in keywords:
            raise name.error(
                "`{name}` is a keyword of the language, so it can't be a name\nWrite a name that "
                "isn't one, such as `{name}_1`.",
                name=name.word,
            )
        return name

    def _at(self, part: Node | Token) -> Place:
        return place_of(part, self.source)


def _refuse_twins(names: Iterable[Place]) -> None:
    first: dict[str, Place] = {}
    for name in names:
        if first.setdefault(name.word, name) is not name:
            raise name.error(
                "`{name}` is given twice, first on line {first}\nKeep one, with all that you mean "
                "in it.",
                name=name.word,
                first=first[name.word].line,
            )
