"""What a table should hold: an exercise, and its exact answer."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mcframe._util.arrays import Bools, Floats, Ints, one_hot, owners
from mcframe.judge.exact.optimal import Optimum, optimum
from mcframe.judge.exact.policy_values import Values, evaluate_policy
from mcframe.messages import Message
from mcframe.worlds.model.model import Model
from mcframe.worlds.policies import soften
from mcframe.worlds.world import World, known_model


class Answer(NamedTuple):
    """The values in `model`, with `epsilon`. A mistaken one has a `code`, and `advice` to give."""

    q: Floats
    values: Floats
    uncertain: Bools
    model: Model
    epsilon: float
    code: str = ""
    advice: Message | None = None
    size: float | None = None
    every_step: bool = False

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

    def __init__(self, world: World, epsilon: float, policy: Floats | None) -> None:
        self.world, self.model = world, known_model(world)
        self.epsilon, self.policy = epsilon, policy
        self.right = self.solved(self.model, epsilon)
        self._onward: dict[Model, csr_array] = {}

    def solved(self, model: Model, epsilon: float, horizon: int | None = None) -> Answer:
        """The answer in another model, by this one's states."""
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
            model if model.states == self.model.states else self.model,
            epsilon,
        )

    @cached_property
    def greedy(self) -> Bools:
        """A best action for each state, such that they don't loop."""
        return one_hot(optimum(self.model, self.epsilon).greedy, self.model.n_actions)

    @cached_property
    def sure(self) -> Bools:
        """The pairs that always end the episode, with one reward. No noise can hide their value."""
        model = self.model
        firsts = model.reward[model.offsets[self._pairs]]
        varies = (model.probability > 0) & (~model.ends | (model.reward != firsts))
        return np.asarray(model.available & (self._by_pair(varies) == 0))

    def onward(self, answer: Answer) -> csr_array:
        """By pair, the probability of going on from each state, in that answer's world."""
        model = answer.model if answer.code in ("no-slip", "terminal-pays") else self.model
        if model not in self._onward:
            entries = model.probability * ~model.ends, model.next_state.copy(), model.offsets.copy()
            self._onward[model] = csr_array(entries, (model.available.size, model.n_states))
            self._onward[model].eliminate_zeros()
        return self._onward[model]

    def backed_up(self, values: Floats) -> Floats:
        """Each pair's reward, and the discounted value of what follows."""
        ahead = (self.onward(self.right) @ values).reshape(self._rewards.shape)
        return np.asarray(self._rewards + self.model.gamma * ahead)

    @cached_property
    def _rewards(self) -> Floats:
        return self._by_pair(self.model.probability * self.model.reward)

    @cached_property
    def _pairs(self) -> Ints:
        """Each outcome's."""
        return owners(self.model.offsets)

    def _by_pair(self, by_outcome: Floats | Bools) -> Floats:
        totals = np.bincount(self._pairs, by_outcome, self.model.available.size)
        return np.asarray(totals.reshape(self.model.available.shape), np.float64)


def _places(model: Model, other: Model) -> Ints:
    """Each state's number in the other model, or −1."""
    if model.states == other.states:
        return np.arange(model.n_states)
    place_of = {label: place for place, label in enumerate(other.states or ())}
    return np.array([place_of.get(label, -1) for label in model.states or ()])
