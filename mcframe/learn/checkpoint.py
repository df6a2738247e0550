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

TALLIES = "values", "ratios", "hidden"
RETURNS, TWISTERS = "earnings.returns", "chance.twisters"

STATE_DOES_NOT_FIT = translatable("its `{name}` is missing, or doesn't fit its world and plugins.")


def save_state(learner: Learner) -> dict[str, NDArray[Any]]:
    state = {key: np.asarray(holder[name]) for key, holder, name in places(learner)}
    return state | {RETURNS: learner.returns()}


def load_state(learner: Learner, state: Mapping[str, NDArray[Any]]) -> None:
    if RETURNS not in state:
        # Release 0.1.0 kept no earnings, so totals that begin now would be wrong.
        unknown = {f"earnings.total_{name}": np.array(np.nan) for name in ("reward", "return")}
        state = {**state, **unknown, "earnings.starts": learner.episode.totals.starts}
    if learner.twisters is not None:
        state = {TWISTERS: learner.twisters, **state}
    for key, holder, name in places(learner):
        stored, own = state.get(key), np.asarray(holder[name])
        if stored is None or (stored.shape, stored.dtype) != (own.shape, own.dtype):
            raise Refusal(STATE_DOES_NOT_FIT, name=key)
        if isinstance(holder[name], np.ndarray):
            holder[name][...] = stored
        else:
            holder[name] = stored.item()
    _check_indices(learner)
    list_unsettled(learner)
    returns = learner.returns()
    stored = state.get(RETURNS, np.full(len(returns), np.nan))
    if (stored.shape, stored.dtype) != (returns.shape, returns.dtype):
        raise Refusal(STATE_DOES_NOT_FIT, name=RETURNS)
    returns[:] = stored


def _control(learner: Learner) -> Control:
    """Only runs of control are saved."""
    return cast(Control, learner.run)


def places(learner: Learner) -> Iterator[tuple[str, dict[str, Any], str]]:
    """For all that changes as it runs: its name, and the attributes and the key that hold it."""
    run, horizon = learner.run, learner.episode.horizon
    parts: list[tuple[str, object, str]] = [
        ("clock", learner.clock, "steps episodes cut_episodes is_stable"),
        ("chance", learner.policy.rng, "counter"),
        ("earnings", learner.episode.totals, "total_reward total_return starts"),
    ]
    if isinstance(run, Control):
        policy, estimates = run._policy, run._estimates
        parts += [
            ("estimates", estimates, "q visits totals weights last_episode"),
            ("sampled", estimates.sampled, "states has size"),
            ("policy", policy, "probabilities best is_improved progress has_moved peak"),
            ("policy", policy, "explore_below"),
            ("filled", policy.filled, "states has size"),
            # The rest are kept only by the runs that use them, so older files lack nothing.
            ("scout", run._focus, "state starts" if run._focus.share else ""),
            ("estimates", estimates, "start_weights" if estimates.forgives else ""),
            ("optimism", run._optimism, "squares weights" if run._optimism.errors else ""),
            ("policy", policy, "rivals" if run._optimism.errors else ""),
        ]
        if run._paired.is_on:
            parts += [
                ("paired", run._paired, "state action size rounds turn first_episode chance"),
                ("scout", run._focus, "action"),
                ("episode", learner.episode, "states actions pairs rewards n_steps state fate"),
            ]
    else:
        evidence = run._evidence
        parts += [
            ("prediction", run, "_values _weights _last_episode _visits _drift _bootstraps"),
            ("prediction", run, "_has_samples _has_used_target"),
            ("evidence", evidence, "was_cut_in"),
            *((n, getattr(evidence, n), "first episodes y n yy yn nn") for n in TALLIES),
        ]
    parts.append(("horizon", horizon, "need steps" if horizon.adapts else ""))
    parts.append(("chance", learner, "" if learner.twisters is None else "twisters"))
    for part_name, part, names in parts:
        yield from ((f"{part_name}.{name}", vars(part), name) for name in names.split())
    for name in learner.tables:
        yield f"table.{name}", learner.tables, name


def list_unsettled(learner: Learner) -> None:
    """Which pairs of a sampled state are out of date isn't kept: to settle the rest is harmless."""
    if isinstance(learner.run, Control):
        estimates, policy = learner.run._estimates, learner.policy
        used = np.arange(policy.width) < policy.n_actions[:, None]
        estimates.unsettled.hold(members := (estimates.sampled.has[:, None] & used).ravel())
        estimates.owners[members] = np.flatnonzero(members) // policy.width


def _check_indices(learner: Learner) -> None:
    """Compiled code trusts these, and a file can hold anything."""
    policy, horizon, focus = (
        _control(learner)._policy,
        learner.episode.horizon,
        _control(learner)._focus,
    )
    if not (
        (np.maximum(policy.best, policy.peak) < policy.n_actions.clip(1)).all()
        and ((policy.rivals >= ANY) & (policy.rivals < policy.n_actions.clip(1))).all()
        and (policy.n_actions[policy.explore_below > 0] == policy.width).all()
        and (policy.explore_below >= UNEVEN).all()
        and 0 < horizon.need < np.inf
        and 0 <= focus.starts <= learner.clock.episodes
        and (focus.state == ANY or focus.state in np.flatnonzero(policy.n_actions))
        and (learner.twisters is None or np.isin(learner.twisters["pos"], range(625)).all())
        and _is_round_sound(learner)
        and _is_sound(policy.filled)
        and _is_sound(policy.estimates.sampled)
        and 0 <= learner.clock.episodes <= learner.clock.steps < 2**62
    ):
        raise Refusal("its learner's arrays contradict each other.")


def _is_round_sound(learner: Learner) -> bool:
    paired, episode, n_actions = (
        _control(learner)._paired,
        learner.episode,
        learner.policy.n_actions,
    )
    states, n = np.append(episode.states, [episode.state, paired.state]), episode.n_steps
    return bool(
        0 <= n <= len(episode.states)
        and ((states >= 0) & (states < len(n_actions))).all()
        and ((episode.actions[:n] >= 0) & (episode.actions[:n] < n_actions[states[:n]])).all()
        and (episode.pairs[:n] == states[:n] * episode.width + episode.actions[:n]).all()
        and 0 <= paired.action <= paired.size <= episode.width
        and 0 <= paired.turn < 2**62
    )


def _is_sound(worklist: Worklist) -> bool:
    members = np.flatnonzero(worklist.has)
    listed = np.sort(worklist.states[: worklist.size])
    return worklist.size == len(members) and np.array_equal(listed, members)
