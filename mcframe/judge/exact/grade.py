"""How far a policy is from the best."""

from dataclasses import dataclass

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe._util.display import Shown


@dataclass(frozen=True, eq=False, kw_only=True)
class Grade(Shown):
    """The grade of a greedy policy, whose exact `values` are v.

    gap               the largest v* − v
    start_gap         its mean over the starts
    optimal_states    how many states have v = v*, terminal ones included
    soft_gap          `start_gap` of the ε-greedy policy against the best one with its ε
    unbounded_states  the states whose v isn't finite; where v* is, their gap is inf
    optimal           whether each state has v = v*
    wrong_action      whether a state's own action is to blame
    reachable         whether any policy leads there from a start
    uncertain_states  where v, v* or the best actions can't be vouched for; None if not checked

    A state whose v* isn't finite is not to blame: it counts as optimal, and is in no gap.
    """

    gap: float
    start_gap: float
    optimal_states: int
    soft_gap: float | None = None
    unbounded_states: Ints
    values: Floats
    optimal_values: Floats
    optimal: Bools
    wrong_action: Bools
    reachable: Bools
    uncertain_states: Ints | None = None

    def __repr__(self) -> str:
        doubt = (
            ", uncertain"
            if self.uncertain_states is not None and self.uncertain_states.size
            else ""
        )
        optimal = f"{self.optimal_states:,} of {len(self.optimal):,} states optimal"
        return f"<Grade: gap {self.gap:z.6g}, start_gap {self.start_gap:z.6g}, {optimal}{doubt}>"
