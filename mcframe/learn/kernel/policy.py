"""A policy that acts. Its rows of probabilities are fixed, unless a subclass rewrites them."""

import numpy as np

from mcframe._util.arrays import Floats, running_totals
from mcframe._util.errors import RowError
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.kernel.hints import index, not_inlined
from mcframe.learn.kernel.rng import ALL_32, Rng

STALE, UNEVEN = -1, -2


class Policy:
    """A state's row is prepared when the state is next met, so no episode sweeps the states.

    Most rows give every action the same floor, and one action a peak. There an action is drawn
    with no search: any action if 32 random bits fall below `explore_below`, and else the `peak`.
    For any other row `explore_below` is UNEVEN, and for one that isn't prepared yet, STALE.
    """

    def __init__(self, rows: Floats, action_index: ActionIndex, rng: Rng) -> None:
        n_states, self.width = action_index.shape
        self.rng = rng
        self.n_actions = action_index.n_actions
        self.probabilities = action_index.pack(rows)
        self.peak = np.zeros(n_states, np.uint32)
        self.explore_below = np.full(n_states, STALE, np.int64)
        self.improvements = 0
        # A draw from each row, so that no tie is settled by the order of the actions.
        drawn = np.random.PCG64(rng.bits()).random_raw(n_states) >> 11
        passed = running_totals(self.probabilities.T) <= drawn * 2.0**-53
        self.best = np.minimum(passed.sum(axis=0), self.n_actions - 1).clip(0).astype(np.uint32)

    def act(self, state: int) -> int:
        if self.explore_below[state] > 0:
            return self.draw(state)
        if self.explore_below[state] < 0:
            return self.search(state)
        # A sure action takes its draw too, so that no number depends on which way was taken.
        self.rng.bits()
        return int(self.peak[state])

    def draw(self, state: int) -> int:
        bits = self.rng.bits()
        peak, any_action = int(self.peak[state]), ((bits >> 32) * self.width) >> 31
        explores = ((bits & ALL_32) - int(self.explore_below[state])) >> 63
        return peak ^ ((peak ^ any_action) & explores)

    @not_inlined
    def search(self, state: int) -> int:
        self.freshen(state)
        if self.explore_below[state] != UNEVEN:
            return self.draw(state)
        drawn = self.rng.uniform()
        action, last = 0, self.n_actions[state] - 1
        while action < last and drawn >= self.probabilities[state, action]:
            drawn -= self.probabilities[state, action]
            action += 1
        # Rounding can leave a sliver past the last action that has any chance.
        return action if self.probabilities[state, action] > 0.0 else int(self.peak[state])

    def look_up(self, state: int) -> None:
        self.freshen(state)

    def note(self, t: int, pair: int) -> None:
        """Called before each step. A row outlasts the step, so `chance` needs nothing kept."""

    def chance(self, t: int, state: int, action: int) -> float:
        return float(self.probabilities[index(state), index(action)])

    def rewrite(self, state: int, row: Floats) -> None:
        """Bring a row up to date before it is used."""

    def freshen(self, state: int) -> None:
        if self.explore_below[state] == STALE:
            self.refill(state)

    @not_inlined
    def refill(self, state: int) -> None:
        row = self.probabilities[state, : index(self.n_actions[state])]
        self.rewrite(state, row)
        peak, top, floor, total = 0, row[0], row[0], 0.0
        for action in range(len(row)):
            peak = action if row[action] > top else peak
            top, floor = max(top, row[action]), min(floor, row[action])
            total += row[action]
        if not (floor >= 0.0 and abs(total - 1.0) < 1e-6):
            raise RowError(
                "the policy type's probabilities must sum to 1, and none be negative. Write them "
                "in place, as in `probabilities[:] = …`: what it returns is ignored."
            )
        is_even = len(row) == self.width and total - top - floor * (len(row) - 1) < 1e-12
        if is_even:
            self.explore_below[state] = int(floor * len(row) * 2.0**32)
        else:
            # A row with one sure action needs no search either, however short it is.
            self.explore_below[state] = 0 if total == top else UNEVEN
        self.peak[state] = peak
