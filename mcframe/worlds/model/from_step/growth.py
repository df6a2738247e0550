"""Telling early that a simulator's states have no end, and which part of them grows."""

import random
import sys
from collections.abc import Callable, Collection, Sequence
from itertools import islice
from typing import Any

from mcframe.messages import Message
from mcframe.worlds.model.from_step.branching import Stop
from mcframe.worlds.model.from_step.labelling import field_names, parts, short_repr

MAX_STATES = 1_000_000
# In bytes, roughly: of one state, and of all.
MAX_BYTES, MAX_TOTAL_BYTES = 50_000, 700_000_000
# States are measured one by one at first, and later one in so many.
FIRST_MEASURED, MEASURED_EVERY = 256, 64
PATIENCE = 20


class StateLimits:
    """Keeps a growing collection of states within the limits."""

    def __init__(self, states: Collection[Any], axes: Sequence[str]) -> None:
        self.states, self.axes = states, axes
        self.size = self.measured = self.due = 0

    def check(self, newest: Any) -> None:
        """To be called once there are `due` states."""
        count, size = len(self.states), _size_of(newest)
        self.size += size * (count - self.measured)
        self.measured, self.due = count, count + (1 if count < FIRST_MEASURED else MEASURED_EVERY)
        if size > MAX_BYTES or self.size > MAX_TOTAL_BYTES:
            raise Stop(
                Message(
                    "The states take too much memory. {part} Keep only what the future depends on, "
                    "and put a bound on it.",
                    part=self._largest_part(newest),
                )
            )
        if count > MAX_STATES:
            raise Stop(
                Message(
                    "There are more than {most:,} states, and they may have no end. {part} Put a "
                    "bound on it, as with min(), round it if it is a float, or leave it out of the "
                    "state.",
                    most=MAX_STATES,
                    part=self.most_varied(),
                )
            )

    def most_varied(self) -> Message:
        sample = list(islice(self.states, 0, None, 1 + len(self.states) // 20_000))
        example = next((state for state in reversed(sample) if parts(state)), sample[-1])
        size = len(parts(example) or ())
        alike = [inner for inner in map(parts, sample) if inner and len(inner) == size]
        if 2 * len(alike) < len(sample):
            return Message(
                "The state has gone from {first} to {last}.",
                first=short_repr(sample[0]),
                last=short_repr(sample[-1]),
            )
        columns = list(zip(*alike, strict=True))
        index = max(range(size), key=lambda index: len(set(columns[index])))
        first, last = short_repr(columns[index][0]), short_repr(columns[index][-1])
        return Message(
            "The part with the most values is `{name}`, which has gone from {first} to {last}.",
            name=self._name(example, index),
            first=first,
            last=last,
        )

    def _largest_part(self, state: Any) -> Message:
        inner = parts(state)
        first = parts(next(iter(self.states)))
        if not (inner and first and len(inner) == len(first)):
            return Message("What grows is `{name}`.", name="state")
        index = max(range(len(inner)), key=lambda index: _size_of(inner[index]))
        return Message("What grows is `{name}`.", name=self._name(state, index))

    def _name(self, state: Any, index: int) -> str:
        names = field_names(state) or self.axes
        return names[index] if index < len(names) else f"state[{index}]"


def sample_states(
    step: Callable[..., Any],
    actions_of: Callable[[Any], Any],
    known: Sequence[Any],
    axes: Sequence[str],
) -> None:
    """Plays at random from the last known state, moving on to new ones while that is easy.

    It takes a few calls for a state, where the search of every branch may take thousands.
    """
    rng, met, path = random.Random(0), dict.fromkeys(known), [known[-1]]
    limits = StateLimits(met, axes)
    credit, misses = 100 * PATIENCE, 0
    while path and credit > 0:
        credit, misses = credit - 1, misses + 1
        try:
            actions = actions_of(path[-1])
            state, _, *ends = step(path[-1], actions[int(rng.random() * len(actions))], rng)
            is_new = state not in met and not any(ends)
        except Exception:
            # The search proper reports it, with its place.
            is_new, misses = False, PATIENCE
        if is_new:
            met[state] = None
            path.append(state)
            credit, misses = min(credit + PATIENCE, 1000 * PATIENCE), 0
            if len(met) >= limits.due:
                limits.check(state)
        elif misses >= PATIENCE:
            path.pop()
            misses = 0


def _size_of(state: Any) -> int:
    """Counting stops soon after the limit."""
    total, waiting = 0, [state]
    while waiting and total <= MAX_BYTES:
        value = waiting.pop()
        # Small numbers are shared.
        total += 0 if type(value) is int and abs(value) < 256 else sys.getsizeof(value)
        if not isinstance(value, int | float | str):
            waiting += value if isinstance(value, frozenset) else parts(value) or ()
    return total
