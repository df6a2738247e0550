"""A run on a world with no model, whose tables grow as its states are met."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from mcframe._util.errors import PluginError, Refusal
from mcframe.learn import checkpoint
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.arrangement import Arrangement
from mcframe.learn.kernel.compiled_walker import Glue
from mcframe.learn.kernel.control import Control
from mcframe.learn.kernel.policy import STALE
from mcframe.learn.kernel.rng import Rng
from mcframe.learn.kernel.samplers import WORLD_FAILED, CalledSampler, Ports, Sampler
from mcframe.learn.kernel.turns import Turns
from mcframe.learn.learner import Learner
from mcframe.learn.settings import Settings
from mcframe.learn.stepper import NotCompilable, Stepper, compiled_glue
from mcframe.worlds.process import Gives, Process
from mcframe.worlds.sampled.catalog import Catalog
from mcframe.worlds.sampled.encoding import encoded
from mcframe.worlds.sampled.pilot import display_order
from mcframe.worlds.sampled.walkers import OutOfRoom, walker_of
from mcframe.worlds.sampled.world import Sampled

Shape = tuple[int, int]
LEAST_ROOM = 64


def new_learner(model: Process, settings: Settings, room: int = 0) -> Learner:
    if Gives.PROBABILITIES in model.gives:
        return Learner(model, settings)
    return GrowingLearner(model, settings, room)


class GrowingLearner(Learner):
    """It begins with the states of `model`, and numbers all others as they are met.

    The kernel's arrays can't move during an episode. When a state doesn't fit, the episode is
    dropped, the kernel is made again with twice the room, and the same episode is played again.
    """

    model: Sampled

    def __init__(self, model: Process, settings: Settings, room: int = 0) -> None:
        model = cast(Sampled, model)
        self.catalog, self.ports = Catalog.of(model), Ports()
        self.walker = walker_of(model.source, self.catalog)
        glue = None if settings.interpret else compiled_glue(model)
        self.glue = glue if isinstance(glue, Glue) else None
        self.room = max(room, model.n_states) if room else max(LEAST_ROOM, 2 * model.n_states)
        self._met: tuple[int, ActionIndex] | None = None
        super().__init__(model, settings)
        self.catalog.on_new = self._admit

    @property
    def action_index(self) -> ActionIndex:
        if self._met is None or self._met[0] != self.stepper.n_states:
            n = self.stepper.n_states
            self._met = n, ActionIndex(self.catalog.allowed()[:n])
        return self._met[1]

    def world(self) -> Sampled:
        """With the states and actions in the order that they were met."""
        self.stepper.update_examples()
        return self.catalog.world(self.model)

    def arrangement(self) -> Arrangement:
        return Arrangement(self.world())

    def saved(self) -> dict[str, NDArray[Any]]:
        order = display_order(world := self.world())
        examples = world.examples if Gives.STEPS in world.gives else ()
        return checkpoint.save_state(self) | {
            "catalog.states": order[0],
            "catalog.actions": order[1],
            "catalog.examples": encoded(examples),
            "turns.sizes": np.array([self.run._turns.first_size, self.run._turns.size]),
            "world.rewards": self.ports.rewards,
            "world.pilot": np.array(self.model.pilot or (), np.float64),
        }

    def load(self, state: Mapping[str, NDArray[Any]]) -> None:
        checkpoint.load_state(self, state)
        turns = self.run._turns
        try:
            sizes = np.clip(state.get("turns.sizes", [turns.size] * 2), 1, turns.size)
            turns.first_size, turns.size = map(int, sizes)
            self.ports.rewards[:] = state.get("world.rewards", self.ports.rewards)
        except (TypeError, ValueError):
            raise Refusal(checkpoint.STATE_DOES_NOT_FIT, name="turns") from None
        self.run.n_pairs = turns.size

    @property
    def has_seen_nothing(self) -> bool:
        """Whether no episode has ended, and every step has paid the same."""
        _, lowest, highest = self.ports.rewards
        return bool(lowest == highest) and self.clock.cut_episodes >= self.clock.episodes

    def _is_built_in(self) -> bool:
        return False

    def _merges_states(self) -> bool:
        return self.model.merges

    def _layout(self) -> ActionIndex:
        return ActionIndex(self.catalog.allowed(self.room))

    def _table(self, name: str) -> Any:
        if name not in self.settings.rules:
            return getattr(self.settings, name)
        table = np.zeros((self.room, len(self.catalog.controls)))
        for state, offer in enumerate(self.catalog.offers):
            table[state, offer] = self._row(name, state)
        return table

    def _row(self, name: str, state: int) -> Any:
        catalog = self.catalog
        if not (actions := [catalog.controls[action] for action in catalog.offers[state]]):
            return ()
        if name not in self.settings.rules:
            return self.settings.initial_q if name == "initial_q" else 1 / len(actions)
        return self.settings.rules[name](catalog.examples[state], actions)

    def _sampler(self, layout: ActionIndex, rng: Rng) -> Sampler:
        try:
            self.stepper = Stepper(self.walker, layout.shape, self.ports, self.glue)
        except NotCompilable:
            self.glue, self.stepper = None, Stepper(self.walker, layout.shape, self.ports, None)
        stepper = self.stepper
        return CalledSampler(stepper.function, stepper.context, self.ports, layout.shape[1], rng)

    def _turns(self, layout: ActionIndex, rng: Rng) -> Turns:
        pairs, met = np.zeros(layout.used.size, np.int32), np.flatnonzero(layout.used)
        pairs[: len(met)] = met
        return Turns(pairs, len(met))

    def _admit(self, state: int) -> None:
        """Called in the middle of an episode, so it may only write into the kernel's arrays."""
        self.stepper.admit(state)
        run, policy, n = self.run, self.policy, len(self.catalog.offers[state])
        given = [name for name in ("behavior", "target") if name in self.settings.rules]
        policy.probabilities[state, :n] = self._row([*given, "initial_policy"][0], state)
        policy.n_actions[state] = n
        if isinstance(run, Control):
            first, turns = state * policy.width, run._turns
            run._estimates.q[first : first + n] = self._row("initial_q", state)
            turns.pairs[turns.met[0] : turns.met[0] + n] = range(first, first + n)
            turns.met[0] += n
            run._policy.is_improved[state] = n > 0 and self._follows_estimates()
            policy.best[state] = _first_best(self.settings.seed, state, run.q[state, :n])
        else:
            run._target[state, :n] = self._row("target", state)
            run._values[state] = run._initial * (n > 0)

    def _run(self, until_steps: int, wants_policy: bool) -> None:
        while True:
            try:
                super()._run(until_steps, wants_policy)
                return
            except PluginError as error:
                if error.message.template != WORLD_FAILED:
                    raise
            error_in_step, self.stepper.error = self.stepper.error, None
            self.clock.episodes -= 1
            self.policy.rng.counter[:] = self.loop.chance_before
            if error_in_step and not isinstance(error_in_step, OutOfRoom):
                raise error_in_step
            if error_in_step is None or isinstance(error_in_step, NotCompilable):
                self.glue = None
            self._grow()

    def _grow(self) -> None:
        self.stepper.update_examples()
        before, n = self.policy.probabilities.shape, self.stepper.n_states
        state, turns, loop = checkpoint.save_state(self), self.run._turns, self.loop
        self.room *= 2 if len(self.catalog.keys) > self.room else 1
        self._assemble()
        for key, holder, name in checkpoint.places(self):
            if isinstance(holder[name], np.ndarray):
                _copy(state[key], holder[name], n, before, self.policy.probabilities.shape)
            else:
                holder[name] = state[key].item()
        self.returns()[:] = state[checkpoint.RETURNS]
        checkpoint.list_unsettled(self)
        # The dropped episode has overwritten some of the last one's steps.
        self.episode.n_steps = 0
        if self.policy.width > before[1]:
            # The quick way to draw an action suits only rows of the full width.
            self.policy.explore_below[:] = STALE
        self.run._turns.met[0] = sum(map(len, self.catalog.offers[:n]))
        for new in range(n, len(self.catalog.keys)):
            self._admit(new)
        self.run.n_pairs = self.run._turns.size = turns.size
        self.run._turns.first_size = turns.first_size
        self.policy.improvements = loop.policy.improvements
        self.loop.pauses_on_improvement = loop.pauses_on_improvement
        if self._is_compiled:
            self.compile()


def _first_best(seed: int, state: int, q: NDArray[Any]) -> int:
    """One of the actions that tie, by a hash that is the same wherever the run is paused."""
    tied = np.flatnonzero(q == q.max(initial=-np.inf))
    return int(tied[(hash((seed, state)) >> 20) % len(tied)]) if len(tied) else 0


def _copy(old: NDArray[Any], new: NDArray[Any], n: int, before: Shape, after: Shape) -> None:
    """Copy the entries of the first `n` states. An array's size tells what its entries are for."""
    if new.shape == old.shape:
        new[...] = old
    elif new.size == after[0] * after[1] and old.size == before[0] * before[1]:
        new.reshape(after)[:n, : before[1]] = old.reshape(before)[:n]
    else:
        new[:n] = old[:n]
        if len(new) > after[0]:
            new[-1] = old[-1]
