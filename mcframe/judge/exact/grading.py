"""Grades policies against the exact answer."""

from collections.abc import Sequence

import numpy as np

from mcframe._util.arrays import Floats, Ints
from mcframe.judge.exact.accuracy import ROUNDING, quietly
from mcframe.judge.exact.advantages import checked_values
from mcframe.judge.exact.chain import Chain
from mcframe.judge.exact.dynamics import Dynamics
from mcframe.judge.exact.grade import Grade
from mcframe.judge.exact.optimal import Optimum, optimum
from mcframe.worlds.model.model import Model
from mcframe.worlds.model.reach import reachable
from mcframe.worlds.policies import epsilon_greedy


class Grader:
    """Solves a model once, and grades any number of policies."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.optimum = optimum(model)
        self._dynamics = Dynamics(model)
        self._reachable = reachable(model)
        self._judged: dict[bytes, tuple[Chain, Floats]] = {}
        self._soft_optima: dict[float, Optimum] = {}

    @quietly
    def grade(self, greedy: Ints, epsilon: float | None = None) -> Grade:
        chain, losses = self._judge(greedy)
        values, uncertain = checked_values(chain)
        is_best = self.optimum.best[np.arange(len(greedy)), greedy]
        # A doubt about the optimum is one about the loss of every state that leads there.
        uncertain |= chain.leads_to(np.flatnonzero(self.optimum.uncertain))
        soft_gap = None
        if epsilon is not None:
            soft_gap = self._soft_gap(greedy, epsilon)
            uncertain |= self._soft_optima[epsilon].uncertain
        if self.model.gamma == 1:
            is_best &= chain.loops < 0
        return Grade(
            gap=float(losses.max()),
            start_gap=self._from_start(self.optimum, losses),
            optimal_states=int((losses == 0).sum()),
            soft_gap=soft_gap,
            unbounded_states=np.flatnonzero(~np.isfinite(values)),
            values=values,
            optimal_values=self.optimum.values,
            optimal=losses == 0,
            wrong_action=(losses > 0) & ~is_best,
            reachable=self._reachable,
            uncertain_states=np.flatnonzero(uncertain),
        )

    @quietly
    def losses(self, greedy: Ints) -> Floats:
        """v* − v in each state, good even where it is far smaller than either."""
        return self._judge(greedy)[1]

    @quietly
    def reachable_gaps(self, greedies: Sequence[Ints]) -> Floats:
        """For each policy, its largest v* − v among the states that a start can reach."""
        distinct = {greedy.tobytes(): greedy for greedy in greedies}
        gaps = {key: self._judge(g)[1][self._reachable].max() for key, g in distinct.items()}
        return np.array([gaps[greedy.tobytes()] for greedy in greedies])

    @quietly
    def deviations(self) -> Floats:
        """The standard deviation of the optimal policy's return from each state."""
        model, values = self.model, np.nan_to_num(self.optimum.values, posinf=0, neginf=0)
        policy = epsilon_greedy(model, self.optimum.greedy)
        pairs = np.repeat(np.arange(policy.size), np.diff(model.offsets))
        taken = np.flatnonzero(policy.ravel()[pairs])
        states = pairs[taken] // model.n_actions
        later = model.gamma * values[model.next_state[taken]] * ~model.ends[taken]
        surprise = model.probability[taken] * (model.reward[taken] + later - values[states]) ** 2
        chain = Chain(self._dynamics, policy, model.gamma**2)
        by_state = np.bincount(states, surprise, model.n_states).astype(np.float64)
        return np.asarray(np.sqrt(chain.total(by_state).clip(0)))

    @quietly
    def longest_episode(self) -> float:
        """The most steps, discounted, that the optimal policy is expected to take from a state."""
        chain = self._chain(self.optimum.greedy, 0.0)
        return float(chain.total(np.where(self.model.terminal, 0.0, 1.0)).max())

    @quietly
    def nearby_gain(self, greedy: Ints) -> float:
        """What single changes of action along the policy's own path would gain from the start."""
        chain = self._judge(greedy)[0]
        values = chain.values()
        gains = np.fmax.reduce(self._dynamics.q(values), axis=1) - values
        return self._from_start(self.optimum, chain.total(np.where(np.isfinite(gains), gains, 0)))

    def _judge(self, greedy: Ints) -> tuple[Chain, Floats]:
        """Its chain and losses. A run's last policy is asked about twice in a row."""
        if (key := greedy.tobytes()) not in self._judged:
            chain = self._chain(greedy, 0.0)
            self._judged = {key: (chain, _losses(self.optimum, chain, greedy))}
        return self._judged[key]

    def _soft_gap(self, greedy: Ints, epsilon: float) -> float:
        if epsilon not in self._soft_optima:
            self._soft_optima[epsilon] = optimum(self.model, epsilon)
        best = self._soft_optima[epsilon]
        return self._from_start(best, _losses(best, self._chain(greedy, epsilon), greedy, epsilon))

    def _chain(self, greedy: Ints, epsilon: float) -> Chain:
        return Chain(self._dynamics, epsilon_greedy(self.model, greedy, epsilon), self.model.gamma)

    def _from_start(self, best: Optimum, losses: Floats) -> float:
        starts = (self.model.start > 0) & (np.isfinite(best.values) | best.uncertain)
        return float(self.model.start[starts] @ losses[starts] / self.model.start[starts].sum())


def _losses(best: Optimum, chain: Chain, greedy: Ints, epsilon: float = 0.0) -> Floats:
    """v* − v, as the sum of the regrets on the way, so that it is 0 just where all actions tie."""
    counts = np.isfinite(best.values)
    regret = (1 - epsilon) * best.regret[np.arange(len(greedy)), greedy]
    losses = chain.total(np.where(counts & (chain.infinities == 0), regret, 0))
    if chain.anchors.size:
        # A loop also forgoes the best value of its states.
        forgone = chain.average(np.where(counts, best.values, 0))
        noise = ROUNDING * chain.average(np.where(counts, best.size, 0))
        losses = losses + np.where(forgone > noise, forgone, 0)
    return np.where(counts, np.where((chain.infinities == 0) & (losses >= 0), losses, np.inf), 0)
