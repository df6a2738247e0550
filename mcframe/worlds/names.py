"""States and actions, as a person reads and types them."""

import re
import unicodedata
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np

from mcframe._util.arrays import Bools, Ints
from mcframe.messages import Message, suggestion
from mcframe.worlds.grid import ACTION_SIGNS
from mcframe.worlds.process import Label
from mcframe.worlds.world import World

Key = tuple[float | str, ...]

COMPASS = {"north": "up", "east": "right", "south": "down", "west": "left"}
SYNONYMS = {
    **ACTION_SIGNS,
    **COMPASS,
    **{way: point for point, way in COMPASS.items()},
    **{"stand": "stick", "still": "stay", "unchanged": "stay", "不动": "stay", "原地": "stay"},
}
_WORD = re.compile(r"""[^\s,;:|()\[\]'"]+""")
_NUMBER = re.compile(r"[-+]?(\d{1,18}(\.\d*)?|\.\d+)(e[-+]?\d{1,3})?")
# What numpy prints around a number, and the joint in `3_4`.
_NOISE = re.compile(r"np\.\w+(?=\()|np\.(?=true_|false_)|(?<=true)_|(?<=false)_|(?<=\d)_(?=\d)")


def state_labels(world: World) -> Sequence[Label]:
    """Each state's own label, which on a map is its row and column from 1. There may be none."""
    if world.grid and not world.model.states:
        return [*map(tuple, (world.grid.cells + 1).tolist())]
    return world.model.states or ()


def written_states(world: World) -> Sequence[Label]:
    """As the files that we write have them: by their labels, or else as s1, s2 and so on."""
    return state_labels(world) or [f"s{n + 1}" for n in range(world.model.n_states)]


def original_states(world: World) -> Sequence[Any]:
    """What a user's code calls each state: its observation, or the state as its author made it.

    On a map that is the row and the column, from 1, then whether each thing to collect is held.
    """
    if (grid := world.grid) and len(grid.holdings) > 1:
        items = sorted({item for holding in grid.holdings for item in holding.items})
        cells = sorted({cell for holding in grid.holdings for cell in holding.collected})
        flags = [
            (*(item in h.items for item in items), *(cell in h.collected for cell in cells))
            for h in grid.holdings
        ]
        places = zip((grid.cells + 1).tolist(), grid.holding_of.tolist(), strict=True)
        return [(*cell, *flags[holding]) for cell, holding in places]
    labels = state_labels(world)
    return getattr(labels, "originals", labels) or range(world.model.n_states)


def lookalikes(world: World) -> Ints:
    """For each state, the first that looks the same to a user's code: a natural is a soft 21."""
    seen = np.arange(world.model.n_states)
    originals = () if world.grid else original_states(world)
    firsts: dict[Hashable, int] = {}
    # An observation may be an array or a dict, which is no key.
    with suppress(TypeError):
        seen[: len(originals)] = [firsts.setdefault(x, n) for n, x in enumerate(originals)]
    return seen


def has_named_states(world: World) -> bool:
    """Whether numbers such as s1 would mislead, since the states may have such names."""
    if world.text is not None and world.grid is None:
        return True
    first = islice(world.model.states or (), 20)
    return any(isinstance(label, str) and re.fullmatch(r"[sS]\d+", label) for label in first)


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
    """With its number, unless the states have names."""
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


def key_of(name: Any) -> Key:
    """A name's words and numbers: the same for `(13, True, "Hit")` and for `13 1 hit`."""
    if isinstance(name, Enum):
        name = name.name
    if isinstance(name, np.ndarray | np.generic):
        name = name.tolist()
    if isinstance(name, int):
        return (int(name),)
    if isinstance(name, tuple | list | Mapping):
        parts = name.values() if isinstance(name, Mapping) else name
        return tuple(word for part in parts for word in key_of(part))
    text = unicodedata.normalize("NFKC", str(name)).replace("−", "-").casefold()
    return tuple(map(_value, _WORD.findall(_NOISE.sub(" ", text))))


def _value(word: str) -> float | str:
    if word in ("false", "true"):
        return int(word == "true")
    if not _NUMBER.fullmatch(word):
        return word
    if word.lstrip("-+").isdecimal():
        return int(word)
    return int(number) if (number := float(word)).is_integer() else number


class Names:
    """The one rule for finding a state, or an action, by what a user calls it.

    An exact label wins. Then comes a label or an alias with the same `key_of`, and last a number
    such as s1 or a1. A state's alias is its original; an action's are its arrow and its initial.
    """

    def __init__(self, world: World, letter: str) -> None:
        self.world, self.letter = world, letter
        self.size = world.model.n_states if letter == "s" else world.model.n_actions

    @classmethod
    def of_states(cls, world: World) -> Self:
        return cls(world, "s")

    @classmethod
    def of_actions(cls, world: World) -> Self:
        return cls(world, "a")

    @cached_property
    def labels(self) -> Sequence[Label]:
        return state_labels(self.world) if self.letter == "s" else self.world.model.actions

    @cached_property
    def originals(self) -> Sequence[Any]:
        return original_states(self.world) if self.letter == "s" and self.labels else ()

    def find(self, typed: object) -> int | None:
        labelled = self.by_label(typed)
        return self.by_number(typed) if labelled is None else labelled

    def by_number(self, typed: object) -> int | None:
        found = re.fullmatch(rf"{self.letter} ?(\d{{1,9}})", " ".join(map(str, key_of(typed))))
        return int(found[1]) - 1 if found and 1 <= int(found[1]) <= self.size else None

    def by_label(self, typed: object) -> int | None:
        with suppress(KeyError, TypeError):
            return self._exact[typed]
        return self._loose.get(key_of(typed))

    def typed(self, place: int) -> str:
        """A text that `find` reads as this one: its number, unless that is another's label."""
        number = f"{self.letter}{place + 1}"
        return number if self.find(number) == place else str(self.labels[place])

    def suggestion(self, typed: object) -> Message | None:
        return suggestion(str(typed), [x for x in islice(self.labels, 2000) if isinstance(x, str)])

    @cached_property
    def has_numbers(self) -> bool:
        """Whether a label is a number, so that a bare number can't be an index."""
        return any(_NUMBER.fullmatch(str(label)) for label in self.labels)

    @cached_property
    def _exact(self) -> dict[Hashable, int]:
        places: dict[Hashable, int] = {}
        texts = [(*map(str, x),) if isinstance(x, tuple) else str(x) for x in self.labels]
        for names in (self.labels, self.originals, texts):
            for place, name in enumerate(names):
                # An observation may be an array or a dict, which is no key.
                with suppress(TypeError):
                    places.setdefault(name, place)
        return places

    @cached_property
    def _loose(self) -> dict[Key, int | None]:
        """None where two labels read alike."""
        places: dict[Key, int | None] = {}
        for place, label in enumerate(self.labels):
            key = key_of(label)
            places[key] = None if key in places else place
        for place, original in enumerate(self.originals):
            places.setdefault(key_of(original), place)
        if self.letter == "a":
            initials = [str(label)[:1].casefold() for label in self.labels]
            aliases = {key_of(word): places.get((name,)) for word, name in SYNONYMS.items()}
            for place, initial in enumerate(initials):
                is_free = aliases.get((initial,)) is None
                if initial.isalpha() and is_free and initials.count(initial) == 1:
                    aliases[initial,] = place
            places = aliases | places
        return places
