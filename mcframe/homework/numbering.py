"""Finds a log's states and actions among a world's, however the student's program numbers them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Ints
from mcframe._util.errors import Refusal
from mcframe.homework.steps import StepCheck
from mcframe.storage.tables.choices import actions_counted
from mcframe.storage.tables.entries import shown
from mcframe.storage.tables.row_mapping import Layout, RowMapping
from mcframe.worlds.grid import MOVES
from mcframe.worlds.log.episodes import UNKNOWN, Episodes
from mcframe.worlds.log.world import Logged
from mcframe.worlds.names import Names, lookalikes
from mcframe.worlds.world import World, sampled_of

# So many steps tell one numbering from another.
TRIED_STEPS = 3000


class Numbered(NamedTuple):
    """The episodes in the numbers of `world`, and the `layout` of the log's own coordinates."""

    world: World
    episodes: Episodes
    layout: Layout


def numbered(world: World, logged: Logged, order: list[int]) -> Numbered:
    """Of the ways to read the log's numbers, the one with the fewest steps that can't happen."""
    if logged.bins:
        raise Refusal(
            "Its states have many fractions. Record the states that the table has: the bins."
        )
    states, actions = [*_states(world, logged)], [*_actions(world, logged, order)]
    if not actions:
        raise Refusal(
            "Its actions are {found}, and this world's are {actions}.",
            found=[*map(shown, logged.controls[:20])],
            actions=list(world.model.actions[:20]),
        )
    if sampled := sampled_of(world):
        # Such a world has only the states that were met so far, and the log may have others.
        own = np.arange(logged.n_states)
        if places := [found for layout, found in states if not layout]:
            return Numbered(world, _renumbered(logged.episodes, places[0], actions[0]), ())
        allowed = np.full((logged.n_states, sampled.n_actions), sampled.allowed.all())
        allowed[logged.episodes.states, actions[0][logged.episodes.actions]] = True
        model = replace(
            logged,
            gamma=sampled.gamma,
            actions=sampled.actions,
            controls=sampled.controls,
            allowed=allowed,
        )
        return Numbered(
            replace(world, model=model), _renumbered(logged.episodes, own, actions[0]), ()
        )
    if not states:
        names = Names.of_states(world)
        stray = next(
            (x for x in logged.examples[::-1] if names.find(x) is None), logged.examples[0]
        )
        raise Refusal(
            "`{key}` is no state of this world.{guess:?} `mcframe check` shows the states.",
            key=shown(stray),
            guess=names.suggestion(stray),
        )
    check, some = StepCheck(world), logged.episodes.only(logged.episodes.firsts < TRIED_STEPS)

    def n_faults(way: tuple[Layout, Ints, Ints]) -> tuple[float, int]:
        n = check.n_impossible(_renumbered(some, *way[1:]))
        return np.inf if n and way[0] else n, len(way[0])

    layout, *numbers = min(
        ((*state, action) for state in states for action in actions), key=n_faults
    )
    return Numbered(world, _renumbered(logged.episodes, *numbers), layout)


def _states(world: World, logged: Logged) -> Iterator[tuple[Layout, Ints]]:
    """Each way to find all the states that were acted in. Others, such as a bust, stay UNKNOWN."""
    mapping, acted, seen = RowMapping(world), logged.visits.any(axis=1), lookalikes(world)
    ways = [mapping.by_names(logged.examples)]
    for rows in ways if sampled_of(world) else [*ways, *mapping.by_numbers(logged.examples)]:
        for layout, places in rows.items():
            # The last entry is for UNKNOWN itself.
            states = np.full(logged.n_states + 1, UNKNOWN)
            states[places[places >= 0]] = seen[places >= 0]
            if (states[:-1][acted] >= 0).all():
                yield layout, states


def _actions(world: World, logged: Logged, order: list[int]) -> Iterator[Ints]:
    names, written = Names.of_actions(world), logged.controls
    ways = [[names.by_label(action) for action in written]]
    ways += [actions_counted(written, names, order, first) for first in (0, 1)]
    # A move may be written as what it adds to (row, column) or to (x, y), with y down or up.
    moves = [(MOVES[name], n) for n, name in enumerate(world.model.actions) if name in MOVES]
    for turn in (lambda r, c: (r, c), lambda r, c: (c, r), lambda r, c: (c, -r)):
        ways.append([{turn(*move): n for move, n in moves}.get(action) for action in written])
    return (np.array(way) for way in dict.fromkeys(map(tuple, ways)) if None not in way)


def _renumbered(episodes: Episodes, states: Ints, actions: Ints) -> Episodes:
    lasts = np.where(episodes.last_states == UNKNOWN, UNKNOWN, states[episodes.last_states])
    return replace(
        episodes,
        states=states[episodes.states],
        actions=actions[episodes.actions],
        last_states=lasts,
    )
