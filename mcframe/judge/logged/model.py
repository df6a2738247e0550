"""The model that a log measures, and a policy's values in it, with their first-order errors."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtrit

from mcframe._util.arrays import Floats, Ints
from mcframe.judge.exact.linear import Solver, closed_classes
from mcframe.judge.logged.estimates import Estimated
from mcframe.judge.sampled.counts import END, Counts, counted, merged
from mcframe.judge.sampled.intervals import LEVEL
from mcframe.worlds.log.episodes import UNKNOWN, Episodes

DENSE_STATES = 200
# With fewer episodes, the samples of a model's error are its steps.
MANY_EPISODES = 30


class LogModel:
    """It has one more state than the log, where a cut episode is if nothing shows where.

    `weights` say how much each step counts.
    """

    def __init__(
        self,
        episodes: Episodes,
        shape: tuple[int, ...],
        gamma: float,
        weights: Floats | None = None,
    ) -> None:
        self.episodes, self.gamma, self.shape = episodes, gamma, (shape[0] + 1, shape[1])
        self.size = self.shape[0] * self.shape[1]
        self.pairs = episodes.states * np.int64(shape[1]) + episodes.actions
        self.next_states = _next_states(episodes, self.pairs, shape[0])
        steps, rewards = (episodes.states, episodes.actions, self.next_states), episodes.rewards
        if weights is None:
            self.counts = counted(*steps, rewards)
        else:
            self.counts = merged(Counts(*steps, weights, rewards, 0 * rewards, rewards, rewards))
        self.samples = self.counts.by_pair(self.shape)
        self.outcome_pairs = self.counts.state * shape[1] + self.counts.action
        self.chances = self.counts.n / self.samples.flat[self.outcome_pairs]

    def by_pair(self, amounts: Floats) -> Floats:
        """From an amount for each outcome, each pair's mean."""
        means = np.bincount(self.outcome_pairs, self.chances * amounts, self.size)
        return np.asarray(means, np.float64).reshape(self.shape)

    def per_episode(self, states: Ints, weights: Floats | None = None) -> Floats:
        return np.bincount(states, weights, self.shape[0]) / len(self.episodes)


def _next_states(episodes: Episodes, pairs: Ints, lost: int) -> Ints:
    """A cut step with no next state borrows one from a step of its pair that went on.

    To drop it would make episodes seem to end more often than they do.
    """
    following = episodes.next_states()
    following[episodes.lasts[episodes.ended]] = END
    blind = episodes.lasts[~episodes.ended & (episodes.last_states == UNKNOWN)]
    if len(blind):
        donors = np.flatnonzero((following >= 0) & np.isin(pairs, pairs[blind], kind="table"))
        donors = donors[pairs[donors].argsort(kind="stable")]
        low, high = (np.searchsorted(pairs[donors], pairs[blind], s) for s in ("left", "right"))
        drawn = low + (np.random.default_rng(0).random(len(blind)) * (high - low)).astype(np.int64)
        following[blind] = np.where(high > low, np.append(following[donors], lost)[drawn], lost)
    return following


