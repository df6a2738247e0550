"""A whole policy for a world: from a table or a function, and back to a file."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mcframe._util import files
from mcframe._util.arrays import Bools, Floats
from mcframe._util.errors import Refusal, message_of
from mcframe._util.numbers import parse_number
from mcframe.messages import translatable
from mcframe.storage.tables import frames
from mcframe.storage.tables.choices import SHARE, shared_out
from mcframe.storage.tables.entries import NO_NUMBER, Entries, Table, shown
from mcframe.storage.tables.sheets import Content, role_of
from mcframe.worlds.model.model import Model
from mcframe.worlds.model.reach import reachable
from mcframe.worlds.names import (
    Key,
    key_of,
    original_states,
    state_name,
    state_names,
    written_states,
)
from mcframe.worlds.policies import SLACK, checked_policy, uniform_policy
from mcframe.worlds.sampled.parts import same_parts
from mcframe.worlds.world import World, model_of, on_exits

MOST_BYTES = 2**30
UNFIT = translatable("The policy's probabilities for {state} must be from 0 to 1, and sum to 1.")


def whole_policy(table: Table, world: World, or_first: bool = False) -> Floats:
    """A row may be left out, blank or all zeros wherever the choice doesn't matter.

    With `or_first`, any may be, and stands for its state's first action.
    """
    model, policy = world.model, np.nan_to_num(table.by_state())
    if or_first:
        policy[range(len(policy)), model.available.argmax(axis=1)] += ~policy.any(axis=1)
    is_forced = model.available.sum(axis=1) < 2
    missing = ~policy.any(axis=1) & ~is_forced
    if (needed := _choice_matters(world, missing)).any():
        raise Refusal(
            "The policy has no action for {states}. The state `*` stands for all that aren't "
            "listed.",
            states=state_names(world, needed),
        )
    policy = np.where((missing | is_forced)[:, None], uniform_policy(model), policy)
    for state, action in np.argwhere((policy > 0) & ~model.available)[:1].tolist():
        raise Refusal(
            "The policy takes the action `{action}` in {state}, which has {actions}.",
            action=model.actions[action],
            state=state_name(world, state),
            actions=[model.actions[a] for a in np.flatnonzero(model.available[state])[:20]],
        )
    is_unfit = (abs(policy.sum(axis=1) - 1) > SLACK) | (policy < 0).any(axis=1)
    for state in np.flatnonzero(is_unfit & ~model.terminal)[:1].tolist():
        raise Refusal(UNFIT, state=state_name(world, state))
    return checked_policy(policy, model)


def from_function(choose: Callable[[Any], Any], world: World) -> Floats:
    model, states = world.model, original_states(world)
    choices: list[Any] = [None] * model.n_states
    errors: dict[int, Exception] = {}
    for state in np.flatnonzero(model.available.sum(axis=1) > 1).tolist():
        try:
            choice = choose(states[state])
            # The function may fill and return the same array each time.
            choices[state] = choice.copy() if hasattr(choice, "copy") else choice
        except Exception as error:
            errors[state] = error
    failed = np.isin(np.arange(model.n_states), [*errors])
    for state in np.flatnonzero(_choice_matters(world, failed))[:1].tolist():
        raise Refusal(
            "The policy's function failed in {state}, when it was given {given:.60}. {cause}",
            state=state_name(world, state),
            given=repr(states[state]),
            cause=message_of(errors[state]),
        ) from errors[state]
    called = np.array([choice is not None for choice in choices])
    entries = [choice for choice in choices if choice is not None] or [None]
    rows = {(): np.where(called, called.cumsum() - 1, -1)}
    reader = Entries(world, "policy", range(model.n_actions), may_count_from_one=False)
    return whole_policy(reader.tables(entries, rows, Content(entries, states))[0], world)  # type: ignore[arg-type]


def _choice_matters(world: World, states: Bools) -> Bools:
    """Those of these states that an episode can meet, and whose actions differ."""
    states = states & ~on_exits(world)
    if states.any() and (model := model_of(world)):
        states &= reachable(model)
        for state in np.flatnonzero(states).tolist():
            actions = np.flatnonzero(model.available[state]) + state * model.n_actions
            states[state] = len({_outcomes(model, pair) for pair in actions.tolist()}) > 1
    return states


def _outcomes(model: Model, pair: int) -> tuple[Any, ...]:
    part = slice(*model.offsets[pair : pair + 2])
    columns = (model.probability, model.next_state, model.reward, model.ends)
    outcomes = zip(*(column[part].tolist() for column in columns), strict=True)
    return tuple(sorted(outcome for outcome in outcomes if outcome[0]))


def check_policy_path(path: Path) -> None:
    """A policy that we wrote looks like a user's own, and may be an input, so none is replaced."""
    files.check_unused(path)
    files.check_suffix(path, (".csv",))


