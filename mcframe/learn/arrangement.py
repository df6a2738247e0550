"""From the order in which a run met its states to the order in which its result lists them."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcframe._util.arrays import Floats, Ints
from mcframe.learn.snapshot import Snapshot
from mcframe.learn.tracing import Round
from mcframe.worlds.sampled.acting import Chooser
from mcframe.worlds.sampled.pilot import display_order
from mcframe.worlds.sampled.world import Sampled


class Arrangement:
    """`states` and `actions` list the numbers in `met` of those of `world`."""

    def __init__(self, met: Sampled, order: tuple[Ints, Ints] | None = None) -> None:
        self.states, self.actions = order or display_order(met)
        self.world = met.reordered(self.states, self.actions)
        self._new_states = np.argsort(self.states)
        # The last entry keeps a terminal state's -1.
        self._new_actions = np.append(np.argsort(self.actions), -1)

    def by_state(self, array: NDArray[Any], fill: Any = np.nan) -> NDArray[Any]:
        """States that weren't met yet get `fill`."""
        whole = np.full((len(self.states), *array.shape[1:]), fill, array.dtype)
        whole[: len(array)] = array[: len(whole)]
        return np.asarray(whole[self.states])

    def by_pair(self, array: NDArray[Any], fill: Any = np.nan) -> NDArray[Any]:
        whole = np.full(self.world.allowed.shape, fill, array.dtype)
        whole[: array.shape[0], : array.shape[1]] = array
        return np.asarray(whole[np.ix_(self.states, self.actions)])

    def snapshot(self, shot: Snapshot) -> Snapshot:
        allowed, is_met = self.world.allowed, self.states < len(shot.greedy)
        uniform = allowed / allowed.sum(axis=1, keepdims=True).clip(1)
        first = np.where(allowed.any(axis=1), allowed.argmax(axis=1), -1)
        return replace(
            shot,
            q=self.by_pair(shot.q),
            policy=np.where(is_met[:, None], self.by_pair(shot.policy, 0), uniform),
            greedy=np.where(is_met, self._new_actions[self.by_state(shot.greedy, 0)], first),
            visits=self.by_pair(shot.visits, 0),
            estimates=None if shot.estimates is None else self.by_state(shot.estimates),
            starts=None if shot.starts is None else self.by_state(shot.starts, 0),
        )

    def tables(self, tables: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        ways = {self.world.allowed.shape: self.by_pair, (len(self.states),): self.by_state}
        return {k: ways[t.shape](t, 0) if t.shape in ways else t for k, t in tables.items()}

    def round(self, traced: Round) -> Round:
        paths = tuple(
            replace(p, states=self._new_states[p.states], actions=self._new_actions[p.actions])
            for p in traced.paths
        )
        return Round(
            paths=paths, before=self.snapshot(traced.before), after=self.snapshot(traced.after)
        )


def as_tried(shot: Snapshot) -> Snapshot:
    """An action with no sample has no value, and is greedy only where no other has one."""
    if shot.estimates is not None:
        return shot
    q = np.where(shot.visits > 0, shot.q, np.nan)
    is_blind = np.isnan(q[np.arange(len(q)), shot.greedy]) & ~np.isnan(q).all(axis=1)
    best = np.nan_to_num(q, nan=-np.inf).argmax(axis=1)
    return _with_greedy(replace(shot, q=q), np.where(is_blind, best, shot.greedy))


def with_neighbours(shot: Snapshot, world: Sampled) -> Snapshot:
    """A state with no sample at all acts as `Result.act` does there."""
    if shot.estimates is not None:
        return shot
    chooser, greedy = Chooser(world, shot.q, shot.greedy), shot.greedy.copy()
    unseen = np.isnan(shot.q).all(axis=1) & ~world.terminal
    greedy[unseen] = world.allowed[unseen].argmax(axis=1)
    for state in np.flatnonzero(unseen).tolist() if world.bins or world.varies else ():
        action = chooser.action(world.keys[state], np.flatnonzero(world.allowed[state]).tolist())
        greedy[state] = greedy[state] if action is None else action
    return _with_greedy(shot, greedy)


def _with_greedy(shot: Snapshot, greedy: Ints) -> Snapshot:
    """The new greedy action takes the probability of the old, and gives it its own."""
    policy: Floats = shot.policy.copy()
    states = np.flatnonzero(greedy != shot.greedy)
    old, new = (states, shot.greedy[states]), (states, greedy[states])
    policy[old], policy[new] = policy[new], policy[old]
    return replace(shot, greedy=greedy, policy=policy)
