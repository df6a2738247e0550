"""How much of its budget a run has spent."""

UNLIMITED = 2**63 - 1


class Clock:
    def __init__(self, steps: int | None, episodes: int | None) -> None:
        self.max_steps = steps or UNLIMITED
        self.max_episodes = min(episodes or UNLIMITED, UNLIMITED)
        self.steps = 0
        self.episodes = 0
        self.cut_episodes = 0
        self.is_stable = False

    def is_over(self) -> bool:
        return self.is_stable or self.steps >= self.max_steps or self.episodes >= self.max_episodes

    def progress(self) -> float:
        by_steps = float(self.steps) / float(self.max_steps)
        return min(1.0, max(by_steps, float(self.episodes) / float(self.max_episodes)))
