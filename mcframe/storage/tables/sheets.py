"""Finds a sheet's headings, and tells the columns that name states from those with entries."""

import re
import statistics
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.messages import translatable
from mcframe.storage.tables import frames
from mcframe.storage.tables.choices import BLANKS, SHARE, action_named, actions_named, number_in
from mcframe.worlds.language.source import legible
from mcframe.worlds.names import Names, key_of

OTHERS = "*"
# What a field or a column holds, by its name. The most telling kind of table comes first.
ROLES = {
    **dict.fromkeys(("q", "q_table", "qtable", "q_values", "q_value", "action_values"), "q"),
    **dict.fromkeys(("v", "v_table", "v_values", "state_values", "values"), "v"),
    **dict.fromkeys(("policy", "pi", "greedy", "action", "best_action", "a"), "policy"),
    **dict.fromkeys(("动作", "策略"), "policy"),
    **dict.fromkeys(("probability", "prob", "p", "chance", "概率"), "probability"),
    **dict.fromkeys(("value", "值"), "value"),
    **dict.fromkeys(("n", "visits", "counts"), "visits"),
    **dict.fromkeys(("state", "states", "s", "state_id", "cell", "状态"), "state"),
    **dict.fromkeys(("obs", "observation"), "state"),
    **dict.fromkeys(("row", "r", "i", "y", "行"), "row"),
    **dict.fromkeys(("column", "col", "c", "j", "x", "列"), "column"),
}
KINDS = ("q", "v", "policy")
TWO_ROWS = translatable(
    "It has two rows for `{key}`. Delete one, or add the column that tells them apart."
)
_INDEX = re.compile(r"|unnamed:_\d+|index|level_\d|id")


class Content(NamedTuple):
    """One way to read a source: `entries` by position, or one for each of `keys`."""

    entries: Any
    keys: Sequence[Any] | None = None
    headings: Sequence[str] | None = None
    kind: str | None = None
    visits: Any = None


class Terms(NamedTuple):
    """What a world calls things, and the kind of table that is wanted, if that is known."""

    states: Names
    actions: Names
    axes: Sequence[str] = ()
    action_axis: str = ""
    kind: str | None = None


def role_of(heading: object) -> str | None:
    return ROLES.get(_title(heading))


def _title(heading: object) -> str:
    return re.sub(r"[ -]", "_", str(heading).strip(" '").casefold())


