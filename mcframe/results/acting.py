"""`Result.act`: the greedy action, for a state and as an action that the user's program knows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal
from mcframe.learn.snapshot import Snapshot
from mcframe.worlds.names import Names, state_labels
from mcframe.worlds.process import originals_of
from mcframe.worlds.sampled.acting import Chooser
from mcframe.worlds.sampled.sources import Simulator
from mcframe.worlds.sampled.values import flat, frozen
from mcframe.worlds.sampled.world import Sampled
from mcframe.worlds.world import World, sampled_of


class Actor:
    """`code` is the simulator, for its `observe` and `actions`. A saved run doesn't hold it."""

    def __init__(self, world: World, last: Snapshot, code: object = None) -> None:
        self.world, self.last, self.sampled = world, last, sampled_of(world)
        self.controls = originals_of(world.model.actions)
        self.numbers = {frozen(control): n for n, control in enumerate(self.controls)}
        if self.sampled:
            code = code or self.sampled.source
            self.chooser = Chooser(self.sampled, last.q, last.greedy)
        else:
            keys = map(frozen, originals_of(state_labels(world)))
            self.states = {key: state for state, key in enumerate(keys)}
        self.code = code if isinstance(code, Simulator) else None

    def __call__(self, state: Any, mask: Any = None) -> Any:
        offered = None if mask is None else self._unmasked(mask)
        if not self.sampled:
            return self.controls[self._listed(state, offered)]
        if offered is None and self.code and callable(self.code.actions):
            offered = [*self.code.actions(state)]
        return self.among(self.sampled, state, offered)

    def among(self, world: Sampled, state: Any, offered: Sequence[Any] | None) -> Any:
        if offered is not None and not len(offered):
            raise Refusal("No action is allowed in the state {state!r:.100}.", state=state)
        known = {self.numbers.get(frozen(action)): action for action in offered or ()}
        allowed = None if offered is None else sorted(n for n in known if n is not None)
        key = self.key(world, state)
        if (action := self.chooser.action(key, allowed)) is not None:
            return known.get(action, self.controls[action])
        if offered is None and key in world.keys:
            return self.controls[max(0, self.last.greedy[world.keys.index(key)])]
        return self.controls[allowed[0]] if allowed else (offered or self.controls)[0]

    def key(self, world: Sampled, state: Any) -> Any:
        if world.observes and not (self.code and self.code.observe):
            raise Refusal(
                "This run sees states through the simulator's `observe`, and a saved run holds no "
                "code. Give the world too: result.act(state, world=…)."
            )
        seen = self.code.observe(state) if self.code and self.code.observe else state
        try:
            return world.key(self._as_learned(seen))
        except (TypeError, ValueError):
            raise Refusal("{state!r:.100} is no state of this world.", state=state) from None

    def _as_learned(self, seen: Any) -> Any:
        return seen

    def _listed(self, typed: Any, offered: Sequence[Any] | None) -> int:
        """A state of a Model is known by its label, or else by its number from 0."""
        state, model = self.states.get(frozen(typed)), self.world.model
        if state is None and isinstance(typed, int | np.integer):
            is_index = 0 <= typed < model.n_states and int not in map(type, self.states)
            state = int(typed) if is_index else None
        elif state is None:
            state = Names.of_states(self.world).find(typed)
        if state is None:
            raise Refusal("{state!r:.100} is no state of this world.", state=typed)
        allowed = np.flatnonzero(model.available[state]).tolist()
        if offered is not None:
            allowed = [n for n in allowed if self.controls[n] in offered]
        if not allowed:
            raise Refusal("No action is allowed in the state {state!r:.100}.", state=typed)
        greedy = int(self.last.greedy[state])
        return greedy if greedy in allowed else int(allowed[self.last.q[state, allowed].argmax()])

    def _unmasked(self, mask: Any) -> list[Any]:
        if np.shape(mask) != (len(self.controls),):
            raise Refusal(
                "An action mask needs one entry for each of the {n:,} actions.",
                n=len(self.controls),
            )
        return [control for control, is_on in zip(self.controls, mask, strict=True) if is_on]


class LogActor(Actor):
    """A run on a log draws its actions, as its policy may be stochastic."""

    def __init__(self, world: World, last: Snapshot, code: object, seed: int) -> None:
        super().__init__(world, last, code)
        self.rng = np.random.default_rng(seed)

    def among(self, world: Sampled, state: Any, offered: Sequence[Any] | None) -> Any:
        actions = self.controls if offered is None else offered
        if (row := self.chances(world, state, actions)).any():
            return actions[self.rng.choice(len(row), p=row)]
        return super().among(world, state, offered)

    def chances(self, world: Sampled, state: Any, actions: Sequence[Any]) -> Floats:
        """All are 0 if the log never met the state, or the policy takes none of these there."""
        if (seen := self.chooser.state(self.key(world, state), None)) is None:
            return np.zeros(len(actions))
        numbers = [self.numbers.get(frozen(action), -1) for action in actions]
        row = np.append(self.last.policy[seen], 0)[numbers]
        return np.asarray(row / (row.sum() or 1))

    def _as_learned(self, seen: Any) -> Any:
        """A log knows a state by its parts. A dict or a DataFrame's row may name their columns."""
        axes = self.world.model.axes
        if axes and hasattr(seen, "keys") and {*axes} <= {*seen.keys()}:
            seen = [seen[axis] for axis in axes]
        return parts[0] if len(parts := flat(seen)) == 1 else parts
