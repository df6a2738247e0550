"""The policy that acts: the initial one until a state is improved, then the policy type's."""

import numpy as np

from mcframe._util.arrays import Floats, read_only
from mcframe._util.errors import RowError
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.kernel.bound import Bound
from mcframe.learn.kernel.estimates import Estimates, Worklist
from mcframe.learn.kernel.hints import index, not_inlined
from mcframe.learn.kernel.rng import ALL_32, Rng

STALE, UNEVEN = -1, -2
# Means that differ by less than this share differ only in how their sums were rounded.
TIE = 1e-11
SHORT_ROW = 16
MOST_DRAWS, DRAWS_A_REPORT = 256, 1_000_000


class Policy:
    """A state's row is filled when the state is next met, so no episode sweeps the states.

    Most rows are a floor and one peak. For those, an action is the `peak`, or any action if 32
    random bits fall below `explore_below`, which takes no search. For any other row that entry is
    UNEVEN, and for one that has to be filled first, STALE.
    """

    def __init__(
        self,
        rule: Bound,
        initial: Floats,
        action_index: ActionIndex,
        estimates: Estimates,
        rng: Rng,
    ) -> None:
        n_states, self.width = action_index.shape
        self.rule = rule
        self.estimates = estimates
        self.rng = rng
        self.n_actions = action_index.n_actions
        self.q = read_only(estimates.q.reshape(action_index.shape))
        self.visits = read_only(estimates.visits.reshape(action_index.shape))
        self.reads_estimates = bool({"q", "visits"} & rule.inputs)
        self.reads_progress = "progress" in rule.inputs

        self.probabilities = action_index.pack(initial)
        # A draw from the initial policy, so that no tie is settled by the order of the actions.
        drawn = np.random.PCG64(rng.bits()).random_raw(n_states) >> 11
        passed = self.probabilities.cumsum(axis=1) <= drawn[:, None] * 2.0**-53
        self.best = np.minimum(passed.sum(axis=1), self.n_actions - 1).clip(0).astype(np.uint32)
        self.is_improved = np.zeros(n_states, np.bool_)

        self.progress = 0.0
        self.has_moved = False
        self.improvements = 0
        self.filled = Worklist(n_states)
        self.peak = np.zeros(n_states, np.uint32)
        self.explore_below = np.full(n_states, STALE, np.int64)

    def keep_time(self, progress: float, tick: float) -> None:
        """Let the schedule move on, but only with an improvement: a batch has one policy."""
        if self.has_moved and self.reads_progress and progress > self.progress + tick:
            self.progress = progress
            while self.filled.size:
                self.explore_below[self.filled.pop()] = STALE
        self.has_moved = False

    def act(self, state: int) -> int:
        if self.explore_below[state] < 0:
            return self.search(state)
        return self.draw(state)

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

    def fill(self, state: int, row: Floats, progress: float) -> None:
        """Write the probabilities of an improved state into `row`."""
        n = len(row)
        for action in range(n):
            row[action] = 0.0
        best = int(self.best[state])
        self.rule.call(
            row, best, self.q[state, :n], self.visits[state, :n], progress, state, self.rng
        )

    def report(self, state: int, row: Floats, progress: float) -> None:
        self.fill(state, row, progress)

    def look_up(self, state: int) -> None:
        self.freshen(state)

    def note(self, t: int, state: int, action: int) -> None:
        """A row outlasts the step, so there is nothing to keep for `chance`."""
        self.estimates.expect(state * self.width + action)

    def chance(self, t: int, state: int, action: int) -> float:
        return float(self.probabilities[index(state), index(action)])

    def follow_estimates(self) -> None:
        """Begin as if every state had been improved, with ties settled by chance."""
        lots = np.random.PCG64(self.rng.bits()).random_raw(self.q.shape) | 1
        self.best[:] = (lots * (self.q == self.q.max(axis=1, keepdims=True))).argmax(axis=1)
        self.best[self.n_actions == 0] = 0
        self.is_improved[:] = self.n_actions > 0

    def freshen(self, state: int) -> None:
        if self.explore_below[state] == STALE:
            self.refill(state)

    @not_inlined
    def refill(self, state: int) -> None:
        row = self.probabilities[state, : index(self.n_actions[state])]
        if self.is_improved[state]:
            self.fill(state, row, self.progress)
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
        self.filled.add(state)

    def improve(self) -> float:
        estimates = self.estimates
        # Unused slots hold -inf. To read a few is quicker than to guess where a row ends.
        reads_whole_rows = estimates.lists_pairs and self.width <= SHORT_ROW
        drift = 0.0
        while estimates.unsettled.size:
            drift = max(drift, estimates.settle(estimates.unsettled.pop()))
        if estimates.sampled.size:
            self.has_moved = True
            self.improvements += 1
        while estimates.sampled.size:
            state = index(estimates.sampled.pop())
            first, top = index(state * self.width), -np.inf
            for action in range(self.width if reads_whole_rows else self.n_actions[state]):
                if not estimates.lists_pairs:
                    drift = max(drift, estimates.settle(index(first + action)))
                top = max(top, estimates.q[index(first + action)])
            good_enough = top - TIE * abs(top)
            if estimates.q[first + self.best[state]] < good_enough:
                self.choose_best(state, good_enough)
            if self.reads_estimates or not self.is_improved[state]:
                self.is_improved[state] = True
                self.explore_below[state] = STALE
        return drift

    @not_inlined
    def choose_best(self, state: int, good_enough: float) -> None:
        """Give each of the tied best actions the same chance."""
        tied = 0
        for action in range(self.n_actions[state]):
            if self.q[state, action] >= good_enough:
                tied += 1
                if tied == 1 or self.rng.uniform() * tied < 1.0:
                    self.best[state] = action
        self.explore_below[state] = STALE


class RestlessPolicy(Policy):
    """For a policy type with tables or chance, whose row may differ each time that it is asked."""

    def __init__(
        self,
        rule: Bound,
        initial: Floats,
        action_index: ActionIndex,
        estimates: Estimates,
        rng: Rng,
        steps: int,
    ) -> None:
        super().__init__(rule, initial, action_index, estimates, rng)
        self.chances = np.zeros(steps)
        self.one_draw = np.zeros(self.width)
        affordable = max(1, min(MOST_DRAWS, DRAWS_A_REPORT // self.q.size))
        self.draws = affordable if "rng" in rule.inputs else 1

    def act(self, state: int) -> int:
        self.refill(state)
        return self.search(state)

    def report(self, state: int, row: Floats, progress: float) -> None:
        """One draw would misrepresent the policy, so this is the mean of many."""
        drawn = self.one_draw[: len(row)]
        for draw in range(self.draws):
            self.fill(state, drawn, progress)
            for action in range(len(row)):
                row[action] = drawn[action] + (row[action] if draw else 0.0)
        for action in range(len(row)):
            row[action] /= self.draws

    def look_up(self, state: int) -> None:
        self.refill(state)

    def note(self, t: int, state: int, action: int) -> None:
        self.chances[t] = self.probabilities[state, action]

    def chance(self, t: int, state: int, action: int) -> float:
        return float(self.chances[t])
