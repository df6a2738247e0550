"""The policy of a control run: the initial one until a state is improved, then its type's."""

import numpy as np

from mcframe._util.arrays import Floats, read_only
from mcframe.learn.action_index import ActionIndex
from mcframe.learn.kernel.bound import Bound
from mcframe.learn.kernel.estimates import Estimates, Worklist
from mcframe.learn.kernel.hints import index, not_inlined
from mcframe.learn.kernel.policy import STALE, Policy
from mcframe.learn.kernel.rng import Rng
from mcframe.plugin.protocol import ANY

# Means that differ by less than this share differ only in how their sums were rounded.
TIE = 1e-11
MOST_DRAWS, DRAWS_A_REPORT = 256, 1_000_000


class ImprovingPolicy(Policy):
    """`rule` is the policy type. `filled` holds the states whose rows a schedule would outdate.

    Where `Optimism` has given a state a rival, episodes treat that as its best action.
    With many pairs, no other action has a q above the state's `runner_up`, so its row is read only
    when the best action falls below that.
    """

    def __init__(
        self,
        rule: Bound,
        initial: Floats,
        action_index: ActionIndex,
        estimates: Estimates,
        rng: Rng,
    ) -> None:
        super().__init__(initial, action_index, rng)
        self.rule = rule
        self.estimates = estimates
        self.q = read_only(estimates.q.reshape(action_index.shape))
        self.visits = read_only(estimates.visits.reshape(action_index.shape))
        self.reads_estimates = bool({"q", "visits"} & rule.inputs)
        self.reads_progress = "progress" in rule.inputs
        self.is_improved = np.zeros(len(self.q), np.bool_)
        self.rivals = np.full(len(self.q), ANY, np.int32)
        self.runner_up = np.full(len(self.q), np.finfo(float).max)
        self.progress = 0.0
        self.has_moved = False
        self.filled = Worklist(np.zeros(len(self.q), np.bool_))

    def keep_time(self, progress: float, tick: float) -> None:
        """Let the schedule move on, but only with an improvement: a batch has one policy."""
        if self.has_moved and self.reads_progress and progress > self.progress + tick:
            self.progress = progress
            while self.filled.size:
                self.explore_below[self.filled.pop()] = STALE
        self.has_moved = False

    def rewrite(self, state: int, row: Floats) -> None:
        if self.is_improved[state]:
            rival = int(self.rivals[state])
            self.fill(state, row, int(self.best[state]) if rival == ANY else rival, self.progress)
        self.filled.add(state)

    def fill(self, state: int, row: Floats, best: int, progress: float) -> None:
        """Write the probabilities of an improved state into `row`."""
        n = len(row)
        for action in range(n):
            row[action] = 0.0
        self.rule.call(
            row, best, self.q[state, :n], self.visits[state, :n], progress, state, self.rng
        )

    def report(self, state: int, row: Floats, progress: float) -> None:
        self.fill(state, row, int(self.best[state]), progress)

    def note(self, t: int, pair: int) -> None:
        self.estimates.expect(pair)

    def follow_estimates(self) -> None:
        """Begin as if every state had been improved, with ties settled by chance."""
        lots = np.random.PCG64(self.rng.bits()).random_raw(self.q.shape) | 1
        self.best[:] = (lots * (self.q == self.q.max(axis=1, keepdims=True))).argmax(axis=1)
        self.best[self.n_actions == 0] = 0
        self.is_improved[:] = self.n_actions > 0

    def follow_likeliest(self) -> None:
        """Until a state is improved, its best action is one that the initial policy prefers."""
        rows = self.probabilities
        is_unlikely = rows[np.arange(len(rows)), self.best] < rows.max(axis=1)
        self.best[is_unlikely] = rows[is_unlikely].argmax(axis=1)

    def improve(self) -> float:
        estimates, drift = self.estimates, 0.0
        while estimates.unsettled.size:
            pair = index(estimates.unsettled.pop())
            drift = max(drift, estimates.settle(pair))
            state = index(estimates.owners[pair])
            is_best = pair == state * self.width + self.best[state]
            self.runner_up[state] = max(
                self.runner_up[state], -np.inf if is_best else estimates.q[pair]
            )
        if estimates.sampled.size:
            self.has_moved = True
            self.improvements += 1
        while estimates.sampled.size:
            state = index(estimates.sampled.pop())
            first, top = index(state * self.width), -np.inf
            if estimates.lists_pairs:
                top = self.runner_up[state]
            else:
                for action in range(self.n_actions[state]):
                    drift = max(drift, estimates.settle(index(first + action)))
                    top = max(top, estimates.q[index(first + action)])
            if estimates.q[first + self.best[state]] < top - TIE * abs(top):
                self.choose_best(state)
            if self.reads_estimates or not self.is_improved[state]:
                self.is_improved[state] = True
                self.explore_below[state] = STALE
        return drift

    @not_inlined
    def choose_best(self, state: int) -> None:
        """If the best action has been passed, each that ties for first has the same chance."""
        top, second, tied = -np.inf, -np.inf, 0
        for action in range(self.n_actions[state]):
            second = max(second, min(top, self.q[state, action]))
            top = max(top, self.q[state, action])
        good_enough = top - TIE * abs(top)
        if self.q[state, self.best[state]] < good_enough:
            for action in range(self.n_actions[state]):
                if self.q[state, action] >= good_enough:
                    tied += 1
                    if tied == 1 or self.rng.uniform() * tied < 1.0:
                        self.best[state] = action
            self.explore_below[state] = STALE
        self.runner_up[state] = second if self.q[state, self.best[state]] == top else top


class RedrawnPolicy(ImprovingPolicy):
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
        self.chances, self.by_pair = np.zeros(steps), self.probabilities.reshape(-1)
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
            self.fill(state, drawn, int(self.best[state]), progress)
            for action in range(len(row)):
                row[action] = drawn[action] + (row[action] if draw else 0.0)
        for action in range(len(row)):
            row[action] /= self.draws

    def look_up(self, state: int) -> None:
        self.refill(state)

    def note(self, t: int, pair: int) -> None:
        self.chances[t] = self.by_pair[pair]

    def chance(self, t: int, state: int, action: int) -> float:
        return float(self.chances[t])
