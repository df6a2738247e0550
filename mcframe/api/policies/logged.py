"""A policy as a table over a log's states. It may know states and actions that the log lacks."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import InputError, Refusal
from mcframe._util.npy import read_array
from mcframe.api.policies.loading import as_result, is_path, load_policy
from mcframe.api.policies.rules import NO_STATES, asked
from mcframe.judge.logged.weights import logged_policy
from mcframe.results.result import Result
from mcframe.storage.tables import frames
from mcframe.storage.tables.policies import MOST_BYTES, read_policy_rows
from mcframe.worlds.log.world import Logged
from mcframe.worlds.names import Names, key_of
from mcframe.worlds.policies import SLACK
from mcframe.worlds.process import Labels, originals_of
from mcframe.worlds.sampled.parts import Row, same_parts
from mcframe.worlds.sampled.values import frozen
from mcframe.worlds.world import World, log_of, sampled_of

Choice = Mapping[Any, float]
"""The probability of each action that a policy takes in one state. Empty if it doesn't say."""

LOGGED = "logged"
# A function is asked about so many rows of a binned log. This share may differ from their bin's.
ROWS_ASKED, MOST_APART = 2000, 0.005


def is_logged_policy(policy: Any) -> bool:
    return isinstance(policy, str) and policy == LOGGED


def table_of(policy: Any, world: World) -> tuple[World, Floats]:
    if not is_logged_policy(policy):
        return policy_table(policy, world)
    log = log_of(world)
    table = logged_policy(log.episodes, log.allowed.shape)
    # Where episodes were only ever cut, nothing shows what it would have done.
    return world, np.where(table.any(axis=1, keepdims=True), table, log.allowed / log.n_actions)


def policy_table(source: Any, world: World) -> tuple[World, Floats]:
    """The world gains the actions that only the policy has."""
    log = log_of(world)
    if (choices := _choices(source, world)) is None:
        return world, load_policy(source, world)
    if not any(choices):
        raise Refusal(NO_STATES, state=str((log.states or "")[0]))
    numbers, controls = {key_of(c): n for n, c in enumerate(log.controls)}, [*log.controls]
    numbers |= {control: n for n, control in enumerate(controls)}
    for action in dict.fromkeys(action for choice in choices for action in choice):
        if action not in numbers:
            numbers[action] = numbers.setdefault(key_of(action), len(controls))
            controls += [action] * (numbers[action] == len(controls))
    table = np.zeros((log.n_states, len(controls)))
    for state, choice in enumerate(choices):
        for action, chance in choice.items():
            table[state, numbers[action]] += chance
    allowed = np.repeat(~log.terminal[:, None], len(controls), axis=1)
    wider = replace(log, actions=Labels(controls, controls), controls=controls, allowed=allowed)
    return replace(world, model=wider), table * allowed


def _choices(source: Any, world: World) -> list[Choice] | None:
    """By state, or None for a table that only the usual reader knows."""
    log = log_of(world)
    source = as_result(source) or source
    if isinstance(getattr(source, "world", None), World):
        return _of_other_world(source, log)
    if callable(source):
        return _of_function(source, log)
    if is_path(source) and str(source).endswith(".npy"):
        with frames.reading(), Path(source).open("rb") as file:
            source = read_array(file, MOST_BYTES)
    if isinstance(source, np.ndarray | list | tuple):
        rows = _places(log.states or (), "s", len(source))
        return [_choice(source[row], log, row) if row is not None else {} for row in rows]
    listed: Mapping[Any, Any] = {}
    if isinstance(source, Mapping):
        listed = {key_of(k): _choice(v, log, k) for k, v in source.items()}
    elif is_path(source):
        with suppress(InputError):
            listed = read_policy_rows(Path(source))
        # Now that it is known to be such a table, other headings than the log's are a fault.
        rows_read = read_policy_rows(Path(source), log.axes).items() if listed else ()
        listed = {k: {a[0] if len(a) == 1 else a: p for a, p in v.items()} for k, v in rows_read}
    rest = listed.get(key_of("*"), {})
    return [listed.get(key_of(label), rest) for label in log.states or ()] if listed else None


