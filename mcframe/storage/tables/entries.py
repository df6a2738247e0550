"""What a table's entries are: action values, state values, or a policy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal
from mcframe.messages import Message, translatable
from mcframe.storage.tables.choices import (
    BLANKS,
    SHARE,
    actions_counted,
    actions_named,
    chances_in,
    number_in,
    shared_out,
)
from mcframe.storage.tables.frames import NO_TABLE
from mcframe.storage.tables.row_mapping import Layout, Rows
from mcframe.storage.tables.sheets import Content
from mcframe.worlds.language.source import hint, legible
from mcframe.worlds.names import Names, key_of, state_name
from mcframe.worlds.world import World

KIND_NAMES = {
    "q": translatable("action values"),
    "v": translatable("state values"),
    "policy": translatable("a policy"),
}
# Probabilities may have been rounded to two places.
SLACK = 0.03
NO_NUMBER = translatable("It holds `{word}`, where a number should be.")


@dataclass(frozen=True)
class Table:
    """A row of `entries` has one for each action, or for the kind `v` just one. nan is a blank.

    `order` has the action that each of its columns was taken for.
    """

    kind: str
    entries: Floats
    rows: Rows
    order: Sequence[int]
    notes: tuple[Message, ...] = ()

    def by_state(self, layout: Layout = ()) -> Floats:
        return np.pad(self.entries, ((0, 2), (0, 0)), constant_values=np.nan)[self.rows[layout]]


class Entries:
    """`values` are the exact ones, if they are known: they may look like action numbers."""

    def __init__(
        self,
        world: World,
        kind: str | None,
        order: Sequence[int],
        values: Floats | None = None,
        may_count_from_one: bool = True,
    ) -> None:
        self.world, self.model, self.kind, self.order = world, world.model, kind, order
        self.actions, self.values = Names.of_actions(world), values
        self.may_count_from_one = may_count_from_one
        self.has_choice = self.model.available.sum(axis=1) > 1

    def tables(self, entries: Any, rows: Rows, content: Content) -> list[Table]:
        """What these rows can be: several things only where nothing tells them apart."""
        wanted, k, cells = self.kind or content.kind, self.model.n_actions, None
        if isinstance(entries, np.ndarray) or self._are_rows(entries, wanted):
            cells = as_array(entries, self.actions).reshape(len(entries), -1)
        if cells is None or (cells.dtype != float and cells.shape[1] == 1):
            choices = entries if cells is None else cells[:, 0]
            by_action, is_policy = self._by_action(choices, rows, content.keys is None)
            if is_policy:
                is_wanted = wanted in (None, "policy")
                return [Table("policy", by_action, rows, self.order)] * is_wanted
            return self._of_rows(by_action, rows, self.order, wanted)
        if cells.dtype != float:
            word = next(cell for cell in cells.flat if isinstance(cell, str))
            raise Refusal(NO_NUMBER, word=legible(word))
        if cells.shape[1] == k and (k > 1 or wanted in (None, "q")):
            order = self._columns(content.headings)
            return self._of_rows(cells[:, np.argsort(order)], rows, order, wanted)
        if cells.shape[1] > 1:
            raise Refusal(
                "A state has {found:entry|entries}, and this world has {k:action|actions}.",
                found=cells.shape[1],
                k=k,
            )
        return self._of_column(cells, rows, wanted, content.keys is None)

    def _are_rows(self, entries: Sequence[Any], wanted: str | None) -> bool:
        """Whether all are numbers, or all are rows of them, and not lists of tied actions."""
        try:
            cells = np.array(entries, float)
        except (TypeError, ValueError, OverflowError):
            return False
        if cells.ndim == 1:
            return wanted != "policy"
        is_whole = wanted == "policy" and np.array(entries).dtype.kind != "f"
        are_actions = (np.diff(cells) > 0).all() or self.actions.by_label(entries[0]) is not None
        return not (is_whole and (are_actions or cells.shape[1] != self.model.n_actions))

    def _columns(self, headings: Sequence[str] | None) -> Sequence[int]:
        """Headings in another language leave the columns in their order."""
        if headings is None or len(headings) != self.model.n_actions:
            return self.order
        named = actions_named(headings, self.actions, self.order)
        if sorted(a for a in named if a is not None) == sorted(self.order):
            return [action for action in named if action is not None]
        is_moved = any(a not in (None, own) for a, own in zip(named, self.order, strict=True))
        if is_moved or 2 * named.count(None) < len(named):
            raise Refusal(
                "Its columns are headed {names}, and this world's actions are {actions}. Use "
                "those names, or no header.",
                names=[*map(legible, headings[:20])],
                actions=list(self.model.actions[:20]),
            )
        return self.order

    def _of_rows(
        self, by_action: Floats, rows: Rows, order: Sequence[int], wanted: str | None
    ) -> list[Table]:
        shares = np.nan_to_num(by_action, posinf=-1, neginf=-1).clip(-1, 2)
        sums_to_one = (abs(shares.sum(axis=1) - 1) <= SLACK) & (shares >= 0).all(axis=1)
        n_acting = min((rows[()][~self.model.terminal] >= 0).sum(), len(shares))
        is_policy = sums_to_one.sum() >= max(1, 0.8 * n_acting) and shares.shape[1] > 1
        if wanted == "policy" or (is_policy and not wanted):
            policy = np.where(shares.any(axis=1, keepdims=True), shares, np.nan)
            return [Table("policy", policy, rows, order)]
        return [Table("q", by_action, rows, order)] * (wanted != "v")

    def _of_column(
        self, cells: Floats, rows: Rows, wanted: str | None, may_count: bool
    ) -> list[Table]:
        """One number for each state is its value or its action."""
        values = [Table("v", cells, rows, ())]
        given = cells[np.isfinite(cells)]
        whole = [*range(-1, self.model.n_actions + 1)]
        whole += [n for n in map(number_in, self.model.actions) if n is not None]
        if wanted in ("q", "v") or not (
            wanted or (np.isin(given, whole).all() and given.max(initial=-1) >= 0)
        ):
            return values * (wanted != "q")
        chosen = self._by_action(cells[:, 0].tolist(), rows, may_count)[0]
        exact = () if self.values is None else self.values[np.isfinite(self.values)].round(6)
        could_be_values = not wanted and (np.isin(exact, whole).all() or not given.any())
        return [Table("policy", chosen, rows, self.order)] + values * bool(could_be_values)

    def _by_action(self, choices: Any, rows: Rows, may_count: bool) -> tuple[Floats, bool]:
        """From entries that name actions; and whether some name one with no number beside it."""
        # Each distinct action is looked up once, which is quick in a large world.
        seen: dict[Any, tuple[int, Any]] = {}
        places = np.array(
            [
                seen.setdefault(c if isinstance(c, str | int | float) else (n,), (len(seen), c))[0]
                for n, c in enumerate(choices)
            ]
        )
        rows = {layout: np.where(r >= 0, places[r.clip(0)], r) for layout, r in rows.items()}
        named = [dict(chances_in(choice, self.actions, self.order)) for _, choice in seen.values()]
        is_policy = any(chance is SHARE for row in named for chance in row.values())
        action_of = self._actions(named, rows[()], may_count or not is_policy)
        table = np.full((len(named), self.model.n_actions), np.nan)
        unknown = {}
        for row, chances in enumerate(named):
            numbers = {}
            for name, chance in chances.items():
                if (number := chance if chance is SHARE else number_in(chance)) is None:
                    raise Refusal(NO_NUMBER, word=legible(str(chance)))
                if action_of[name] is not None:
                    numbers[action_of[name]] = number
                elif number != 0 and name != -1 and str(name).casefold() not in BLANKS:
                    unknown[row] = name
            if numbers:
                table[row] = 0 if is_policy else np.nan
                table[row, [*numbers]] = [*shared_out(numbers).values()]
        # A state with no choice may hold anything, such as its tile's letter.
        faults = [np.flatnonzero(np.isin(r, [*unknown]) & self.has_choice) for r in rows.values()]
        if len(faults[0]) and (self.values is None or all(map(len, faults))):
            name = shown(unknown[rows[()][faults[0][0]]])
            raise Refusal(
                "`{action}`, at {state}, is no action of this world. {hint}",
                action=name,
                state=state_name(self.world, faults[0][0]),
                hint=hint(name, self.model.actions),
            )
        return table[places], is_policy

    def _actions(self, named: list[dict[Any, Any]], rows: Any, may_count: bool) -> dict[Any, Any]:
        """Each name's action. Where the actions are numbers, only an array may hold indexes."""
        names = list(dict.fromkeys(name for row in named for name in row))
        used = {
            name for row in np.unique(rows[self.has_choice & (rows >= 0)]) for name in named[row]
        }
        keys, k = {*map(key_of, used)}, self.model.n_actions
        first = int((k,) in keys and (0,) not in keys and len(keys) > 1 and self.may_count_from_one)
        counted = dict(
            zip(names, actions_counted(names, self.actions, self.order, first), strict=True)
        )
        if not self.actions.has_numbers:
            return counted
        labelled = {name: self.actions.find(name) for name in names}
        if not may_count:
            return labelled

        def n_faults(action_of: dict[Any, Any]) -> int:
            states = np.flatnonzero((rows >= 0) & ~self.model.terminal)[:10_000]
            pairs = [(state, action_of[name]) for state in states for name in named[rows[state]]]
            return sum(a is None or not self.model.available[state, a] for state, a in pairs)

        is_array = all(chance is SHARE for row in named for chance in row.values())
        return min([counted, labelled][:: 1 if is_array else -1], key=n_faults)


