"""From a function that simulates one step to a Model's flat arrays."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mcframe._util.arrays import Ints
from mcframe._util.errors import Refusal
from mcframe.messages import Message
from mcframe.worlds.model.from_step.branching import NOT_REPEATABLE, Mistake, Stop
from mcframe.worlds.model.from_step.labelling import (
    action_names,
    natural_order,
    short_repr,
    state_labels,
)
from mcframe.worlds.model.from_step.searching import NONE, Search
from mcframe.worlds.process import MAX_PAIRS, Labels


def flatten_step(
    step: Any,
    actions: Any,
    start: Any,
    axes: Sequence[str],
    rows: Sequence[str] | None,
    cell: Callable[[Any], Any] | None,
) -> dict[str, Any]:
    search = Search(step, actions, start, axes)
    search.run()
    met, named = search.states.listed, search.all_actions.listed
    if len(met) * len(named) > MAX_PAIRS:
        raise Refusal("A world needs from 1 to {most:,} pairs of state and action.", most=MAX_PAIRS)
    state_order = natural_order(met)
    action_order = list(range(len(named))) if search.is_listed else natural_order(named)
    state_rank, action_rank = np.argsort(state_order), np.argsort(action_order)
    origins = np.repeat(search.queue, search.n_pairs)
    pairs = state_rank[origins] * len(named) + action_rank[np.array(search.pair_action, np.int32)]
    sizes = np.array(search.sizes, np.int32)

    # The branches of a function that doesn't repeat itself needn't fit together.
    totals = np.add.reduceat(search.probability, sizes.cumsum() - sizes)
    for pair in np.flatnonzero(np.abs(totals - 1) > 1e-9):
        search.function = step
        search.state, search.action = met[origins[pair]], named[search.pair_action[pair]]
        raise search.refusal(Stop(NOT_REPEATABLE))

    offsets = np.zeros(len(met) * len(named) + 1, np.int32)
    offsets[pairs + 1] = sizes
    order = np.argsort(np.repeat(pairs, sizes), kind="stable")
    states = [met[number] for number in state_order]
    controls = [named[number] for number in action_order]
    labels, axes = state_labels(states, axes)
    return {
        "states": Labels(labels, states),
        "axes": axes,
        "actions": Labels(action_names(controls), controls),
        "start": [search.starts.get(state, 0.0) for state in states],
        "offsets": offsets.cumsum(),
        "probability": np.asarray(search.probability)[order],
        "next_state": state_rank[np.array(search.next_state, np.int32)[order]],
        "reward": np.asarray(search.reward)[order],
        "ends": np.asarray(search.ends)[order],
        "cells": _cells(search, set(origins.tolist()), rows, cell)[state_order] if rows else None,
    }


def _cells(search: Search, live: set[int], rows: Sequence[str], cell: Any) -> Ints:
    """A terminal state, such as None or a car past the finish, needn't have a place."""
    cells = []
    for number, state in enumerate(search.states.listed):
        try:
            cells.append(_place(cell(state), len(rows), len(rows[0])))
        except (Stop, Exception) as error:
            if number in live:
                search.function, search.state, search.action = cell, state, NONE
                raise search.refusal(error) from (None if isinstance(error, Stop) else error)
            cells.append((-1, -1))
    return np.array(cells)


def _place(given: Any, height: int, width: int) -> tuple[int, int]:
    if given is None:
        return -1, -1
    try:
        row, column = map(operator.index, given)
    except (TypeError, ValueError):
        row = column = -1
    if not (0 <= row < height and 0 <= column < width):
        raise Mistake(
            Message(
                "`cell` gave {given}. It must give None, or a row and a column, counted from 0, on "
                "the map of {height:row|rows} and {width:column|columns}.",
                given=short_repr(given),
                height=height,
                width=width,
            )
        )
    return row, column
