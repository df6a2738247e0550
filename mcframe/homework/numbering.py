"""Finds a log's states and actions among a world's, however the student's program numbers them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mcframe._util.arrays import Ints
from mcframe._util.errors import Refusal
from mcframe.homework.mark import Cause
from mcframe.homework.steps import StepCheck
from mcframe.messages import Message
from mcframe.storage.tables.choices import actions_counted
from mcframe.storage.tables.entries import shown
from mcframe.storage.tables.row_mapping import Layout, RowMapping
from mcframe.worlds.grid import MOVES
from mcframe.worlds.log.episodes import UNKNOWN, Episodes
from mcframe.worlds.log.world import Logged
from mcframe.worlds.names import Names, state_name
from mcframe.worlds.world import World, sampled_of

# So many steps tell one numbering from another.
TRIED_STEPS = 3000


class Numbered(NamedTuple):
    """The episodes in the numbers of `world`.

    layout  that of the log's own coordinates
    moves   the name of each action that the log writes as a pair, such as (0, 1)
    stray   the first step to a state that the world lacks, after which nothing can be replayed
    """

    world: World
    episodes: Episodes
    layout: Layout = ()
    moves: dict[Any, str] = {}  # noqa: RUF012
    stray: Cause | None = None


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
    if sampled_of(world):
        return _with_no_model(world, logged, states, actions[0])
    if not states:
        names, starts = Names.of_states(world), logged.episodes.states[logged.episodes.firsts]
        keys = [logged.examples[state] for state in np.unique(starts)[::-1]]
        stray = next((key for key in keys if names.find(key) is None), keys[0])
        raise Refusal(
            "`{key}` is no state of this world.{guess:?} `mcframe check` shows the states.",
            key=shown(stray),
            guess=names.suggestion(stray),
        )
    check, some = StepCheck(world), logged.episodes.only(logged.episodes.firsts < TRIED_STEPS)

    def n_faults(way: tuple[Layout, Ints, Ints]) -> tuple[float, int]:
        n = check.n_impossible(_renumbered(some, *way[1:]))
        return np.inf if n and way[0] else n, len(way[0])

    ways = ((*state, action) for state in states for action in actions)
    layout, places, taken = min(ways, key=n_faults)
    episodes = _renumbered(logged.episodes, places, taken)
    if (is_stray := episodes.states == UNKNOWN).any():
        return _strayed(world, logged, episodes, int(is_stray.argmax()))
    written = zip(logged.controls, taken, strict=True)
    moves = {own: world.model.actions[a] for own, a in written if isinstance(own, tuple)}
    return Numbered(world, episodes, layout, moves)


def _with_no_model(
    world: World, logged: Logged, states: list[tuple[Layout, Ints]], actions: Ints
) -> Numbered:
    """Such a world has only the states that were met so far, and the log may have others."""
    episodes, live = logged.episodes, sampled_of(world)
    assert live
    for layout, places in states:
        if not layout and (places[episodes.states] != UNKNOWN).all():
            return Numbered(world, _renumbered(episodes, places, actions))
    allowed = np.full((logged.n_states, live.n_actions), live.allowed.all())
    allowed[episodes.states, actions[episodes.actions]] = True
    model = replace(
        logged, gamma=live.gamma, actions=live.actions, controls=live.controls, allowed=allowed
    )
    own = np.arange(logged.n_states)
    return Numbered(replace(world, model=model), _renumbered(episodes, own, actions))


def _strayed(world: World, logged: Logged, episodes: Episodes, step: int) -> Numbered:
    text = Message(
        "Step {step:,} of episode {episode:,} leads from {state} to `{key}`, which is no state of "
        "this world. Check that walls and the edge of the map stop a move.",
        step=episodes.times[step],
        episode=np.searchsorted(episodes.offsets, step, "right"),
        state=state_name(world, episodes.states[step - 1]),
        key=shown(logged.examples[logged.episodes.states[step]]),
    )
    episodes = replace(episodes, states=episodes.states.clip(0))
    return Numbered(world, episodes, stray=Cause("wrong-step", text))


def _states(world: World, logged: Logged) -> Iterator[tuple[Layout, Ints]]:
    """Each way to find the states where episodes start. Those not found, as a bust, are UNKNOWN."""
    mapping, starts = RowMapping(world), logged.episodes.states[logged.episodes.firsts]
    ways = [mapping.by_names(logged.examples)]
    for rows in ways if sampled_of(world) else [*ways, *mapping.by_numbers(logged.examples)]:
        for layout, places in rows.items():
            # The last entry is for UNKNOWN itself.
            states = np.full(logged.n_states + 1, UNKNOWN)
            # States that look alike may share a row, which is then the first one's.
            found, firsts = np.unique(places, return_index=True)
            states[found[found >= 0]] = firsts[found >= 0]
            if (states[starts] != UNKNOWN).all():
                yield layout, states


def _actions(world: World, logged: Logged, order: list[int]) -> Iterator[Ints]:
    names, written = Names.of_actions(world), logged.controls
    ways = [[names.by_label(action) for action in written]]
    ways += [actions_counted(written, names, order, first) for first in (0, 1)]
    # A move may be written as what it adds to (row, column) or to (x, y), with y down or up.
    moves = [(*MOVES[name], n) for n, name in enumerate(world.model.actions) if name in MOVES]
    for action_of in (
        {(down, across): n for down, across, n in moves},
        {(across, down): n for down, across, n in moves},
        {(across, -down): n for down, across, n in moves},
    ):
        ways.append([*map(action_of.get, written)])
    return (np.array(way) for way in dict.fromkeys(map(tuple, ways)) if None not in way)


def with_moves_named(table: Any, moves: dict[Any, str]) -> Any:
    """A dict by (state, move), or by state and then by move, with each move's name in its place."""
    if not (moves and isinstance(table, Mapping)):
        return table
    if all(isinstance(row, Mapping) for row in table.values()):
        return {s: {moves.get(a, a): q for a, q in row.items()} for s, row in table.items()}
    if all(isinstance(key, tuple) and len(key) == 2 for key in table):
        return {(s, moves.get(a, a)): q for (s, a), q in table.items()}
    return table


def _renumbered(episodes: Episodes, states: Ints, actions: Ints) -> Episodes:
    lasts = np.where(episodes.last_states == UNKNOWN, UNKNOWN, states[episodes.last_states])
    return replace(
        episodes,
        states=states[episodes.states],
        actions=actions[episodes.actions],
        last_states=lasts,
    )
