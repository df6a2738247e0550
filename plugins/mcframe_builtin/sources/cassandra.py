"""`cassandra:FILE`. Later entries override earlier ones, and no table is ever made dense."""

from dataclasses import replace
from typing import Any

import numpy as np

from mcframe.plugin import Floats, InputError, Ints, Model, UserFile, words
from mcframe_builtin.sources.cassandra_files import ALL, Contents, Entry, Lines

# How many numbers the entries may set in all, with each `*` and `uniform` written out.
MOST_SET = {"t": 20_000_000, "r": 200_000_000}


def cassandra(argument: str) -> Model:
    # scipy takes long to import, and most commands don't need it.
    from scipy.sparse import csr_array

    contents = Contents(UserFile(argument))
    n, n_rows = contents.n_states, contents.n_states * contents.n_actions
    if n_rows > MOST_SET["t"]:
        raise InputError(
            words(
                "{argument} has over {most:,} pairs of state and action.",
                argument=argument,
                most=MOST_SET["t"],
            )
        )
    # A row is an action and a state, in that order.
    rows, successors, probabilities = _transitions(contents)
    rewards = contents.sign * _rewards(contents, rows, successors)

    def by_action(values: Floats) -> list[Any]:
        matrix = csr_array((values, (rows, successors)), shape=(n_rows, n))
        return [matrix[first : first + n] for first in range(0, n_rows, n)]

    start = contents.start / _divisors(contents.start.sum())
    tables = by_action(probabilities), by_action(rewards)
    model = Model.from_arrays(*tables, gamma=contents.gamma, start=start, layout="ass")
    labels = contents.labels
    return replace(model, states=labels["states"], actions=[*map(str, labels["actions"])])


