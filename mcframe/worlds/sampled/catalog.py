"""Numbers the states and actions of a world with no model, in the order that they are met."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Ints
from mcframe._util.errors import StepError
from mcframe.worlds.process import Label, Labels
from mcframe.worlds.sampled.bins import Bins
from mcframe.worlds.sampled.sources import Simulator
from mcframe.worlds.sampled.values import flat, frozen, is_single
from mcframe.worlds.sampled.world import Sampled

MOST_STATES, MOST_PAIRS, MOST_ACTIONS = 1_000_000, 6_000_000, 10_000
Offer = tuple[int, ...]
"""The numbers of a state's actions, in rising order."""


class Catalog:
    """`numbers` is by key or, where actions may vary for one key, by (key, offer).

    `on_new` is told of each state that is added.
    """

    def __init__(self, bins: Bins | None, varies: bool, controls: Iterable[Any] = ()) -> None:
        self.bins, self.varies = bins, varies
        self.numbers: dict[Any, int] = {}
        self.keys: list[Any] = []
        self.labels: list[Any] = []
        self.examples: list[Any] = []
        self.offers: list[Offer] = []
        self.controls = list(controls)
        self.axes: Sequence[str] = ()
        self.has_vectors = False
        self.on_new: Callable[[int], None] = lambda state: None
        self._actions = {frozen(control): n for n, control in enumerate(self.controls)}
        self._offers: dict[Any, Offer] = {}

    @classmethod
    def of(cls, world: Sampled) -> "Catalog":
        catalog = cls(world.bins, world.varies, world.controls)
        catalog.keys, catalog.examples = list(world.keys), list(world.examples)
        catalog.labels, catalog.axes = world.plain_labels(), world.part_names
        catalog.has_vectors = bool(world.pilot and world.pilot.has_vectors)
        rows, kinds = np.unique(world.allowed, axis=0, return_inverse=True)
        offers = [tuple(np.flatnonzero(row).tolist()) for row in rows]
        catalog.offers = [offers[kind] for kind in kinds.ravel().tolist()]
        found = zip(catalog.keys, catalog.offers, strict=True) if world.varies else catalog.keys
        catalog.numbers = {key: state for state, key in enumerate(found)}
        return catalog

    def offer(self, actions: Iterable[Any]) -> Offer:
        actions = actions if isinstance(actions, range) else tuple(actions)
        with suppress(KeyError, TypeError):
            return self._offers[actions]
        offer = tuple(sorted({self._action(action) for action in actions}))
        with suppress(TypeError):
            self._offers[actions] = offer
        return offer

    def add(self, key: Any, offer: Offer, example: Any, observation: Any, label: Any = None) -> int:
        state = len(self.keys)
        if state >= MOST_STATES or state * len(self.controls) > MOST_PAIRS:
            raise self.too_many()
        self.numbers[(key, offer) if self.varies else key] = state
        self.keys.append(key)
        self.labels.append(label_of(self.bins, key, observation) if label is None else label)
        self.examples.append(example)
        self.offers.append(offer)
        self.on_new(state)
        return state

    def allowed(self, n_states: int = 0) -> Bools:
        """By state, then action, with empty rows up to `n_states`."""
        kinds = {offer: kind for kind, offer in enumerate(dict.fromkeys([(), *self.offers]))}
        rows = np.zeros((len(kinds), len(self.controls)), np.bool_)
        for offer, kind in kinds.items():
            rows[kind, offer] = True
        return rows[[*map(kinds.__getitem__, self.offers), *[0] * (n_states - len(self.offers))]]

    def world(self, known: Sampled) -> Sampled:
        """`known`, with all that has been met."""
        labels, axes = self.distinct_labels()
        names = [*known.actions, *map(str, self.controls[known.n_actions :])]
        return replace(
            known,
            states=Labels(labels, self.examples),
            actions=Labels(names, self.controls),
            axes=axes,
            keys=tuple(self.keys),
            examples=tuple(self.examples),
            controls=tuple(self.controls),
            allowed=self.allowed(),
            cells=cells_of(known.source, self.examples),
        )

    def distinct_labels(self) -> tuple[list[Label], Sequence[str]]:
        """Where two states have one label, each label gains a part, which lists its actions."""
        labels, axes = self.labels, self.axes
        sizes = {len(label) if isinstance(label, tuple) else 1 for label in labels}
        axes = axes if sizes == {len(axes)} else ()
        if len(set(labels)) == len(labels):
            return labels, axes
        uses: Counter[Any] = Counter()
        marked: list[Label] = []
        for label, offer in zip(labels, self.offers, strict=True):
            actions = [self.controls[action] for action in offer] if self.varies else []
            uses[whole := with_mark(label, actions)] += 1
            marked.append((*whole[:-1], f"{whole[-1]}#{uses[whole]}") if uses[whole] > 1 else whole)
        return marked, (*axes, "actions") if axes else ()

    def too_many(self) -> StepError:
        name, n_values = self.most_varied_part()
        return StepError(
            "This world has too many states for a table: {n:,} so far, and its part `{part}` has "
            "taken {values:,} values. Give it bins, or leave it out with `observe`.",
            n=len(self.keys),
            part=name,
            values=n_values,
        )

    def most_varied_part(self) -> tuple[str, int]:
        rows = [label if isinstance(label, tuple) else (label,) for label in self.labels]
        counts = [len(set(column)) for column in zip(*rows, strict=False)] or [len(rows)]
        return self.part_name(int(np.argmax(counts))), max(counts)

    def part_name(self, part: int) -> str:
        if part < len(self.axes):
            return self.axes[part]
        return f"state[{part}]" if isinstance(self.labels[0], tuple) else "state"

    def _action(self, action: Any) -> int:
        if (key := frozen(action)) not in self._actions:
            if len(self.controls) >= MOST_ACTIONS:
                raise StepError("A world may have at most {most:,} actions.", most=MOST_ACTIONS)
            self._actions[key] = len(self.controls)
            self.controls.append(action)
        return self._actions[key]


def label_of(bins: Bins | None, key: Any, observation: Any) -> Any:
    parts = [*map(_plain, bins.label(key) if bins else flat(observation))]
    return parts[0] if is_single(observation) else tuple(parts)


def with_mark(label: Any, actions: Sequence[Any]) -> tuple[Any, ...]:
    mark = "#" + "+".join(sorted("/".join(map(str, flat(action))) for action in actions))
    return *(label if isinstance(label, tuple) else [label]), mark


def _plain(part: Any) -> int | str:
    is_whole = isinstance(part, int) or (isinstance(part, float) and part.is_integer())
    return int(part) if is_whole else str(part)


def cells_of(source: object, examples: Sequence[Any]) -> Ints | None:
    if not (isinstance(source, Simulator) and source.cell and source.map):
        return None
    cells = np.array([source.cell(state) or (-1, -1) for state in examples], np.int32)
    inside: Any = ((cells >= 0) & (cells < (len(source.map), len(source.map[0])))).all(axis=1)
    return np.where(inside[:, None], cells, -1)


def sorted_order(values: Sequence[Any]) -> Ints:
    """By value where they can be compared, and else by their text."""
    try:
        return np.array(sorted(range(len(values)), key=values.__getitem__), np.int64)
    except TypeError:
        return np.array(sorted(range(len(values)), key=lambda n: repr(values[n])), np.int64)
