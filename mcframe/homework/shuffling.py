"""A grid world for each student: the same tiles in other places, and about as hard."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import InputError, Refusal
from mcframe.judge.exact.optimal import optimum
from mcframe.worlds.grid import Role
from mcframe.worlds.language.parsing import parse_world
from mcframe.worlds.language.spec import Spec
from mcframe.worlds.model.reach import reachable
from mcframe.worlds.world import World, known_model

ROUTE_SLACK = 2
# Swaps that are kept between one student's map and the next, and the most that are tried for it.
SWAPS, MOST_TRIES = 12, 400


def shuffled_worlds(world: World, seed: int) -> Iterator[str]:
    """Texts that all differ. Tiles are swapped a pair at a time, so long as the world stays fair.

    A whole shuffle would seldom keep a maze's long route.
    """
    if not (world.text and world.grid):
        raise Refusal("{name} has no map to shuffle. Give a grid world.", name=world.name)
    specs: list[Spec] = []
    parse_world(world.text, edit=specs.append)
    rows, text = specs[0].rows, specs[0].map.source.text if specs[0].map else ""
    assert rows
    places = [rows.offset + n for n, sign in enumerate(rows.word) if sign not in " \n"]
    rng, seen, routes = np.random.default_rng(seed), {text}, route_lengths(world)
    n_reached = reachable(known_model(world)).sum()

    def is_fair(other: str) -> bool:
        with suppress(InputError):
            made = parse_world(other)
            # What is held multiplies the states, so only a plain map must keep their number.
            is_open = made.grid and (
                len(made.grid.holdings) > 1 or reachable(known_model(made)).sum() >= n_reached
            )
            is_sound = is_open and len(made.warnings) <= len(world.warnings)
            return bool(is_sound and (abs(route_lengths(made) - routes) <= ROUTE_SLACK).all())
        return False

    while True:
        swaps = 0
        for _ in range(MOST_TRIES):
            signs, first = [*text], rng.choice(places)
            second = rng.choice([p for p in places if text[p] != text[first]] or places)
            signs[first], signs[second] = signs[second], signs[first]
            if is_fair(swapped := "".join(signs)):
                text, swaps = swapped, swaps + 1
            if swaps >= SWAPS and text not in seen:
                break
        if text in seen:
            raise Refusal(
                "Only {n:other map was|other maps were} found with these tiles and about the same "
                "best route. Use a larger world.",
                n=len(seen) - 1,
            )
        seen.add(text)
        yield text


def route_lengths(world: World) -> Floats:
    """The steps to the goal by best actions and likeliest outcomes, from the starts.

    They are the first start's, the mean and the most. A route in circles counts its states.
    """
    model, grid = known_model(world), world.grid
    assert grid
    greedy = optimum(model).greedy
    is_goal = np.array(grid.roles)[grid.tile_at[tuple(grid.cells.T)]] == Role.TARGET
    lengths, missed = [], []
    for state in np.flatnonzero(model.start).tolist():
        route, has_ended = set(), False
        while not (has_ended or is_goal[state] or state in route):
            route.add(state)
            pair = state * model.n_actions + greedy[state]
            outcomes = np.arange(*model.offsets[pair : pair + 2])
            # On ice the likeliest outcome may be to stay, which is no step of a route.
            is_new = [after not in route for after in model.next_state[outcomes].tolist()]
            taken = outcomes[(model.probability[outcomes] + is_new).argmax()]
            state, has_ended = int(model.next_state[taken]), model.ends[taken]
        lengths.append(len(route))
        missed.append(not is_goal[state])
    # Missing the goal where the original reaches it is further off than any slack.
    return np.array([lengths[0], np.mean(lengths), max(lengths), 100 * any(missed)])
