"""How far a policy is from the best."""

from dataclasses import dataclass

import numpy as np

from mcframe.arrays import Bools, Floats, Ints
from mcframe.exact.chain import Chain
from mcframe.exact.dynamics import TIE, Dynamics
from mcframe.exact.optimum import Optimum, optimum
from mcframe.exact.softening import epsilon_greedy
from mcframe.model import Model
from mcframe.reach import reachable


@dataclass(frozen=True, eq=False, kw_only=True)
class Grade:
    """The grade of a greedy policy, whose exact `values` are v.

    gap               the largest v* − v
    start_gap         its mean over the starts
    optimal_states    how many states have v = v*, terminal ones included
    soft_gap          `start_gap` of the ε-greedy policy against the best one with its ε
    unbounded_states  the states whose v isn't finite; their gap is inf
    optimal           whether each state has v = v*
    wrong_action      whether a state's own action is to blame
    reachable         whether any policy leads there from a start
    """

    gap: float
    start_gap: float
    optimal_states: int
    soft_gap: float | None
    unbounded_states: Ints
    values: Floats
    optimal_values: Floats
    optimal: Bools
    wrong_action: Bools
    reachable: Bools


class Grader:
    """Solves a model once, and grades any number of policies."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.optimum = optimum(model)
        self._dynamics = Dynamics(model)
        self._reachable = reachable(model)
        self._soft_optima: dict[float, Optimum] = {}

    def grade(self, greedy: Ints, epsilon: float | None = None) -> Grade:
        chain = self._chain(greedy, 0.0)
        values = chain.values()
        losses = _losses(self.optimum, chain, values)
        is_best = self.optimum.best[np.arange(len(greedy)), greedy]
        if self.model.gamma == 1:
            is_best &= chain.loops < 0
        return Grade(
            gap=float(losses.max()),
            start_gap=self._from_start(losses),
            optimal_states=int((losses == 0).sum()),
            soft_gap=None if epsilon is None else self._soft_gap(greedy, epsilon),
            unbounded_states=np.flatnonzero(~np.isfinite(values)),
            values=values,
            optimal_values=self.optimum.values,
            optimal=losses == 0,
            wrong_action=(losses > 0) & ~is_best,
            reachable=self._reachable,
        )

    def _soft_gap(self, greedy: Ints, epsilon: float) -> float:
        if epsilon not in self._soft_optima:
            self._soft_optima[epsilon] = optimum(self.model, epsilon)
        chain = self._chain(greedy, epsilon)
        return self._from_start(_losses(self._soft_optima[epsilon], chain, chain.values()))

    def _chain(self, greedy: Ints, epsilon: float) -> Chain:
        return Chain(self._dynamics, epsilon_greedy(self.model, greedy, epsilon), self.model.gamma)

    def _from_start(self, losses: Floats) -> float:
        starts = self.model.start > 0
        return float(self.model.start[starts] @ losses[starts])


def _losses(best: Optimum, chain: Chain, values: Floats) -> Floats:
    """v* − v, and exactly 0 where the two differ by rounding alone."""
    losses = np.where(np.isfinite(values), best.values - values, np.inf)
    return np.where(losses > 100 * TIE * (best.size + chain.size), losses, 0)
