"""The outer loop: one call of the algorithm for each episode."""

import numpy as np

from mcframe._util.errors import PluginError
from mcframe.learn.kernel.bound import Bound
from mcframe.learn.kernel.control import Run
from mcframe.learn.kernel.episode import Clock
from mcframe.learn.kernel.hints import not_inlined
from mcframe.learn.kernel.policy import Policy

# A schedule moves on in ticks of this share of the budget, so that rows are seldom filled anew.
TICK = 1 / 4096


class Loop:
    def __init__(self, algorithm: Bound, run: Run, policy: Policy, clock: Clock) -> None:
        self.algorithm = algorithm
        self.run = run
        self.policy = policy
        self.clock = clock
        self.pauses_on_improvement = False
        self.report = np.zeros(policy.probabilities.shape)

    def advance(self, until_steps: int, wants_report: bool) -> None:
        """Run whole episodes up to `until_steps`. Where the pauses fall changes no number."""
        clock, run, improvements = self.clock, self.run, self.policy.improvements
        while clock.steps < until_steps and not clock.is_over():
            steps_before = clock.steps
            run.episode, run.progress = clock.episodes, clock.progress()
            self.policy.keep_time(run.progress, TICK)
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
        if wants_report:
            self.write_report()

    @not_inlined
    def write_report(self) -> None:
        """Write the whole policy into `report`, and leave the run as it is."""
        policy = self.policy
        for state in range(len(self.report)):
            row = self.report[state, : policy.n_actions[state]]
            if policy.is_improved[state]:
                policy.report(state, row, self.clock.progress())
            else:
                for action in range(len(row)):
                    row[action] = policy.probabilities[state, action]
