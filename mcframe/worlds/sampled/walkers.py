"""Steps a simulator or an environment in plain Python, and numbers the states that it meets."""

import math
import sys
from bisect import bisect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from types import FrameType
from typing import Any

import numpy as np

from mcframe._util.blame import at_line, users_frame
from mcframe._util.errors import Refusal, StepError, message_of
from mcframe.messages import Message
from mcframe.worlds.process import CUTS, ENDS, GOES_ON, MAX_REWARD
from mcframe.worlds.sampled.catalog import Catalog, Offer
from mcframe.worlds.sampled.chance import Chance
from mcframe.worlds.sampled.sources import Environment, Simulator
from mcframe.worlds.sampled.values import copier, frozen

OWN_START = -1
NO_ACTION = object()


class OutOfRoom(Exception):
    """A new state doesn't fit the learner's tables. They grow, and the episode is played again."""


class Walker:
    """`number` is the state that it is in, and `state` is that state as its author made it.

    A state's actions go by their slot, which is their place in its offer. The step that ends an
    episode leaves `number` as it was, since what follows an end needn't be a state at all.
    """

    def __init__(self, catalog: Catalog, limit: int | None) -> None:
        self.catalog, self.limit = catalog, limit or -1
        self.state: Any = None
        self.number = self.t = 0
        self.key_of = _key_function(catalog)

    def start(self, number: int, seed: int) -> int:
        """Begin an episode, in the state `number` or at OWN_START. `seed` settles its chance."""
        raise NotImplementedError

    def step(self, slot: int) -> tuple[int, float, int]:
        """The next state's number, the reward, and GOES_ON, ENDS or CUTS."""
        raise NotImplementedError

    def blame(self, error: Exception, function: Any, action: Any = NO_ACTION) -> Exception:
        """The error with the user's line, the state and the action."""
        if isinstance(error, OutOfRoom | StepError):
            return error
        fault = Message("At the start of an episode: {cause}", cause=message_of(error))
        if action is not NO_ACTION:
            fault = Message(
                "In the state {state!r:.200}, with the action {action!r:.60}: {cause}",
                state=self.state,
                action=action,
                cause=message_of(error),
            )
        if frame := users_frame(error):
            fault = at_line(frame.filename, frame.lineno or 1, fault)
        elif code := getattr(function, "__code__", None):
            fault = at_line(code.co_filename, self._last_line(action) or code.co_firstlineno, fault)
        return StepError("{fault}", fault=str(fault))

    def _last_line(self, action: Any) -> int | None:
        return None


