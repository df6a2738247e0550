"""The best values: by sweeps or policy iteration, or by backward induction for a finite horizon."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain as chained
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe._util.display import Traced
from mcframe._util.errors import Refusal
from mcframe.judge.exact.accuracy import (
    ROUNDING,
    TINY,
    ULP,
    allowed_error,
    first,
    highest,
    quietly,
    row_max,
    stepped_uncertain,
    tied_best,
)
from mcframe.judge.exact.advantages import checked_values
from mcframe.judge.exact.chain import Chain
from mcframe.judge.exact.dynamics import Dynamics, expected
from mcframe.judge.exact.horizon import best_values, ends_in_time
from mcframe.judge.exact.linear import is_tangled
from mcframe.judge.exact.policy_iteration import SMALL_STATES, Iteration, Round
from mcframe.judge.exact.routes import Routes
from mcframe.judge.exact.value_iteration import Sweeps
from mcframe.worlds.model.model import Model
from mcframe.worlds.policies import epsilon_greedy, uniform_policy

SWEPT_STATES = 5_000


class UnboundedError(Refusal):
    """A start can earn without bound, or no start has a finite best value."""


class Optimum(NamedTuple):
    """`best` marks all actions that tie. `greedy` attains `values`, and is -1 on terminals.

    `size` is the scale of each value's rounding error. `regret` is how far each action's q falls
    short of the best, and exactly 0 for a tie. `uncertain` marks the states whose value or best
    actions can't be vouched for. A state with no finite best value holds ±inf or nan.
    """

    values: Floats
    q: Floats
    best: Bools
    greedy: Ints
    size: Floats
    regret: Floats
    uncertain: Bools


@dataclass(frozen=True, eq=False)
class TextbookRound(Traced):
    """A policy, its values and q, and the actions that are greedy for them: the next policy."""

    policy: Floats
    values: Floats
    q: Floats
    greedy: Ints
    uncertain_states: Ints

    def __repr__(self) -> str:
        return f"<Round of policy iteration on {len(self.values):,} states>"


@quietly
def optimum(model: Model, epsilon: float = 0.0, horizon: int | None = None) -> Optimum:
    """The best of the ε-greedy policies, which at ε = 0 is the optimal one."""
    dynamics = Dynamics(model)
    # A horizon so far off that its discount underflows is as good as none.
    if horizon is None or model.gamma ** (horizon - 1) == 0:
        found = _without_horizon(dynamics, epsilon)
        _refuse_unbounded(model, found.values, found.uncertain)
        return found
    if model.gamma == 1 and SMALL_STATES < model.n_states < horizon and model.ends.any():
        found = _without_horizon(dynamics, epsilon)
        if ends_in_time(dynamics, found.values, found.greedy, epsilon, horizon):
            return found
    return _with_horizon(dynamics, epsilon, horizon)


def policy_iteration_rounds(model: Model, epsilon: float = 0.0) -> Iterator[TextbookRound]:
    """Evaluates and improves, from the uniform policy, until a policy is greedy for its own values.

    An action is kept for as long as it ties for best.
    """
    iteration = Iteration(Routes(Dynamics(model)), epsilon)
    walk = Chain(iteration.dynamics, uniform_policy(model), model.gamma)
    found, best = quietly(iteration.weigh)(walk)
    opening = Round(walk, found, best, first(best), True)
    rounds = chained([opening], iteration.rounds(opening.improved, hastens=False))
    while step := quietly(next)(rounds, None):
        values, uncertain = quietly(checked_values)(step.chain, step.found)
        q = quietly(iteration.dynamics.q)(values)
        yield TextbookRound(step.chain.policy, values, q, step.improved, np.flatnonzero(uncertain))
    _refuse_unbounded(model, values, uncertain)


@quietly
def ties_can_loop(model: Model, values: Floats, best: Bools) -> bool:
    """Whether the agent can take best actions for ever, among states whose value it never earns."""
    dynamics = Dynamics(model)
    is_finite = np.isfinite(values)
    noise = ROUNDING * np.abs(values[is_finite]).max(initial=0) if dynamics.is_mixed else 0
    keeps = best & ~dynamics.can_end & (is_finite & (values > noise))[:, None]
    return bool(keeps.any() and Routes(dynamics).lasting(keeps).any())


def _without_horizon(dynamics: Dynamics, epsilon: float) -> Optimum:
    iteration = Iteration(Routes(dynamics), epsilon)
    if dynamics.model.n_states > SWEPT_STATES:
        return _swept(iteration)
    return _iterated(iteration, _first_policy(iteration))


def _first_policy(iteration: Iteration) -> Ints:
    """A random walk carries news of every reward to every state, as do a small world's backups."""
    model, routes, dynamics = iteration.model, iteration.routes, iteration.dynamics
    if dynamics.is_small and (model.gamma < 1 or dynamics.step_cost > 0):
        return highest(_backed_up(dynamics, min(model.n_states, 30)), model.available)
    pairs = np.where(routes.safe.any(axis=1, keepdims=True), routes.safe, model.available)
    walk = pairs / pairs.sum(axis=1, keepdims=True).clip(1)
    # A walk that lasts very long says little more, and takes longer to solve.
    _, best = iteration.weigh(Chain(dynamics, walk, min(model.gamma, 1 - 1e-7)))
    return routes.toward_reward(best & pairs)


