"""One episode, with every change that its algorithm made to an action value.

The numbers are read off the kernel before and after each change. So they hold for any algorithm
and any way of averaging, and nothing here knows how samples are weighted.
"""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from mcframe.learn.kernel.control import Control
from mcframe.learn.learner import Learner
from mcframe.learn.tracing import last_path

MOST_STEPS, MOST_UPDATES = 20_000, 40_000


class Update(NamedTuple):
    """`scripts/types.d.ts` describes the fields."""

    kind: str
    step: int
    state: int
    action: int
    given: float
    old: float
    new: float
    past: float
    added: float
    visits: int


class Recorder:
    """It listens to what an interpreted algorithm asks of its `run`."""

    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self._forget()

    @property
    def run(self) -> Control:
        return cast(Control, self.learner.run)

    def play(self) -> None:
        learner, assemble = self.learner, self.learner._assemble

        def reassemble() -> None:
            """A world with no model may outgrow the kernel's tables, which are then made again."""
            assemble()
            self._listen(stack)

        learner.interpret()
        with ExitStack() as stack:
            _shadow(stack, learner, "_assemble", reassemble)
            self._listen(stack)
            learner.advance(learner.clock.steps + 1)

    def told(self, n_states: int, n_steps: int) -> dict[str, Any]:
        """Of an episode of `n_steps`, as much as keeps to the first `n_states`."""
        path = last_path(self.learner)
        new = np.flatnonzero(path.states >= n_states)
        n = min(MOST_STEPS, len(path.rewards), *np.maximum(0, new[:1] - 1))
        updates = [u for u in self.updates if u.step < n and u.state < n_states]
        acted = {t: a for t, a in self.acted.items() if t <= n}
        return {
            "states": path.states[: n + 1],
            "actions": path.actions[:n],
            "rewards": path.rewards[:n],
            "returns": np.append(path.returns, 0)[: n + 1],
            "is_sample": path.is_sample[:n],
            "ended": path.ended,
            "n_steps": len(path.rewards),
            "n_unseen": max(0, n_steps - n),
            "n_sampled": self.learner.episode.n_marked,
            "chosen": {t: self._action(path.states[t], slot) for t, slot in acted.items()},
            "targets": self.asked["target"],
            "chances": self.asked["chance"],
            "updates": [u._asdict() | {"action": self._action(u.state, u.action)} for u in updates],
        }

    def _action(self, state: int, slot: int) -> int:
        """The world's number for one of a state's actions."""
        return int(self.learner.action_index.available[state].nonzero()[0][slot])

    def _forget(self) -> None:
        self.updates: list[Update] = []
        self.acted: dict[int, int] = {}
        self.asked: dict[str, dict[int, float]] = {"target": {}, "chance": {}}

    def _listen(self, stack: ExitStack) -> None:
        run = self.run
        listeners: dict[str, Callable[..., Any]] = {
            "begin": self._begin,
            "act": self._act,
            "average": self._average,
            **{name: partial(self._ask, name) for name in ("target", "chance")},
            **{name: partial(self._set, name) for name in ("update", "assign", "nudge")},
        }
        for name, listener in listeners.items():
            _shadow(stack, run, name, partial(listener, getattr(run, name)))

    def _begin(self, begin: Callable[..., int], *arguments: Any, **keywords: Any) -> int:
        """Of several walks in one episode, the last is shown."""
        self._forget()
        return begin(*arguments, **keywords)

    def _act(self, act: Callable[[int], int], state: int) -> int:
        action, episode = act(state), self.learner.episode
        if state == episode.state:
            self.acted[int(episode.n_steps)] = int(action)
        return action

    def _ask(self, name: str, ask: Callable[[int], float], t: int) -> float:
        answer = ask(t)
        if t < MOST_STEPS:
            self.asked[name][int(t)] = float(answer)
        return answer

    def _average(
        self, average: Callable[..., None], t: int, value: float, weight: float = 1.0
    ) -> None:
        run = self.run
        run._check_step(t)
        change = partial(average, t, value, weight)
        self._note("average", t, run.states[t], run.actions[t], value, change)

    def _set(
        self, kind: str, call: Callable[..., None], state: int, action: int, *rest: Any, **more: Any
    ) -> None:
        given = rest[0] if rest else more.get("value", more.get("error"))
        change = partial(call, state, action, *rest, **more)
        self._note(kind, self.learner.episode.n_steps - 1, state, action, given, change)

    def _note(
        self, kind: str, t: int, state: int, action: int, given: Any, change: Callable[[], None]
    ) -> None:
        if t >= MOST_STEPS or len(self.updates) >= MOST_UPDATES or (kind, given) == ("nudge", 0):
            change()
            return
        pair, estimates = self.run._pair(state, action), self.run._estimates
        old, past = self._estimate(pair)
        change()
        new, weight = self._estimate(pair)
        numbers = float(given), old, new, past, weight - past, int(estimates.visits[pair])
        self.updates.append(Update(kind, int(t), int(state), int(action), *numbers))

    def _estimate(self, pair: int) -> tuple[float, float]:
        """What an improvement would now make of the pair's q, and the weight behind that."""
        estimates = self.run._estimates
        kept = estimates.q[pair]
        estimates.settle(pair)
        mean, estimates.q[pair] = estimates.q[pair], kept
        return float(mean), float(estimates.weights[pair])


def _shadow(stack: ExitStack, owner: object, name: str, method: Callable[..., Any]) -> None:
    setattr(owner, name, method)
    stack.callback(delattr, owner, name)
