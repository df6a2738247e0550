"""How much better each action is than a policy, and how far rounding could move that.

A gain of 1 a step is lost in a value of 10¹⁷, yet adds up to a tenth of it in 10¹⁶ steps. So where
q can't settle a tie, values are worked out to 32 digits or more, and only then subtracted.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcframe._util.arrays import Bools, Floats
from mcframe.judge.exact.accuracy import ROUNDING, TINY, ULP, allowed_error
from mcframe.judge.exact.chain import Chain
from mcframe.judge.exact.dynamics import expected
from mcframe.judge.exact.elimination import Elimination

# How many times a value may exceed what one step adds to it, for two floats to tell the step.
TWO_FLOATS = 1e19
# The most entries of the factors, and digits, at which each round is worked out in decimals.
MOST_ENTRIES, MOST_DIGITS = 60_000, 2_000
# Ways to nudge the model's numbers. The chance that all miss a rounding error is about 10⁻⁶.
NUDGES = (1.0, math.e, math.pi)


class Advantages(NamedTuple):
    """`scores` is q less some amount for each state, and is good to within `doubt`.

    `error` bounds that of `values`. `is_sharp` is False where ties may be wider than rounding.
    """

    scores: Floats
    doubt: Floats
    values: Floats
    error: Floats
    is_sharp: bool


def plain(chain: Chain) -> Advantages:
    dynamics = chain.dynamics
    q = dynamics.reward + dynamics.ahead(chain.bias)
    doubt = ROUNDING * (dynamics.size + dynamics.ahead(chain.size)) + TINY * ULP
    return Advantages(q, doubt, chain.bias, _plain_error(chain), False)


def precise(chain: Chain) -> Advantages:
    spread = max(chain.solver.longest, chain.size.max() / chain.dynamics.least_reward)
    if spread > TWO_FLOATS and not chain.loops_pay:
        digits = 60 + 2 * math.ceil(math.log10(spread)) if spread < np.inf else MOST_DIGITS
        if decimals := chain.solver.decimals(digits, MOST_ENTRIES):
            return _in_decimals(chain, decimals)
    if not chain.solver.longest <= TWO_FLOATS * 1e3:
        return plain(chain)
    return _in_two_floats(chain)._replace(is_sharp=spread <= TWO_FLOATS * 1e6)


def checked_values(chain: Chain, found: Advantages | None = None) -> tuple[Floats, Bools]:
    """The chain's values, and which of them can't be vouched for."""
    values, error = (found.values, found.error) if found else (chain.bias, _plain_error(chain))
    is_finite, least = chain.infinities == 0, chain.dynamics.least_reward
    uncertain = is_finite & ~(error <= allowed_error(values, chain.size, least))
    if uncertain.any() and not (found and found.is_sharp):
        _, _, values, error, _ = precise(chain)
        uncertain = is_finite & ~(error <= allowed_error(values, chain.size, least))
    uncertain |= is_finite & ~np.isfinite(values)
    if (faint := is_finite & (chain.size < TINY) & ~chain.dynamics.model.terminal).any():
        is_paid = expected(chain.policy, chain.dynamics.pays) > 0
        uncertain |= faint & (chain.leads_to(np.flatnonzero(is_paid)) if chain.gamma else is_paid)
    return np.where(is_finite, values, chain.infinities), uncertain


def _plain_error(chain: Chain) -> Floats:
    """A few roundings of the size where Bellman's equation holds, and unknown where it doesn't."""
    bias, size = chain.bias, chain.size
    residual = chain.reward - chain.gain + chain.gamma * (chain.onward @ bias) - bias
    error = ROUNDING * size
    if (wrong := np.abs(residual) > 100 * (error + ROUNDING * np.abs(chain.gain)) + TINY).any():
        error[chain.leads_to(np.flatnonzero(wrong))] = np.inf
    return error


def _in_two_floats(chain: Chain) -> Advantages:
    """Iterative refinement of values that are each the sum of a `high` and a `low` float."""
    dynamics = chain.dynamics
    high, low = chain.bias, np.zeros(chain.n_states)
    for passes_left in range(4 if chain.solver.longest > 1e12 else 2, -1, -1):
        surprises, terms = _td_errors(chain, high, low)
        scores = dynamics.mean(surprises) - chain.gain[:, None]
        residual = expected(chain.policy, scores)
        correction = chain.deviation(residual)
        if passes_left:
            high, low = _two_sum(high, low + correction)

    rounding = ULP * (dynamics.mean(np.abs(surprises) + terms) + np.abs(chain.gain)[:, None])
    doubt = _doubt(chain, rounding, lambda amounts: dynamics.moves(chain.deviation(amounts)))
    slack = chain.total(np.abs(residual) + 8 * expected(chain.policy, rounding))
    error = slack + chain.average(slack)
    if chain.loops_pay:
        error += ROUNDING * chain.average(np.abs(high))
    doubt += 4 * np.abs(dynamics.moves(correction))
    return _advantages(chain, scores, doubt, high, error)


def _td_errors(chain: Chain, high: Floats, low: Floats) -> tuple[Floats, Floats]:
    """r + γv(s') − v(s) for each outcome, and the size of the small terms that went into it."""
    model, origins = chain.dynamics.model, chain.dynamics.origins
    later_high, later_low = high, low
    if chain.gamma < 1:
        later_high, lost = _two_product(chain.gamma, high)
        later_low = lost + chain.gamma * low
    targets = chain.dynamics.targets
    step, lost = _two_sum(np.append(later_high, 0)[targets], -high[origins])
    after, before = np.append(later_low, 0)[targets], low[origins]
    terms = np.abs(lost) + np.abs(after) + np.abs(before)
    if chain.gamma == 1:
        terms[targets == origins] = 0
    return (step + model.reward) + (lost + (after - before)), terms


def _in_decimals(chain: Chain, decimals: Elimination) -> Advantages:
    dynamics = chain.dynamics
    gamma, zero = decimals.numbers(np.array([chain.gamma, 0.0]))
    rewards = decimals.numbers(dynamics.model.reward)

    def steps(x: NDArray[Any], paid: Any = zero) -> Floats:
        with decimals.arithmetic():
            later = np.append(gamma * x, zero)[dynamics.targets]
            return np.asarray(later - x[dynamics.origins] + paid, np.float64)

    # The chain's own numbers are rounded sums, so even these values are refined.
    values = decimals.solve(chain.reward)
    for passes_left in range(6, -1, -1):
        surprises = steps(values, rewards)
        scores, rounding = dynamics.mean(surprises), ULP * dynamics.mean(np.abs(surprises))
        residual, noise = expected(chain.policy, scores), expected(chain.policy, rounding)
        correction = decimals.solve(residual)
        if not passes_left or (np.abs(residual) <= 8 * noise).all():
            break
        with decimals.arithmetic():
            values = values + correction
    doubt = _doubt(chain, rounding, lambda amounts: dynamics.mean(steps(decimals.solve(amounts))))
    doubt += 4 * np.abs(dynamics.mean(steps(correction)))
    # No digit past the last one kept is known.
    doubt += np.abs(values.astype(np.float64))[:, None].clip(max=1e308) * decimals.precision
    error = decimals(np.abs(residual) + 8 * noise)
    return _advantages(chain, scores, doubt, values.astype(np.float64), error)


def _doubt(chain: Chain, rounding: Floats, effect: Callable[[Floats], Floats]) -> Floats:
    """How far the advantages move when each number is nudged by a rounding, with a wide margin.

    What two actions share cancels: rewards that are equal are nudged alike. `effect` gives the
    change in the advantages from a change in each state's reward.
    """
    dynamics, moved = chain.dynamics, np.zeros(rounding.shape)
    amounts, places = dynamics.distinct_rewards
    fractions, powers = np.frexp(np.abs(amounts))
    noise, states = expected(chain.policy, rounding), np.arange(1.0, chain.n_states + 1)
    for nudge in NUDGES:
        paid = dynamics.mean((ULP * amounts * np.sin(nudge * (1e7 * fractions + powers)))[places])
        change = expected(chain.policy, paid) + noise * np.sin(nudge * states**1.5 + 1)
        moved = np.maximum(moved, np.abs(paid + effect(change)))
    return np.asarray(ROUNDING / ULP / 2 * (moved + rounding) + TINY * ULP)


def _advantages(
    chain: Chain, scores: Floats, doubt: Floats, values: Floats, error: Floats
) -> Advantages:
    """An action that is always taken has no advantage, whatever rounding made of it."""
    always = chain.policy == 1
    scores, doubt = np.where(always, 0, scores), np.where(always, 0, doubt)
    plain_error = _plain_error(chain)
    values = np.where(error < plain_error, values, chain.bias)
    return Advantages(scores, doubt, values, np.fmin(error, plain_error), True)


def _two_sum(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """a + b as a float, and what rounding took from it (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _two_product(a: float, b: Floats) -> tuple[Floats, Floats]:
    """a × b as a float, and what rounding took from it (Dekker)."""
    split = 2.0**27 + 1
    a_high, b_high = split * a - (split * a - a), split * b - (split * b - b)
    a_low, b_low, product = a - a_high, b - b_high, a * b
    return product, (a_high * b_high - product + a_high * b_low + a_low * b_high) + a_low * b_low
