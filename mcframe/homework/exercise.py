"""What a table should hold: an exercise, and its exact answer."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints, one_hot, owners
from mcframe._util.errors import Refusal
from mcframe.homework.mark import Cause
from mcframe.judge.exact.optimal import Optimum, optimum
from mcframe.judge.exact.policy_values import Values, evaluate_policy
from mcframe.storage.tables.choices import actions_named
from mcframe.worlds.model.model import Model
from mcframe.worlds.names import Names
from mcframe.worlds.policies import soften
from mcframe.worlds.world import World, known_model

BOUND_SWEEPS = 50


class Task(NamedTuple):
    """What the exercise asked for, and how its tables are read. These are the flags of `grade`."""

    kind: str | None = None
    actions: Sequence[str] | None = None
    tolerance: float | None = None
    epsilon: float | None = None
    policy: Floats | None = None
    length: int | None = None
    visit: str | None = None
    algo: str | None = None
    is_given: bool = False

    def order(self, world: World) -> list[int]:
        """The action that each unnamed column, or each number, stands for."""
        own = [*range(world.model.n_actions)]
        named = (
            own
            if self.actions is None
            else actions_named(self.actions, Names.of_actions(world), own)
        )
        order = [action for action in named if action is not None]
        if len(order) < len(named) or sorted(order) != own:
            raise Refusal(
                "--actions must name each of this world's actions once: {actions}.",
                actions=list(world.model.actions),
            )
        return order


class Answer(NamedTuple):
    """Exact values. A mistaken answer has a `cause`, and may have that mistake's `size`."""

    q: Floats
    values: Floats
    uncertain: Bools
    cause: Cause | None = None
    size: float | None = None

    @property
    def code(self) -> str:
        return self.cause.code if self.cause else ""

    @property
    def best(self) -> Bools:
        top = np.fmax.reduce(self.q, axis=1, keepdims=True)
        with np.errstate(invalid="ignore"):
            return np.asarray((self.q == top) | (self.q >= top - 1e-9 * abs(top) - 1e-13))

    def table(self, kind: str) -> Floats:
        """A policy has 1 for every best action."""
        if kind == "policy":
            return self.best.astype(np.float64)
        return self.q if kind == "q" else self.values[:, None]


class Exercise:
    """To find the best ε-greedy policy's values or, if there is a `policy`, that one's."""

    def __init__(self, world: World, task: Task) -> None:
        self.world, self.model = world, known_model(world)
        self.epsilon, self.policy, self.length = task.epsilon or 0.0, task.policy, task.length
        self.right = self.solved(self.model, self.epsilon)

    def solved(self, model: Model, epsilon: float, horizon: int | None = None) -> Answer:
        """The answer in another model, by this one's states."""
        horizon = horizon or self.length
        found: Optimum | Values
        if self.policy is None:
            found = optimum(model, epsilon, horizon)
        else:
            policy = self.policy[_places(model, self.model)]
            found = evaluate_policy(model, soften(model, policy, epsilon), horizon)
        # With keys or coins, a changed world may reach other states.
        is_kept = (places := _places(self.model, model)) >= 0
        return Answer(
            np.where(is_kept[:, None] & self.model.available, found.q[places], np.nan),
            np.where(is_kept, found.values[places], np.nan),
            found.uncertain[places],
        )

    @cached_property
    def greedy(self) -> Bools:
        """A best action for each state, such that they don't loop."""
        return one_hot(optimum(self.model, self.epsilon, self.length).greedy, self.model.n_actions)

    @cached_property
    def is_certain(self) -> bool:
        """Whether each episode from a pair is the same, so that one sample gives its value."""
        is_greedy = not self.epsilon and (self.policy is None or np.isin(self.policy, (0, 1)).all())
        return bool(is_greedy and np.isin(self.model.probability, (0, 1)).all())

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """By pair, the least and the greatest return of any episode, wherever it is cut."""
        return -self._greatest(-self.model.reward), self._greatest(self.model.reward)

    def _greatest(self, rewards: Floats) -> Floats:
        """It starts too high and comes down, so it is a bound after any number of sweeps."""
        model, top = self.model, max(rewards.max(), 0)
        later = np.full(
            model.n_states, top and (top / (1 - model.gamma) if model.gamma < 1 else np.inf)
        )
        for _ in range(BOUND_SWEEPS):
            returns = rewards + model.gamma * np.where(model.ends, 0, later[model.next_state])
            q = np.full(model.available.shape, -np.inf)
            np.maximum.at(q.reshape(-1), self._pairs, returns)
            later = q.max(axis=1).clip(0)
        return q

    def backed_up(self, values: Floats) -> Floats:
        """Each pair's reward, and the discounted value of what follows."""
        model = self.model
        later = np.where(model.ends | (model.probability == 0), 0, values[model.next_state])
        return self._by_pair(model.probability * (model.reward + model.gamma * later))

    @cached_property
    def _pairs(self) -> Ints:
        """Each outcome's."""
        return owners(self.model.offsets)

    def _by_pair(self, by_outcome: Floats) -> Floats:
        totals = np.bincount(self._pairs, by_outcome, self.model.available.size)
        return np.asarray(totals.reshape(self.model.available.shape), np.float64)


def idle_moves(model: Model) -> Bools:
    """The actions that surely lead nowhere, but for `stay`. A program may mask them."""
    pairs = owners(model.offsets)
    leaves = model.ends | (model.next_state != pairs // model.n_actions)
    chances = np.bincount(pairs, model.probability * leaves, model.available.size)
    is_move = np.array(model.actions) != "stay"
    return np.asarray(model.available & is_move & (chances.reshape(-1, model.n_actions) == 0))


def _places(model: Model, other: Model) -> Ints:
    """Each state's number in the other model, or −1."""
    if model.states == other.states:
        return np.arange(model.n_states)
    place_of = {label: place for place, label in enumerate(other.states or ())}
    return np.array([place_of.get(label, -1) for label in model.states or ()])
