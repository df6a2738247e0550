"""Reads a file in Cassandra's format into its settings and its `T:` and `R:` entries."""

import difflib
import re
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from lark import Lark, Token, UnexpectedInput

from mcframe.plugin import Floats, InputError, Ints, UserFile, words

MOST = {"states": 1_000_000, "actions": 10_000}
MOST_COLONS = 1_500_000
LARGEST = 1e50
ALL = -1
# One of the grammar's LINES: the table, the action, two states and a number.
LINE = re.compile(
    r"([TR])" + r" *+: *+([^ :]++)" * 3 + r" *+(?:: *+\* *+)?+([^\s#]++)(?:\s++|#.*+)*+"
)


class Entry(NamedTuple):
    """None stands for all. `values` is a number, a row, a matrix, or a word such as `uniform`."""

    offset: int
    action: int | None
    state: int | None
    next_state: int | None
    values: Any


class Lines(NamedTuple):
    """Entries that each set one number, as columns, with ALL for `*`.

    `token` is their text, among other lines, and `numbers` says which lines of it they are.
    """

    token: Token
    numbers: Ints
    action: Ints
    state: Ints
    next_state: Ints
    values: Floats

    def offset(self, which: int) -> int:
        return _word(self.token, int(self.numbers[which]), 0).start_pos or 0

    def offset_of(self, action: int, state: int) -> int:
        """Where the last of them for this pair stands."""
        is_for = np.isin(self.action, (action, ALL)) & np.isin(self.state, (state, ALL))
        return self.offset(int(np.flatnonzero(is_for)[-1]))


@cache
def _grammar() -> Lark:
    return Lark.open("cassandra.lark", rel_to=__file__, parser="lalr")


