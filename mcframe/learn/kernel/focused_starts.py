"""Exploring starts where they matter most to the value of the world's own starts."""

from mcframe.learn.kernel.episode import Episode
from mcframe.learn.kernel.hints import index, not_inlined
from mcframe.learn.kernel.improving import ImprovingPolicy
from mcframe.plugin.protocol import ANY

# Actions within this share of a state's mean gap count as about equally promising.
CLOSE = 0.2


class FocusedStarts:
    """A walk from the world's start by promising actions. Each of its steps opens an episode.

    A better route must be learned along its whole length before its first action looks best, so
    the greedy policy alone would never find it. `share` of all starts come from this walk.
    """

    def __init__(
        self, episode: Episode, policy: ImprovingPolicy, share: float, gamma: float
    ) -> None:
        self.episode = episode
        self.policy = policy
        self.share = share
        self.gamma = gamma
        self.state = ANY
        self.action = ANY
        self.starts = 0

    def is_due(self, turn: int) -> bool:
        return self.starts + 1 <= self.share * (turn + 1)

    @not_inlined
    def choose(self) -> tuple[int, int]:
        """An action's chance falls with the square of its gap, as the samples that it needs do."""
        policy = self.policy
        state = index(self.episode.sampler.start(self.state))
        n, top, mean = policy.n_actions[state], policy.q[state, 0], 0.0
        for action in range(n):
            top, mean = max(top, policy.q[state, action]), mean + policy.q[state, action] / n
        close, total, chosen = CLOSE * (top - mean), 0.0, 0
        for action in range(n):
            weight = close / (close + top - policy.q[state, action]) if close > 0.0 else 1.0
            total += weight * weight
            if policy.rng.uniform() * total < weight * weight:
                chosen = action
        self.starts += 1
        self.action = chosen
        return state, chosen

    def move_on(self) -> None:
        """Go on from where the first action led, or with chance about 1 − γ from the start."""
        episode = self.episode
        stays = self.gamma * (1.0 - 1.0 / episode.horizon.steps)
        goes_on = episode.n_steps > 1 and episode.policy.rng.uniform() < stays
        self.state = int(episode.states[1]) if goes_on else ANY
        self.action = ANY
