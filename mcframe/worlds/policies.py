"""Policies as arrays of probabilities, by state, then action."""

import numpy as np
from numpy.typing import ArrayLike

from mcframe._util.arrays import Floats, Ints, one_hot
from mcframe._util.errors import Refusal
from mcframe.messages import translatable
from mcframe.worlds.model.model import Model
from mcframe.worlds.process import Process

# Loose enough for probabilities that were printed to six places.
SLACK = 1e-5


def uniform_policy(model: Process) -> Floats:
    return np.asarray(model.available / model.available.sum(axis=1, keepdims=True).clip(1))


def soften(model: Process, policy: Floats, epsilon: float) -> Floats:
    """Each of a state's actions gets ε/|A(s)|, and the rest goes as it would."""
    sizes = model.available.sum(axis=1, keepdims=True).clip(1)
    return np.asarray((1 - epsilon) * policy + epsilon * model.available / sizes)


def epsilon_greedy(model: Process, greedy: Ints, epsilon: float = 0.0) -> Floats:
    policy = one_hot(greedy, model.n_actions).astype(np.float64)
    return soften(model, policy, epsilon) if epsilon else policy


def start_value(model: Model, values: Floats) -> float:
    """The mean of `values` over the starts. Those of other states needn't be finite."""
    with np.errstate(invalid="ignore"):
        return float(model.start[model.start > 0] @ values[model.start > 0])


def checked_policy(given: ArrayLike, model: Process) -> Floats:
    """From an action for each state, or a row of probabilities, with 0 or None outside A(s)."""
    try:
        policy = np.array(given, np.float64)
    except (TypeError, ValueError, OverflowError):
        raise Refusal("A policy must be a table of numbers, by state, then action.") from None
    if policy.shape == (model.n_states,):
        policy = np.equal.outer(policy, range(model.n_actions)).astype(np.float64)
    if policy.shape != model.available.shape:
        shape = str(policy.shape)
        raise Refusal(
            "This world's policy has {n:,} states by {k} actions, not the shape {shape}.",
            n=model.n_states,
            k=model.n_actions,
            shape=shape,
        )
    policy[model.terminal[:, None] | (np.isnan(policy) & ~model.available)] = 0
    _refuse_rows(
        ~((policy >= 0) & (policy <= 1 + SLACK)).all(axis=1),
        translatable("The policy's probabilities for s{state} must be from 0 to 1."),
    )
    _refuse_rows(
        ((policy > 0) & ~model.available).any(axis=1),
        translatable("The policy's probabilities for s{state} go to an action that it lacks."),
    )
    totals = np.where(model.terminal, 1, policy.sum(axis=1))
    _refuse_rows(
        np.abs(totals - 1) > SLACK,
        translatable("The policy's probabilities for s{state} don't sum to 1."),
    )
    # Rows that are right to rounding are left alone, so that a stored policy reads back the same.
    return np.asarray(policy / np.where(np.abs(totals - 1) < 1e-14, 1, totals)[:, None])


def _refuse_rows(wrong: ArrayLike, fault: str) -> None:
    if np.any(wrong):
        raise Refusal(fault, state=int(np.argmax(wrong)) + 1)
