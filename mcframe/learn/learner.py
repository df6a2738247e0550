"""Assembles a run from its settings, moves it forward, and reads off what it has learned."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from typing import Any, cast

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe._util.errors import PluginError, Refusal, RowError, StepError
from mcframe._util.global_chance import drawing_from, seeded_twisters
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.kernel.bound import Bound, bind
from mcframe.learn.kernel.control import Control
from mcframe.learn.kernel.episode import UNLIMITED, Clock, Episode
from mcframe.learn.kernel.estimates import Estimates
from mcframe.learn.kernel.improving import ImprovingPolicy, RedrawnPolicy
from mcframe.learn.kernel.loop import Loop
from mcframe.learn.kernel.optimism import Optimism
from mcframe.learn.kernel.paired_starts import PairedStarts
from mcframe.learn.kernel.policy import Policy
from mcframe.learn.kernel.prediction import Prediction
from mcframe.learn.kernel.rng import Rng
from mcframe.learn.kernel.samplers import ModelSampler, Sampler
from mcframe.learn.kernel.turns import Turns
from mcframe.learn.predicting import episode_budget, starts_everywhere
from mcframe.learn.settings import Settings
from mcframe.learn.snapshot import Snapshot as Snapshot
from mcframe.learn.tables import Tables, for_users, new_table, trimmed
from mcframe.plugin import VisitStrategy, faults
from mcframe.plugin.kinds import Plugin, short_kind
from mcframe.plugin.protocol import ANY
from mcframe.worlds.model.model import Model
from mcframe.worlds.process import Process

# A run that has taken longer isn't made again just to find the line of an error.
REPLAY_SECONDS = 30


def _no_samples() -> None:
    """Stands in for the visit strategy of an algorithm that uses none."""


class Learner:
    """A run on a Model. With a `target` in its settings it predicts, and improves no policy."""

    def __init__(self, model: Process, settings: Settings) -> None:
        self.model, self.settings = model, settings
        self.seconds, self._is_compiled = 0.0, False
        self.twisters = None if self._is_built_in() else seeded_twisters(settings.seed)
        self.clock = Clock(settings.steps, episode_budget(settings, model))
        self._assemble()

    @cached_property
    def action_index(self) -> ActionIndex:
        return ActionIndex(self.model.available)

    @property
    def n_entries(self) -> int:
        """About how many numbers each array of a snapshot holds."""
        return len(self.policy.n_actions) * self.model.n_actions

    def _assemble(self) -> None:
        """Make the kernel's objects."""
        settings, layout, rng = self.settings, self._layout(), Rng(self.settings.seed)
        self.tables: Tables = {}
        algorithm = self._bind(settings.algo, layout)
        self.policy = self._new_policy(layout, rng)
        self.episode = Episode(
            self._sampler(layout, rng),
            self.policy,
            self.clock,
            self._bind(settings.visit or VisitStrategy("none", _no_samples), layout),
            length=settings.length,
            tail=settings.tail,
            gamma=self.model.gamma,
            by_state=settings.target is not None,
            adapts=settings.horizon == "adaptive",
        )
        state, action = settings.start
        start = state, ANY if action == ANY else layout.slot(state, action)
        parts = self.episode, self._turns(layout, rng), self.model.gamma, start
        self.run: Control | Prediction
        if isinstance(self.policy, ImprovingPolicy):
            # With merged states, or a policy that remembers, equal states may have other futures.
            meets = not (self._merges_states() or isinstance(self.policy, RedrawnPolicy))
            paired = PairedStarts(self.episode, settings.starts == "paired", meets)
            optimism = Optimism(self.episode, self.policy, settings.optimism or 0.0)
            self.run = Control(*parts, self.policy, settings.focus or 0.0, paired, optimism)
        else:
            starts = np.flatnonzero(layout.n_actions * starts_everywhere(settings, self.model))
            self.run = Prediction(*parts, layout.pack(self._table("target")), starts, settings)
        self.loop = Loop(algorithm, self.run, self.policy, self.clock)
        self._advance: Callable[[int, bool], None] = self.loop.advance

    def _is_built_in(self) -> bool:
        return self.settings.is_built_in

    def _merges_states(self) -> bool:
        return False

    def _layout(self) -> ActionIndex:
        """The states and slots that the kernel's arrays have room for."""
        return self.action_index

    def _table(self, name: str) -> Any:
        """A setting that may have a number for each pair."""
        return getattr(self.settings, name)

    def _sampler(self, layout: ActionIndex, rng: Rng) -> Sampler:
        return ModelSampler(cast(Model, self.model), layout, rng)

    def _turns(self, layout: ActionIndex, rng: Rng) -> Turns:
        return Turns(pairs := layout.shuffled_pairs(int(rng.counter[0])), len(pairs))

    def compile(self, on_compile: Callable[[], None] = lambda: None) -> None:
        """Go on in machine code, unless the run is to be interpreted."""
        if self.settings.interpret:
            return
        # numba takes long to import, and only a compiled run needs it.
        from mcframe.learn.compiler.entry import compiled_advance

        self._advance, self._is_compiled = compiled_advance(self.loop, on_compile), True

    def interpret(self) -> None:
        """Go on in plain Python, until it is compiled again."""
        self._advance, self._is_compiled = self.loop.advance, False

    def advance(self, until_steps: int) -> None:
        """Run whole episodes until there have been this many steps, or the run is over."""
        began = time.perf_counter()
        self._call(until_steps, wants_policy=False)
        self.seconds += time.perf_counter() - began
        if isinstance(self.run, Prediction) and self.clock.is_over():
            self._check_corrected(self.run)

    def snapshot(self) -> Snapshot:
        run, totals, index, estimates = self.run, self.episode.totals, self.action_index, None
        n, width = index.shape
        if isinstance(run, Prediction):
            q = np.broadcast_to(np.nan, index.available.shape)
            policy = index.unpack(run._target[:n, :width], 0)
            if not np.isfinite(estimates := run._values[:n].copy()).all():
                fault = PluginError("a sample, or the mean of some, isn't a finite number")
                raise faults.failed(fault, self.settings.options, self.clock.episodes, False)
        else:
            q = index.unpack(run.q[:n, :width], np.nan)
            policy = index.unpack(self._rows(run)[:n, :width], 0)
        if isinstance(run, Prediction) or self.settings.algo.learns_policy:
            greedy = np.where(index.n_actions > 0, policy.argmax(axis=1), -1)
        else:
            greedy = self.greedy()
        return Snapshot(
            steps=self.clock.steps,
            episodes=self.clock.episodes,
            q=q,
            policy=policy,
            greedy=greedy,
            visits=index.unpack(run.visits[:n, :width], 0),
            estimates=estimates,
            total_reward=totals.total_reward,
            total_return=totals.total_return,
            starts=totals.starts[:n].copy(),
        )

    def greedy(self) -> Ints:
        """Each state's best action by its q."""
        n = len(self.action_index.n_actions)
        return self.action_index.actions(np.arange(n), self.policy.best[:n])

    def plugin_tables(self) -> Tables:
        """Those of `tables` with an entry for each state or pair have none for unused room."""
        (n, width), room = self.action_index.shape, self.policy.probabilities.shape
        return for_users(trimmed(self.tables, room, (n, width)), self.action_index)

    def improved(self) -> Bools:
        """The states whose policy has been improved."""
        return cast(ImprovingPolicy, self.policy).is_improved

    def returns(self) -> Floats:
        return self.episode.totals.returns[: self.clock.episodes]

    def _rows(self, run: Control) -> Floats:
        policy = run._policy
        if self.settings.algo.off_policy:
            return np.asarray(np.arange(policy.width) == policy.best[:, None], np.float64)
        # Asked for its rows, a policy type may draw or write. To look must not change the run.
        own = (value for value in vars(policy.rule).values() if isinstance(value, np.ndarray))
        kept = [(array, array.copy()) for array in (policy.rng.counter, *own)]
        self._call(0, wants_policy=True)
        for array, content in kept:
            array[...] = content
        return run._whole_policy

    def _check_corrected(self, run: Prediction) -> None:
        if not (run._has_used_target or np.allclose(run._target, run._rows)):
            raise Refusal(
                "{algo} never asks for run.target, so it would estimate the values of --behavior, "
                "not those of the policy. Leave --behavior out, or choose another --algo.",
                algo=self.settings.algo.name,
            )

    def _new_policy(self, layout: ActionIndex, rng: Rng) -> Policy:
        settings = self.settings
        given = map(self._table, ("behavior", "target", "initial_policy"))
        initial = next((policy for policy in given if policy is not None), None)
        rows = layout.available / layout.n_actions.clip(1)[:, None] if initial is None else initial
        if settings.policy is None:
            return Policy(rows, layout, rng)
        estimates = Estimates(
            layout, self._table("initial_q"), settings.average, settings.alpha or 0.0
        )
        parts = (rule := self._bind(settings.policy, layout)), rows, layout, estimates, rng
        if settings.policy.tables or "rng" in rule.inputs:
            policy: ImprovingPolicy = RedrawnPolicy(*parts, settings.length + settings.tail)
        else:
            policy = ImprovingPolicy(*parts)
        if self._follows_estimates():
            policy.follow_estimates()
        elif settings.initial_policy is not None:
            policy.follow_likeliest()
        return policy

    def _follows_estimates(self) -> bool:
        """Whether the policy type acts from the first step, in place of the uniform policy."""
        settings = self.settings
        has_memory = (
            bool(settings.policy and settings.policy.tables) or np.ndim(settings.initial_q) > 0
        )
        return has_memory and settings.initial_policy is None

    def _call(self, until_steps: int, wants_policy: bool) -> None:
        try:
            self._run(until_steps, wants_policy)
        except StepError:
            raise
        except Exception as error:
            plugins, compiled = self.settings.options, self._advance != self.loop.advance
            if compiled and not isinstance(error, RowError) and self.seconds < REPLAY_SECONDS:
                self._replay(wants_policy)
            raise faults.failed(error, plugins, self.clock.episodes, compiled) from error

    def _run(self, until_steps: int, wants_policy: bool) -> None:
        own_chance = nullcontext() if self.twisters is None else drawing_from(self.twisters)
        # Compiled arithmetic doesn't warn, so neither does interpreted.
        with np.errstate(all="ignore"), own_chance:
            self._advance(until_steps, wants_policy)

    def _replay(self, wants_policy: bool) -> None:
        """Machine code knows no lines. So run again, and let the last episode fail in Python."""
        again, last = type(self)(self.model, self.settings), self.clock.episodes
        if last > 1:
            again.compile()
            again.clock.pause_at_episode = last - 1
            try:
                again._run(UNLIMITED, False)
            except Exception:
                # A run whose budget was extended may have taken another course.
                return
        again.clock.pause_at_episode = last
        again.interpret()
        again._call(UNLIMITED if last else 0, wants_policy)

    def _bind(self, plugin: Plugin, layout: ActionIndex) -> Bound:
        settings, tables = self.settings, {}
        for table in plugin.tables:
            is_shared = plugin is settings.policy and table in settings.algo.tables
            key = f"{short_kind(settings.algo if is_shared else plugin)}.{table.name}"
            if not is_shared:
                self.tables[key] = new_table(table, layout.shape, settings.length + settings.tail)
            tables[table.name] = self.tables[key]
        options = self.settings.options.get(plugin, {})
        return bind(plugin, {**options, **tables})