def _of_function(choose: Callable[[Any], Any], log: Logged) -> list[Choice]:
    def chosen(state: Any) -> Choice:
        """A function that looks a state up may know only some of the log's."""
        state = Row.of(state, log.axes) if isinstance(state, tuple) else state
        try:
            return _choice(asked(choose, state), log, state)
        except Refusal as error:
            if isinstance(error.__cause__, LookupError):
                return {}
            raise

    choices = [
        {} if is_end else chosen(x) for x, is_end in zip(log.examples, log.terminal, strict=True)
    ]
    rows = slice(None, None, 1 + len(log.episodes.states) // ROWS_ASKED)
    seen = zip(
        log.episodes.states[rows], *(p[rows].tolist() for p in log.observations), strict=True
    )
    apart = [chosen(tuple(x) if len(x) > 1 else x[0]) != choices[s] for s, *x in seen if x]
    if apart and np.mean(apart) > MOST_APART:
        raise Refusal(
            "The policy acts in different ways within one bin. Give --bins with cuts where it "
            "changes, as in --bins '[0.5,2],6'."
        )
    return choices


def _of_other_world(work: Any, log: Logged) -> list[Choice]:
    """A run's or a solution's. A log may call states and actions by their numbers from 0."""
    model, names = work.world.model, Names.of_states(work.world)
    actions: Sequence[Any] = model.actions
    if _are_places(log.controls, model.n_actions, lambda n: str(n) in model.actions):
        actions = range(model.n_actions)
    elif any(frozen(one) in log.controls for one in originals_of(actions)):
        actions = [*map(frozen, originals_of(actions))]
    by_place = _are_places(log.states or (), model.n_states, {*(model.states or ())}.__contains__)
    own, labels = sampled_of(work.world), cast(Sequence[Any], log.states)
    if order := same_parts(log.axes, own.part_names if own else model.axes):
        labels = [tuple(label[n] for n in order) if len(order) > 1 else label for label in labels]
    states = [cast(int, label) if by_place else names.find(label) for label in labels]
    # In a state that a run hasn't seen it does what `act` does, unless it has seen none of them.
    can_act = own and (own.bins or any(state is not None for state in states))
    actor = work._new_actor(None) if can_act and isinstance(work, Result) else None
    choices: list[Choice] = []
    for state, example, is_end in zip(states, log.examples, log.terminal, strict=True):
        if state is not None:
            choices.append(
                {a: p for a, p in zip(actions, work.policy[state], strict=True) if p > 0}
            )
        elif actor and own and not is_end:
            action = actor.among(actor.key(own, example, log.axes), None)
            choices.append({actions[actor.number(action)]: 1.0})
        else:
            choices.append({})
    return choices


def _are_places(labels: Sequence[Any], size: int, is_name: Callable[[int], bool]) -> bool:
    """Whether a log's numbers count from 0, rather than being the world's own names."""
    return all(type(x) is int and 0 <= x < size for x in labels) and not all(map(is_name, labels))


def _choice(given: Any, log: Logged, state: Any) -> Choice:
    """From an action, or from a probability for each."""
    if not isinstance(given, Mapping):
        action = frozen(given)
        if isinstance(action, tuple) and not isinstance(log.controls[0], tuple):
            places = _places(log.controls, "a", len(action))
            named = dict(zip(places, log.controls, strict=True))
            given = {named.get(place, place): chance for place, chance in enumerate(action)}
        else:
            given = {} if action is None else {action: 1.0}
    with suppress(TypeError, ValueError):
        choice = {frozen(action): float(chance) for action, chance in given.items() if chance}
        total = sum(choice.values())
        if not choice or (min(choice.values()) > 0 and abs(total - 1) <= SLACK):
            return {action: chance / total for action, chance in choice.items()}
    raise Refusal(
        "In the state {state!r:.100} the policy gave {found!r:.60}, and the actions there are "
        "{actions:.200}.",
        state=state,
        found=given,
        actions=", ".join(log.actions),
    )


def _places(labels: Sequence[Any], letter: str, size: int) -> list[int | None]:
    """Where each state or action is in an array. A log doesn't show the order of names."""
    places = []
    for label in labels:
        numbered = re.fullmatch(rf"{letter}([1-9]\d*)", str(label))
        places.append(label if type(label) is int else int(numbered[1]) - 1 if numbered else -1)
    # The word for an end is no state of an array.
    if sum(place < 0 for place in places) > (letter == "s" and len(places) > 2):
        raise Refusal(
            "An array goes by numbers from 0, and this log has names such as `{name}`, in no known "
            "order. Give the policy as a dict, a table with headings, or a run.",
            name=str(labels[places.index(min(places))]),
        )
    return [place if 0 <= place < size else None for place in places]
