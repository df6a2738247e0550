"""Exploring starts that try a state's actions one after another, on common random numbers."""

import numpy as np

from mcframe.learn.kernel.episode import Episode
from mcframe.learn.kernel.hints import index


class PairedStarts:
    """A round plays each action of `state` once, and all its episodes have the same luck.

    Their returns then differ by little more than the actions do, and so do the means of those
    returns. A round is open while `action < size`.
    """

    def __init__(self, episode: Episode, is_on: bool, meets: bool) -> None:
        self.episode, self.is_on, self.meets = episode, is_on, meets
        self.state = self.action = self.size = 0
        self.rounds = self.turn = self.first_episode = 0
        # The random state that each of the round's episodes begins with, and the run's own.
        self.chance = np.zeros(2, np.uint64)
        self.is_out = False

    def is_open(self) -> bool:
        return self.action < self.size

    def open(self, state: int, episode: int) -> None:
        policy = self.episode.policy
        self.state, self.action, self.size = state, 0, int(policy.n_actions[index(state)])
        self.rounds, self.first_episode = self.rounds + 1, episode
        self.chance[0] = policy.rng.bits()

    def next_start(self) -> tuple[int, int]:
        counter = self.episode.policy.rng.counter
        self.chance[1], counter[0], self.is_out = counter[0], self.chance[0], True
        self.episode.follows_last, self.episode.meets = self.action > 0, self.meets
        return self.state, self.action

    def close_episode(self) -> None:
        self.episode.policy.rng.counter[0] = self.chance[1]
        self.is_out = self.episode.follows_last = False
        self.action += 1

    def holds_improvement(self) -> bool:
        """The whole round is played under one policy."""
        return self.is_out and self.action + 1 < self.size
