"""`--start`: a state, or a state and its first action."""

import re
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.plugin.protocol import ANY
from mcframe.worlds.names import Names, state_name
from mcframe.worlds.process import Gives
from mcframe.worlds.sampled.sources import Simulator
from mcframe.worlds.world import World, gives, known_model, sampled_of


def find_start(typed: object, world: World) -> tuple[int, int]:
    """The state and the action, counted from 0. Either may be ANY."""
    model, states, actions = world.model, Names.of_states(world), Names.of_actions(world)
    if typed is None:
        return ANY, ANY
    if not (gives(world, Gives.STEPS) or gives(world, Gives.EPISODES)):
        raise Refusal("--start can't be used: this world can only be played from its own starts.")
    text = ",".join(map(str, typed)) if isinstance(typed, tuple | list) else str(typed)
    named, last = text, None
    if states.find(text) is None and (pair := re.fullmatch("(.+)[,，](.+)", text)):
        named, last = pair.groups()
    if (state := states.find(named)) is None:
        example, guess = state_name(world, 0), states.suggestion(named)
        raise Refusal(
            "--start {start}: there is no such state.{guess:?} The states are s1 to s{last}, and "
            "the first is {first}. Give a state's number or label, and after a comma perhaps an "
            "action: s1,a1.",
            start=text,
            last=model.n_states,
            first=example,
            guess=guess,
        )
    if model.terminal[state]:
        raise Refusal(
            "--start {start}: that state is terminal, so no episode starts there.", start=text
        )
    if last is None:
        return state, ANY
    if (action := actions.find(last)) is None or not model.available[state, action]:
        offered = [
            name for name, on in zip(model.actions, model.available[state], strict=True) if on
        ]
        raise Refusal(
            "--start {start}: that state has no action {action}. It has {actions}.",
            start=text,
            action=last.strip(" )"),
            actions=offered[:20],
        )
    return state, action


def starting_at(typed: str | None, world: World) -> World:
    """The world with this state as its only start."""
    if typed is None:
        return world
    state, action = find_start(typed, world)
    if action != ANY:
        raise Refusal(
            "`solve` finds the best first action itself, so --start takes only a state. --q shows "
            "what each action is worth."
        )
    return with_start(world, state)


def with_start(world: World, state: int) -> World:
    """A simulator starts in the example that it has of that state."""
    if (sampled := sampled_of(world)) and isinstance(sampled.source, Simulator):
        example = sampled.examples[state]
        start = (lambda rng: deepcopy(example)) if isinstance(example, Mapping) else example
        return replace(world, model=replace(sampled, source=replace(sampled.source, start=start)))
    model = known_model(world)
    return replace(world, model=replace(model, start=1.0 * (np.arange(model.n_states) == state)))


def start_name(start: tuple[int, int], world: World) -> str | None:
    """As `find_start` reads it."""
    names = zip((Names.of_states(world), Names.of_actions(world)), start, strict=True)
    return ",".join(own.typed(place) for own, place in names if place != ANY) or None
