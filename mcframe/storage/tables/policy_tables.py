"""Policies by the names of states and actions: a table in a text, a dict, or a function."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from numbers import Real
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal, message_of
from mcframe.messages import translatable
from mcframe.worlds.grid import ACTION_SIGNS
from mcframe.worlds.language.source import Place, Source, WorldError, hint, legible
from mcframe.worlds.model.model import Model
from mcframe.worlds.model.reach import reachable
from mcframe.worlds.names import Names, state_labels, state_name, state_names
from mcframe.worlds.policies import SLACK, checked_policy, uniform_policy
from mcframe.worlds.world import World, on_exits

OTHERS = "*"
MOST_WORDS = 40
HEADINGS = re.compile(r"\b(states?|actions?|policy)\b|状态|动作|策略", re.IGNORECASE)
_LINE = re.compile(r"(?m)^ *[^ #\n].*")
# An arrow between a state and its action only parts them.
_WORD = re.compile(r"""(?:->|→|=)(?= *[^ ,;])|([^ ,;:=()\[\]"']+)""")

POLICY_CHANCES_UNFIT = translatable(
    "The policy's probabilities for {state} must be from 0 to 1, and sum to 1."
)


def from_function(choose: Callable[[Any], Any], world: World) -> Floats:
    table, model = _Table(world), world.model
    states = getattr(model.states, "originals", state_labels(world)) or range(model.n_states)
    for state in np.flatnonzero(~model.terminal).tolist():
        try:
            choice = choose(states[state])
        except Exception as error:
            name, cause = state_name(world, state), message_of(error)
            raise Refusal(
                "The policy's function failed in {state}. {cause}", state=name, cause=cause
            ) from error
        table.choose(state, choice)
    return table.policy()


def from_dict(choices: Mapping[Any, Any], world: World) -> Floats:
    table, model = _Table(world), world.model
    own = {label: state for state, label in enumerate(getattr(model.states, "originals", ()))}
    for key, choice in choices.items():
        state = own[key] if key in own else table.state(key)
        if state is None:
            guess = table.states.suggestion(key)
            raise Refusal(
                "The policy names the state `{state}`, which this world doesn't have.{guess:?}",
                state=legible(str(key)),
                guess=guess,
            )
        table.choose(state, choice)
    return table.policy()


def from_lines(source: Source, world: World) -> Floats:
    """A line is a state, an action, and perhaps its probability."""
    table, has_index = _Table(world), False
    choices: dict[int | str, list[tuple[int, float | None]]] = defaultdict(list)
    for number, line in enumerate(_LINE.finditer(source.text)):
        found = _WORD.finditer(source.text, *line.span())
        parts = [Place(source, word.start(), word[1]) for word in found if word[1]][has_index:]
        try:
            if parts:
                state, action, chance = _entry(parts, table)
                choices[state].append((action, chance))
        except WorldError:
            if number or not (line[0][0] in ",;" or HEADINGS.search(line[0])):
                raise
            # pandas numbers its rows, in a first column that has no name.
            has_index = bool(re.match(r"[,;].*[,;]", line[0]))
    try:
        for state, chosen in choices.items():
            table.fill(state, chosen)
        return table.policy()
    except Refusal as error:
        raise WorldError("{origin}: {fault}", origin=source.origin, fault=error.message) from None


def _entry(parts: list[Place], table: "_Table") -> tuple[int | str, int, float | None]:
    """Labels may have spaces in them, so each way to cut the line is tried."""
    texts = [part.word for part in parts[:MOST_WORDS]]
    cuts = {
        k: s
        for k in range(1, len(texts) + 1)
        if (s := table.state(" ".join(texts[:k]))) is not None
    }
    if not cuts:
        guess, first = table.states.suggestion(texts[0]), state_name(table.world, 0)
        raise parts[0].error(
            "this line doesn't begin with a state\nEach line is a state, then its action, under "
            "at most one line of headings. The first state is {first}.{guess:?}",
            guess=guess,
            first=first,
        )
    for end, chance in _endings(texts):
        for cut, state in reversed(cuts.items()):
            if cut < end and (action := table.action(" ".join(texts[cut:end]))) is not None:
                if isinstance(state, int) and not table.allows(state, action):
                    raise parts[cut].error(
                        "this state doesn't have that action\nIt has {actions}.",
                        actions=table.offered(state),
                    )
                return state, action, chance
    cut = max(cuts)
    for end in range(len(texts) - 1, cut, -1):
        if table.action(" ".join(texts[cut:end])) is not None:
            raise parts[end].error(
                "only one probability may follow the action\nWrite it as 0.25, 1/4 or 25%, with a "
                "point and not a comma."
            )
    place = parts[min(cut, len(parts) - 1)]
    raise place.error(
        "an action should follow the state\n{hint}",
        hint=hint(place.word, table.world.model.actions),
    )


def _endings(texts: list[str]) -> Iterator[tuple[int, float | None]]:
    yield len(texts), None
    above, _, below = texts[-1].replace("%", "/100").partition("/")
    with suppress(ValueError, ZeroDivisionError):
        yield len(texts) - 1, float(above) / float(below or 1)


class _Table:
    def __init__(self, world: World) -> None:
        self.world, self.model = world, world.model
        self.states, self.actions = Names.of_states(world), Names.of_actions(world)
        # Where both could be meant, the table's own words are those of the world's author.
        self.states.labels_win = self.actions.labels_win = True
        self.rows = np.zeros(self.model.available.shape)
        self.others = np.zeros(self.model.n_actions)

    def state(self, key: object) -> int | str | None:
        if key == OTHERS:
            return OTHERS
        found = self.states.find(key)
        return _counted(key, self.states) if found is None else found

    def action(self, name: object) -> int | None:
        name = name.name if isinstance(name, Enum) else name
        found = self.actions.find(name)
        if found is None and (direction := ACTION_SIGNS.get(str(name))):
            return self.actions.by_label(direction)
        return _counted(name, self.actions) if found is None else found

    def allows(self, state: int, action: int) -> bool:
        return bool(self.model.available[state, action] or self.model.terminal[state])

    def offered(self, state: int) -> list[str]:
        return [self.model.actions[a] for a in np.flatnonzero(self.model.available[state])[:20]]

    def choose(self, state: int | str, choice: Any) -> None:
        """From an action, a list of equally likely ones, or a dict or row of probabilities."""
        if isinstance(choice, Mapping):
            chances = list(choice.items())
        elif _is_row(choice, self.model.n_actions):
            chances = list(zip(self.model.actions, choice, strict=True))
        elif isinstance(choice, list | set | range | np.ndarray) and self.action(choice) is None:
            chances = [(name, None) for name in choice]
        else:
            chances = [] if choice is None else [(choice, None)]
        chosen = []
        for name, chance in chances:
            action = self.action(name)
            if action is None or (
                chance != 0 and isinstance(state, int) and not self.allows(state, action)
            ):
                offered = self.offered(state) if isinstance(state, int) else self.model.actions[:20]
                named = self._name(state)
                raise Refusal(
                    "The policy takes the action `{action}` in {state}, which has {actions}.",
                    state=named,
                    action=legible(str(name)),
                    actions=offered,
                )
            chosen.append((action, chance))
        self.fill(state, chosen)

    def fill(self, state: int | str, chosen: Iterable[tuple[int, Any]]) -> None:
        """Actions with no probability share what the others leave."""
        row = self.rows[state] if isinstance(state, int) else self.others
        chances = dict(chosen)
        if not all(
            p is None or (isinstance(p, Real) and 0 <= float(p) <= 1) for p in chances.values()
        ):
            raise Refusal(POLICY_CHANCES_UNFIT, state=self._name(state))
        stated = {action: float(p) for action, p in chances.items() if p is not None}
        rest = max(0.0, 1 - sum(stated.values())) / max(1, len(chances) - len(stated))
        for action in chances:
            row[action] += stated.get(action, rest)
        if chances and abs(row.sum() - 1) > SLACK:
            raise Refusal(POLICY_CHANCES_UNFIT, state=self._name(state))

    def policy(self) -> Floats:
        model, rows = self.model, self.rows
        left = ~rows.any(axis=1)
        shares = self.others * model.available[left]
        rows[left] = shares / shares.sum(axis=1, keepdims=True).clip(1e-300)
        missing = ~rows.any(axis=1)
        rows[missing] = uniform_policy(model)[missing]
        missing &= (model.available.sum(axis=1) > 1) & ~on_exits(self.world)
        if missing.any() and isinstance(model, Model):
            missing &= reachable(model)
        if missing.any():
            raise Refusal(
                "The policy has no action for {states}. The state `*` stands for all that aren't "
                "listed.",
                states=state_names(self.world, missing),
            )
        return checked_policy(rows, model)

    def _name(self, state: int | str) -> str:
        return state_name(self.world, state) if isinstance(state, int) else state


def _is_row(choice: Any, size: int) -> bool:
    is_long_enough = isinstance(choice, list | np.ndarray) and np.size(choice) == size
    return is_long_enough and any(isinstance(part, float | np.floating) for part in choice)


def _counted(key: object, names: Names) -> int | None:
    """A whole number counts from 0, as in arrays, unless labels are numbers themselves."""
    if names.has_numbers or not re.fullmatch(r"[0-9]{1,9}", str(key)):
        return None
    return index if (index := int(str(key))) < names.size else None
