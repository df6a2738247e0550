"""The C function behind a `CalledSampler`: a walker in Python, or a compiled one in front of it."""

import math
import random
from ctypes import c_void_p, cast
from functools import lru_cache

from mcframe._util.errors import InputError, Refusal, message_of
from mcframe._util.global_chance import drawing_from, seeded_twisters
from mcframe.learn.kernel.compiled_walker import NAME_STATE, CompiledWalker, Glue
from mcframe.learn.kernel.hints import C_FUNCTION, call
from mcframe.learn.kernel.samplers import FAILED, START, Ports
from mcframe.messages import Message, words
from mcframe.worlds.sampled.catalog import Catalog
from mcframe.worlds.sampled.sources import Simulator
from mcframe.worlds.sampled.walkers import OWN_START, OutOfRoom, SimulatorWalker, Walker
from mcframe.worlds.sampled.world import Sampled

# A compiled simulator must agree with the plain one over so many episodes of so many steps.
TRIALS, TRIAL_STEPS = 50, 20


class Stepper:
    """`function` and `context` are what to call. After FAILED, `error` is what Python raised.

    If there is none, compiled code failed, and Python has to take that step to tell why.
    """

    def __init__(
        self, walker: Walker, shape: tuple[int, int], ports: Ports, glue: Glue | None
    ) -> None:
        self.walker, self.shape, self.ports, self.glue = walker, shape, ports, glue
        self.error: BaseException | None = None
        self.n_states = 0
        self._step, self._rewards = walker.step, ports.rewards.data
        self._callback = C_FUNCTION(self._serve)
        self.function, self.context = cast(self._callback, c_void_p).value or 0, 0
        if glue and isinstance(walker, SimulatorWalker):
            from mcframe.learn.compiler.entry import walker_function
            from mcframe.learn.compiler.layout import Struct

            self._compiled = CompiledWalker(glue, walker, shape, ports, self.function)
            self._struct = Struct(self._compiled)
            self._struct.copy_in()
            self.function, self.context = walker_function(self._struct), self._struct.address
        for state in range(len(walker.catalog.keys)):
            self.admit(state)

    def admit(self, state: int) -> None:
        catalog, glue = self.walker.catalog, self.glue
        offer = catalog.offers[state]
        if state >= self.shape[0] or len(offer) > self.shape[1]:
            raise OutOfRoom
        if glue:
            try:
                glue.pack(self._compiled.examples[state], catalog.examples[state])
                codes = [glue.action_code(catalog.controls[action]) for action in offer]
            except (TypeError, ValueError, IndexError):
                raise NotCompilable from None
            self._compiled.actions[state, : len(offer)] = codes
            self._compiled.is_terminal[state] = not offer
        self.n_states = state + 1

    def update_examples(self) -> None:
        """Compiled code keeps its own, which the catalog needs before it is saved or moved."""
        if self.glue and self._compiled.merges:
            rows = self._compiled.examples[: self.n_states]
            self.walker.catalog.examples[: self.n_states] = map(self.glue.unpack, rows)

    def _serve(self, _: int, request: int) -> int:
        try:
            if request >= 0:
                state, self._rewards[0], fate = self._step(request)  # type: ignore[call-overload]
                return state << 2 | fate
            if request == NAME_STATE and self.glue and isinstance(self.walker, SimulatorWalker):
                return self.walker.named(self.glue.unpack(self._compiled.state)) << 2
            return self.walker.start(START - 1 - request, int(self.ports.seed[0])) << 2
        except BaseException as error:
            self.error = error
            return FAILED


class NotCompilable(OutOfRoom):
    """A state or an action of a new kind has turned up, so the steps go on in Python."""


@lru_cache(maxsize=8)
def compiled_glue(world: Sampled) -> Glue | Message | None:
    """The glue of a simulator that compiles, or else why it doesn't. An environment has neither."""
    if not isinstance(world.source, Simulator):
        return None
    import numba

    from mcframe._util.machine_code import is_numba_tested
    from mcframe.learn.compiler.glue import glue_for

    if numba.config.DISABLE_JIT or not is_numba_tested():
        return Message("this numba is switched off or untested")
    plain, shape = SimulatorWalker(world.source, Catalog.of(world)), (2**31, 2**31)
    expected = _trial(Stepper(plain, shape, Ports(), None))
    shape = len(plain.catalog.keys), max(map(len, plain.catalog.offers))
    try:
        walker = SimulatorWalker(world.source, Catalog.of(world))
        stepper = Stepper(walker, shape, Ports(), glue := glue_for(plain))
        for (answer, reward), (wanted, paid) in zip(_trial(stepper), expected, strict=True):
            if answer != wanted or not math.isclose(reward, paid, rel_tol=1e-6, abs_tol=1e-9):
                raise Refusal("compiled, it gives other numbers")
    except InputError as error:
        return message_of(error)
    except Exception as error:
        return Message("{text:.150}", text=next(iter(str(error).splitlines()), words("it fails")))
    return glue


def _trial(stepper: Stepper) -> list[tuple[int, float]]:
    """The answers to some random requests, which are always the same."""
    rng, catalog, answers = random.Random(0), stepper.walker.catalog, []
    catalog.on_new = stepper.admit
    starts = [OWN_START, *(state for state, offer in enumerate(catalog.offers) if offer)]
    with drawing_from(seeded_twisters(0)):
        for trial in range(TRIALS):
            stepper.ports.seed[0] = rng.getrandbits(63)
            request = START - 1 - (rng.choice(starts) if trial % 2 else OWN_START)
            for _ in range(TRIAL_STEPS):
                answer = call(stepper.function, stepper.context, request)
                if answer == FAILED:
                    raise stepper.error or Refusal("compiled, it gives other numbers")
                answers.append((answer, float(stepper.ports.rewards[0])))
                if answer & 3:
                    break
                request = rng.randrange(len(catalog.offers[answer >> 2]))
    return answers
