"""All that a learner needs to go on later, as named arrays.

The names are part of the saved-run format. To change one needs a migration.
"""

from collections.abc import Iterator, Mapping
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from mcframe._util.errors import Refusal
from mcframe.learn.kernel.control import Control
from mcframe.learn.kernel.estimates import Worklist
from mcframe.learn.kernel.policy import UNEVEN
from mcframe.learn.learner import Learner
from mcframe.messages import translatable
from mcframe.plugin.protocol import ANY

SAVED = {
    "clock": "steps episodes cut_episodes is_stable",
    "chance": "counter",
    "estimates": "q visits totals weights last_episode",
    "sampled": "states has size",
    "policy": "probabilities best is_improved progress has_moved peak explore_below",
    "filled": "states has size",
    "earnings": "total_reward total_return starts",
}
RETURNS, TWISTERS = "earnings.returns", "chance.twisters"

STATE_DOES_NOT_FIT = translatable("its `{name}` is missing, or doesn't fit its world and plugins.")


def save_state(learner: Learner) -> dict[str, NDArray[Any]]:
    state = {key: np.asarray(holder[name]) for key, holder, name in _places(learner)}
    return state | {RETURNS: learner.returns()}


def load_state(learner: Learner, state: Mapping[str, NDArray[Any]]) -> None:
    if RETURNS not in state:
        # Release 0.1.0 kept no earnings, so totals that begin now would be wrong.
        unknown = {f"earnings.total_{name}": np.array(np.nan) for name in ("reward", "return")}
        state = {**state, **unknown, "earnings.starts": learner.episode.totals.starts}
    if learner.twisters is not None:
        state = {TWISTERS: learner.twisters, **state}
    for key, holder, name in _places(learner):
        stored, own = state.get(key), np.asarray(holder[name])
        if stored is None or (stored.shape, stored.dtype) != (own.shape, own.dtype):
            raise Refusal(STATE_DOES_NOT_FIT, name=key)
        if isinstance(holder[name], np.ndarray):
            holder[name][...] = stored
        else:
            holder[name] = stored.item()
    _check_indices(learner)
    estimates = _control(learner)._estimates
    # Which pairs of a sampled state are out of date isn't saved: to settle the others is harmless.
    estimates.unsettled.hold((estimates.sampled.has[:, None] & learner.action_index.used).ravel())
    returns = learner.returns()
    stored = state.get(RETURNS, np.full(len(returns), np.nan))
    if (stored.shape, stored.dtype) != (returns.shape, returns.dtype):
        raise Refusal(STATE_DOES_NOT_FIT, name=RETURNS)
    returns[:] = stored


def _control(learner: Learner) -> Control:
    """Only runs of control are saved."""
    return cast(Control, learner.run)


def _places(learner: Learner) -> Iterator[tuple[str, dict[str, Any], str]]:
    policy, estimates = _control(learner)._policy, _control(learner)._estimates
    parts = learner.clock, policy.rng, estimates, estimates.sampled, policy, policy.filled
    for part, (part_name, names) in zip(
        (*parts, learner.episode.totals), SAVED.items(), strict=True
    ):
        for name in names.split():
            yield f"{part_name}.{name}", vars(part), name
    # These are kept only by the runs that use them, so older files lack nothing.
    horizon, focus = learner.episode.horizon, _control(learner)._focus
    if horizon.adapts:
        yield from ((f"horizon.{name}", vars(horizon), name) for name in ("need", "steps"))
    if focus.share:
        yield from ((f"scout.{name}", vars(focus), name) for name in ("state", "starts"))
    if estimates.forgives:
        yield "estimates.start_weights", vars(estimates), "start_weights"
    if learner.twisters is not None:
        yield TWISTERS, vars(learner), "twisters"
    for name in learner.tables:
        yield f"table.{name}", learner.tables, name


def _check_indices(learner: Learner) -> None:
    """Compiled code trusts these, and a file can hold anything."""
    policy, horizon, focus = (
        _control(learner)._policy,
        learner.episode.horizon,
        _control(learner)._focus,
    )
    if not (
        (np.maximum(policy.best, policy.peak) < policy.n_actions.clip(1)).all()
        and (policy.n_actions[policy.explore_below > 0] == policy.width).all()
        and (policy.explore_below >= UNEVEN).all()
        and 0 < horizon.need < np.inf
        and 0 <= focus.starts <= learner.clock.episodes
        and (focus.state == ANY or focus.state in np.flatnonzero(policy.n_actions))
        and (learner.twisters is None or np.isin(learner.twisters["pos"], range(625)).all())
        and _is_sound(policy.filled)
        and _is_sound(policy.estimates.sampled)
        and 0 <= learner.clock.episodes <= learner.clock.steps < 2**62
    ):
        raise Refusal("its learner's arrays contradict each other.")


def _is_sound(worklist: Worklist) -> bool:
    members = np.flatnonzero(worklist.has)
    listed = np.sort(worklist.states[: worklist.size])
    return worklist.size == len(members) and np.array_equal(listed, members)