class Contents:
    def __init__(self, file: UserFile) -> None:
        self.file = file
        self.settings: dict[str, list[Token]] = {}
        trees = self._parse()
        for keyword, *rest in (tree.children for tree in trees if tree.data == "setting"):
            if (name := keyword.split()[0].lower()) in self.settings:
                raise self.error(keyword, words("`{name}` is given twice", name=name), name)
            self.settings[name] = [keyword, *rest]
        for name in ("discount", "states", "actions"):
            if name not in self.settings:
                raise file.error(0, words("`{name}:` is missing", name=name), _how_to_write(name))
        self.labels = {kind: self._labels(kind) for kind in MOST}
        self.numbers = {k: {str(x): n for n, x in enumerate(v)} for k, v in self.labels.items()}
        self.n_states, self.n_actions = (len(self.labels[kind]) for kind in MOST)
        [self.gamma] = self._numbers(self.settings["discount"][1], 1, "discount").tolist()
        self.sign, self.start = self._sign(), self._start()
        self.entries: dict[str, list[Entry | Lines]] = {"t": [], "r": []}
        for tree in trees:
            first, *rest = tree.children
            if tree.data == "entry":
                self.entries[first.lower()].append(self._entry(first, rest[:-1], rest[-1]))
            elif tree.data == "lines":
                self._add_lines(first)

    def error(self, token: Token, cause: str, keyword: str) -> InputError:
        return self.file.error(token.start_pos or 0, cause, _how_to_write(keyword))

    def _parse(self) -> list[Any]:
        file, text = self.file, self.file.text
        if found := re.search(r"(?m)^ *+(observations|O) *+:", text):
            mend = words(
                "Only MDPs are read. For the MDP beneath it, drop `observations:` and each `O:`."
            )
            raise file.error(
                found.start(1), words("this is a POMDP, since it has observations"), mend
            )
        if text.count(":") > MOST_COLONS:
            raise InputError(
                words(
                    "{path} has too many entries: over {most_colons:,} colons.",
                    path=file.path,
                    most_colons=MOST_COLONS,
                )
            )
        try:
            return _grammar().parse(text).children
        except UnexpectedInput as error:
            is_end = getattr(getattr(error, "token", None), "type", "") == "$END"
            offset = len(text) if is_end else error.pos_in_stream or 0
        word = text[offset : offset + 40].split()[:1]
        line = text[: offset + 1].rstrip().rpartition("\n")[2]
        mend = words("A line begins with discount:, values:, states:, actions:, start:, T: or R:.")
        if example := _how_to_write(re.split(r"\W", line.strip().lower())[0]):
            mend = example
        if word and re.match(r"[-+]?\d*,\d", word[0]):
            mend = words("Write a decimal point, and put spaces between numbers.")
        cause = (
            words("didn't expect {word!r}", word=word[0])
            if word
            else words("the file ends too early")
        )
        raise file.error(offset, cause, mend)

    def _labels(self, kind: str) -> list[int] | list[str]:
        _, first, *rest = self.settings[kind]
        if first.type == "NAME":
            names: dict[str, None] = {}
            for name in (first, *rest):
                if name in names:
                    raise self.error(
                        name, words("{name!r:.40} is listed twice", name=name.value), kind
                    )
                names[name.value] = None
            count = float(len(names))
        else:
            [count] = self._numbers(first, 1, kind).tolist()
        if not (count.is_integer() and 1 <= count <= MOST[kind]):
            cause = words("there must be from 1 to {most:,} states", most=MOST[kind])
            if kind == "actions":
                cause = words("there must be from 1 to {most:,} actions", most=MOST[kind])
            raise self.error(first, cause, kind)
        return [*names] if first.type == "NAME" else [*range(int(count))]

    def _sign(self) -> float:
        tokens = self.settings.get("values", [])[1:]
        if (word := " ".join(tokens).lower() or "reward") not in ("reward", "cost"):
            raise self.error(tokens[-1], words("expected reward or cost"), "values")
        return 1.0 if word == "reward" else -1.0

    def _start(self) -> Floats:
        keyword, *tokens = self.settings.get("start", [Token("", "")])
        n, chosen = self.n_states, np.zeros(self.n_states, np.bool_)
        if tokens and tokens[0].type == "NUMBERS":
            parts = _split(tokens[0])
            if len(parts) == 1 and parts[0].isdigit() and (n, parts[0]) != (1, "1"):
                tokens = [tokens[0].update(value=parts[0])]
            elif abs((start := self._numbers(tokens[0], n, "start")).sum() - 1) > 5e-4:
                raise self.error(
                    tokens[0], words("these sum to {total:.9g}, not 1", total=start.sum()), "start"
                )
            else:
                return start
        if [word.lower() for word in tokens] in ([], ["uniform"]):
            return np.full(n, 1 / n)
        for word in tokens:
            state = self._which(word, "states")
            chosen[slice(None) if state is None else state] = True
        if not (chosen := chosen ^ keyword.lower().endswith("exclude")).any():
            raise self.error(keyword, words("this leaves no state to start in"), "start")
        return np.asarray(chosen / chosen.sum())

    def _entry(self, keyword: Token, which: list[Token], given: Token) -> Entry:
        table, n = keyword.lower(), self.n_states
        # A reward may still have a POMDP's place for the observation.
        if table == "r" and which[3:] == ["*"]:
            which = which[:3]
        if which[3:]:
            raise self.error(which[3], words("an MDP's entry has at most three parts"), table)
        kinds = zip(which, ("actions", "states", "states"), strict=False)
        action, state, next_state = [*(self._which(*kind) for kind in kinds), None, None][:3]
        values: Any = given.lower()
        if given.type == "NUMBERS":
            shape = (n, n)[len(which) - 1 :]
            values = self._numbers(given, n ** len(shape), table).reshape(shape)
        elif table == "r" or len(which) > (1 if values == "identity" else 2):
            raise self.error(given, words("`{given}` can't stand here", given=given), table)
        return Entry(keyword.start_pos or 0, action, state, next_state, values)

    def _add_lines(self, token: Token) -> None:
        tables, *places, numbers = zip(*LINE.findall(token), strict=True)
        columns = []
        for column, kind in enumerate(("actions", "states", "states"), 1):
            names, known, meant = places[column - 1], self.numbers[kind], {"*": ALL}
            for name in dict.fromkeys(names):
                if name in known:
                    meant[name] = known[name]
                elif re.fullmatch(r"[0-9]{1,9}", name) and int(name) < len(known):
                    meant[name] = int(name)
                elif name != "*":
                    self._which(_word(token, names.index(name), column), kind)
            columns.append(np.array([meant[name] for name in names]))
        values, is_chance = np.array(numbers, float), np.array(tables) == "T"
        is_valid = np.where(is_chance, (values >= 0) & (values <= 1), abs(values) <= LARGEST)
        for line in np.flatnonzero(~is_valid).tolist():
            self._numbers(_word(token, line, 4).update(type="NUMBERS"), 1, tables[line].lower())
        for table, chosen in ("t", is_chance), ("r", ~is_chance):
            action, state, next_state = (column[chosen] for column in columns)
            lines = Lines(token, np.flatnonzero(chosen), action, state, next_state, values[chosen])
            self.entries[table].append(lines)

    def _which(self, word: Token, kind: str) -> int | None:
        known = self.numbers[kind]
        if word == "*" or word in known:
            return known.get(word)
        if re.fullmatch(r"[0-9]{1,9}", word) and int(word) < len(known):
            return int(word)
        close = [] if word.isdigit() else difflib.get_close_matches(word[:40], [*known][:9999], 1)
        mend = words(
            "Use a name from `{kind}:`, a number from 0 to {last}, or *.",
            kind=kind,
            last=len(known) - 1,
        )
        cause = words("{name!r:.40} is none of the states", name=word.value)
        if kind == "actions":
            cause = words("{name!r:.40} is none of the actions", name=word.value)
        raise self.file.error(
            word.start_pos or 0,
            cause,
            words("Did you mean `{name}`?", name=close[0]) if close else mend,
        )

    def _numbers(self, token: Token, count: int, keyword: str) -> Floats:
        parts = _split(token) if token.type == "NUMBERS" else []
        if len(parts) != count:
            cause = words(
                "expected {count:,} numbers but found {found:,}", count=count, found=len(parts)
            )
            if count == 1:
                cause = words("expected one number but found {found:,}", found=len(parts))
            raise self.error(token, cause, keyword)
        values = [*map(float, parts)]
        low, high = (0, 1) if keyword in ("t", "start", "discount") else (-LARGEST, LARGEST)
        if not (low <= min(values) and max(values) <= high):
            raise self.error(
                token,
                words("a number here must be from {low:g} to {high:g}", low=low, high=high),
                keyword,
            )
        return np.array(values)


def _word(lines: Token, line: int, column: int) -> Token:
    """One word of a run of lines, with its place, for an error."""
    found = next(islice(LINE.finditer(lines), line, None))
    return Token("WHICH", found[column + 1], (lines.start_pos or 0) + found.start(column + 1))


def _split(numbers: str) -> list[str]:
    return re.sub("#.*", "", numbers).split()


def _how_to_write(keyword: str) -> str:
    return {
        "discount": words("Write discount: 0.9."),
        "values": words("Write values: reward, or values: cost."),
        "states": words("Write states: 4, or states: high low."),
        "actions": words("Write actions: 2, or actions: search wait."),
        "start": words("Write start: STATE, start: uniform, or a probability for each state."),
        "t": words(
            "Write T: ACTION : STATE : NEXT 0.5. Without NEXT a row follows, and without STATE "
            "a matrix."
        ),
        "r": words(
            "Write R: ACTION : STATE : NEXT 1, where * stands for all. Without NEXT a row follows."
        ),
    }.get(keyword, "")
