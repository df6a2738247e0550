"""A run that learns from recorded episodes, in place of its own."""

from dataclasses import replace
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.learn import defaults
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.kernel.estimates import Estimates
from mcframe.learn.kernel.policy import Policy
from mcframe.learn.kernel.replay import ReplayPolicy, ReplaySampler
from mcframe.learn.kernel.rng import Rng
from mcframe.learn.kernel.samplers import Sampler
from mcframe.learn.learner import Learner
from mcframe.plugin import Algorithm
from mcframe.worlds.log.episodes import UNKNOWN
from mcframe.worlds.log.world import Logged
from mcframe.worlds.process import CUTS, ENDS

# By default the episodes are replayed until there have been about so many steps.
STEPS, MOST_PASSES = 5_000_000, 1000


def as_tried(log: Logged) -> Logged:
    """With only the actions that were tried, so that no learner builds on the value of another."""
    tried = log.visits > 0
    return replace(log, allowed=np.where(tried.any(axis=1, keepdims=True), tried, log.allowed))


def replay_settings(log: Logged, algo: Algorithm, is_compiled: bool) -> dict[str, Any]:
    """Whole passes over the log. Steps just before a cut only complete earlier returns."""
    episodes, longest = log.episodes, int(log.episodes.lengths.max())
    steps = STEPS if is_compiled else STEPS // defaults.INTERPRETED
    passes = min(MOST_PASSES, max(1, steps // len(episodes.states)))
    has_tail = algo.tail and log.gamma < 1 and not episodes.ended.all()
    tail = min(defaults.fade(log.gamma, 0.01), longest // 2) if has_tail else 0
    return {"episodes": passes * len(episodes), "length": longest - tail, "tail": tail}


class ReplayLearner(Learner):
    model: Logged

    def _new_policy(self, layout: ActionIndex, rng: Rng) -> Policy:
        settings, self._log = self.settings, _sampler_of(self.model, layout)
        estimates = Estimates(layout, settings.initial_q, settings.average, settings.alpha or 0.0)
        assert settings.policy
        return ReplayPolicy(self._bind(settings.policy, layout), layout, estimates, rng, self._log)

    def _sampler(self, layout: ActionIndex, rng: Rng) -> Sampler:
        return self._log


def _sampler_of(log: Logged, layout: ActionIndex) -> ReplaySampler:
    """A cut step that doesn't say where it led is left out."""
    episodes, width = log.episodes, layout.shape[1]
    states, actions = episodes.states, episodes.actions
    is_blind = ~episodes.ended & (episodes.last_states == UNKNOWN)
    if not (is_used := episodes.lengths > is_blind).any():
        raise Refusal("The log has no whole step to replay.")
    fates = np.zeros(len(states), np.int8)
    fates[(episodes.lasts - is_blind)[is_used]] = np.where(episodes.ended, ENDS, CUTS)[is_used]
    if (chances := episodes.probabilities) is None:
        chances = log.visits[states, actions] / log.visits.sum(axis=1)[states]
    slots = log.allowed.cumsum(axis=1) - 1
    return ReplaySampler(
        episodes.firsts[is_used],
        states * np.int64(width) + slots[states, actions],
        episodes.next_states().clip(0),
        episodes.rewards.copy(),
        fates,
        chances.copy(),
        width,
    )