def write_policy(path: Path, world: World, policy: Floats) -> None:
    # The run itself may have written there since it began, as --log-to does.
    files.check_unused(path)
    with files.replacing(path) as file:
        text = policy_text(world, policy)
        # Excel needs the mark to see UTF-8, and other programs stumble on it.
        file.write(text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace"))


def policy_text(world: World, policy: Floats) -> str:
    """As CSV: the parts of a state, its action and, unless every choice is sure, its probability.

    A state whose row is blank or zeros is left out.
    """
    model, policy = world.model, np.nan_to_num(policy)
    headings, cells = _state_columns(world)
    is_sure = bool(np.isin(policy, (0, 1)).all())
    writer = csv.writer(text := io.StringIO())
    writer.writerow([*map(inert, headings), "action", *["probability"] * (not is_sure)])
    for state, action in np.argwhere(policy > 0).tolist():
        chance = [] if is_sure else [float(policy[state, action])]
        writer.writerow([*map(inert, (*cells[state], model.actions[action])), *chance])
    return text.getvalue()


def _state_columns(world: World) -> tuple[Sequence[str], list[tuple[Any, ...]]]:
    labels = written_states(world)
    cells = [label if isinstance(label, tuple) else (label,) for label in labels]
    width = max(map(len, cells))
    if world.grid and width > 2:
        held = [(*parts[:2], " ".join(map(str, parts[2:]))) for parts in cells]
        return ("row", "column", "held"), held
    numbered = [f"state {n + 1}" for n in range(width)] if width > 1 else ["state"]
    headings = ("row", "column") if world.grid else world.model.axes or numbered
    return headings, [parts + ("",) * (width - len(parts)) for parts in cells]


def inert(cell: object) -> str:
    """Text that a spreadsheet won't take for a formula, wherever it splits the line."""
    text = str(cell)
    if re.fullmatch(r"-?[\d.]+(e[-+]?\d+)?", text) and parse_number(text) is not None:
        return text
    return re.sub(r"(^|[;\t\r\n])(?=\s*[-=+@＝＋－＠])", r"\1'", text)


def read_policy_rows(path: Path, axes: Sequence[str] = ()) -> dict[Key, dict[Key, float]]:
    """A policy in `write_policy`'s form, for a world whose states aren't known in advance.

    It maps the `key_of` each state to the `key_of` each of its actions, with its probability.
    A state's parts are in the order of `axes`.
    """
    frame = frames.read_frame(path, MOST_BYTES)
    rows, roles = frame.astype(object).fillna("").to_numpy(), [*map(role_of, frame.columns)]
    if "policy" not in roles[1:]:
        raise Refusal("It needs a heading `action`, after a column for each part of the state.")
    action = max(n for n, role in enumerate(roles) if role == "policy")
    # pandas writes its index first, with no heading.
    first = int(action > 1 and frame.columns[0].startswith("Unnamed: "))
    parts = [*range(first, action)]
    # The last may be the one that lists a state's actions.
    names = [str(name) for name in frame.columns[first:action] if name != "actions"]
    if order := same_parts(names, axes):
        parts[: len(order)] = [first + n for n in order]
    stated = [n for n, role in enumerate(roles) if role == "probability" and n > action]
    policy: dict[Key, dict[Key, Any]] = {}
    for row in rows[rows[:, action] != ""]:
        chance = str(row[stated[0]]) if stated else ""
        if (number := parse_number(chance) if chance else SHARE) is None:
            raise Refusal(NO_NUMBER, word=shown(chance))
        policy.setdefault(key_of(row[parts]), {})[key_of(row[action])] = number
    shared = {state: shared_out(chances) for state, chances in policy.items()}
    for state, row in shared.items():
        if not (min(row.values()) >= 0 and abs(sum(row.values()) - 1) <= SLACK):
            raise Refusal(UNFIT, state=shown(state))
    return shared
