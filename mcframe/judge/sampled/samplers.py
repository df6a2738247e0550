"""Fresh episodes and steps, from a known model or from a world that has none."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from ctypes import c_void_p, cast
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints, owners
from mcframe._util.global_chance import drawing_from, seeded_twisters
from mcframe.judge.sampled import kernel
from mcframe.judge.sampled.counts import NO_COUNTS, Counts, counted, merged
from mcframe.learn.kernel.compiled_walker import Glue
from mcframe.learn.kernel.hints import C_FUNCTION, call
from mcframe.learn.kernel.samplers import FAILED, Ports
from mcframe.learn.stepper import NotCompilable, Stepper, compiled_glue
from mcframe.plugin.protocol import ANY
from mcframe.worlds.model.model import Model
from mcframe.worlds.process import Gives, Process
from mcframe.worlds.sampled.catalog import Catalog
from mcframe.worlds.sampled.walkers import OutOfRoom, walker_of
from mcframe.worlds.sampled.world import Sampled

# Steps and episodes for one call of the kernel, between which Ctrl-C is heard.
BATCH = 2**18
Seed = int | Sequence[int]


class Policy(NamedTuple):
    """`table` has the probabilities of the states that the world lists, by state, then action.

    For any other state `rule` gives those of its allowed actions. It gets the catalog, the state's
    number and the state as its author made it. If the policy `is_live`, it tells apart states that
    share a number, so the rule is asked at every step.
    """

    table: Floats
    rule: Callable[[Catalog, int, Any], Sequence[float]] | None = None
    is_live: bool = False


class Episodes(NamedTuple):
    """`rows` has the kernel's columns, and `counts` the steps, if they were asked for."""

    rows: Floats
    counts: Counts


