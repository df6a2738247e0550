"""Where a state's actions are too close to call, episodes take the one that may be best."""

import math

import numpy as np

from mcframe.learn.kernel.episode import Episode
from mcframe.learn.kernel.estimates import RECENT
from mcframe.learn.kernel.hints import index, not_inlined
from mcframe.learn.kernel.improving import ImprovingPolicy
from mcframe.learn.kernel.policy import STALE
from mcframe.plugin.protocol import ANY

# An action with fewer effective samples is only unknown, and no close call.
FEW_SAMPLES = 4
# n samples that weigh k⁴ add up to n/5 times the last weight, and tell as much as 9n/25 equal ones.
RECENT_WORTH = 1.8
# A state is looked at again with this chance, over its number of actions.
LOOKS = 4.0


class Optimism:
    """An exploring start gives an action that isn't best one sample. A rival gets one at each step.

    A state's rival is the action whose q is highest once `errors` standard errors are added to it.
    The spread of a state's returns comes from the episodes that start there.
    """

    def __init__(self, episode: Episode, policy: ImprovingPolicy, errors: float) -> None:
        self.episode, self.policy, self.errors = episode, policy, errors
        n_states = len(policy.n_actions) if errors else 0
        self.squares, self.weights = np.zeros(n_states), np.zeros(n_states)
        self.looked_at = np.zeros(n_states, np.int64)

    @not_inlined
    def close_episode(self) -> None:
        episode, policy, estimates = self.episode, self.policy, self.policy.estimates
        error = episode.first_return() - estimates.q[index(episode.pairs[0])]
        first = index(episode.states[0])
        self.squares[first] += estimates.emphasis * error * error
        self.weights[first] += estimates.emphasis
        for t in range(episode.n_marked):
            state = index(episode.states[t])
            if self.looked_at[state] != episode.clock.steps and self.weights[state] > 0.0:
                self.looked_at[state] = episode.clock.steps
                if policy.rng.uniform() * policy.n_actions[state] < LOOKS:
                    self.choose_rival(state)

    def choose_rival(self, state: int) -> None:
        policy, estimates = self.policy, self.policy.estimates
        worth = (RECENT_WORTH if estimates.average == RECENT else 1.0) / estimates.emphasis
        variance, top, rival = self.squares[state] / self.weights[state], -np.inf, ANY
        for action in range(policy.n_actions[state]):
            pair = index(state * policy.width + action)
            high, samples = estimates.q[pair], worth * estimates.weights[pair]
            if samples >= FEW_SAMPLES:
                high += self.errors * math.sqrt(variance / samples)
            if high > top or (high == top and action == policy.best[state]):
                top, rival = high, action
        rival = ANY if rival == policy.best[state] else rival
        if rival != policy.rivals[state]:
            policy.rivals[state] = rival
            policy.explore_below[state] = STALE