def as_array(data: Any, actions: Names) -> NDArray[Any]:
    """Of floats, or where it holds words, of floats and words."""
    try:
        cells = np.asarray(data)
    except (ValueError, TypeError):
        raise Refusal(
            "Its rows aren't all of one length. Fill in nan where a state lacks an action."
        ) from None
    if cells.dtype.kind in "fiub":
        with np.errstate(all="ignore"):
            return np.ma.filled(np.ma.asarray(data, float), np.nan)
    if cells.dtype.kind not in "OUS":
        raise Refusal(NO_TABLE)
    texts = [x.decode("utf-8", "replace") if isinstance(x, bytes) else x for x in cells.flat]
    # An action may be called `none`, which is otherwise a blank.
    kept = {name for name in actions.labels if str(name).casefold() in BLANKS}
    words = {
        x: None if x in kept else number_in(x) for x in {t for t in texts if isinstance(t, str)}
    }
    numbers = [words[x] if isinstance(x, str) else number_in(x) for x in texts]
    read = [str(x) if number is None else number for x, number in zip(texts, numbers, strict=True)]
    return np.array(read, object if None in numbers else float).reshape(cells.shape)


def shown(name: Any) -> str:
    """A user's key or action, for a message."""
    return legible(name if isinstance(name, str) else ", ".join(map(str, key_of(name))))