class Sampler:
    """`steps` counts all that it has played. It `is_fast` unless each step runs in Python."""

    is_fast = True

    def __init__(self, world: Process, seed: Seed) -> None:
        self.world = world
        self.gamma, self.limit, self.steps = world.gamma, world.limit, 0
        self.starts_anywhere = Gives.STEPS in world.gives
        # The learner's chance comes from the same seed, by other keys.
        self.rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(2,)))

    @property
    def available(self) -> Bools:
        """A(s) of the states that are known so far."""
        raise NotImplementedError

    def met(self) -> Process:
        """The world, with all the states that are known so far."""
        return self.world

    def follow(self, policy: Policy) -> None:
        """Later episodes take their actions from it."""
        raise NotImplementedError

    def table(self) -> Floats:
        """The policy that is followed, in the states that are known so far."""
        raise NotImplementedError

    def episodes(
        self, seeds: Ints, horizon: int, budget: int, with_counts: bool = False
    ) -> Episodes:
        """One for each seed, as far as the budget of steps goes."""
        plans = np.stack(np.broadcast_arrays(seeds, ANY, ANY), axis=1)
        return self._played(plans, horizon, budget, with_counts)

    def transitions(self, wanted: Ints) -> Counts:
        """So many steps from each pair, by state, then action."""
        states, actions = np.nonzero(wanted)
        firsts, ends = self._slots(states, actions), wanted[states, actions].cumsum()
        counts = NO_COUNTS
        for done in range(0, int(wanted.sum()), BATCH):
            repeats = np.diff(ends.clip(done, done + BATCH), prepend=done)
            columns = self.seeds(repeats.sum()), states.repeat(repeats), firsts.repeat(repeats)
            counts = merged(counts, self._played(np.stack(columns, axis=1), 1, BATCH, True).counts)
        return counts

    def seeds(self, n: int) -> Ints:
        return self.rng.integers(2**63, size=n)

    def _played(self, plans: Ints, horizon: int, budget: int, with_counts: bool) -> Episodes:
        rows, counts, done = np.empty((len(plans), kernel.COLUMNS)), [], 0
        while done < len(plans) and horizon <= budget:
            room = min(budget, horizon + (BATCH if self.is_fast else BATCH // 16))
            log = np.empty((4, room * with_counts))
            world, policy = self._arrays()
            with self._chance(), np.errstate(over="ignore"):
                n, spent, has_failed = _kernel()(
                    *world, policy, plans[done:], self.gamma, horizon, room, rows[done:], log
                )
            done, budget, self.steps = done + n, budget - spent, self.steps + spent
            if with_counts:
                states, slots, after = log[:3, :spent].astype(np.int64)
                counts.append(counted(states, self._actions(states, slots), after, log[3, :spent]))
            if has_failed:
                self._recover()
        return Episodes(rows[:done], merged(NO_COUNTS, *counts))

    def _arrays(self) -> tuple[tuple[Any, ...], Floats]:
        """The kernel's arguments for the world, and its policy."""
        raise NotImplementedError

    def _slots(self, states: Ints, actions: Ints) -> Ints:
        """The kernel's numbers for these actions."""
        return actions

    def _actions(self, states: Ints, slots: Ints) -> Ints:
        return slots

    def _chance(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _recover(self) -> None:
        raise NotImplementedError


class ModelSampler(Sampler):
    """It hides the model: its users learn only which states and actions there are."""

    def __init__(self, model: Model, seed: Seed) -> None:
        super().__init__(model, seed)
        self._available, self._table = model.available, np.zeros(model.available.shape)
        pairs, totals = owners(model.offsets), np.append(0, model.probability.cumsum())
        arrays = (
            _running_totals(model.start),
            model.offsets,
            totals[1:] - totals[model.offsets[pairs]],
            model.next_state,
            model.reward,
            model.ends,
        )
        self._model = _UNUSED, 0, np.zeros(1, np.int64), np.zeros(1), arrays
        self._totals = self._table

    @property
    def available(self) -> Bools:
        return self._available

    def follow(self, policy: Policy) -> None:
        self._table, self._totals = policy.table, _running_totals(policy.table)

    def table(self) -> Floats:
        return self._table

    def _arrays(self) -> tuple[tuple[Any, ...], Floats]:
        return self._model, self._totals


class CalledSampler(Sampler):
    """It calls a simulator or an environment, and numbers new states as a `GrowingLearner` does."""

    world: Sampled

    def __init__(self, world: Sampled, seed: Seed, compiles: bool) -> None:
        super().__init__(world, seed)
        self.catalog, self._ports = Catalog.of(world), Ports()
        self._walker, self._policy = walker_of(world.source, self.catalog), Policy(np.zeros((0, 0)))
        glue = compiled_glue(world) if compiles else None
        self._glue = glue if isinstance(glue, Glue) else None
        self._twisters = seeded_twisters(int(self.rng.integers(2**63)))
        self._live = C_FUNCTION(self._serve_live)
        self._chances = np.zeros((0, 0))
        self._assemble()
        self.catalog.on_new = self._admit

    @property
    def available(self) -> Bools:
        return self.catalog.allowed()

    def met(self) -> Sampled:
        self._stepper.update_examples()
        return self.catalog.world(self.world)

    def follow(self, policy: Policy) -> None:
        self._policy, known = policy, len(policy.table)
        if policy.is_live and self._glue:
            self._glue = None
            self._assemble()
        states, actions = np.nonzero(self.available[:known])
        self._chances[states, self._slots(states, actions)] = policy.table[states, actions]
        self._totals[:known] = _running_totals(self._chances[:known])
        for state in range(known, len(self.catalog.keys)):
            self._fill(state, self.catalog.examples[state])

    def table(self) -> Floats:
        table = np.zeros((available := self.available).shape)
        states, actions = np.nonzero(available)
        table[states, actions] = self._chances[states, self._slots(states, actions)]
        return table

    def _assemble(self) -> None:
        """Make the arrays, with room for as many states again."""
        before, offers = self._chances, self.catalog.offers
        shape = max(64, 2 * len(offers)), max(map(len, offers))
        self._chances, self._offers = np.zeros(shape), np.zeros(shape, np.int64)
        kept = before[: len(offers)]
        self._chances[: len(kept), : kept.shape[1]] = kept
        self._totals = _running_totals(self._chances)
        states, actions = np.nonzero(self.available)
        self._offers[states, self._slots(states, actions)] = actions
        try:
            self._stepper = Stepper(self._walker, shape, self._ports, self._glue)
        except NotCompilable:
            self._glue, self._stepper = None, Stepper(self._walker, shape, self._ports, None)
        self.is_fast = self._glue is not None

    def _admit(self, state: int) -> None:
        self._stepper.admit(state)
        self._offers[state, : len(self.catalog.offers[state])] = self.catalog.offers[state]
        self._fill(state, self.catalog.examples[state])

    def _fill(self, state: int, example: Any) -> None:
        """With no rule, all actions are as likely."""
        if n := len(self.catalog.offers[state]):
            rule = self._policy.rule
            self._chances[state, :n] = rule(self.catalog, state, example) if rule else 1 / n
            self._totals[state] = _running_totals(self._chances[state])

    def _serve_live(self, context: int, request: int) -> int:
        answer = call(self._stepper.function, context, request)
        try:
            if answer != FAILED and not answer & 3:
                self._fill(answer >> 2, self._walker.state)
        except BaseException as error:
            self._stepper.error = error
            return FAILED
        return answer

    def _arrays(self) -> tuple[tuple[Any, ...], Floats]:
        stepper, ports = self._stepper, self._ports
        address = cast(self._live, c_void_p).value if self._policy.is_live else stepper.function
        no_model = tuple(np.zeros(0, kind) for kind in _MODEL_KINDS)
        world = C_FUNCTION(address or 0), stepper.context, ports.seed, ports.rewards, no_model
        return world, self._totals

    def _slots(self, states: Ints, actions: Ints) -> Ints:
        return np.asarray(self.available.cumsum(axis=1)[states, actions] - 1)

    def _actions(self, states: Ints, slots: Ints) -> Ints:
        return np.asarray(self._offers[states, slots])

    def _chance(self) -> AbstractContextManager[None]:
        return drawing_from(self._twisters)

    def _recover(self) -> None:
        """The episode is played again: with more room, or in Python if compiled code failed."""
        error, n_admitted = self._stepper.error, self._stepper.n_states
        if error and not isinstance(error, OutOfRoom):
            raise error
        self._stepper.update_examples()
        if error is None or isinstance(error, NotCompilable):
            self._glue = None
        self._assemble()
        for state in range(n_admitted, len(self.catalog.keys)):
            self._fill(state, self.catalog.examples[state])


def sampler_of(world: Process, seed: Seed, compiles: bool = True) -> Sampler:
    if isinstance(world, Sampled):
        return CalledSampler(world, seed, compiles)
    assert isinstance(world, Model)
    return ModelSampler(world, seed)


def _running_totals(chances: Floats) -> Floats:
    """Along the last axis. They end at exactly 1, so no draw falls on what has no chance."""
    totals = chances.cumsum(axis=-1)
    return np.ascontiguousarray(totals / totals[..., -1:].clip(1e-300))


_MODEL_KINDS = "f8", "i4", "f8", "i4", "f8", "b1"
_UNUSED = C_FUNCTION(lambda context, request: FAILED)


@cache
def _kernel() -> Callable[..., tuple[int, int, bool]]:
    import numba
    from numba import types

    from mcframe._util.machine_code import compiled

    model = [types.Array(numba.from_dtype(np.dtype(k)), 1, "C", True) for k in _MODEL_KINDS]
    whole, real = types.int64, types.float64
    world = numba.typeof(_UNUSED), whole, whole[::1], real[::1], types.Tuple(model)
    rest = real[:, ::1], whole[:, ::1], real, whole, whole, real[:, ::1], real[:, ::1]
    signature: Any = (*world, *rest)
    return compiled(kernel.play, signature)