def _backed_up(dynamics: Dynamics, times: int) -> Floats:
    """q after so many backups from 0. It is kept by action, where numpy finds the max sooner."""
    model, (_, targets, chances) = dynamics.model, dynamics.onward
    states, actions = np.divmod(dynamics.onward_pairs, model.n_actions)
    places, weights = actions * model.n_states + states, model.gamma * chances
    can_take = model.available | model.terminal[:, None]
    q = rewards = np.where(can_take, dynamics.reward, -np.inf).T.copy()
    for _ in range(times):
        later = np.bincount(places, weights * np.maximum.reduce(q).take(targets), q.size)
        q = rewards + later.reshape(q.shape)
    return q.T


def _iterated(iteration: Iteration, greedy: Ints, sweeps: Sweeps | None = None) -> Optimum:
    (last,) = deque(iteration.rounds(greedy, sweeps), maxlen=1)
    chain, found, best, greedy, is_sharp = last
    values, uncertain = checked_values(chain, found)
    # The check of optimality: no action surely beats the policy's, or hides in too wide a tie.
    doubtful = ~best[np.arange(len(greedy)), greedy] & (greedy >= 0)
    if not is_sharp:
        doubtful |= best.sum(axis=1) > 1
    doubtful &= np.isfinite(values)
    uncertain |= chain.leads_to(np.flatnonzero(doubtful))
    uncertain |= _underflowed(iteration, best, np.where(np.isfinite(values), chain.size, np.inf))
    if chain.gamma < 1 and iteration.dynamics.patience(values) < 1e5:
        greedy = first(best)
    regret = _regret(found.scores, best)
    q = iteration.dynamics.q(values)
    return Optimum(values, q, best, greedy, chain.size, regret, uncertain)


def _swept(iteration: Iteration) -> Optimum:
    """Sweeps, and then policy iteration unless Bellman's equation shows that they sufficed."""
    dynamics, model, routes = iteration.dynamics, iteration.model, iteration.routes
    sweeps = Sweeps(routes, iteration.epsilon, compiles=True)
    too_low = min(0, dynamics.reward.min()) / max(1 - model.gamma, 1e-6)
    most = 200 + 2 * math.isqrt(model.n_states)
    if is_tangled(dynamics.onward, model.n_states) and not dynamics.can_end.any():
        # Such values creep up by a factor of γ a sweep, long after the best actions are clear.
        most = 20
    values, settled = sweeps(np.full(model.n_states, too_low), most, both_ways=False)
    is_doomed = np.zeros(model.n_states, np.bool_)
    if model.gamma == 1:
        is_doomed = ~routes.safe.any(axis=1) & ~model.terminal
    size = np.abs(values)
    sizes = dynamics.size + dynamics.ahead(size)
    q = dynamics.q(np.where(is_doomed, -np.inf, values))
    best = tied_best(q, ROUNDING * sizes, model.available)
    is_whole = not is_doomed.any() or (dynamics.step_cost > 0 and not iteration.epsilon)
    if settled and is_whole and _sweeps_hold(iteration, values, q, is_doomed):
        values[is_doomed] = -np.inf
        faint = _underflowed(iteration, best, np.abs(values))
        return Optimum(values, q, best, first(best), size, _regret(q, best), faint)
    return _iterated(iteration, routes.toward_reward(best), sweeps)


