"""A Monte Carlo script in the many ways that students write one, with a bug that can be put in.

It is plain Python, and shares nothing with mcframe.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from benchmarks.games import Game, Grid

Episode = list[tuple[Any, int, float]]


@dataclass(frozen=True)
class Style:
    """The choices that an exercise leaves open.

    algo         `basic`, `es`, `egreedy`, or `decay` for an ε that falls from 1 to `epsilon`
    step_size    None for means
    improves     MC Basic's policy improves after each `batch`, or after each `state` in it
    has_policy   whether it keeps a table of greedy actions, or looks at q at each step
    is_random    whether ties, the first policy and exploring starts are drawn at random
    """

    algo: str = "es"
    visit: str = "first"
    episodes: int = 500
    length: int = 20
    epsilon: float = 0.0
    step_size: float | None = None
    first_value: float = 0.0
    rollouts: int = 1
    improves: str = "batch"
    has_policy: bool = True
    is_random: bool = True


class Script:
    """`bug` is a code of `grade`, or another name. `form` picks one of the ways to make it."""

    def __init__(
        self, game: Game, style: Style, bug: str = "", form: int = 0, seed: int = 0
    ) -> None:
        self.game, self.style, self.bug, self.form = game, style, bug, form
        self.random, self.actions = Random(seed), range(game.n_actions)
        self.gamma, self.epsilon, self.g = game.gamma, style.epsilon, 0.0
        if bug == "gamma":
            self.gamma = [g for g in (0.5, 0.8, 0.9, 0.95, 0.97, 0.99, 1) if g != game.gamma][
                form % 6
            ]
        if bug == "wrong-epsilon":
            # The last takes its random action from the other actions only.
            self.epsilon *= (0, 0.5, 2, game.n_actions / (game.n_actions - 1))[form % 4]
        if bug == "wrong-step" and isinstance(game, Grid):
            pays = {
                tile: reward / 2 if reward < 0 else reward for tile, reward in game.pays.items()
            }
            slips = [{"slip": 0}, {"slip": game.slip / 2}] if game.slip else [{"slip": 0.05}]
            changes: list[Any] = [{"bump": game.bump + 1}, {"pays": pays}, *slips]
            self.game = replace(game, **changes[form % len(changes)])
        self.q: dict[Any, list[float]] = defaultdict(lambda: [style.first_value] * game.n_actions)
        self.policy: dict[Any, int] = defaultdict(lambda: self.pick([*self.actions]))
        self.counts: dict[Any, int] = defaultdict(int)
        self.sums: dict[Any, float] = defaultdict(float)
        # Whether the policy ever took an action that an improved one would not have.
        self.has_strayed, self.best = False, dict[Any, list[int]]()
        self.episodes: list[Episode] = []
        self.ended: list[bool] = []
        self.pairs = [(state, action) for state in game.states for action in self.actions]
        self.mc_basic() if style.algo == "basic" else self.mc_control()

    def mc_basic(self) -> None:
        style = self.style
        for _ in range(max(2, style.episodes // (len(self.pairs) * style.rollouts))):
            if self.bug != "stale-counts":
                self.counts.clear()
                self.sums.clear()
            for state in self.game.states:
                for action in self.actions:
                    for _ in range(style.rollouts):
                        self.update(self.play(state, action))
                if style.improves == "state":
                    self.improve(state)
            for state in self.game.states:
                self.improve(state)

    def mc_control(self) -> None:
        style = self.style
        for n in range(style.episodes):
            if style.algo == "decay":
                self.epsilon = max(style.epsilon, 1 - 2 * n / style.episodes)
            if style.algo == "es":
                start = (
                    self.random.choice(self.pairs)
                    if style.is_random
                    else self.pairs[n % len(self.pairs)]
                )
                episode = self.play(*start)
            else:
                episode = self.play(state := self.game.start(self.random), self.act(state))
            for state in self.update(episode):
                self.improve(state)

    def play(self, state: Any, action: int) -> Episode:
        episode = []
        while True:
            after, reward, has_ended = self.game.step(state, action, self.random)
            episode.append((state, action, reward))
            if has_ended or len(episode) == self.style.length:
                self.episodes.append(episode)
                self.ended.append(has_ended)
                return episode
            state, action = after, self.act(after)

    def act(self, state: Any) -> int:
        if self.epsilon and self.random.random() < self.epsilon:
            return self.random.choice(self.actions)
        if self.style.has_policy or self.style.algo == "basic" or self.bug == "stale-policy":
            self.has_strayed |= self.policy[state] not in self.best.get(state, self.actions)
            return self.policy[state]
        return self.greedy(state)

    def improve(self, state: Any) -> None:
        values = self.q[state]
        self.best[state] = [action for action in self.actions if values[action] == max(values)]
        # It is never improved, or only in the first tenth of the episodes.
        if (
            self.bug != "stale-policy"
            or len(self.episodes) < self.form % 2 * self.style.episodes / 10
        ):
            self.policy[state] = self.greedy(state)

    def greedy(self, state: Any) -> int:
        values = self.q[state]
        best = min(values) if self.bug == "argmin" else max(values)
        return self.pick([action for action in self.actions if values[action] == best])

    def pick(self, actions: list[int]) -> int:
        return self.random.choice(actions) if self.style.is_random else actions[0]

    def update(self, episode: Episode) -> dict[Any, None]:
        """Gives the states whose values it has changed."""
        pairs, returns = [step[:2] for step in episode], self.returns([step[2] for step in episode])
        times = range(len(pairs) - 1, -1, -1)
        if self.bug == "last-visit":
            seen: dict[Any, int] = {}
            chosen = [t for t in times if seen.setdefault(pairs[t], t) == t]
        elif self.style.visit == "first":
            chosen = [*{pairs[t]: t for t in times}.values()]
        else:
            chosen = [0] if self.style.visit == "initial" else [*times]
        for t in chosen:
            (state, action), g = pairs[t], returns[t]
            counted = state if self.bug == "counts-by-state" else pairs[t]
            self.counts[counted] += 1
            self.sums[pairs[t]] += g
            if self.bug == "sums":
                self.q[state][action] = self.sums[pairs[t]]
            elif self.style.step_size:
                self.q[state][action] += self.style.step_size * (g - self.q[state][action])
            else:
                n = self.counts[counted] + (self.bug == "count-from-one")
                self.q[state][action] = self.sums[pairs[t]] / n
        return dict.fromkeys(pairs[t][0] for t in chosen)

    def returns(self, rewards: list[float]) -> list[float]:
        if self.bug == "shifted-reward":
            first, last = rewards[0], rewards[-1]
            before = [[missing, *rewards[:-1]] for missing in (0, first, last)]
            rewards = (before + [[*rewards[1:], missing] for missing in (0, first, last)])[
                self.form % 6
            ]
        g, returns = self.g if self.bug == "return-not-reset" else 0.0, []
        for reward in rewards if self.bug == "forward-returns" else reversed(rewards):
            g = self.gamma * (g + reward) if self.bug == "late-reward" else self.gamma * g + reward
            returns.append(g)
        self.g = g
        if self.bug == "one-return":
            return [g] * len(rewards)
        if self.bug == "forward-returns":
            # Each step gets the sum so far, or the whole episode's.
            return [g] * len(rewards) if self.form % 2 else returns
        return returns[::-1]
