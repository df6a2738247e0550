"""What no right learner's table holds, however few its episodes were."""

from collections.abc import Iterator

import numpy as np

from mcframe._util.arrays import Bools, Floats
from mcframe.homework.digits import rounding_error
from mcframe.homework.exercise import Exercise
from mcframe.homework.mark import Cause
from mcframe.messages import Message
from mcframe.storage.tables.entries import Table
from mcframe.worlds.names import state_name
from mcframe.worlds.policies import soften


def impossible_values(exercise: Exercise, table: Table, counted: Bools) -> Iterator[Cause]:
    """An entry lies between its returns and its first value, which is unknown but not huge.

    So a table may pass the possible returns on one side, or as far as small random first values do.
    """
    given, (low, high) = table.by_state(), exercise.bounds
    if table.kind == "v":
        low, high = low.min(axis=1, keepdims=True), high.max(axis=1, keepdims=True)
    slack = 1 + rounding_error(given)
    above = np.where(counted, given - high.clip(0) - slack, 0)
    below = np.where(counted & (given > -1e6), low.clip(max=0) - given - slack, 0)
    beyond = np.nan_to_num(np.fmax(above, below))
    far = beyond > max(1000, 10 * abs(np.nan_to_num(exercise.right.q)).max())
    if ((above > 0).any() and (below > 0).any()) or len(np.unique(given[far])) > 2:
        state, action = np.unravel_index(beyond.argmax(), beyond.shape)
        advice = Message(
            "In {state} it holds {value:.4g}, but every return there is from {low:.4g} to "
            "{high:.4g}. Check that sums are divided by their counts, and that the table is of "
            "this world.",
            state=state_name(exercise.world, int(state)),
            value=given[state, action],
            low=low[state, action],
            high=high[state, action],
        )
        yield Cause("impossible", advice)


def impossible_policy(exercise: Exercise, given: Floats, counted: Bools) -> Iterator[Cause]:
    """Each row must sum to 1. With an ε, it must be ε-greedy, or name the greedy actions alone."""
    model, shares = exercise.model, np.nan_to_num(given) * exercise.model.available
    rounding = (rounding_error(shares, least_decimals=2) + 1e-6) * (shares > 0)
    rows = counted.any(axis=1) & np.nan_to_num(given).any(axis=1)
    for state in np.flatnonzero(rows & (abs(shares.sum(axis=1) - 1) > rounding.sum(axis=1)))[:1]:
        advice = Message(
            "In {state} the probabilities of the actions sum to {total:.4g}, not 1.",
            state=state_name(exercise.world, state),
            total=shares[state].sum(),
        )
        yield Cause("impossible", advice)
        return
    best = (shares >= shares.max(axis=1, keepdims=True) - 1e-9) & model.available
    greedy = best / best.sum(axis=1, keepdims=True).clip(1)
    soft = soften(model, greedy, exercise.epsilon)
    fits = [(abs(shares - row) <= rounding.max()).all(axis=1) for row in (greedy, soft)]
    for state in np.flatnonzero(rows & ~fits[0] & ~fits[1] & bool(exercise.epsilon))[:1]:
        advice = Message(
            "In {state} the likeliest action has the probability {found:.3g}, and ε = {epsilon:g} "
            "gives it {right:.3g}. Each action gets ε/|A(s)|, and the best one 1 − ε on top.",
            state=state_name(exercise.world, state),
            found=shares[state].max(),
            epsilon=exercise.epsilon,
            right=soft[state].max(),
        )
        yield Cause("wrong-epsilon", advice)