class Values:
    """A policy's values. A step that the model can't follow is worth an average state's value.

    `unknown` is each state's chance of such a step: an untried action, no action at all or, at
    γ = 1, a loop with no way out. `v` has a last entry of 0, for END.
    """

    def __init__(self, model: LogModel, policy: Floats) -> None:
        self.model, self.policy = model, np.vstack([policy, np.zeros(policy.shape[1])])
        counts, gamma, n = model.counts, model.gamma, model.shape[0]
        flows, goes_on = (
            self.policy.flat[model.outcome_pairs] * model.chances,
            counts.next_state >= 0,
        )
        self.unknown = (self.policy * (model.samples == 0)).sum(axis=1) + ~self.policy.any(axis=1)
        ending = np.bincount(counts.state, flows * ~goes_on, n)

        def onward() -> Any:
            used = goes_on & (flows > 0)
            places = counts.state[used], counts.next_state[used]
            matrix = csr_array((gamma * flows[used], places), (n, n))
            return matrix.toarray() if n <= DENSE_STATES else matrix

        self.endless = np.zeros(n, np.bool_)
        if gamma == 1:
            self.endless = closed_classes(onward(), ending + self.unknown > 0) >= 0
            flows[self.endless[counts.state]], self.unknown[self.endless] = 0, 1
        self._solver = Solver(onward(), 1 - gamma + gamma * (ending + self.unknown))
        known = self._solver(np.bincount(counts.state, flows * counts.mean, n).astype(np.float64))
        self.lost = self._solver(self.unknown)
        met = model.samples.sum(axis=1)
        self.usual = float(met @ known / max(met @ (1 - self.lost), 1e-9))
        self.v = np.append(known + self.usual * self.lost, 0)
        self._outcomes = counts.mean + gamma * self.v[counts.next_state]
        self.q = np.where(model.samples > 0, model.by_pair(self._outcomes), self.usual)

    @cached_property
    def residuals(self) -> Floats:
        """r + γv(s') − q(s, a) for each step. Each pair's mean is 0."""
        model = self.model
        found = (model.gamma * self.v)[model.next_states]
        found += model.episodes.rewards
        found -= self.q.ravel()[model.pairs]
        return np.asarray(found)

    @cached_property
    def variances(self) -> Floats:
        """Of each pair's residuals."""
        model, counts = self.model, self.model.counts
        apart = self._outcomes - self.q.flat[model.outcome_pairs]
        return model.by_pair(apart**2 + counts.scatter / counts.n)

    @cached_property
    def unseen(self) -> Floats:
        """By pair, the standard error of q that comes from outcomes which its samples missed.

        It is what one more sample would do, were that like any of its state's or of the log's.
        """
        n, q = self.model.samples, self.q
        shares = n / n.sum(axis=1, keepdims=True).clip(1)
        mean = (shares * q).sum(axis=1, keepdims=True)
        in_state = (shares * (self.variances + (q - mean) ** 2)).sum(axis=1, keepdims=True)
        in_log = (n * self.variances).sum() / max(1, (n - 1).clip(0).sum())
        return np.asarray(np.sqrt(np.maximum(in_state + (q - mean) ** 2, in_log)) / n.clip(1))

    @cached_property
    def biases(self) -> Floats:
        """By pair, what q may lack because its action was taken more in one half of a bin.

        The halves' difference shows only part of a trend across the bin, so it is doubled.
        """
        model, n, halves = self.model, self.model.samples, self.model.episodes.halves
        found = np.zeros(model.shape)
        if halves is None:
            return found
        for bit in range(int(halves.max()).bit_length()):
            half = (halves >> bit) % 2 == 1
            upper, total = (
                np.bincount(model.pairs[half], amounts, model.size).reshape(model.shape)
                for amounts in (None, self.residuals[half])
            )
            share = upper.sum(axis=1, keepdims=True) / n.sum(axis=1, keepdims=True).clip(1)
            found += 2 * total * (share * n - upper) / (upper * (n - upper)).clip(1)
        return found

    def occupancy(self, starts: Floats) -> Floats:
        """The discounted number of visits to each state."""
        return self._solver.transposed(starts).clip(0) if starts.any() else starts

    def slack(self, starts: Floats) -> tuple[float, float]:
        """An unknown step may pay any reward that was seen, and lead to any state."""
        counts, lost = self.model.counts, float(starts @ self.lost)
        later = self.model.gamma * self.v[np.append(counts.next_state, counts.state)]
        low, high = counts.lowest.min() + later.min(), counts.highest.max() + later.max()
        return lost * max(0, self.usual - low), lost * max(0, high - self.usual)

    def from_states(self, starts: Floats, by_episode: bool = True) -> Estimated:
        """The sum of v over `starts`. Its error is the residuals, by their pairs' weights."""
        model, n = self.model, self.model.samples
        taken = (self.occupancy(starts) * ~self.endless)[:, None] * self.policy * (n > 0)
        # Residuals are smaller than errors, as each has drawn its own q toward itself.
        errors = (taken / np.sqrt(n * (n - 1)).clip(1)).ravel()[model.pairs] * self.residuals
        errors = model.episodes.totals(errors) if by_episode else errors
        value, doubts = float(starts @ self.v[:-1]), (taken * self.unseen).ravel()
        (below, above), bias = self.slack(starts), float((taken * self.biases).sum())
        return Estimated(
            value, errors * len(errors), doubts, below - min(0, bias), above + max(0, bias)
        )

    @cached_property
    def starts(self) -> Floats:
        return self.model.per_episode(self.model.episodes.states[self.model.episodes.firsts])

    def from_the_starts(self) -> Estimated:
        episodes = self.model.episodes
        found = self.from_states(self.starts, (n := len(episodes)) >= MANY_EPISODES)
        apart = self.v[episodes.states[episodes.firsts]] - found.value
        if n >= MANY_EPISODES:
            return found._replace(errors=found.errors + apart)
        widened = apart * stdtrit(max(n - 1, 1), LEVEL) / 2 / max(n - 1, 1)
        return found._replace(doubts=np.append(found.doubts, widened))

    def of_returns(self, returns: Floats, last_weights: Floats) -> Estimated:
        """The mean of `returns`, in which each cut episode has v of its last state, so weighted."""
        found = Estimated(float(returns.mean()), returns - returns.mean())
        if not (cut := ~self.model.episodes.ended).any():
            return found
        lasts = self.model.next_states[self.model.episodes.lasts[cut]]
        tails = self.from_states(self.model.per_episode(lasts, last_weights[cut]))
        return tails._replace(value=found.value, errors=found.errors + tails.errors)

    def completed_rewards(self) -> Floats:
        """The last reward of a cut episode stands for all that would have followed, too."""
        model, rewards = self.model, self.model.episodes.rewards.copy()
        rewards[model.episodes.lasts] += (
            model.gamma * self.v[model.next_states[model.episodes.lasts]]
        )
        return rewards
