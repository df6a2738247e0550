"""From an array or a dict to a table of a known kind, whose rows belong to states."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal
from mcframe.homework import files
from mcframe.homework.mark import KIND_CODES
from mcframe.homework.names import Key, actions_in, actions_named, key_of
from mcframe.homework.row_mapping import LACKING, SPARED, Layout, Places, Rows
from mcframe.homework.sheets import Content, cell_of
from mcframe.messages import Message, translatable
from mcframe.worlds.language.source import legible

# Probabilities may have been rounded to two places.
SLACK = 0.03
DEEPEST = 8

TABLE_NO_POLICY = translatable(
    "It is no policy, which has for each state an action from 0 to {most}, or probabilities that "
    "sum to 1."
)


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


@dataclass
class Reader:
    """`order` has the action of each column that bears no name. `values` are the exact ones."""

    places: Places
    kind: str | None
    order: Sequence[int]
    values: Floats

    def __post_init__(self) -> None:
        self.model = self.places.model

    def read(self, source: Any) -> Table:
        faults = []
        for content in files.contents(source, self.places.world, self.kind):
            try:
                is_keyed = isinstance(content.data, Mapping)
                return self._of_dict(content) if is_keyed else self._of_array(content)
            except Refusal as fault:
                if "second" in fault.message.values:
                    raise
                faults.append(fault)
        raise faults[0]

    def _of_array(self, content: Content) -> Table:
        cells, k, shapes = _array(content.data), self.model.n_actions, self.places.by_shape
        if np.shape(visits := _counts(content.visits)) == cells.shape and cells.dtype == float:
            cells = np.where(visits == 0, np.nan, cells) if content.kind != "policy" else cells
        if not cells.size or not cells.ndim:
            raise Refusal("It holds no table of numbers or actions.")
        found: list[tuple[NDArray[Any], tuple[int, ...]]] = []
        if cells.shape[-1:] == (k,) and cells.shape[:-1] in shapes:
            found.append((cells.reshape(-1, k), cells.shape[:-1]))
        if (shape := cells.shape) in shapes or (shape := cells.squeeze().shape) in shapes:
            found.append((cells.reshape(-1, 1), shape))
        if not found and cells.shape[:1] == (k,) and cells.shape[1:] in shapes:
            found.append((cells.reshape(k, -1).T, cells.shape[1:]))
        # A row for each row of the map, or one for everything, as `reshape` leaves it.
        shape = (*cells.shape[:-1], cells.shape[-1] // k)
        if not found and shape in shapes and cells.shape[-1] % k == 0:
            found.append((cells.reshape(-1, k), shape))
        if not found:
            raise self._misfit(cells.shape)
        tables = [t for rows, shape in found for t in self._kinds(rows, shapes[shape], content)]
        table = self._only(tables, cells.shape)
        if (grid := self.places.world.grid) and found[0][1] == grid.tile_at.shape[::-1]:
            height, width = grid.tile_at.shape
            turned = Message(
                "Its rows are the map's columns: the map is {height}×{width}.",
                height=height,
                width=width,
            )
            return replace(table, notes=(turned,) if height != width else ())
        return table

    def _of_dict(self, content: Content) -> Table:
        entries = dict(_flattened(content.data, ()))
        if not entries:
            raise Refusal("It holds no table of numbers or actions.")
        cells, k = _array([*entries.values()]), self.model.n_actions
        cells = cells.reshape(len(entries), -1)
        if cells.shape[1] not in (1, k):
            raise Refusal(
                "A state has {found:entry|entries}, and this world has {k:action|actions}.",
                found=cells.shape[1],
                k=k,
            )
        ways = [([*entries], cells)]
        if cells.shape[1] == 1 and (self.kind or content.kind) != "v":
            ways += [way for end in (-1, 0) if (way := self._by_pair([*entries], cells, end))]
        keys, cells, naming = max(
            ((keys, cells, naming) for keys, cells in ways for naming in self.places.namings),
            key=lambda way: self._agreement(way[0], way[2]),
        )
        if cells is not ways[0][1]:
            content = content._replace(headings=None, kind=None)
            cells = cells[:, self.order]
        row_of = {key: row for row, key in enumerate(keys)}
        spared = np.where(self.model.available.sum(axis=1) < min(k, 2), SPARED, LACKING).tolist()
        rows: Rows = {
            layout: np.array([*map(row_of.get, names, spared)]) for layout, names in naming.items()
        }
        # A wall's key is no fault. Nor is blackjack's hand of 11, whose model has no such state.
        known = {key for names in naming.values() for key in names}
        strays = [
            key for key, row in zip(keys, cells, strict=True) if key not in known and _says(row)
        ]
        example = legible(", ".join(map(str, strays[0]))) if strays else ""
        if len(strays) > len(keys) / 2 or known.isdisjoint(keys):
            raise Refusal(
                "`{key}` is no state of this world, and no state with an action. `mcframe check` "
                "shows the states.",
                key=example or legible(str(keys[0])),
            )
        notes = (
            (
                Message(
                    "Left out, since this world has no such states: {n:key|keys}, such as `{key}`.",
                    n=len(strays),
                    key=example,
                ),
            )
            if strays
            else ()
        )
        return replace(self._only([*self._kinds(cells, rows, content)], cells.shape), notes=notes)

    def _by_pair(
        self, keys: list[Key], cells: NDArray[Any], end: int
    ) -> tuple[list[Key], Any] | None:
        """A row for each state, if the part at this end of every key is an action."""
        if min(map(len, keys)) < 2:
            return None
        names = list(dict.fromkeys(key[end] for key in keys))
        if (actions := actions_named(names, self.model.actions, self.order)) is None:
            return None
        action_of = dict(zip(names, actions, strict=True))
        states = [key[:-1] if end else key[1:] for key in keys]
        row_of = {state: row for row, state in enumerate(dict.fromkeys(states))}
        rows = np.full((len(row_of), self.model.n_actions), np.nan, cells.dtype)
        rows[[row_of[s] for s in states], [action_of[key[end]] for key in keys]] = cells[:, 0]
        return [*row_of], rows

    def _agreement(self, keys: list[Key], naming: dict[Layout, list[Key]]) -> float:
        """How many of the keys are states, and of the states that can act have a key."""
        given, acts = set(keys), ~self.model.terminal
        return max(
            float(np.mean(has := np.array([name in given for name in names]), where=acts))
            + float(has.sum()) / len(given)
            - 1e-9 * len(layout)
            for layout, names in naming.items()
        )

    def _kinds(self, cells: NDArray[Any], rows: Rows, content: Content) -> Iterator[Table]:
        """What these rows can be: several things only where nothing tells them apart."""
        wanted, k = self.kind or content.kind, self.model.n_actions
        n_acting = int((rows[()][~self.model.terminal] >= 0).sum())
        if cells.dtype != float:
            yield Table("policy", self._spelled(cells, rows), rows, range(k))
            return
        if cells.shape[1] == k:
            named = actions_named(content.headings or (), self.model.actions, self.order)
            if named is None and len(content.headings or ()) == k > 1:
                names = [*map(legible, content.headings or ())]
                raise Refusal(
                    "Its columns are headed {names}, and this world's actions are {actions}. Use "
                    "those names, or no header.",
                    names=names,
                    actions=list(self.model.actions),
                )
            if named and len(named) == k and len(set(named)) < k:
                raise Refusal("Two of its columns name the same action.")
            order = named if named and len(named) == k else self.order
            by_action = cells[:, np.argsort(order)]
            shares = np.nan_to_num(by_action, posinf=-1, neginf=-1).clip(-1, 2)
            sums_to_one = (abs(shares.sum(axis=1) - 1) <= SLACK) & (shares >= 0).all(axis=1)
            is_policy = sums_to_one.any() and sums_to_one.sum() >= 0.8 * n_acting and k > 1
            if wanted == "policy" or (is_policy and not wanted):
                if not is_policy and (shares < 0).any():
                    raise Refusal(TABLE_NO_POLICY, most=k - 1)
                yield Table(
                    "policy", np.where(shares.any(axis=1)[:, None], shares, np.nan), rows, order
                )
            elif wanted != "v":
                yield Table("q", by_action, rows, order)
        if cells.shape[1] == 1 and (k > 1 or wanted == "v"):
            given = cells[np.isfinite(cells)]
            is_policy = np.isin(given, range(-1, k + 1)).all() and (given >= 0).any()
            exact = self.values[np.isfinite(self.values)].round(6)
            could_be_values = np.isin(exact, range(-1, k + 1)).all() or not given.any()
            if wanted == "policy" or (is_policy and not wanted):
                yield Table("policy", self._numbered(cells[:, 0]), rows, self.order)
            if wanted == "v" or (not wanted and (could_be_values or not is_policy)):
                yield Table("v", cells, rows, ())

    def _numbered(self, numbers: Floats) -> Floats:
        """A policy from action numbers. Where no action is taken, people write −1 or a blank."""
        actions, given = self.model.actions, np.unique(numbers[numbers >= 0])
        is_from_one = given.size and given[-1] == len(actions) and "0" not in actions
        given = given[given > 0] if is_from_one else given
        named = actions_named([f"{number:.0f}" for number in given], actions, self.order)
        if named is None or (given % 1).any():
            raise Refusal(TABLE_NO_POLICY, most=len(actions) - 1)
        policy = np.full((len(numbers), len(actions)), np.nan)
        for number, action in zip(given, named, strict=True):
            policy[numbers == number] = np.arange(len(actions)) == action
        return policy

    def _spelled(self, cells: NDArray[Any], rows: Rows) -> Floats:
        """A policy from arrows or names. A state with no action may hold anything."""
        policy = np.full((len(cells), self.model.n_actions), np.nan)
        for row, cell in enumerate(cells[:, 0] if cells.shape[1] == 1 else ()):
            if isinstance(cell, str) and (chosen := actions_in(cell, self.model.actions)):
                policy[row] = np.isin(range(self.model.n_actions), chosen)
        is_word = np.array([any(isinstance(cell, str) for cell in row) for row in cells])
        unknown = np.flatnonzero(is_word & np.isnan(policy[:, 0]))
        needed = [np.intersect1d(unknown, r[~self.model.terminal]) for r in rows.values()]
        if all(map(len, needed)) or np.isnan(policy).all():
            row = (needed[0] if len(needed[0]) else np.flatnonzero(is_word))[0]
            word = next(cell for cell in cells[row] if isinstance(cell, str))
            raise Refusal(
                "It holds `{word}`, where a number should be or, in a policy, an action.",
                word=legible(word),
            )
        return policy

    def _only(self, tables: list[Table], shape: tuple[int, ...]) -> Table:
        tables = [table for table in tables if self.kind in (None, table.kind)]
        if not tables:
            raise Refusal(
                "Its shape is {shape}, which doesn't go with --kind {kind} in this world.",
                shape=_shown(shape),
                kind=self.kind or "q",
            )
        if len(kinds := list(dict.fromkeys(table.kind for table in tables))) > 1:
            first, second = (Message(KIND_CODES[kind]) for kind in kinds[:2])
            flags = [f"--kind {kind}" for kind in kinds[:2]]
            raise Refusal(
                "It could be {first} or {second}. Say which, with {flags:or}.",
                first=first,
                second=second,
                flags=flags,
            )
        return tables[0]

    def _misfit(self, shape: tuple[int, ...]) -> Refusal:
        grid, k = self.places.world.grid, self.model.n_actions
        shapes = [
            (self.model.n_states,),
            *([grid.tile_at.shape] if grid and len(grid.holdings) == 1 else []),
        ]
        q, v = [_shown((*s, k)) for s in shapes], [*map(_shown, shapes)]
        return Refusal(
            "Its shape is {shape}. In this world action values are {q:or}, and state values or a "
            "policy {v:or}.",
            shape=_shown(shape),
            q=q,
            v=v,
        )


def _array(data: Any) -> NDArray[Any]:
    """Of floats, or where it holds words, of floats and words."""
    try:
        cells = np.asarray(data)
        if cells.dtype.kind in "fiub":
            with np.errstate(all="ignore"):
                return np.ma.filled(np.ma.asarray(data, float), np.nan)
        if cells.dtype.kind not in "OUS":
            raise Refusal("It holds no table of numbers or actions.")
        cells = cells.astype(str) if cells.dtype.kind == "S" else cells
        read = [cell_of(str(cell).strip()) for cell in cells.flat]
    except Refusal:
        raise
    except (ValueError, TypeError):
        raise Refusal(
            "Its rows aren't all of one length. Fill in nan where a state lacks an action."
        ) from None
    has_words = any(isinstance(cell, str) for cell in read)
    return np.array(read, object if has_words else float).reshape(cells.shape)


def _counts(visits: Any) -> Any:
    try:
        return _array(visits)
    except Refusal:
        return None


def _flattened(data: Mapping[Any, Any], outer: Key, depth: int = 0) -> Iterator[tuple[Key, Any]]:
    for name, entry in data.items():
        if not isinstance(entry, Mapping):
            yield (*outer, *key_of(name)), entry
        elif depth < DEEPEST:
            yield from _flattened(entry, (*outer, *key_of(name)), depth + 1)


def _says(row: NDArray[Any]) -> bool:
    return any(isinstance(cell, str) or (cell and not math.isnan(cell)) for cell in row)


def _shown(shape: tuple[int, ...]) -> str:
    return "×".join(map(str, shape))