class SimulatorWalker(Walker):
    """`sizes` holds the lengths of the tuples that `step` has returned."""

    def __init__(self, source: Simulator, catalog: Catalog) -> None:
        super().__init__(catalog, source.limit)
        self.source, self.rng = source, Chance()
        self.observe, self.advance = source.observe, source.step
        self.starts, self.start_bounds = _listed_starts(source.start)
        self.merges = bool(source.observe or catalog.bins)
        self.sizes: set[int] = set()
        self.seed, self.rng.has_vectors = 0, catalog.has_vectors
        self.copy: Callable[[Any], Any] = copier(next(iter(catalog.examples or self.starts), None))

    def start(self, number: int, seed: int) -> int:
        self.seed, self.t = seed, 0
        self.rng.begin_step(seed, 0)
        if number != OWN_START:
            self.number, self.state = number, self.copy(self.catalog.examples[number])
            return number
        try:
            if not self.starts:
                self.state = self.source.start(self.rng)
            else:
                place = bisect(self.start_bounds, self.rng.random()) if self.start_bounds else 0
                self.state = self.copy(self.starts[place])
            self.number = OWN_START
            if not self.catalog.offers[self.arrive(self.state)]:
                raise Refusal("The start {state!r:.200} has no actions.", state=self.state)
        except Exception as error:
            raise self.blame(error, self.source.start) from None
        return self.number

    def step(self, slot: int) -> tuple[int, float, int]:
        catalog = self.catalog
        action = catalog.controls[catalog.offers[self.number][slot]]
        self.rng.begin_step(self.seed, self.t + 1)
        try:
            outcome = self.advance(self.state, action, self.rng)
            if type(outcome) is not tuple or len(outcome) not in self.sizes:
                self.sizes.add(_checked_size(outcome))
            reward = outcome[1]
            if type(reward) is not float or not -MAX_REWARD <= reward <= MAX_REWARD:
                reward = checked_reward(reward)
            if len(outcome) == 3 and outcome[2]:
                _checked_size(outcome)
                return self.number, reward, ENDS
            number = self.arrive(outcome[0])
        except Exception as error:
            raise self.blame(error, self.advance, action) from None
        self.t += 1
        if not catalog.offers[number]:
            return number, reward, ENDS
        return number, reward, CUTS if self.t == self.limit else GOES_ON

    def named(self, state: Any) -> int:
        """The number of a state that compiled code has reached."""
        try:
            return self.arrive(state)
        except Exception as error:
            self.state = state
            raise self.blame(error, self.observe, None) from None

    def arrive(self, state: Any) -> int:
        """Where states are merged, the one by which a bin was last entered becomes its example."""
        catalog = self.catalog
        seen = self.observe(state) if self.observe else state
        key = self.key_of(seen)
        offer = self._offer(state) if catalog.varies else None
        number = catalog.numbers.get(key if offer is None else (key, offer))
        if number is None:
            offer = self._offer(state) if offer is None else offer
            number = catalog.add(key, offer, self.copy(state), seen)
        elif self.merges and number != self.number:
            catalog.examples[number] = self.copy(state)
        self.state, self.number = state, number
        return number

    def _offer(self, state: Any) -> Offer:
        actions = self.source.actions
        return self.catalog.offer(actions(state) if callable(actions) else actions)

    def _last_line(self, action: Any) -> int | None:
        """A bad outcome has no traceback. So step again, and see which line returns one."""
        lines = []

        def watch(frame: FrameType, event: str, outcome: Any) -> None:
            if event == "return" and frame.f_code is getattr(self.advance, "__code__", None):
                try:
                    _checked_size(outcome)
                    checked_reward(outcome[1])
                except Refusal:
                    lines.append(frame.f_lineno)

        outer = sys.getprofile()
        sys.setprofile(watch)
        with suppress(Exception):
            for _ in range(100 * (action is not NO_ACTION)):
                if not lines:
                    self.advance(self.copy(self.state), action, self.rng)
        sys.setprofile(outer)
        return next(iter(lines), None)


