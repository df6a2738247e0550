"""Where a policy goes: sample episodes, its likeliest path, and how often it meets each state."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats
from mcframe._util.errors import Refusal
from mcframe.messages import words
from mcframe.worlds.model.model import Model
from mcframe.worlds.process import CUTS, ENDS, Gives
from mcframe.worlds.sampled.catalog import Catalog
from mcframe.worlds.sampled.walkers import OWN_START, walker_of
from mcframe.worlds.world import World, gives, known_model, model_of, sampled_of

# An episode is cut after so many steps: at least, at most, and where nothing can end it.
SHORTEST_CUT, LONGEST_CUT, ENDLESS_CUT = 500, 20_000, 30
# The steps that `occupancy` follows, and the outcomes that it may add up over all of them.
EARLY, EFFORT = 100, 30_000_000
START_TRIES = 100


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


class Agent:
    """One episode, a step at a time. It starts in `state` if it can, or where the world does.

    In a world with no model, the episode is cut where it leaves the states that were met.
    """

    def __init__(self, world: World, rng: np.random.Generator, state: int = -1) -> None:
        self.world, self.rng, self.ended, self.is_cut = world, rng, False, False
        if sampled := sampled_of(world):
            self.walker = walker_of(sampled.source, Catalog.of(sampled))
            state = state if state >= 0 and gives(world, Gives.STEPS) else OWN_START
            for _ in range(START_TRIES):
                self.state = self.walker.start(state, int(rng.integers(2**63)))
                if self.state < sampled.n_states:
                    return
            raise Refusal("Episodes keep starting in states that weren't met before.")
        self.state = state if state >= 0 else known_model(world).draw_start(rng)

    def step(self, action: int) -> float:
        """Returns the reward."""
        if model := model_of(self.world):
            self.state, reward, self.ended = model.draw(self.state, action, self.rng)
            return reward
        state, reward, fate = self.walker.step(self.walker.catalog.offers[self.state].index(action))
        is_known = state < self.world.model.n_states
        self.state = state if is_known else self.state
        self.ended, self.is_cut = fate == ENDS, fate == CUTS or not is_known
        return reward


def sample(
    world: World,
    policy: Floats,
    n: int,
    seed: int = 0,
    start: tuple[int, int] = (-1, -1),
    length: int | None = None,
) -> list[Episode]:
    """More episodes leave the first as they were. `start` may fix the first state and action."""
    length, found = length or cut_length(world), []
    for number in range(n):
        agent = Agent(world, rng := np.random.default_rng([seed, number]), start[0])
        states, actions, rewards = [agent.state], list[int](), []
        while len(actions) < length and not (agent.ended or agent.is_cut):
            if not (chances := policy[agent.state]).any():
                break
            is_fixed = start[1] >= 0 and not actions
            actions.append(
                start[1] if is_fixed else int(rng.choice(len(chances), p=chances / chances.sum()))
            )
            rewards.append(agent.step(actions[-1]))
            states.append(agent.state)
        total = float(world.model.gamma ** np.arange(len(rewards)) @ rewards)
        found.append(Episode(states, actions, rewards, total, bool(agent.ended)))
    return found


def cut_length(world: World) -> int:
    """Long enough to cross the world."""
    if not (model := model_of(world)):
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
