"""Policy iteration. At γ = 1 it is the multichain kind (Veinott, 1966)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe.judge.exact import advantages
from mcframe.judge.exact.accuracy import ROUNDING, allowed_error, highest, tied_best
from mcframe.judge.exact.advantages import Advantages
from mcframe.judge.exact.chain import Chain
from mcframe.judge.exact.routes import Routes
from mcframe.judge.exact.value_iteration import Sweeps
from mcframe.worlds.model.reach import FEW_EDGES
from mcframe.worlds.policies import epsilon_greedy

# Up to here a round costs next to nothing, so ties are looked into as far as they go.
SMALL_STATES = 500
# Within this many steps, ties in q can't add up to an error that matters.
PATIENCE = 1_001
# Most worlds need fewer rounds. In the others, news travels a state a round.
SLOW_ROUNDS = 20


class Round(NamedTuple):
    """A policy's chain, what its actions are worth, the `best` of them, and the next policy.

    `is_sharp` says that no tie in `best` hides a difference that matters.
    """

    chain: Chain
    found: Advantages
    best: Bools
    improved: Ints
    is_sharp: bool


class Iteration:
    def __init__(self, routes: Routes, epsilon: float) -> None:
        self.routes, self.epsilon = routes, epsilon
        self.dynamics, self.model = routes.dynamics, routes.dynamics.model
        self._states = np.arange(self.model.n_states)
        self._is_small = self.model.n_states <= SMALL_STATES

    def chain(self, greedy: Ints) -> Chain:
        policy = epsilon_greedy(self.model, greedy, self.epsilon)
        return Chain(self.dynamics, policy, self.model.gamma)

    def rounds(
        self, greedy: Ints, sweeps: Sweeps | None = None, *, hastens: bool = True
    ) -> Iterator[Round]:
        """From `greedy` until nothing improves. If it `hastens`, sweeps go between slow rounds."""
        tried: set[int] = set()
        idle, before = 0, None
        while True:
            tried.add(hash(greedy.tobytes()))
            chain = self.chain(greedy)
            if (
                before is not None
                and not (np.abs(chain.bias - before) > ROUNDING * chain.size).any()
            ):
                idle += 1
            # Gains far below rounding can go on for as many rounds as there are states.
            is_spent = idle > (100 if self._is_small else 1)
            step = self._round(chain, greedy, is_spent)
            if is_spent or hash(step.improved.tobytes()) in tried:
                if self.epsilon < 1 and (better := self._lingering(step, greedy)) is not None:
                    step = step._replace(improved=better)
                if hash(step.improved.tobytes()) in tried:
                    yield step._replace(improved=greedy)
                    return
            yield step
            greedy, before = step.improved, chain.bias
            if hastens and sweeps is None and len(tried) >= SLOW_ROUNDS:
                compiles = len(self.dynamics.onward.targets) > FEW_EDGES
                sweeps = Sweeps(self.routes, self.epsilon, compiles=compiles)
            if sweeps and not step.found.is_sharp and not chain.gain[self._is_safe].any():
                greedy = self._swept(sweeps, step, tried)

    def weigh(self, chain: Chain, *, closely: bool = False) -> tuple[Advantages, Bools]:
        """The advantages over a chain, and the best actions: by gain first, and then by value."""
        among = self._by_gain(chain) if chain.gain.any() else self.model.available
        found = advantages.precise(chain) if closely else advantages.plain(chain)
        return found, tied_best(found.scores, found.doubt, among)

    def _round(self, chain: Chain, greedy: Ints, is_spent: bool) -> Round:
        found, best = self.weigh(chain)
        is_sharp = True
        if self._all_in(best, greedy) and self._ties_matter(chain, found, best):
            close, closely_best = self.weigh(chain, closely=True)
            is_sharp = close.is_sharp
            if not is_spent or self._all_in(closely_best, greedy):
                found, best = close, closely_best
        improved = self._improved(greedy, best, found.scores - found.doubt)
        if chain.gamma == 1 and self._all_in(best, greedy):
            improved = self._soonest(chain, greedy, best, is_spent)
        return Round(chain, found, best, improved, is_sharp)

    def _ties_matter(self, chain: Chain, found: Advantages, best: Bools) -> bool:
        if np.count_nonzero(best) == np.count_nonzero(~self.model.terminal):
            return False
        dwarfs = ROUNDING * chain.size.max() > 1e-6 * self.dynamics.least_reward
        is_brief = self.dynamics.patience(chain.values()) <= PATIENCE
        return dwarfs or not (is_brief or self._is_capped(chain, found))

    def _is_capped(self, chain: Chain, found: Advantages) -> bool:
        """Whether the values, raised a few roundings for each step to go, are beyond any policy."""
        if self._is_small or self.epsilon or chain.anchors.size:
            return False
        margin = 8 * found.doubt.max() * chain.solver.durations
        raised = found.scores + found.doubt + self.dynamics.ahead(margin)
        is_above = (raised <= (chain.bias + margin)[:, None]) | ~self.model.available
        is_close = margin <= allowed_error(chain.bias, chain.size, self.dynamics.least_reward)
        return bool(is_above.all() and (is_close | self.model.terminal).all())

    def _by_gain(self, chain: Chain) -> Bools:
        dynamics = self.dynamics
        sizes = np.append(chain.average(chain.reward_size), 0)
        rises = np.append(chain.gain, 0)[dynamics.targets] - chain.gain[dynamics.origins]
        doubt = ROUNDING * (sizes[dynamics.targets] + sizes[dynamics.origins])
        is_real = np.abs(rises) > doubt
        scores, doubt = dynamics.mean(rises * is_real), dynamics.mean(doubt * is_real)
        taken = chain.policy == 1
        best = tied_best(np.where(taken, 0, scores), doubt * ~taken, self.model.available)
        # However unlikely, a way into a loop that costs for ever is no way for a finite value.
        is_finite = chain.infinities == 0
        risks = dynamics.next_mean(chain.infinities == -np.inf) > 0
        return np.asarray(best & ~(is_finite[:, None] & risks & (scores <= 0)))

    def _soonest(self, chain: Chain, greedy: Ints, best: Bools, is_spent: bool) -> Ints:
        """Of tied actions, those that earn the value soonest, or put off a cost for ever.

        Only the latter changes a value, so a larger model looks for nothing else.
        """
        dynamics = self.dynamics
        is_open = self.dynamics.step_cost <= 0 and (chain.bias < 0).any()
        if self._is_small and not is_spent:
            choosing = np.ones(len(greedy), np.bool_)
        elif is_open:
            choosing = np.asarray(self.routes.lasting(best & ~dynamics.can_end).any(axis=1))
        else:
            return greedy
        if is_open and not self.epsilon:
            # Where nothing need ever be paid again, that beats any cost, however long put off.
            free = self.routes.lasting(
                best & ~dynamics.pays & (chain.values() < 0)[:, None] & ~dynamics.can_end
            )
            if free.any():
                return np.where(free.any(axis=1), free.argmax(axis=1), greedy)
        if not (choosing & (best.sum(axis=1) > 1)).any():
            return greedy
        scores = dynamics.ahead(chain.deviation(-chain.bias))
        doubt = 16 * ROUNDING * dynamics.ahead(chain.total(chain.size))
        improved = self._improved(greedy, tied_best(scores, doubt, best), scores)
        return np.where(choosing, improved, greedy)

    def _lingering(self, step: Round, greedy: Ints) -> Ints | None:
        """A better policy among the ties, if putting off the end shows one.

        A chance of 10⁻⁴⁰ of a prize is a tie at any one state, but a sure win if all wait for it.
        """
        chain, dynamics = step.chain, self.dynamics
        if not step.found.is_sharp or self.model.gamma < 1 or self.model.n_states > 5_000:
            return None
        moves = dynamics.mean(dynamics.targets != dynamics.origins) > 0
        later = dynamics.next_mean(np.minimum(chain.solver.durations, 1e300))
        slowest = highest(later, step.best & moves)
        slowest = np.where(slowest < 0, greedy, slowest)
        if dynamics.step_cost > 0 or np.array_equal(slowest, greedy):
            return None
        rival = self.chain(slowest)
        gains = rival.values() - chain.values() > 100 * ROUNDING * (rival.size + chain.size)
        return np.where(gains, slowest, greedy) if gains.any() else None

    def _swept(self, sweeps: Sweeps, step: Round, tried: set[int]) -> Ints:
        """The policy that is greedy after some sweeps from the last one's values."""
        dynamics = self.dynamics
        values, _ = sweeps(step.chain.bias, sweeps.between_rounds, both_ways=True)
        q: Floats = dynamics.q(values)
        doubt = ROUNDING * (dynamics.size + dynamics.ahead(np.abs(values) + step.chain.size))
        best = tied_best(q, doubt, self.routes.safe)
        greedy = np.where(self._is_safe, self._improved(step.improved, best, q), step.improved)
        return step.improved if hash(greedy.tobytes()) in tried else greedy

    @property
    def _is_safe(self) -> Bools:
        return np.asarray(self.routes.safe.any(axis=1))

    def _all_in(self, best: Bools, greedy: Ints) -> bool:
        return bool((best[self._states, greedy] | self.model.terminal).all())

    def _improved(self, greedy: Ints, best: Bools, scores: Floats) -> Ints:
        """An action is kept for as long as it is among the best."""
        return np.where(best[self._states, greedy], greedy, highest(scores, best))
