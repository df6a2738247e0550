"""Logs from generated worlds, with the true values from plain linear algebra."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mcframe.plugin import Floats, Ints

FAMILIES = ("garnet", "grid", "rare", "cut", "bandit", "floats", "type", "key", "confounded")
HIDDEN = FAMILIES[-3:]
LONGEST = 400


@dataclass
class Truth:
    """`moves` is by state, action and next state; its last next state is the end.

    The log shows only `seen` of each state. The logging policy acts on all of it if `peeks`.
    If it `is_float`, the log shows a float for each state, so those are binned.
    A step pays its pair's mean reward, normal noise, and with chance 1/100 a `prize`.
    """

    moves: Floats
    rewards: Floats
    starts: Floats
    seen: Ints
    gamma: float = 1.0
    noise: float = 0.5
    prize: float = 0.0
    limit: int = LONGEST
    peeks: bool = False
    is_float: bool = False

    def shown(self, seen: Any) -> Any:
        return seen / 8 if self.is_float else seen

    def q(self, policy: Floats) -> Floats:
        """`policy` is by whole state."""
        rewards, moves = self.rewards + self.prize / 100, self.gamma * self.moves[:, :, :-1]
        onward = np.einsum("sa,sat->st", policy, moves)
        v = np.linalg.solve(np.eye(len(policy)) - onward, (policy * rewards).sum(axis=1))
        return np.asarray(rewards + moves @ v)

    def value(self, policy: Floats) -> float:
        return float(self.starts @ (policy * self.q(policy)).sum(axis=1))

    def best(self) -> Floats:
        policy = np.full(self.rewards.shape, 1 / self.rewards.shape[1])
        for _ in range(10):
            policy = np.eye(self.rewards.shape[1])[self.q(policy).argmax(axis=1)]
        return policy

    def log(self, policy: Floats, episodes: int, rng: np.random.Generator) -> Any:
        n, choices, moves = len(self.starts), policy.cumsum(axis=1), self.moves.cumsum(axis=2)
        alive, states, steps = np.arange(episodes), rng.choice(n, episodes, p=self.starts), []
        for step in range(self.limit):
            actions = (rng.random((len(alive), 1)) > choices[states, :-1]).sum(axis=1)
            after = (rng.random((len(alive), 1)) > moves[states, actions, :-1]).sum(axis=1)
            luck = self.noise * rng.normal(size=len(alive))
            luck += self.prize * (rng.random(len(alive)) < 0.01)
            columns = {
                "episode": alive,
                "step": np.full(len(alive), step),
                "state": self.shown(self.seen[states]),
                "action": actions,
                "reward": self.rewards[states, actions] + luck,
                "terminated": after == n,
                "probability": policy[states, actions],
            }
            steps.append(columns)
            alive, states = alive[after < n], after[after < n]
            if not len(alive):
                break
        return pd.DataFrame({name: np.concatenate([s[name] for s in steps]) for name in steps[0]})


def garnet(rng: np.random.Generator, n: int, ending: float, **more: Any) -> Truth:
    moves = np.zeros((n, 3, n + 1))
    for pair in np.ndindex(n, 3):
        moves[pair][rng.choice(n, 3, replace=False)] = (1 - ending) * rng.dirichlet(np.ones(3))
    moves[:, :, n] = ending
    return Truth(moves, rng.random((n, 3)), np.full(n, 1 / n), np.arange(n), **more)


def grid(rng: np.random.Generator) -> Truth:
    """4×4, with slip, a goal and a pit. The cell that is entered sets the reward, with no noise."""
    moves, slip = np.zeros((16, 4, 17)), rng.uniform(0.05, 0.3)
    for state, action, way in np.ndindex(16, 4, 4):
        row, column = np.add(divmod(state, 4), [(-1, 0), (0, 1), (1, 0), (0, -1)][way]).clip(0, 3)
        moves[state, action, 4 * row + column] += slip / 4 + (1 - slip) * (way == action)
    rewards = np.full((16, 4), -0.1)
    for cell, reward in (15, 5), (rng.choice([5, 6, 9, 10]), -5):
        moves[cell], rewards[cell] = np.eye(17)[16], reward
    return Truth(moves, rewards, np.eye(16)[0], np.arange(16), gamma=0.95, noise=0)


def drift(rng: np.random.Generator) -> Truth:
    """80 places in a row. Each action drifts its own way, and rewards vary smoothly with place."""
    places, moves = np.arange(80), np.full((80, 3, 81), 0.2)
    near = np.exp(-(((places[:, None, None] + rng.uniform(-8, 8, (3, 1)) - places) / 6) ** 2))
    moves[:, :, :-1] = 0.8 * near / near.sum(axis=2, keepdims=True)
    rewards = 1 + np.sin(places[:, None] / 15 + rng.uniform(0, 3, 3))
    return Truth(moves, rewards, np.full(80, 1 / 80), places, is_float=True)


def hiding(rng: np.random.Generator, family: str) -> Truth:
    """A garnet with a hidden bit that shifts the rewards, by anything from a little to a lot.

    The bit is an episode's type, or a key that the first action takes, or is drawn at each step.
    """
    base, n = garnet(rng, 6, 0.3), 6
    onward, moves = base.moves[:, :, :n], np.zeros((2, n, 3, 2, n))
    starts = np.tile(base.starts, 2) / 2
    if family == "confounded":
        moves[:] = onward[None, :, :, None] / 2
    else:
        moves[0, :, :, 0] = moves[1, :, :, 1] = onward
    if family == "key":
        moves[0, :3, 0], starts = moves[1, :3, 0], np.append(base.starts, np.zeros(n))
    whole = np.dstack([moves.reshape(2 * n, 3, 2 * n), np.full((2 * n, 3), 0.3)])
    shift = 10 ** rng.uniform(-1, 0.3) * rng.uniform(0, 2, (n, 3))
    rewards = np.vstack([base.rewards, base.rewards + shift])
    return Truth(whole, rewards, starts, np.tile(base.seen, 2), peeks=family != "key")


def truth_of(family: str, rng: np.random.Generator) -> Truth:
    match family:
        case "garnet":
            return garnet(rng, 50, 0.15)
        case "grid":
            return grid(rng)
        case "rare":
            return garnet(rng, 10, 0.15, gamma=0.95, noise=0, prize=50)
        case "cut":
            return garnet(rng, 10, 0, gamma=0.9, limit=10)
        case "bandit":
            return garnet(rng, 10, 1)
        case "floats":
            return drift(rng)
    return hiding(rng, family)


def policies(truth: Truth, is_near: bool, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """A target that goes by what is seen, and a logging policy by whole state."""
    n, k = truth.seen.max() + 1, truth.rewards.shape[1]
    target = 0.9 * truth.best()[:n] + 0.1 / k
    own = rng.dirichlet(np.full(k, 2), len(truth.seen) if truth.peeks else n)
    own = own if truth.peeks else own[truth.seen]
    if truth.is_float:
        # The target is the same in every bin, and the logging policy changes within one.
        target, lean = np.tile(target.mean(axis=0), (n, 1)), np.linspace(0, 1, n)[:, None] ** 2
        own = lean * own[0] + (1 - lean) * own[1]
    return target, 0.7 * target[truth.seen] + 0.3 * own if is_near else 0.3 / k + 0.7 * own
