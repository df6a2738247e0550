"""The world as a simulator with a bug would have it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Ints, owners
from mcframe._util.errors import InputError
from mcframe.messages import Message
from mcframe.worlds.grid import MOVES
from mcframe.worlds.language.parsing import parse_world
from mcframe.worlds.language.spec import Spec
from mcframe.worlds.model.model import Model
from mcframe.worlds.world import World, known_model


def other_worlds(world: World) -> Iterator[tuple[str, Message, Model]]:
    """Each with its mistake's code and advice. Some may be the world itself."""
    model, bumps, slip = (
        known_model(world),
        Message(
            "Bumping into a wall or the edge doesn't pay what it should. Check the reward of a "
            "move that is stopped, before the position is clipped to the map."
        ),
        Message(
            "It fits a world where every move goes as meant. Check that your step function draws "
            "the slip, and then uses the slipped move."
        ),
    )
    once, again = (
        Message(
            "The end of an episode is valued at its reward, where it should be 0. Check that G "
            "starts at 0, and that the last reward counts once, on the step that earns it."
        ),
        Message(
            "The last reward is paid again and again. Check that an episode stops when it ends, "
            "and that nothing is added after it."
        ),
    )
    if world.text and world.grid:
        for code, advice, edit in (
            ("free-bumps", bumps, _bumps_pay_a_step),
            ("free-bumps", bumps, _bumps_pay_nothing),
            ("free-bumps", bumps, _bumps_pay_the_tile),
            ("no-slip", slip, _firm),
            ("terminal-pays", again, _endless),
        ):
            with suppress(InputError):
                other = parse_world(world.text, changes=world.changes, gamma=model.gamma, edit=edit)
                yield code, advice, known_model(other)
    elif model.axes[:2] == ("row", "column") and MOVES.keys() & set(model.actions):
        yield "free-bumps", bumps, _free_edges(model)
        yield "no-slip", slip, _firm_chart(model)
    # A reward that is already at the limit can't be paid twice.
    with suppress(InputError):
        if model.ends.any():
            yield "terminal-pays", once, _ending_pays(model, 1 + model.gamma)
        if model.terminal.any() and model.gamma < 1:
            yield "terminal-pays", once, _ending_pays(model, model.gamma, with_step=True)
        if model.ends.any() and model.gamma < 1:
            yield "terminal-pays", again, _ending_pays(model, 1 / (1 - model.gamma))


def _bumps_pay_a_step(spec: Spec) -> None:
    spec.boundary, spec.boundary_plus_tile = None, False


def _bumps_pay_nothing(spec: Spec) -> None:
    spec.boundary, spec.boundary_plus_tile = ((0.0, 1.0),), False


def _bumps_pay_the_tile(spec: Spec) -> None:
    """As when code clips the position to the map, and then looks up the reward there."""
    spec.boundary, spec.boundary_plus_tile = None, True


def _firm(spec: Spec) -> None:
    spec.slip, spec.gust = {}, 0.0
    for tile in spec.tiles.values():
        tile.slip = None


def _endless(spec: Spec) -> None:
    """The agent walks on from a terminal tile, as from any other."""
    for tile in spec.tiles.values():
        tile.properties.pop("terminal", None)


def _ending_pays(model: Model, times: float, with_step: bool = False) -> Model:
    """`with_step` is Russell and Norvig's way: the last step pays as the others do, and the reward
    is the terminal's value."""
    amounts, counts = np.unique(model.reward[~model.ends], return_counts=True)
    step = amounts[counts.argmax()] if with_step and counts.size else 0.0
    return replace(model, reward=np.where(model.ends, step + times * model.reward, model.reward))


def _aims(model: Model) -> tuple[Ints, Ints, Bools]:
    """For each outcome: its pair, the state that it aims at, and whether that is off the chart."""
    labels: Any = model.states
    state_of = {label: state for state, label in enumerate(labels)}
    moves = [MOVES.get(action, (0, 0)) for action in model.actions]
    aimed = [
        state_of.get((r + down, c + on, *rest), -1) for r, c, *rest in labels for down, on in moves
    ]
    pairs = owners(model.offsets)
    is_off = np.array(aimed)[pairs] < 0
    return pairs, np.where(is_off, pairs // model.n_actions, np.array(aimed)[pairs]), is_off


def _free_edges(model: Model) -> Model:
    _, aimed, is_off = _aims(model)
    return replace(model, reward=np.where(is_off & (model.next_state == aimed), 0, model.reward))


def _firm_chart(model: Model) -> Model:
    pairs, aimed, _ = _aims(model)
    kept = model.probability * (model.next_state == aimed)
    totals = np.bincount(pairs, kept)[pairs]
    firm = np.divide(kept, totals, out=model.probability.copy(), where=totals > 0)
    return replace(model, probability=firm)
