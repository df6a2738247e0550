"""The outer loop: one call of the algorithm for each episode."""

from mcframe._util.errors import PluginError
from mcframe.learn.kernel.agent import Agent
from mcframe.learn.kernel.bound import Bound
from mcframe.learn.kernel.episode import Clock
from mcframe.learn.kernel.policy import Policy


class Loop:
    def __init__(self, algorithm: Bound, run: Agent, policy: Policy, clock: Clock) -> None:
        self.algorithm = algorithm
        self.run = run
        self.policy = policy
        self.clock = clock
        self.pauses_on_improvement = False
        # So that an episode which ran out of room for its states can be played again.
        self.chance_before = policy.rng.counter.copy()

    def advance(self, until_steps: int, wants_policy: bool) -> None:
        """Run whole episodes up to `until_steps`. Where the pauses fall changes no number."""
        clock, run, improvements = self.clock, self.run, self.policy.improvements
        while clock.steps < until_steps and not clock.is_over():
            steps_before = clock.steps
            run.episode, run.progress = clock.episodes, clock.progress()
            self.chance_before[0] = self.policy.rng.counter[0]
            run._open_episode()
            clock.episodes += 1
            self.algorithm.call(run)
            run._close_episode()
            run._episode.totals.close_episode(run.episode)
            if clock.steps == steps_before:
                raise PluginError("an algorithm must take at least one step in each episode")
            if clock.episodes == clock.pause_at_episode:
                break
            if self.pauses_on_improvement and self.policy.improvements > improvements:
                break
        if wants_policy:
            run._write_policy()
