"""What a run earns while it learns. Regret is worked out from this afterwards, by the grader."""

import numpy as np

from mcframe.learn.kernel.hints import index

MOST_RETURNS = 1_000_000


class RewardTotals:
    """`total_return` is discounted, and the rest are not. `starts` counts the first states."""

    def __init__(self, n_states: int, most_episodes: int) -> None:
        self.returns = np.zeros(min(most_episodes, MOST_RETURNS))
        self.starts = np.zeros(n_states, np.int64)
        self.in_episode = 0.0
        self.total_reward = 0.0
        self.total_return = 0.0

    def close_episode(self, episode: int) -> None:
        if episode < len(self.returns):
            self.returns[index(episode)] = self.in_episode
        self.total_reward += self.in_episode
        self.in_episode = 0.0
