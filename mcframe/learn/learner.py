"""Assembles a run from its settings, moves it forward, and reads off what it has learned."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import cast

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe._util.errors import PluginError, Refusal, RowError
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.global_chance import drawing_from, seeded_twisters
from mcframe.learn.kernel.bound import Bound, bind
from mcframe.learn.kernel.control import Control
from mcframe.learn.kernel.episode import UNLIMITED, Clock, Episode
from mcframe.learn.kernel.estimates import Estimates
from mcframe.learn.kernel.improving import ImprovingPolicy, RedrawnPolicy
from mcframe.learn.kernel.loop import Loop
from mcframe.learn.kernel.policy import Policy
from mcframe.learn.kernel.prediction import Prediction
from mcframe.learn.kernel.rng import Rng
from mcframe.learn.kernel.samplers import ModelSampler, PlayerSampler
from mcframe.learn.kernel.turns import Turns
from mcframe.learn.predicting import episode_budget, starts_everywhere
from mcframe.learn.settings import Settings
from mcframe.learn.snapshot import Snapshot as Snapshot
from mcframe.learn.tables import Tables, new_table
from mcframe.plugin import VisitStrategy, faults
from mcframe.plugin.kinds import Plugin, short_kind
from mcframe.plugin.protocol import ANY
from mcframe.worlds.model.model import Model
from mcframe.worlds.policies import uniform_policy
from mcframe.worlds.process import Environment

# A run that has taken longer isn't made again just to find the line of an error.
REPLAY_SECONDS = 30


def _no_samples() -> None:
    """Stands in for the visit strategy of an algorithm that uses none."""


class Learner:
    """With a `target` in its settings it predicts that policy's values, and improves none."""

    def __init__(self, model: Model | Environment, settings: Settings) -> None:
        start, target = settings.start, settings.target
        self.model, self.settings = model, settings
        self.seconds = 0.0
        self.tables: Tables = {}
        self.twisters = None if settings.is_built_in else seeded_twisters(settings.seed)
        self.action_index = action_index = ActionIndex(model.available)
        self.clock = Clock(settings.steps, episode_budget(settings, model))
        algorithm = self._bind(settings.algo)
        self.policy = self._new_policy(model, rng := Rng(settings.seed))
        self.episode = Episode(
            ModelSampler(model, action_index, rng)
            if isinstance(model, Model)
            else PlayerSampler(model, rng),
            self.policy,
            self.clock,
            self._bind(settings.visit or VisitStrategy("none", _no_samples)),
            length=settings.length,
            tail=settings.tail,
            gamma=model.gamma,
            by_state=target is not None,
            adapts=settings.horizon == "adaptive",
        )
        start = (start[0], ANY if start[1] == ANY else action_index.slot(*start))
        turns = Turns(action_index.shuffled_pairs(int(rng.counter[0])))
        parts = self.episode, turns, model.gamma, start
        self.run: Control | Prediction
        if isinstance(self.policy, ImprovingPolicy):
            self.run = Control(*parts, self.policy, settings.focus or 0.0)
        else:
            starts = np.flatnonzero(action_index.n_actions * starts_everywhere(settings, model))
            self.run = Prediction(*parts, action_index.pack(cast(Floats, target)), starts, settings)
        self.loop = Loop(algorithm, self.run, self.policy, self.clock)
        self._advance: Callable[[int, bool], None] = self.loop.advance

    def compile(self, on_compile: Callable[[], None] = lambda: None) -> None:
        """Go on in machine code, unless the run is to be interpreted."""
        if self.settings.interpret:
            return
        # numba takes long to import, and only a compiled run needs it.
        from mcframe.learn.compiler.entry import compiled_advance

        self._advance = compiled_advance(self.loop, on_compile)

    def advance(self, until_steps: int) -> None:
        """Run whole episodes until there have been this many steps, or the run is over."""
        began = time.perf_counter()
        self._call(until_steps, wants_policy=False)
        self.seconds += time.perf_counter() - began
        if isinstance(self.run, Prediction) and self.clock.is_over():
            self._check_corrected(self.run)

    def snapshot(self) -> Snapshot:
        run, totals, estimates = self.run, self.episode.totals, None
        if isinstance(run, Prediction):
            q, policy, greedy = self._fixed_parts
            if not np.isfinite(estimates := run._values[:-1].copy()).all():
                fault = PluginError("a sample, or the mean of some, isn't a finite number")
                raise faults.failed(fault, self.settings.options, self.clock.episodes, False)
        else:
            q = self.action_index.unpack(run.q, np.nan)
            policy = self.action_index.unpack(self._rows(run), 0)
            greedy = self.action_index.actions(np.arange(len(q)), run.best)
            greedy = self._likeliest(policy) if self.settings.algo.learns_policy else greedy
        return Snapshot(
            steps=self.clock.steps,
            episodes=self.clock.episodes,
            q=q,
            policy=policy,
            greedy=greedy,
            visits=self.action_index.unpack(run.visits, 0),
            estimates=estimates,
            total_reward=totals.total_reward,
            total_return=totals.total_return,
            starts=totals.starts.copy(),
        )

    def improved(self) -> Bools:
        """The states whose policy has been improved."""
        return cast(ImprovingPolicy, self.policy).is_improved

    def returns(self) -> Floats:
        return self.episode.totals.returns[: self.clock.episodes]

    @cached_property
    def _fixed_parts(self) -> tuple[Floats, Floats, Ints]:
        """A prediction's q, policy and greedy actions, which all its snapshots share."""
        target = cast(Floats, self.settings.target)
        return np.broadcast_to(np.nan, target.shape), target, self._likeliest(target)

    def _likeliest(self, policy: Floats) -> Ints:
        return np.where(self.action_index.n_actions > 0, policy.argmax(axis=1), -1)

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

    def _new_policy(self, model: Model | Environment, rng: Rng) -> Policy:
        settings, action_index = self.settings, self.action_index
        given = (settings.behavior, settings.target, settings.initial_policy)
        initial = next((policy for policy in given if policy is not None), None)
        rows = uniform_policy(model) if initial is None else initial
        if settings.policy is None:
            return Policy(rows, action_index, rng)
        estimates = Estimates(
            action_index, settings.initial_q, settings.average, settings.alpha or 0.0
        )
        parts = (rule := self._bind(settings.policy)), rows, action_index, estimates, rng
        if settings.policy.tables or "rng" in rule.inputs:
            policy: ImprovingPolicy = RedrawnPolicy(*parts, settings.length + settings.tail)
        else:
            policy = ImprovingPolicy(*parts)
        if initial is None and (settings.policy.tables or np.ndim(settings.initial_q)):
            policy.follow_estimates()
        return policy

    def _call(self, until_steps: int, wants_policy: bool) -> None:
        try:
            # Compiled arithmetic doesn't warn, so neither does interpreted.
            with np.errstate(all="ignore"), self._own_chance():
                self._advance(until_steps, wants_policy)
        except Exception as error:
            plugins, compiled = self.settings.options, self._advance != self.loop.advance
            if compiled and not isinstance(error, RowError) and self.seconds < REPLAY_SECONDS:
                self._replay(wants_policy)
            raise faults.failed(error, plugins, self.clock.episodes, compiled) from error

    def _own_chance(self) -> AbstractContextManager[None]:
        return nullcontext() if self.twisters is None else drawing_from(self.twisters)

    def _replay(self, wants_policy: bool) -> None:
        """Machine code knows no lines. So run again, and let the last episode fail in Python."""
        again, last = Learner(self.model, self.settings), self.clock.episodes
        if last > 1:
            again.compile()
            again.clock.pause_at_episode = last - 1
            try:
                with again._own_chance():
                    again._advance(UNLIMITED, False)
            except Exception:
                # A run whose budget was extended may have taken another course.
                return
        again.clock.pause_at_episode, again._advance = last, again.loop.advance
        again._call(UNLIMITED if last else 0, wants_policy)

    def _bind(self, plugin: Plugin) -> Bound:
        settings, tables = self.settings, {}
        for table in plugin.tables:
            is_shared = plugin is settings.policy and table in settings.algo.tables
            key = f"{short_kind(settings.algo if is_shared else plugin)}.{table.name}"
            if not is_shared:
                self.tables[key] = new_table(
                    table, self.action_index.shape, settings.length + settings.tail
                )
            tables[table.name] = self.tables[key]
        options = self.settings.options.get(plugin, {})
        return bind(plugin.function, plugin.inputs, {**options, **tables})
