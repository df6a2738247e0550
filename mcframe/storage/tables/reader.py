"""From any source to a table of a known kind, whose rows belong to a world's states."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal
from mcframe.messages import Message, translatable
from mcframe.storage.tables.choices import actions_named, number_in
from mcframe.storage.tables.entries import KIND_NAMES, Entries, Table, as_array, shown
from mcframe.storage.tables.frames import NO_TABLE
from mcframe.storage.tables.row_mapping import LACKING, RowMapping, Rows
from mcframe.storage.tables.sheets import OTHERS, TWO_ROWS, Content, Terms
from mcframe.storage.tables.sources import Sources
from mcframe.worlds.names import Names, key_of
from mcframe.worlds.world import World

# A file may take this much for each entry, beyond a first mebibyte.
BYTES_AN_ENTRY = 200
DEEPEST = 8
_Result = TypeVar("_Result")


class _AmbiguousError(Refusal):
    """A reading fits in two ways, so no less likely reading may stand in for it."""


class Reader:
    """Reads tables of one `kind`, or of any. `order` has the action of each unnamed column.

    Homework is read with its `exact` q and values, which settle what a table leaves open. Homework
    may also have mistakes of layout, and keys that are no states. Other tables may not.
    """

    def __init__(
        self,
        world: World,
        kind: str | None,
        order: Sequence[int] | None = None,
        exact: tuple[Floats, Floats] | None = None,
    ) -> None:
        self.world, self.model, self.kind, self.exact = world, world.model, kind, exact
        self.mapping, actions = RowMapping(world), Names.of_actions(world)
        self.entries = Entries(world, kind, order or range(actions.size), exact and exact[1])
        cells = world.grid.tile_at.size * len(world.grid.holdings) if world.grid else 0
        most = 2**20 + BYTES_AN_ENTRY * max(cells, self.model.n_states) * actions.size
        terms = Terms(self.mapping.names, actions, self.model.axes, self.model.action_axis, kind)
        self.sources = Sources(terms, most)

    def read(self, source: Any, finish: Callable[[Table], _Result]) -> _Result:
        """What `finish` makes of the first reading that fits, or else the first one's refusal."""
        faults = []
        for content in self.sources.readings(source):
            try:
                if isinstance(content, Refusal):
                    raise content
                read = self._by_position if content.keys is None else self._by_key
                return finish(read(content))
            except _AmbiguousError:
                raise
            except Refusal as fault:
                faults.append(fault)
        raise faults[0] if faults else Refusal(NO_TABLE)

    def _by_position(self, content: Content) -> Table:
        cells = as_array(content.entries, self.entries.actions)
        if not cells.size or not cells.ndim:
            raise Refusal(NO_TABLE)
        cells = self._visited(cells, content)
        if (
            self.exact is None
            and self.kind == "policy"
            and getattr(content.entries, "dtype", None) == np.dtype(object)
        ):
            self._check_typed_map(cells)
        for find in (self.mapping.by_shape, self.mapping.by_observation):
            tables = [
                self._turned(table, shape)
                for shape, by_state in self._splits(cells)
                if (rows := find(shape))
                for table in self.entries.tables(by_state, rows, content)
            ]
            if tables:
                return self._likeliest(tables)
        raise self._misfit(cells.shape)

    def _splits(self, cells: Any) -> Iterator[tuple[tuple[int, ...], Any]]:
        """Each shape that the states may have, with the cells by state."""
        k, (*front, last) = self.model.n_actions, cells.shape
        if front and last == k:
            yield tuple(front), cells.reshape(-1, k)
        if (
            cells.shape == self.model.available.shape
            and self.kind in ("q", "policy")
            and len(cells) != k
        ):
            return
        yield cells.shape, cells.reshape(-1, 1)
        if cells.squeeze().shape != cells.shape:
            yield cells.squeeze().shape, cells.reshape(-1, 1)
        if front and len(cells) == k:
            yield cells.shape[1:], cells.reshape(k, -1).T
        # A row for each row of the map, or one for everything, as `reshape` leaves it.
        if last % k == 0 and (self.mapping.is_map or not front):
            yield (*front, last // k), cells.reshape(-1, k)

    def _check_typed_map(self, cells: Any) -> None:
        if cells.dtype != float or cells.shape != self.mapping.map_shape:
            return
        if np.isin(cells[~np.isnan(cells)], range(1, self.model.n_actions)).all():
            raise _AmbiguousError(
                translatable(
                    "It is a map of numbers, which could count the actions from 0 or from 1. Write "
                    "arrows in their place: ^ > v < o."
                )
            )

    def _visited(self, cells: Any, content: Content) -> Any:
        """In homework, an entry that was never visited is a blank."""
        if self.exact and content.kind != "policy" and cells.dtype == float:
            with suppress(Refusal):
                if (visits := as_array(content.visits, self.entries.actions)).shape == cells.shape:
                    return np.where(visits == 0, np.nan, cells)
        return cells

    def _turned(self, table: Table, shape: tuple[int, ...]) -> Table:
        """A table whose shape shows that its rows are the map's columns."""
        own = self.mapping.map_shape
        if len(own) < 2 or own[0] == own[1] or shape != (own[1], own[0], *own[2 : len(shape)]):
            return table
        if self.exact is None:
            return replace(table, rows={(): table.rows["transposed",]})
        note = Message(
            "Its rows are the map's columns: the map is {height}×{width}.",
            height=own[0],
            width=own[1],
        )
        return replace(table, notes=(note,))

    def _likeliest(self, tables: list[Table]) -> Table:
        """In an array of 5×5×5 the action may come last or first. Its numbers tell which."""
        first, last = tables[0], tables[-1]
        if first.entries.shape == last.entries.shape and "v" not in (first.kind, last.kind):
            return last if self._error(last) < self._error(first) / 2 else first
        if len(kinds := list(dict.fromkeys(table.kind for table in tables))) > 1:
            raise _AmbiguousError(
                translatable("It could be {first} or {second}. Say which, with {flags:or}."),
                first=Message(KIND_NAMES[kinds[0]]),
                second=Message(KIND_NAMES[kinds[1]]),
                flags=[f"--kind {kind}" for kind in kinds[:2]],
            )
        return first

    @np.errstate(all="ignore")
    def _error(self, table: Table) -> float:
        """How far it is from a policy, and from the exact answer if that is known."""
        given = np.nan_to_num(table.by_state())
        q, values = self.exact or (given, given[:, 0])
        errors = abs(given - (q if table.kind == "q" else values[:, None])).mean(axis=1)
        if table.kind == "policy":
            losses = abs(np.nansum(given * q, axis=1) - values) if self.exact else 0
            errors = abs(given.sum(axis=1) - 1).round(6) + losses
        return float(np.nan_to_num(errors, posinf=0)[~self.model.terminal].mean())

    def _by_key(self, content: Content) -> Table:
        if not content.keys:
            raise Refusal(NO_TABLE)
        if isinstance(content.entries, np.ndarray):
            content = content._replace(entries=self._visited(content.entries, content))
        outer = list(content.keys or ())
        content, rows = max(
            ((way, self._rows(way.keys or ())) for way in self._keyings(content)),
            key=lambda way: self._agreement(way[1], len(way[0].keys or ())),
        )
        names = list(content.keys or ())
        others = self._others(names)
        notes = self._check_keys(names, content.entries, rows, others)
        if others is not None:
            is_unlisted = rows[()] < 0
            rows = {(): np.where(is_unlisted, others, rows[()])}
        if not (tables := self.entries.tables(content.entries, rows, content)):
            raise Refusal("It isn't {kind}.", kind=Message(KIND_NAMES[self.kind or "q"]))
        table = replace(self._likeliest(tables), notes=notes)
        is_nested = len(key_of(outer[0])) == 1 and len(key_of(names[0])) == 2
        if is_nested and self.mapping.is_map:
            return self._unnested(table, names)
        if others is None or table.kind != "policy":
            return table
        # `*` shares itself out among the actions that each state has.
        policy = table.by_state()
        shares = np.nan_to_num(policy[is_unlisted]) * self.model.available[is_unlisted]
        kept = shares.sum(axis=1, keepdims=True) / (np.nansum(table.entries[others]) or 1)
        policy[is_unlisted] = shares / np.where(kept > 0, kept, np.nan)
        return replace(table, entries=policy, rows={(): np.arange(len(policy))})

    def _unnested(self, table: Table, names: list[Any]) -> Table:
        """A map as a dict of dicts is by row, but pandas writes it by column."""
        ways = [table, replace(table, rows=self._rows([key_of(name)[::-1] for name in names]))]
        if (ways[1].rows[()] >= 0).sum() < (table.rows[()] >= 0).sum():
            return table
        if self.exact is None:
            raise _AmbiguousError(
                translatable(
                    "Its outer keys could be the map's rows or its columns. Give it as a list of "
                    "rows, or with keys such as (row, column)."
                )
            )
        return min(ways, key=self._error)

    def _others(self, names: Sequence[Any]) -> int | None:
        """The row of `*`, which stands for every state that isn't listed."""
        stars = [row for row, name in enumerate(names) if key_of(name) == (OTHERS,)]
        return stars[0] if stars and self.mapping.names.find(OTHERS) is None else None

    def _keyings(self, content: Content) -> Iterator[Content]:
        """As it is; with nested dicts flattened; and with an action taken off each key."""
        yield content
        names = list(content.keys or ())
        pairs = [*_flattened(zip(names, content.entries, strict=True))]
        if any(isinstance(entry, Mapping) for entry in content.entries) and pairs:
            flat = content._replace(keys=[n for n, _ in pairs], entries=[e for _, e in pairs])
            yield flat
            if self.mapping.is_map and {len(parts) for parts, _ in pairs} == {2}:
                yield flat._replace(keys=[parts[::-1] for parts, _ in pairs])
        values = [e.item() if getattr(e, "size", 0) == 1 else e for _, e in pairs]
        are_numbers = all(
            np.isscalar(v) and number_in(v) is not None for v in values[:20] if v is not None
        )
        if not (pairs and are_numbers) or min(len(parts) for parts, _ in pairs) < 2:
            return
        for end in (-1, 0) if self.kind != "v" else ():
            actions = list(dict.fromkeys(parts[end] for parts, _ in pairs))
            if None in actions_named(actions, self.entries.actions, self.entries.order):
                continue
            by_state: dict[Any, dict[Any, Any]] = {}
            for (parts, _), value in zip(pairs, values, strict=True):
                state = parts[:-1] if end else parts[1:]
                by_state.setdefault(state[0] if len(state) == 1 else state, {})[parts[end]] = value
            if sum(map(len, by_state.values())) == len(pairs):
                yield Content([*by_state.values()], [*by_state], kind=content.kind)

    def _rows(self, names: Sequence[Any]) -> Rows:
        """Labels win if every key is one. Else the keys may be numbers or cells, from 0 or 1."""
        named = self.mapping.by_names(names)
        is_whole = (named[()] >= 0).sum() == len(names) or self._others(names) is not None
        if is_whole and not (self.exact and self.mapping.is_map):
            return named
        numbered = [*self.mapping.by_numbers(names)]
        if is_whole:
            # The same rows with their other layouts, for the diagnosis.
            return next((rows for rows in numbered if (rows[()] == named[()]).all()), named)
        return max([named, *numbered], key=lambda rows: self._agreement(rows, len(names)))

    def _agreement(self, rows: Rows, n_keys: int) -> float:
        """The share of the acting states that have a key, plus that of the keys that are states."""
        acts = ~self.model.terminal
        return max(
            float((found >= 0).mean(where=acts) + (found >= 0).sum() / n_keys) - 1e-9 * len(layout)
            for layout, found in rows.items()
            if self.exact or not layout
        )

    def _check_keys(
        self, names: list[Any], entries: Any, rows: Rows, others: int | None
    ) -> tuple[Message, ...]:
        """A wall's key is no fault, nor is blackjack's total of 11, which has no state."""
        used = {*np.concatenate([*rows.values()] if self.exact else [rows[()]]).tolist()}
        unused = [row for row in range(len(names)) if row not in used and row != others]
        taken = {key_of(names[row]) for row in used if row >= 0}
        states = self.mapping.names
        for row in unused:
            state = states.find(names[row])
            if key_of(names[row]) in taken or (state is not None and rows[()][state] >= 0):
                raise Refusal(TWO_ROWS, key=shown(names[row]))
        strays = [names[row] for row in unused if _says_something(entries[row])]
        is_complete = (rows[()] != LACKING).all()
        if self.exact:
            is_fault = len(unused) > len(names) / 2 and not is_complete
        else:
            are_places = all(isinstance((*key_of(name), "")[0], int) for name in strays)
            fits = others is None and are_places and self.mapping.has_room_for(len(names))
            is_fault = bool(strays) and not fits
        if is_fault or len(unused) == len(names):
            name = (strays or names)[0]
            raise Refusal(
                "`{key}` is no state of this world.{guess:?} `mcframe check` shows the states.",
                key=shown(name),
                guess=states.suggestion(name),
            )
        if not strays:
            return ()
        return (
            Message(
                "Left out, since this world has no such states: {n:key|keys}, such as `{key}`.",
                n=len(strays),
                key=shown(strays[0]),
            ),
        )

    def _misfit(self, shape: tuple[int, ...]) -> Refusal:
        shapes = [(self.model.n_states,), self.mapping.map_shape][: 1 + self.mapping.is_map]
        return Refusal(
            "Its shape is {shape}. In this world action values or probabilities are {q:or}, and "
            "state values or actions are {v:or}.",
            shape=_times(shape),
            q=[_times((*states, self.model.n_actions)) for states in shapes],
            v=[*map(_times, shapes)],
        )


def _flattened(items: Any, outer: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Each entry of nested dicts, with the parts of all its keys."""
    for name, entry in items:
        parts = re.findall(r"[^,|]+", name) if isinstance(name, str) else name
        parts = (*outer, *parts) if isinstance(parts, tuple | list) else (*outer, parts)
        if not isinstance(entry, Mapping):
            yield parts, entry
        elif len(outer) < DEEPEST:
            yield from _flattened(entry.items(), parts or ("",))


def _says_something(entry: Any) -> bool:
    """Whether it holds more than zeros and blanks."""
    return any(part not in (0, "nan", "none", "#") for part in key_of(entry))


def _times(shape: tuple[int, ...]) -> str:
    return "×".join(map(str, shape))
