"""Policy iteration that leaves the logged policy only where an action is clearly better."""

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.judge.logged.completeness import hidden_cause
from mcframe.judge.logged.model import LogModel, Values
from mcframe.judge.logged.valuing import DOUBLY_ROBUST, logged_value, policy_value
from mcframe.messages import Finding
from mcframe.worlds.log.episodes import Episodes
from mcframe.worlds.world import World

# An action must lead by so many standard errors, and have been tried so often.
ERRORS, FEWEST_TRIES = 2.0, 10
ROUNDS = 20


def safely_improved(
    world: World, episodes: Episodes, logged: Floats
) -> tuple[Floats, Finding | None]:
    """Where the states hide something, half of the episodes propose, and the rest must agree."""
    shape, gamma = logged.shape, world.model.gamma
    model = LogModel(episodes, shape, gamma)
    if (cause := hidden_cause(Values(model, logged))) is None:
        return _iterated(model, logged), None
    if episodes.probabilities is not None and len(episodes) > 1:
        is_even = np.arange(len(episodes)) % 2 == 0
        half, rest = episodes.only(is_even), LogModel(episodes.only(~is_even), shape, gamma)
        # These weights undo the logging policy's use of what the states hide.
        weights = (
            logged[half.states, half.actions]
            / episodes.probabilities[np.repeat(is_even, episodes.lengths)]
        )
        proposed = _iterated(LogModel(half, shape, gamma, weights), logged)
        old = logged_value(world, Values(rest, logged)).estimated
        # A smaller step has more even weights, so its gain may show where the whole one's doesn't.
        for share in 1, 1 / 3:
            policy = logged + share * (proposed - logged)
            new = policy_value(world, Values(rest, policy), DOUBLY_ROBUST).estimated
            if new and old and (gain := new.less(old).interval()) and gain[0] > 0:
                return policy, None
    return logged, Finding(
        "kept-logged-hidden",
        "No change can be shown to be safe, because the states aren't complete: what follows an "
        "action also depends on {cause}. If the logging policy saw more than the state, it may "
        "earn more than this copy of it.",
        cause=cause,
    )


def _iterated(model: LogModel, logged: Floats) -> Floats:
    policy, n, states = logged, model.samples[:-1], np.arange(len(logged))
    for _ in range(ROUNDS):
        values = Values(model, policy)
        q, doubts = values.q[:-1], np.hypot(values.unseen, values.biases)[:-1]
        variances = values.variances[:-1] / (n - 1).clip(1) + doubts**2
        leads = q - (logged * q).sum(axis=1, keepdims=True)
        spread = (logged**2 * variances).sum(axis=1, keepdims=True) + (1 - 2 * logged) * variances
        margins = np.where(n >= FEWEST_TRIES, leads - ERRORS * np.sqrt(spread.clip(0)), -np.inf)
        best = margins.argmax(axis=1)
        is_clear = margins[states, best] > 1e-9 * np.abs(q).max()
        improved = np.where(is_clear[:, None], np.arange(q.shape[1]) == best[:, None], logged)
        if np.array_equal(improved, policy):
            break
        policy = improved
    return policy