class Sheet:
    """A table's rows, without the titles above them and the notes below."""

    def __init__(
        self, rows: frames.Rows, separator: str, terms: Terms, has_heading: bool = False
    ) -> None:
        self.separator, self.terms = separator, terms
        self._blank_actions = {x for x in terms.actions.labels if str(x).casefold() in BLANKS}
        self.rows = frames.rectangle(rows) if has_heading else self._table(rows)
        first, *below = [row for row in self.rows if any(row)] or [[]]
        if not first or (has_heading and not below):
            raise Refusal(frames.NO_TABLE)
        self.has_heading = has_heading or self._is_heading(first, below)
        # A first row of numbers may be entries after all.
        self.may_lack_heading = not has_heading and all(map(_is_number, filter(None, first)))

    def contents(self) -> Iterator[Content]:
        """The likelier first. An empty row or column may be a margin, or else a wall's."""
        used = [n for n, column in enumerate(zip(*self.rows, strict=True)) if any(column)]
        inner = [row[used[0] : used[-1] + 1] for row in self.rows if any(row)]
        for rows in [inner] if inner == self.rows else [inner, self.rows]:
            if self.has_heading:
                yield from self._headed(rows[0], rows[1:])
            if not self.has_heading or self.may_lack_heading:
                yield from self._unheaded(rows, None)
            if not self.has_heading and len(rows) > 1 and _counts_up(rows[0]):
                yield from self._unheaded(rows[1:], rows[0])

    def _table(self, rows: frames.Rows) -> list[list[str]]:
        data = [line for line, row in rows.items() if self._is_data(row)]
        if not data:
            raise Refusal(frames.NO_TABLE)
        width = statistics.mode(len(rows[line]) for line in reversed(data))
        is_bare = len(data) == sum(map(any, rows.values()))
        kept = {line: row for line, row in rows.items() if is_bare or data[0] <= line <= data[-1]}
        above = [line for line, row in rows.items() if line < data[0] and any(row)]
        if above and self._can_head(rows[above[-1]], width):
            kept = {above[-1]: rows[above[-1]]} | kept
        first = min(kept)
        if len(kept[first]) == width - 1 and self._is_heading(kept[first], [*kept.values()][1:]):
            # A printed DataFrame has no heading over its index.
            kept[first] = ["", *kept[first]]
        return frames.rectangle(kept, width)

    def _is_data(self, row: list[str]) -> bool:
        """Whether it has an entry, and isn't a sentence that happens to hold a number."""
        filled = [cell for cell in row if cell]
        entries = [_is_number(cell) or self._is_choice(cell) for cell in filled]
        if self.separator == frames.SPACES and filled and not self._is_state(filled[0]):
            return all(entries[1:]) and any(entries) and (len(row) > 2 or entries[0])
        return any(entries) or (len(filled) > 1 and self._is_state(filled[0]))

    def _can_head(self, row: list[str], width: int) -> bool:
        """A title fills only the first cell, or has more or fewer cells than the table."""
        if len(row) == width - 1:
            return all(map(role_of, row))
        is_full = sum(map(bool, row)) > 1 or bool(row[-1])
        return len(row) >= width and not any(row[width:]) and is_full

    def _is_heading(self, row: list[str], below: list[list[str]]) -> bool:
        filled, actions = [cell for cell in row if cell], self.terms.actions
        words = [cell for cell in filled if not _is_number(cell) or cell in self._blank_actions]
        if not below or (words and self._is_state(filled[0]) and not all(map(role_of, filled))):
            return False
        if len(words) == len(filled):
            moves = [cell for cell in words if self._is_choice(cell) and not role_of(cell)]
            is_above_numbers = sum(not cell or _is_number(cell) for cell in below[0]) >= len(moves)
            return not moves or (len(moves) > 1 and is_above_numbers)
        numbers = filled[len(words) :]
        if filled[: len(words)] != words or any(map(self._is_choice, set(words) - ROLES.keys())):
            return False
        # pandas writes a heading as 0, and a value as 0.0.
        are_actions = sorted(numbers) == sorted(map(str, actions.labels))
        if not (are_actions or _counts_up(numbers) or (words and all(map(str.isdecimal, numbers)))):
            return False
        ending = r"\.0$" if len(row) == 1 else r"\d[.,]\d"
        has_decimals = any(re.search(ending, cell) for cells in below for cell in cells)
        return bool(words) or not row[0] or len(numbers) > 2 or has_decimals

    def _is_state(self, cell: str) -> bool:
        return cell == OTHERS or cell[0] == "(" or self.terms.states.find(cell) is not None

    def _is_choice(self, cell: str) -> bool:
        is_named = action_named(cell, self.terms.actions) is not None
        return is_named or cell[0] == "[" or bool(re.fullmatch(r"a\d+|[<>^v↑→↓←○]+", cell))

    def _headed(self, heading: list[str], rows: list[list[str]]) -> Iterator[Content]:
        terms, titles = self.terms, [*map(_title, heading)]
        axes = [titles.index(title) for title in map(_title, terms.axes) if title in titles]
        roles = [None if n in axes else ROLES.get(title) for n, title in enumerate(titles)]
        if terms.action_axis and (title := _title(terms.action_axis)) in titles:
            roles[titles.index(title)] = "policy"
        last = {role: n for n, role in enumerate(roles)}
        wide = self._action_columns(heading, axes)
        action = None if last.get("policy") in wide else last.get("policy")
        value = next((last[r] for r in ("probability", "q", "value", "v") if r in last), None)
        if not wide and action is None and value is None:
            yield from self._unheaded(rows, heading, self._sorted(roles, axes))
            return
        taken = {*wide, action, value, last.get("visits"), last.get("v")}
        free = [n for n in self._sorted(roles, axes) if n not in taken]
        named = [n for n in free if not _INDEX.fullmatch(titles[n])]
        if named and free[0] not in named and _is_index([row[free[0]] for row in rows]):
            free = free[1:]
        # Extra columns are those that the states can be told without.
        choices = [[n] for n in free if roles[n] == "state"][:1]
        choices += [free[:size] for size in range(len(free), 0, -1)]
        choices += [free[size:] for size in range(1, min(len(free), 3))]
        if not named and len(free) < 2 and all(_counts_up([row[n] for row in rows]) for n in free):
            choices.insert(0, [])
        for columns in list(dict.fromkeys(map(tuple, choices)))[:12]:
            keys = _keys(rows, columns)
            if wide:
                yield Content(self._entries(rows, wide), keys, [heading[n] for n in wide])
            if action is not None:
                yield from self._long(rows, keys, action, value, roles)
            elif value is not None and not wide:
                kind = "v" if roles[value] == "v" else None
                yield Content(self._entries(rows, [value]), keys, kind=kind)

    def _action_columns(self, heading: list[str], axes: list[int]) -> list[int]:
        """A column for each action, if the headings name or number them all."""
        actions = self.terms.actions
        others = [n for n in range(len(heading)) if n not in axes]
        # The heading `v` is an arrow too, but only where no other names that action.
        ranked = sorted(
            others, key=lambda n: (heading[n] in actions.labels, not role_of(heading[n]))
        )
        named = {action_named(heading[n], actions): n for n in ranked}
        named.pop(None, None)
        if len(named) == actions.size > 1:
            return sorted(named.values())
        found = actions_named([heading[n] for n in others], actions, range(actions.size))
        numbered = [n for n, action in zip(others, found, strict=True) if action is not None]
        is_whole = len(numbered) == len(set(found) - {None}) == actions.size > 1
        return numbered if is_whole and not _is_number(heading[-1]) else []

    def _sorted(self, roles: list[str | None], axes: list[int]) -> list[int]:
        """The columns, with a state's parts in the world's order."""
        if len(axes) < max(1, len(self.terms.axes)) and {"row", "column"} <= set(roles):
            axes = [roles.index("row"), roles.index("column")]
        places = iter(axes)
        return [next(places) if n in axes else n for n in range(len(roles))]

    def _long(
        self, rows: list[list[str]], keys: Any, action: int, value: int | None, roles: Any
    ) -> Iterator[Content]:
        """A row for each state with its action, or for each pair with its value or probability."""
        if keys is None:
            yield Content(self._entries(rows, [action]), kind="policy")
            return
        role = None if value is None else roles[value]
        values = [""] * len(rows) if value is None else self._entries(rows, [value])[:, 0]
        if role == "v" and self.terms.kind == "v":
            yield Content(values, keys, kind="v")
        # One state may be spelled in two ways.
        spellings: dict[Any, Any] = {}
        for key in dict.fromkeys(keys):
            state = self.terms.states.find(key)
            spellings[key] = spellings.setdefault(key if state is None else state, key)
        keys = [spellings[key] for key in keys]
        is_once = len(set(keys)) == len(keys) and self.terms.kind != "q"
        is_policy = value is None or role == "probability" or is_once
        by_state: dict[Any, dict[str, Any]] = {key: {} for key in keys}
        for key, row, entry in zip(keys, rows, values, strict=True):
            chance = SHARE if is_policy and (role != "probability" or not entry) else entry
            if row[action] and by_state[key].setdefault(row[action], chance) != chance:
                raise Refusal(
                    TWO_ROWS, key=legible(", ".join(map(str, key_of((key, row[action])))))
                )
        yield Content([*by_state.values()], [*by_state], kind="policy" if is_policy else None)

    def _unheaded(
        self, rows: list[list[str]], heading: list[str] | None, columns: Sequence[int] = ()
    ) -> Iterator[Content]:
        """With no heading that we know: some columns for the state, and then its entries."""
        width, first = len(rows[0]), [row[0] for row in rows]
        columns = columns or range(width)

        def content(n_keys: int, skipped: int = 0) -> Content:
            values = columns[skipped + n_keys :]
            names = [heading[n] for n in values] if heading else None
            keys = _keys(rows, columns[skipped : skipped + n_keys])
            return Content(self._entries(rows, values), keys, names)

        sizes = [size for size in (width - self.terms.actions.size, width - 1) if size > 0]
        keyed = [content(size) for size in sizes]
        has_labels = not any(_is_number(c) or not c or self._is_choice(c) for c in first[:9])
        title = _title(heading[0]) if heading else ""
        is_titled = not (_INDEX.fullmatch(title) or _is_number(title))
        is_titled &= width != self.terms.actions.size or _is_index(first)
        if width > 1 and _counts_up(first) and (heading or len(rows) > 2):
            yield from keyed if is_titled else ()
            yield content(0, skipped=1)
            yield from (content(size - 1, skipped=1) for size in sizes if size > 1)
        if not (heading or has_labels) and 2 * len(rows) < min(self.terms.states.size, 20):
            # A few lines of bare numbers would fit some states by accident.
            keyed = []
        is_keyed = has_labels or is_titled or (heading and not heading[0])
        yield from [*keyed, content(0)] if is_keyed else [content(0), *keyed]

    def _entries(self, rows: list[list[str]], columns: Sequence[int]) -> Any:
        cells = [[row[n] for n in columns] for row in rows]
        return np.array(frames.with_points(cells, self.separator), object)


def _keys(rows: list[list[str]], columns: Sequence[int]) -> list[Any] | None:
    if len(columns) == 1:
        return [row[columns[0]] for row in rows]
    return [tuple(row[n] for n in columns) for row in rows] if columns else None


def _is_number(cell: str) -> bool:
    plain = cell.replace(".", "").replace(",", "") if "," in cell else cell
    return bool(cell) and (cell.casefold() in BLANKS or number_in(plain) is not None)


def _is_index(cells: list[str]) -> bool:
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)


def _counts_up(cells: list[str]) -> bool:
    """From 0 or from 1."""
    counted = [*map(str, range(len(cells) + 1))]
    return bool(cells) and cells in (counted[:-1], counted[1:])