def _transitions(contents: Contents) -> tuple[Ints, Ints, Floats]:
    n, entries, spent = contents.n_states, contents.entries["t"], 0
    # For each row, the last entry that set all of it, and the last that set any of it.
    wiped, touched = np.full((2, contents.n_actions * n), -1, np.int32)
    keys: list[Any] = [np.zeros(0, np.int64)]
    values: list[Any] = [np.zeros(0)]
    cells: Ints
    for number, entry in enumerate(entries):
        if isinstance(entry, Lines):
            lines, rows = _written_out(contents, entry, spent)
            spent += len(rows)
            keys.append(rows * n + entry.next_state[lines])
            values.append(entry.values[lines])
            touched[rows] = number
            continue
        actions = _chosen(entry.action, contents.n_actions)
        rows = (actions[:, None] * n + _chosen(entry.state, n)).ravel()
        if isinstance(entry.values, str) and entry.values == "identity":
            firsts, cells, chances = actions * n, np.arange(n) * (n + 1), np.ones(n)
        else:
            firsts = actions * n if np.ndim(entry.values) == 2 else rows
            cells, chances = _cells(entry, contents)
        spent += max(len(rows), len(firsts) * len(cells), n * (entry.next_state is None))
        _check_size(contents, entry.offset, spent, "t")
        keys.append((firsts[:, None] * n + cells).ravel())
        values.append(np.tile(chances, len(firsts)))
        touched[rows] = number
        if entry.next_state is None:
            wiped[rows] = number
    setters = np.repeat(np.arange(-1, len(entries)), [*map(len, keys)])[::-1]
    unique, last = np.unique(np.concatenate(keys)[::-1], return_index=True)
    (rows, successors), probabilities = np.divmod(unique, n), np.concatenate(values)[::-1][last]
    kept = (setters[last] >= wiped[rows]) & (probabilities > 0)
    totals = np.bincount(rows[kept], probabilities[kept], len(wiped))
    for row in np.flatnonzero(np.abs(totals - 1) > 5e-4)[:1]:
        action, state = contents.labels["actions"][row // n], contents.labels["states"][row % n]
        offset = len(contents.file.text)
        if touched[row] >= 0:
            entry = entries[touched[row]]
            offset = entry.offset_of(*divmod(row, n)) if isinstance(entry, Lines) else entry.offset
        raise contents.file.error(
            offset,
            words(
                "for action {action} in state {state}, the probabilities sum to {total:.9g}",
                action=action,
                state=state,
                total=totals[row],
            ),
            words("They must sum to 1 for every action in every state."),
        )
    return rows[kept], successors[kept], probabilities[kept] / _divisors(totals)[rows[kept]]


def _written_out(contents: Contents, lines: Lines, spent: int) -> tuple[Ints, Ints]:
    """For each probability that they set, in order: its line, and its row."""
    n = contents.n_states
    n_states = np.where(lines.state == ALL, n, 1)
    counts = np.where(lines.action == ALL, contents.n_actions, 1) * n_states
    ends = counts.cumsum()
    for line in np.flatnonzero(spent + ends > MOST_SET["t"])[:1]:
        _check_size(contents, lines.offset(line), spent + ends[line], "t")
    owners = np.arange(len(counts)).repeat(counts)
    actions, states = np.divmod(np.arange(len(owners)) - (ends - counts)[owners], n_states[owners])
    actions += lines.action.clip(0)[owners]
    return owners, actions * n + states + lines.state.clip(0)[owners]


def _divisors(totals: Any) -> Floats:
    """Rounded probabilities, such as 0.3333, are rescaled. Right ones are left as they are."""
    return np.where(np.abs(totals - 1) > 1e-9, totals, 1)


def _cells(entry: Entry, contents: Contents) -> tuple[Ints, Floats]:
    """What it sets in a row or a matrix, without the zeros that wiping gives anyway."""
    n, values = contents.n_states, entry.values
    if entry.next_state is not None:
        return np.array([entry.next_state]), values.ravel()
    if isinstance(values, str):
        values = contents.start if values == "reset" else np.array(1 / n)
    values = values.ravel() if values.ndim else np.full(n, values)
    return np.flatnonzero(values), values[values > 0]


def _rewards(contents: Contents, rows: Ints, successors: Ints) -> Floats:
    """Only of the outcomes that can happen."""
    n, entries, spent = contents.n_states, contents.entries["r"], 0
    actions, states = np.divmod(rows, n)
    parts = actions, states, successors
    orders = [np.argsort(part, kind="stable") for part in parts]
    bounds = [np.concatenate([[0], np.bincount(part, minlength=n).cumsum()]) for part in parts]
    everything, (rewards, setters) = np.arange(len(rows)), _by_lines(entries, parts, n)
    for number, entry in enumerate(entries):
        if isinstance(entry, Lines):
            continue
        named = [(k, which) for k, which in enumerate(entry[1:4]) if which is not None]
        narrowed = (orders[k][bounds[k][which] : bounds[k][which + 1]] for k, which in named)
        chosen = min(narrowed, key=len, default=everything)
        _check_size(contents, entry.offset, spent := spent + len(chosen), "r")
        for k, which in named:
            chosen = chosen[parts[k][chosen] == which]
        chosen = chosen[setters[chosen] < number]
        places = (states[chosen], successors[chosen])[2 - entry.values.ndim :]
        rewards[chosen] = entry.values[places]
    return rewards


def _by_lines(
    entries: list[Entry | Lines], outcomes: tuple[Ints, ...], n: int
) -> tuple[Floats, Ints]:
    """Each outcome's reward by the last of all `Lines` that sets it, and that entry's number."""
    runs = {number: entry for number, entry in enumerate(entries) if isinstance(entry, Lines)}
    # This last is for the outcomes that no line sets.
    values = np.concatenate([*(run.values for run in runs.values()), [0.0]])
    numbers = np.repeat([*runs, -1], [*(len(run.values) for run in runs.values()), 1])
    named = np.hstack(
        [np.zeros((3, 0), int), *([r.action, r.state, r.next_state] for r in runs.values())]
    )
    stars, last = np.array([4, 2, 1]) @ (named == ALL), np.full(len(outcomes[0]), -1)
    # Lines with `*` in the same places are looked up together, by their other places.
    for pattern in np.unique(stars):
        lines = np.flatnonzero(stars == pattern)[::-1]
        scales = np.array([n * n, n, 1]) * (named[:, lines[0]] != ALL)
        given, first = np.unique(scales @ named[:, lines], return_index=True)
        keys = sum(scale * part for scale, part in zip(scales, outcomes, strict=True))
        found = np.searchsorted(given, keys).clip(max=len(given) - 1)
        last = np.maximum(last, np.where(given[found] == keys, lines[first[found]], -1))
    return values[last], numbers[last]


def _chosen(which: int | None, count: int) -> Ints:
    return np.arange(count) if which is None else np.array([which])


def _check_size(contents: Contents, offset: int, spent: int, table: str) -> None:
    if spent > MOST_SET[table]:
        cause = words(
            "up to here, the entries set more than {most:,} numbers", most=MOST_SET[table]
        )
        raise contents.file.error(offset, cause, words("Use `*` and `uniform` on fewer states."))
