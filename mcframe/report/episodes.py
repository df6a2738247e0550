"""Where a policy goes: sample episodes, its likeliest path, and how often it meets each state."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.messages import words
from mcframe.worlds.model.model import Model
from mcframe.worlds.process import Environment
from mcframe.worlds.world import World

# An episode is cut after so many steps: at least, at most, and where nothing can end it.
SHORTEST_CUT, LONGEST_CUT, ENDLESS_CUT = 500, 20_000, 30
# The steps that `occupancy` follows, and the outcomes that it may add up over all of them.
EARLY, EFFORT = 100, 30_000_000

Step = tuple[int, int, float, bool, bool]
"""An action, the next state, the reward, whether that ended the episode, and whether it cut it."""


@dataclass(frozen=True)
class Episode:
    """`states` has one more entry than the rest: where it stopped. `total` is its return."""

    states: list[int]
    actions: list[int]
    rewards: list[float]
    total: float
    ended: bool

    def __str__(self) -> str:
        facts = {"n": len(self.actions), "total": self.total}
        if self.ended:
            return words("{n:step|steps}, return {total:z.4g}", **facts)
        return words("cut after {n:step|steps}, return so far {total:z.4g}", **facts)

    def to_dict(self) -> dict[str, Any]:
        return {("return" if name == "total" else name): v for name, v in vars(self).items()}


def sample(
    world: World,
    policy: Floats,
    n: int,
    seed: int = 0,
    start: tuple[int, int] = (-1, -1),
    length: int | None = None,
) -> list[Episode]:
    """More episodes leave the first as they were. `start` may fix the first state and action."""
    model, length, found = world.model, length or cut_length(world), []
    for number in range(n):
        rng = np.random.default_rng([seed, number])
        if isinstance(model, Model):
            state = start[0] if start[0] >= 0 else _draw(model.start, rng)
            steps = _modelled(model, policy, state, start[1], rng)
        else:
            state, steps = _played(model, policy, rng)
        states, actions, rewards, ended = [state], [], [], False
        for action, state, reward, ended, is_cut in steps:
            states.append(state)
            actions.append(action)
            rewards.append(reward)
            if ended or is_cut or len(actions) >= length:
                break
        total = float(model.gamma ** np.arange(len(rewards)) @ rewards)
        found.append(Episode(states, actions, rewards, total, ended))
    return found


def cut_length(world: World) -> int:
    """Long enough to cross the world."""
    model = world.model
    if not isinstance(model, Model):
        return 2 * SHORTEST_CUT
    cells = world.grid.tile_at.size if world.grid else sum(map(len, model.map or ()))
    if not model.ends.any():
        return min(max(ENDLESS_CUT, cells), LONGEST_CUT)
    rounds = min(len(world.grid.holdings), 8) if world.grid else 1
    return min(max(SHORTEST_CUT, rounds * cells or model.n_states), LONGEST_CUT)


def likeliest_path(model: Model, policy: Floats) -> list[int]:
    """From the likeliest start, always on to the likeliest state that it hasn't met yet."""
    path = {(state := int(model.start.argmax())): None}
    while policy[state].any() and len(path) < LONGEST_CUT:
        span = outcomes(model, state, int(policy[state].argmax()))
        onward = [
            outcome
            for outcome in range(span.start, span.stop)
            if model.probability[outcome] > 0 and model.next_state[outcome] not in path
        ]
        if not onward:
            break
        outcome = max(onward, key=model.probability.__getitem__)
        path[state := int(model.next_state[outcome])] = None
        if model.ends[outcome]:
            break
    return list(path)


def occupancy(model: Model, policy: Floats) -> Floats:
    """The mean number of visits to each state, early in an episode."""
    pairs = np.repeat(np.arange(policy.size, dtype=np.int32), np.diff(model.offsets))
    taken = np.flatnonzero((policy.ravel() > 0)[pairs])
    origins, targets = pairs[taken] // model.n_actions, model.next_state[taken]
    chances = policy.ravel()[pairs[taken]] * model.probability[taken]
    chances *= ~model.ends[taken] | model.terminal[targets]
    now, total = model.start, model.start.copy()
    for _ in range(min(EARLY, 1 + EFFORT // max(1, len(taken)))):
        now = np.bincount(targets, now[origins] * chances, model.n_states).astype(np.float64)
        total += now
    return total


def outcomes(model: Model, state: int, action: int) -> slice:
    pair = state * model.n_actions + action
    return slice(int(model.offsets[pair]), int(model.offsets[pair + 1]))


def _modelled(
    model: Model, policy: Floats, state: int, first: int, rng: np.random.Generator
) -> Iterator[Step]:
    while policy[state].any():
        action, first = first if first >= 0 else _draw(policy[state], rng), -1
        span = outcomes(model, state, action)
        outcome = span.start + _draw(model.probability[span], rng)
        state = int(model.next_state[outcome])
        yield action, state, float(model.reward[outcome]), bool(model.ends[outcome]), False


def _played(
    model: Environment, policy: Floats, rng: np.random.Generator
) -> tuple[int, Iterator[Step]]:
    player = model.player()

    def steps(state: int) -> Iterator[Step]:
        while True:
            action = _draw(policy[state], rng)
            state, reward, ended, is_cut = player.step(action)
            yield action, int(state), float(reward), bool(ended), bool(is_cut)

    first = int(player.reset(int(rng.integers(2**31))))
    return first, steps(first)


def _draw(chances: Floats, rng: np.random.Generator) -> int:
    totals = chances.cumsum()
    return int(totals.searchsorted(rng.random() * totals[-1], "right"))