def _sweeps_hold(iteration: Iteration, values: Floats, q: Floats, is_doomed: Bools) -> bool:
    """Whether the error that Bellman's equation allows is small enough in every state."""
    dynamics, model, epsilon = iteration.dynamics, iteration.model, iteration.epsilon
    backed_up, size = row_max(q), np.abs(values)
    if epsilon:
        mean = expected(uniform_policy(model), np.nan_to_num(q))
        backed_up = (1 - epsilon) * backed_up + epsilon * mean
    live = ~model.terminal & ~is_doomed & (dynamics.is_mixed | (size >= TINY))
    size, least = size[live], dynamics.least_reward
    residual = np.abs(backed_up - values)[live] + 2 * ULP * size
    patience = dynamics.patience(values)
    if not size.size:
        return patience < np.inf
    if ROUNDING * size.max() > 1e-6 * least:
        return False
    if dynamics.is_mixed:
        error = residual.max() * patience
    else:
        # Each step adds a share of a value, whose mean can't grow, and in the end is discounted.
        error = (residual / size).max() * size * patience * (1 + np.log(size.max() / size))
    return bool((error <= allowed_error(size, size + dynamics.is_mixed * least, least)).all())


def _underflowed(iteration: Iteration, best: Bools, size: Floats) -> Bools:
    """The states whose value is next to 0, though a reward lies ahead that is too faint to hold."""
    dynamics, model = iteration.dynamics, iteration.model
    if not (faint := (size < TINY) & ~model.terminal).any():
        return faint
    pairs = (model.available if iteration.epsilon else best) & faint[:, None]
    onward = pairs & (model.gamma > 0)
    paid = (pairs & dynamics.pays) | (onward & (dynamics.next_mean(size >= TINY) > 0))
    lost = paid & (dynamics.size + dynamics.ahead(size) < TINY / ULP)
    if not lost.any():
        return np.zeros_like(faint)
    return iteration.routes.distances(lost, onward) < model.n_states


def _with_horizon(dynamics: Dynamics, epsilon: float, horizon: int) -> Optimum:
    model = dynamics.model
    later, size, changing = best_values(dynamics, epsilon, horizon - 1)
    q, sizes = dynamics.q(later), dynamics.size + dynamics.ahead(size)
    policy = epsilon_greedy(model, highest(q, model.available), epsilon)
    values, size = expected(policy, np.nan_to_num(q)), expected(policy, sizes)
    best = tied_best(q, ROUNDING * sizes, model.available)
    steps = min(changing + 1, dynamics.patience(values))
    uncertain = stepped_uncertain(values, size, steps, dynamics.least_reward)
    if model.gamma and (faint := (size == 0) & ~model.terminal).any() and model.reward.max() > 0:
        steps_away = Routes(dynamics).distances(dynamics.reward > 0, best)
        uncertain |= faint & (steps_away < min(horizon, model.n_states)) & (not dynamics.is_mixed)
    return Optimum(values, q, best, first(best), size, _regret(q, best), uncertain)


def _regret(scores: Floats, best: Bools) -> Floats:
    top = row_max(np.where(best, scores, -np.inf))
    shortfall = top[:, None] - scores
    return np.where(~best & (shortfall > 0) & (shortfall < np.inf), shortfall, 0)


def _refuse_unbounded(model: Model, values: Floats, uncertain: Bools) -> None:
    starts = np.flatnonzero(model.start)
    unbounded = starts[~np.isfinite(values[starts]) & ~uncertain[starts]]
    if (earning := unbounded[values[unbounded] != -np.inf]).size:
        raise UnboundedError(
            "At γ = 1 the best value of s{state} isn't finite: a loop pays for ever. Count a "
            "fixed number of steps with --horizon T, or discount with --gamma 0.99.",
            state=int(earning[0]) + 1,
        )
    if unbounded.size == starts.size:
        raise UnboundedError(
            "At γ = 1 the best value of s{state} isn't finite: the episode may go on for ever, at "
            "a cost. Count a fixed number of steps with --horizon T, or discount with --gamma "
            "0.99.",
            state=int(starts[0]) + 1,
        )
