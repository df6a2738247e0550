"""States and actions, as a person reads and types them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Self

import numpy as np

from mcframe._util.arrays import Bools
from mcframe.messages import Message, suggestion
from mcframe.worlds.process import Label
from mcframe.worlds.world import World

_PUNCTUATION = str.maketrans(dict.fromkeys("()[],;:'\"", " ") | {"−": "-"})


def state_labels(world: World) -> Sequence[Label]:
    """Each state's own label, which on a map is its row and column from 1. There may be none."""
    if world.grid and not world.model.states:
        return [*map(tuple, (world.grid.cells + 1).tolist())]
    return world.model.states or ()


def has_named_states(world: World) -> bool:
    """Whether its text names the states. They may well be s0, s1…, so numbers would mislead."""
    return world.text is not None and world.grid is None


def state_label(world: World, state: int) -> str:
    """Its own label, its cell and holding, or else its number."""
    if world.grid:
        row, column = world.grid.cells[state] + 1
        held = world.grid.held(world.grid.holding_of[state])
        return f"({', '.join([f'{row},{column}', *held])})"
    if world.model.states is None:
        return f"s{state + 1}"
    label = world.model.states[state]
    if not isinstance(label, tuple):
        return str(label)
    parts = [str(part) for part in label if part != ""]
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def state_name(world: World, state: int) -> str:
    """With its number, unless the world's text names it."""
    if world.grid:
        return f"s{state + 1} {state_label(world, state)}"
    if world.model.states and has_named_states(world):
        return str(world.model.states[state])
    if world.model.states is None:
        return f"s{state + 1}"
    label = world.model.states[state]
    return f"s{state + 1} ({', '.join(map(str, label)) if isinstance(label, tuple) else label})"


def state_names(world: World, chosen: Bools, most: int = 4) -> Message:
    states = np.flatnonzero(chosen)
    names, more = [state_name(world, int(state)) for state in states[:most]], len(states) - most
    return (
        Message("{names} and {more:,} more", names=names, more=more)
        if more > 0
        else Message("{names}", names=names)
    )


class Names:
    """Finds states, or actions, by their labels or by their numbers, as in s1 and a1.

    A label may be typed in any way that keeps its parts: (13, 2, 'usable ace') or 13 2 usable ace.
    """

    def __init__(self, letter: str, size: int, labels: Sequence[Label], labels_win: bool) -> None:
        self.letter, self.size, self.labels, self.labels_win = letter, size, labels, labels_win

    @classmethod
    def of_states(cls, world: World) -> Self:
        return cls("s", world.model.n_states, state_labels(world), has_named_states(world))

    @classmethod
    def of_actions(cls, world: World) -> Self:
        return cls("a", world.model.n_actions, world.model.actions, has_named_states(world))

    def find(self, typed: object) -> int | None:
        numbered = self.by_number(typed)
        if numbered is not None and not self.labels_win:
            return numbered
        labelled = self.by_label(typed)
        return numbered if labelled is None else labelled

    def by_number(self, typed: object) -> int | None:
        found = re.fullmatch(rf"{self.letter} ?(\d{{1,9}})", _parts(typed).lower())
        return int(found[1]) - 1 if found and 1 <= int(found[1]) <= self.size else None

    def by_label(self, typed: object) -> int | None:
        exact = self._exact.get(str(typed))
        return self._loose.get(_parts(typed).casefold()) if exact is None else exact

    def suggestion(self, typed: object) -> Message | None:
        return suggestion(
            str(typed), [text for text in islice(self._exact, 2000) if text[:1] != "("]
        )

    @cached_property
    def has_numbers(self) -> bool:
        """Whether a label is, or begins with, a number, so that a bare one can't be an index."""
        return any(_parts(label).lstrip("-")[:1].isdigit() for label in self.labels)

    @cached_property
    def _exact(self) -> dict[str, int]:
        return {str(label): place for place, label in enumerate(self.labels)}

    @cached_property
    def _loose(self) -> dict[str, int | None]:
        """None where two labels read alike."""
        places: dict[str, int | None] = {}
        for place, label in enumerate(self.labels):
            key = _parts(label).casefold()
            places[key] = None if key in places else place
        return places


def _parts(label: object) -> str:
    text = " ".join(map(str, label)) if isinstance(label, tuple | list) else str(label)
    return " ".join(unicodedata.normalize("NFKC", text).translate(_PUNCTUATION).split())