class PlayerWalker(Walker):
    """`has_masks` says whether the player has ever ruled an action out."""

    def __init__(self, source: Environment, catalog: Catalog) -> None:
        super().__init__(catalog, None)
        self.source, self.has_masks = source, False
        self.listed = source.observations or source.states
        self.everything = tuple(range(len(source.actions)))
        try:
            self.player = source.player()
        except Exception as error:
            raise self.blame(error, source.player) from None

    def start(self, number: int, seed: int) -> int:
        if number != OWN_START:
            raise StepError("This world can only be played from its own starts.")
        try:
            if not self.catalog.offers[self.arrive(self.player.reset(seed))]:
                raise Refusal("The start {state!r:.200} has no actions.", state=self.state)
        except Exception as error:
            raise self.blame(error, None) from None
        return self.number

    def step(self, slot: int) -> tuple[int, float, int]:
        offers = self.catalog.offers
        action = offers[self.number][slot]
        try:
            seen, reward, ended, cut = self.player.step(action)
            if type(reward) is not float or not -MAX_REWARD <= reward <= MAX_REWARD:
                reward = checked_reward(reward)
            if ended:
                return self.number, reward, ENDS
            number = self.arrive(seen)
        except Exception as error:
            raise self.blame(error, None, self.catalog.controls[action]) from None
        return number, reward, ENDS if not offers[number] else CUTS if cut else GOES_ON

    def arrive(self, seen: Any) -> int:
        catalog, offer, label = self.catalog, self.everything, None
        if self.listed is not None and self.source.states is not None:
            if not 0 <= seen < len(self.listed):
                raise Refusal("The player gave the state {state}, which doesn't exist.", state=seen)
            seen, label = self.listed[seen], self.source.states[seen]
        if (mask := getattr(self.player, "mask", None)) is not None:
            offer = self._allowed(mask)
            self.has_masks |= offer != self.everything
        key = self.key_of(seen)
        if (number := catalog.numbers.get((key, offer))) is None:
            number = catalog.add(key, offer, copier(seen)(seen), seen, label)
        self.state, self.number = seen, number
        return number

    def _allowed(self, mask: Any) -> Offer:
        if np.shape(mask) != (len(self.everything),):
            raise Refusal(
                "An action mask needs one entry for each of the {n:,} actions.",
                n=len(self.everything),
            )
        return tuple(np.asarray(mask).nonzero()[0].tolist())


def walker_of(source: Simulator | Environment | None, catalog: Catalog) -> Walker:
    if source is None:
        raise Refusal("A saved run holds no code, so its world can't be played. Load it by name.")
    if isinstance(source, Simulator):
        return SimulatorWalker(source, catalog)
    return PlayerWalker(source, catalog)


def checked_reward(reward: Any) -> float:
    with suppress(TypeError, ValueError, OverflowError):
        number = np.asarray(reward).item() if isinstance(reward, np.ndarray) else reward
        if not isinstance(number, str) and abs(float(number)) <= MAX_REWARD:
            return float(number)
    raise Refusal("The reward must be a finite number, not {found!r:.60}.", found=reward)


def _checked_size(outcome: Any) -> int:
    is_sized = isinstance(outcome, tuple | list) and len(outcome) in (2, 3)
    # A dict of other news would pass for true.
    if not is_sized or any(isinstance(x, Mapping | str | list | tuple) for x in outcome[2:]):
        raise Refusal(
            "`step` must return (next state, reward) or (next state, reward, ends), not "
            "{found!r:.100}.",
            found=outcome,
        )
    return len(outcome)


def _listed_starts(start: Any) -> tuple[Sequence[Any], list[float]]:
    """The possible starts, and the draws that part them. A function of `rng` has none."""
    if callable(start):
        return [], []
    if not isinstance(start, Mapping):
        return [start], []
    with suppress(TypeError, ValueError):
        totals = list(accumulate(map(float, start.values())))
        if min(start.values()) >= 0 and math.isclose(totals[-1], 1, abs_tol=1e-5):
            return list(start), [total / totals[-1] for total in totals[:-1]]
    raise Refusal(
        "A dict as `start` gives each state's probability, and these must sum to 1. For a state "
        "that is a dict, write `start=lambda rng: {{…}}`."
    )


def _key_function(catalog: Catalog) -> Callable[[Any], Any]:
    """Called at every step, so the usual kinds of observation take a short way."""
    if (bins := catalog.bins) is None:
        return _exact_key
    cuts: Any = bins.cuts
    if None in cuts:
        return bins.key

    def key(seen: Any) -> Any:
        try:
            parts = seen.tolist() if type(seen) is np.ndarray else seen
            if len(parts) == len(cuts) and type(parts) in (list, tuple):
                return tuple(map(bisect, cuts, parts))
        except TypeError:
            pass
        return bins.key(seen)

    return key


def _exact_key(seen: Any) -> Any:
    if type(seen) is int or (type(seen) is tuple and {*map(type, seen)} <= _PLAIN):
        return seen
    return frozen(seen)


_PLAIN = {int, float, str, bool}
