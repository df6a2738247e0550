"""`Result.act`: the greedy action, for a state and as an action that the user's program knows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal
from mcframe.learn.snapshot import Snapshot
from mcframe.messages import translatable
from mcframe.worlds.names import Names, state_labels
from mcframe.worlds.process import originals_of
from mcframe.worlds.sampled.acting import Chooser
from mcframe.worlds.sampled.encoding import is_unknown
from mcframe.worlds.sampled.parts import Row, check_nameless, part_order
from mcframe.worlds.sampled.sources import Simulator
from mcframe.worlds.sampled.values import flat, frozen, members, part_names, refilled
from mcframe.worlds.sampled.world import Sampled
from mcframe.worlds.world import World, sampled_of

NO_STATE = translatable("{state!r:.100} is no state of this world.")


class Actor:
    """`code` is the simulator or model, for its `observe` and `actions`. A saved run has none."""

    # A simulator's `axes` may be other names for its states' own fields.
    has_exact_names = False

    def __init__(self, world: World, last: Snapshot, code: object = None) -> None:
        self.world, self.last, self.sampled = world, last, sampled_of(world)
        names, stored = world.model.actions, originals_of(world.model.actions)
        if self.sampled:
            code = code or self.sampled.source
            self.chooser = Chooser(self.sampled, last.q, last.greedy)
        else:
            keys = map(frozen, originals_of(state_labels(world)))
            self.states = {key: state for state, key in enumerate(keys)}
        self.code = code if isinstance(code, Simulator) else None
        self.controls = stored
        listed: Any = getattr(code, "actions", None)
        if any(map(is_unknown, stored)) and hasattr(listed, "__iter__"):
            # A saved run knows an object of the user's own class only by its text.
            own = dict(zip(map(str, listed), originals_of(listed), strict=True))
            self.controls = [*map(own.get, names, stored)]
        self._numbers: dict[Any, int] = {name: n for n, name in enumerate(names)}
        self._numbers |= {frozen(control): n for n, control in enumerate(self.controls)}

    def __call__(self, state: Any, mask: Any = None) -> Any:
        offered = None if mask is None else self._unmasked(mask)
        if not self.sampled:
            action = self.controls[self._listed(state, offered)]
        else:
            key = self.key(self.sampled, state)
            if not self.chooser.could_be(key) or any(part != part for part in flat(state)):
                raise Refusal(NO_STATE, state=state)
            if offered is None and self.code and callable(self.code.actions):
                offered = [*self.code.actions(state)]
            if offered is not None and not offered:
                raise Refusal("No action is allowed in the state {state!r:.100}.", state=state)
            action = self.among(key, offered)
        if is_unknown(action):
            raise Refusal(
                "The action {action} is an object of your own class, and a saved run holds no "
                "code. Give the world too: result.act(state, world=…).",
                action=str(action),
            )
        return action

    def number(self, action: Any) -> int:
        """By its value or else by its name, which is all that a log has. -1 if it is unknown."""
        found = self._numbers.get(frozen(action))
        return self._numbers.get(str(action), -1) if found is None else found

    def chances(self, key: Any, actions: Sequence[Any]) -> Floats:
        """All are 0 if the run never met the state with these actions."""
        numbers = [*map(self.number, actions)]
        if (seen := self.chooser.state(key, sorted(numbers))) is None:
            return np.zeros(len(actions))
        return np.asarray(self.last.policy[seen, numbers])

    def among(self, key: Any, offered: Sequence[Any] | None) -> Any:
        known = {self.number(action): action for action in offered or ()}
        allowed = None if offered is None else sorted(n for n in known if n >= 0)
        if (action := self.chooser.action(key, allowed)) is not None:
            return known.get(action, self.controls[action])
        if offered is None and key in (keys := self.chooser.world.keys):
            return self.controls[max(0, self.last.greedy[keys.index(key)])]
        return known[allowed[0]] if allowed else (offered or self.controls)[0]

    def key(self, world: Sampled, state: Any, names: Sequence[str] = ()) -> Any:
        """`names` are those of its parts, in the world that it comes from."""
        if world.observes and not (self.code and self.code.observe):
            raise Refusal(
                "This run sees states through the simulator's `observe`, and a saved run holds no "
                "code. Give the world too: result.act(state, world=…)."
            )
        seen = self.code.observe(state) if self.code and self.code.observe else state
        # A DataFrame's row is no Mapping.
        seen = dict(seen) if hasattr(seen, "keys") else seen
        is_strict = bool(names) or isinstance(seen, Row) or self.has_exact_names
        names = names or part_names(seen)
        order = part_order(names, world.part_names)
        if order is None and is_strict:
            check_nameless(names, world.part_names)
        try:
            if order is None:
                return self._key(world, seen)
            is_in_order = order == [*range(len(names))]
            if is_in_order and self.chooser.could_be(key := self._key(world, seen)):
                return key
            pieces = leaves if len(leaves := flat(seen)) == len(names) else members(seen)
            parts = flat([pieces[n] for n in order])
            return world.key(parts) if world.bins else refilled(world.keys[0], iter(parts))
        except (TypeError, ValueError, IndexError, StopIteration):
            raise Refusal(NO_STATE, state=state) from None

    def _key(self, world: Sampled, seen: Any) -> Any:
        return world.key(seen)

    def _listed(self, typed: Any, offered: Sequence[Any] | None) -> int:
        """A state of a Model is known by its label, or else by its number from 0."""
        state, model = self.states.get(frozen(typed)), self.world.model
        if state is None and isinstance(typed, int | np.integer):
            is_index = 0 <= typed < model.n_states and int not in map(type, self.states)
            state = int(typed) if is_index else None
        elif state is None:
            state = Names.of_states(self.world).find(typed)
        if state is None:
            raise Refusal(NO_STATE, state=typed)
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

    has_exact_names = True

    def __init__(self, world: World, last: Snapshot, code: object, seed: int) -> None:
        super().__init__(world, last, code)
        self.rng = np.random.default_rng(seed)

    def among(self, key: Any, offered: Sequence[Any] | None) -> Any:
        actions = self.controls if offered is None else offered
        if (row := self.chances(key, actions)).any():
            return actions[self.rng.choice(len(row), p=row)]
        return super().among(key, offered)

    def chances(self, key: Any, actions: Sequence[Any]) -> Floats:
        """All are 0 if the log never met the state, or the policy takes none of these there."""
        if (seen := self.chooser.state(key, None)) is None:
            return np.zeros(len(actions))
        row = np.append(self.last.policy[seen], 0)[[*map(self.number, actions)]]
        return np.asarray(row / (row.sum() or 1))

    def _key(self, world: Sampled, seen: Any) -> Any:
        """A log knows a state only by its parts."""
        return world.key(parts[0] if len(parts := flat(seen)) == 1 else parts)
