"""Importance sampling: Sutton and Barto, 5.5 and 5.9, and Jiang and Li's doubly robust form."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcframe._util.arrays import Floats
from mcframe.judge.logged.estimates import Estimated
from mcframe.judge.logged.model import LogModel, Values
from mcframe.worlds.log.episodes import Episodes

# Weights have collapsed if they are worth fewer equal ones, or if their mean is this many
# standard errors from 1.
FEWEST_EFFECTIVE, MOST_ERRORS = 30, 4


def logged_policy(episodes: Episodes, shape: tuple[int, ...]) -> Floats:
    """Its stated probabilities in the states where those never change, and elsewhere its counts."""
    pairs, size = episodes.states * np.int64(shape[1]) + episodes.actions, shape[0] * shape[1]
    policy = np.bincount(pairs, None, size).reshape(shape).astype(np.float64)
    if (chances := episodes.probabilities) is not None:
        stated = np.zeros(shape)
        stated.ravel()[pairs] = chances
        changes = np.abs(stated.ravel()[pairs] - chances) > 1e-6
        is_fixed = np.bincount(episodes.states[changes], None, shape[0]) == 0
        # Less than 1 is an untried action, unless the log's probabilities change elsewhere.
        totals = stated.sum(axis=1)
        is_fixed &= (totals < 1.02) & ((totals > 0.98) | is_fixed.all())
        policy[is_fixed] = stated[is_fixed]
    return np.asarray(policy / policy.sum(axis=1, keepdims=True).clip(1e-300))


def chances_of(model: LogModel) -> Floats:
    """With which each action was taken: as the log states, or else by its share of its state's."""
    if model.episodes.probabilities is not None:
        return model.episodes.probabilities
    shares = model.samples / model.samples.sum(axis=1, keepdims=True).clip(1)
    return np.asarray(shares.ravel()[model.pairs])


class Weights:
    """`discounted` is γᵗ times the product of the ratios π/b up to and with step t."""

    def __init__(self, values: Values) -> None:
        self.values, model = values, values.model
        self.episodes, self.gamma = model.episodes, model.gamma
        ratios = values.policy.ravel()[model.pairs] / chances_of(model)
        self.discounted = _running_products(ratios, self.episodes)
        self.whole = self.discounted[self.episodes.lasts]
        self.discounted *= self.episodes.discounts(self.gamma)
        self.last = self.gamma * self.discounted[self.episodes.lasts]

    @cached_property
    def stopped(self) -> Floats:
        """Each episode's mean weight, were it stopped with chance 1 − γ after each step."""
        return (1 - self.gamma) * self.episodes.totals(self.discounted) + self.last

    def effective(self, by_step: bool) -> float:
        """How many equally weighted episodes they are worth. It is 0 if large weights are amiss."""
        weights = self.stopped if by_step else self.whole
        if not 0 < (total := weights.sum()) < 1e100:
            return 0.0
        error = weights.std() / np.sqrt(len(weights))
        is_amiss = abs(weights.mean() - 1) > MOST_ERRORS * error + 0.02
        return 0.0 if is_amiss else float(total**2 / (weights @ weights))

    def ordinary(self) -> Estimated:
        returns = self._returns()
        found = self._mean(self.whole * returns, self._whole_tails())
        return _doubted(found, self.whole, returns)

    def weighted(self) -> Estimated:
        shares, returns = self.whole / self.whole.mean(), self._returns()
        value = (shares * returns).mean()
        found = self._mean(value + shares * (returns - value), self._whole_tails())
        return _doubted(found, self.whole, returns - value)

    def per_decision(self) -> Estimated:
        paid = self.discounted * self.values.completed_rewards()
        found = self._mean(self.episodes.totals(paid), self.last)
        return _doubted(found, self.stopped, self._returns())

    def doubly_robust(self) -> Estimated:
        values = self.values
        firsts = values.v[self.episodes.states[self.episodes.firsts]]
        found = self._mean(firsts + self.corrections, self.last)
        # Residuals understate the error where a pair has few samples, as in the model's estimate.
        taken = values.occupancy(values.starts)[:, None] * values.policy
        found = found._replace(doubts=(taken * values.unseen).ravel())
        plain = self.episodes.totals(self.episodes.discounts(self.gamma) * values.residuals)
        return _doubted(found, self.stopped, plain)

    @cached_property
    def corrections(self) -> Floats:
        """By episode. Their mean is 0 but for chance, if the model is right."""
        return self.episodes.totals(self.discounted * self.values.residuals)

    def _returns(self) -> Floats:
        paid = self.episodes.discounts(self.gamma) * self.values.completed_rewards()
        return self.episodes.totals(paid)

    def _whole_tails(self) -> Floats:
        return np.asarray(self.whole * self.gamma**self.episodes.lengths)

    def _mean(self, returns: Floats, last_weights: Floats) -> Estimated:
        below, above = self.values.slack(self.values.starts)
        return self.values.of_returns(returns, last_weights)._replace(below=below, above=above)


def _doubted(found: Estimated, weights: Floats, outcomes: Floats) -> Estimated:
    """The weights' mean should be 1. What it lacks belongs to episodes that weren't seen.

    Those may weigh as much as the heaviest that was, and have `outcomes` as large as theirs.
    """
    lacking = max(1 - weights.mean(), weights.max() / len(weights))
    size = np.sqrt(weights**2 @ outcomes**2 / (weights @ weights))
    return found._replace(doubts=np.append(found.doubts, lacking * max(size, outcomes.std())))


def _running_products(ratios: Floats, episodes: Episodes) -> Floats:
    """Within each episode, by sums of logarithms."""
    with np.errstate(divide="ignore"):
        sums = np.log(ratios, out=ratios)
    zeros = np.isinf(sums)
    sums[zeros] = 0
    products = np.exp(running_sums(sums, episodes).clip(max=200, out=sums), out=sums)
    if zeros.any():
        products[running_sums(zeros.astype(np.int32), episodes) > 0] = 0
    return products


def running_sums(amounts: NDArray[Any], episodes: Episodes) -> NDArray[Any]:
    """Within each episode, in place."""
    amounts[episodes.firsts[1:]] -= np.add.reduceat(amounts, episodes.firsts)[:-1]
    return np.cumsum(amounts, out=amounts)
