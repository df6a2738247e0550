"""A simulator's walker for compiled code. It does what `SimulatorWalker` does, on arrays.

Only Python adds states. So this keeps a cache from a hash of each key to the state's number, and
asks Python about any hash that it hasn't seen. It never runs interpreted.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.learn.kernel.hints import call, index, not_inlined
from mcframe.learn.kernel.rng import Rng, folded_product
from mcframe.learn.kernel.samplers import START, Ports
from mcframe.worlds.process import CUTS, ENDS, GOES_ON, MAX_REWARD
from mcframe.worlds.sampled.chance import STEP_STRIDE
from mcframe.worlds.sampled.draws import Draws
from mcframe.worlds.sampled.walkers import SimulatorWalker

NAME_STATE = -(2**40)
"""The request that asks Python for the number of the state in `state`."""
MIXER = 0x2545F4914F6CDD1D


class Glue(NamedTuple):
    """The user's functions, wrapped to take and give a state as a row of floats."""

    advance: Callable[[Floats, float, Any], tuple[float, bool]]
    draw_start: Callable[[Floats, Any], None]
    look: Callable[[Floats, Floats], int]
    pack: Callable[[Floats, Any], None]
    unpack: Callable[[Floats], Any]
    action_code: Callable[[Any], float]
    n_parts: int
    n_seen: int


class CompiledChance(Draws):
    def __init__(self) -> None:
        self.source = Rng(0)

    def random(self) -> float:
        return self.source.uniform()


class CompiledWalker:
    def __init__(
        self, glue: Glue, walker: SimulatorWalker, shape: tuple[int, int], ports: Ports, python: int
    ) -> None:
        self.advance, self.draw_start, self.look = glue.advance, glue.draw_start, glue.look
        self.ports, self.python, self.rng = ports, python, CompiledChance()
        self.state, self.seen = np.zeros(glue.n_parts), np.zeros(glue.n_seen)
        self.examples = np.zeros((shape[0], glue.n_parts))
        self.actions = np.zeros(shape)
        self.is_terminal = np.zeros(shape[0], np.bool_)
        self.starts = np.zeros((len(walker.starts), glue.n_parts))
        for row, start in zip(self.starts, walker.starts, strict=True):
            glue.pack(row, start)
        self.start_bounds = np.array(walker.start_bounds, np.float64)
        bins = walker.catalog.bins
        cuts = bins.cuts if bins else [None] * glue.n_seen
        self.n_cuts = np.array([-1 if own is None else len(own) for own in cuts])
        self.cuts = np.zeros((glue.n_seen, max(1, self.n_cuts.max())))
        self.cuts_a_unit = np.zeros(glue.n_seen)
        for part, own in enumerate(cuts):
            if own:
                self.cuts[part, : len(own)] = own
                self.cuts_a_unit[part] = (len(own) - 1) / (own[-1] - own[0] or 1)
        # Rows of (hash, number + 1), at most half of them in use.
        self.cache = np.zeros((2 << (2 * shape[0]).bit_length(), 2), np.int64)
        self.n_cached = 0
        self.merges, self.limit = walker.merges, walker.limit
        self.number = self.t = 0

    def serve(self, request: int) -> int:
        if request < 0:
            return self.start(START - 1 - request) << 2
        self.rng.source.counter[0] = self.ports.seed[0] + (self.t + 1) * STEP_STRIDE
        reward, ends = self.advance(self.state, self.actions[self.number, request], self.rng)
        if not abs(reward) <= MAX_REWARD:
            raise ValueError
        self.ports.rewards[0] = reward
        if ends:
            return self.number << 2 | ENDS
        number = self.arrive()
        self.t += 1
        if self.is_terminal[number]:
            return number << 2 | ENDS
        return number << 2 | (CUTS if self.t == self.limit else GOES_ON)

    @not_inlined
    def start(self, number: int) -> int:
        self.rng.source.counter[0] = self.ports.seed[0]
        self.t, self.number = 0, number
        if number >= 0:
            for part in range(len(self.state)):
                self.state[part] = self.examples[number, part]
            return number
        if len(self.starts):
            place, drawn = 0, self.rng.random() if len(self.start_bounds) else 0.0
            while place < len(self.start_bounds) and drawn >= self.start_bounds[place]:
                place += 1
            for part in range(len(self.state)):
                self.state[part] = self.starts[place, part]
        else:
            self.draw_start(self.state, self.rng)
        if self.is_terminal[self.arrive()]:
            raise ValueError
        return self.number

    def arrive(self) -> int:
        code = self.look(self.state, self.seen)
        for part in range(len(self.seen)):
            code = int(
                np.int64(folded_product(code ^ self.code_of(part) ^ MIXER, MIXER - 2 * part))
            )
        last = len(self.cache) - 1
        place = code & last
        while self.cache[place, 0] != code and self.cache[place, 1]:
            place = (place + 1) & last
        number = self.cache[place, 1] - 1
        if number < 0:
            number = self.ask_python(place, code)
        if self.merges and number != self.number:
            for part in range(len(self.state)):
                self.examples[number, part] = self.state[part]
        self.number = number
        return index(number)

    def code_of(self, part: int) -> int:
        """The part's bin, found from where even cuts would put it; with no bins, its bits."""
        value, n = self.seen[part], self.n_cuts[part]
        if n < 0:
            return int(np.float64(value).view(np.int64))
        if value != value:
            raise ValueError
        place = int(min(max((value - self.cuts[part, 0]) * self.cuts_a_unit[part] + 1.0, 0.0), n))
        while place > 0 and value < self.cuts[part, place - 1]:
            place -= 1
        while place < n and value >= self.cuts[part, place]:
            place += 1
        return place

    @not_inlined
    def ask_python(self, place: int, code: int) -> int:
        number = call(self.python, 0, NAME_STATE) >> 2
        if number < 0:
            raise ValueError
        if 2 * self.n_cached < len(self.cache):
            self.cache[place, 0], self.cache[place, 1] = code, number + 1
            self.n_cached += 1
        return number
