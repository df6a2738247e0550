"""Checks a log's actions against the table as it stood when each was taken.

Ties, untried actions and an unknown first value leave the greedy action open. So only actions that
are surely worse than another are counted: an ε-greedy policy takes each with the chance ε/|A(s)|.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe.homework import advice
from mcframe.homework.exercise import Task, idle_moves
from mcframe.homework.mark import Cause
from mcframe.homework.matching import Match, Matcher
from mcframe.homework.replay import stable_order
from mcframe.homework.steps import SURPRISE, surprise
from mcframe.messages import Message
from mcframe.worlds.log.episodes import Episodes
from mcframe.worlds.names import state_name
from mcframe.worlds.world import World, model_of

# MC Basic may improve after the whole batch, or after each state's or each pair's episodes in it.
IMPROVEMENTS = ("batch", "state", "pair")
# Random play would take so many worse actions that even ε = 0.01 would show.
ENOUGH_TO_EXPLORE = 1000
# A right ε is this surprising in about 1 of 1,000 logs.
EPSILON_SURPRISE = 5.5
# Many learners can give one table, and so many steps rule out most of them.
GLANCE = 5000


class Habits(NamedTuple):
    """Of `n` steps, `worse` took a worse action, and random play would take `by_chance`.

    is_stuck   whether some worse action was taken, or repeated, more often than exploring explains
    is_random  whether the last quarter of the steps was still like random play
    first      the first step that took a worse action
    """

    n: int
    worse: int
    by_chance: float
    is_stuck: bool
    is_random: bool
    first: int

    @property
    def epsilon(self) -> float:
        return self.worse / self.by_chance if self.worse else 0.0

    def fit(self, epsilon: float) -> bool:
        if not epsilon:
            return not self.worse
        return surprise(self.worse, epsilon * self.by_chance, self.n) < EPSILON_SURPRISE


class ActionCheck:
    def __init__(self, world: World, task: Task, matcher: Matcher, match: Match) -> None:
        self.world, self.replay, self.match, self.share = (
            world,
            matcher.replay,
            match,
            matcher.share,
        )
        self.episodes, self.available = self.replay.episodes, matcher.available
        self.batch = match.learner.batch or 1
        self.ways = IMPROVEMENTS if self.batch > 1 else IMPROVEMENTS[:1]
        self.must_explore = task.algo == "egreedy"
        is_greedy = task.algo == "es" or match.learner.batch
        self.epsilon = 0.0 if task.epsilon is None and is_greedy else task.epsilon
        self.episode_of = self.replay.episode_of

    @cached_property
    def counts(self) -> Ints:
        return _counts(self.episodes, self.available.shape)

    @cached_property
    def likely_ways(self) -> list[str]:
        """The ways to improve that a glance doesn't rule out."""
        return [way for way in self.ways if not self.habits(self.batch, way, GLANCE).is_stuck]

    def faults(self, batches: list[int]) -> Iterator[Cause]:
        tried = (self.habits(self.batch, way) for way in self.likely_ways)
        fitting = next(filter(self._fit, tried), None)
        if fitting and not fitting.worse:
            return
        if self.match.learner.average == "mean" and self._waits_for_batches(batches):
            yield advice.cause("stale-counts")
        elif not fitting:
            yield self._cause()

    def _fit(self, habits: Habits) -> bool:
        if habits.is_stuck:
            return False
        if self.epsilon is not None:
            return habits.fit(self.epsilon) and not self._shuns_an_action(self.epsilon)
        is_greedy = not habits.worse and habits.by_chance > ENOUGH_TO_EXPLORE
        return not (habits.is_random or (is_greedy and self.must_explore))

    def _shuns_an_action(self, epsilon: float) -> bool:
        """Where all values tie, exploring still shows: it takes every action now and then."""
        turns = self.counts.sum(axis=1)
        least = epsilon * turns / self.available.sum(axis=1).clip(1)
        return any(
            _is_excess(
                turns[s] - self.counts[s, a], turns[s] - least[s], turns[s], self.counts.size
            )
            for s, a in np.argwhere(self.available & (self.counts < least[:, None])).tolist()
        )

    def _waits_for_batches(self, batches: list[int]) -> bool:
        """Whether the policy is greedy, but only as of the last of MC Basic's batches."""
        return any(
            not self.habits(size, way, GLANCE).worse
            and (h := self.habits(size, way)).n > 0
            and not h.worse
            for size in batches
            if len(self.episodes) % size == 0 and size < len(self.episodes)
            for way in IMPROVEMENTS
        )

    def _cause(self) -> Cause:
        habits, contrary = (
            min(
                (self.habits(self.batch, way, sign=sign) for way in self.ways),
                key=lambda h: h.epsilon,
            )
            for sign in (1, -1)
        )
        is_contrary = contrary.epsilon < min(0.7, habits.epsilon) and not contrary.is_stuck
        has_changed = (np.count_nonzero(self.counts, axis=1) > 1).any()
        if is_contrary and has_changed and (habits.is_stuck or habits.epsilon > 0.9):
            return advice.cause("argmin")
        is_rare = not self.epsilon and 0 < habits.epsilon < 0.005
        if not (habits.is_stuck or habits.is_random or is_rare):
            return advice.wrong_epsilon(float(f"{min(habits.epsilon, 1):.2g}"), self.epsilon)
        step = habits.first
        text = Message(
            "The actions don't follow the table. {n:step|steps} took an action that was known to "
            "be worse than another, first {action} in {state}, at step {step:,} of episode "
            "{episode:,}. Check that the policy is improved after each update, and that the next "
            "episode uses it. If the exercise is to evaluate a policy, grade with --against.",
            n=habits.worse,
            action=self.world.model.actions[self.episodes.actions[step]],
            state=state_name(self.world, self.episodes.states[step]),
            step=self.episodes.times[step] + 1,
            episode=self.episode_of[step] + 1,
        )
        return Cause("stale-policy", text)

    def habits(self, batch: int, improves: str, most: int | None = None, sign: int = 1) -> Habits:
        """Under a policy that is improved once in each `batch` of episodes.

        `most` looks at only so many steps after the first batch. With a `sign` of −1, a greater
        value is the worse.
        """
        first = self.episodes.offsets[batch] if most else 0
        steps = first + np.flatnonzero(self.episodes.times[first:][:most])
        steps = steps[stable_order(self.episodes.states[steps])]
        states, taken = self.episodes.states[steps], self.episodes.actions[steps]
        # A state's values are the same throughout an episode, so each such visit is looked up once.
        times = states * (len(self.episodes) + 1) + self.episode_of[steps]
        is_new = np.diff(times, prepend=-1) > 0
        visit = is_new.cumsum() - 1
        values, margins = self._table_then(batch, improves, steps[is_new])
        allowed = self.available[states[is_new]].T
        floor = np.where(allowed, sign * values - margins, -np.inf).max(axis=0, initial=-np.inf)
        is_worse = allowed & (sign * values + margins < floor)
        chances, sizes = (
            (is_worse.sum(axis=0) / allowed.sum(axis=0).clip(1))[visit],
            allowed.sum(axis=0)[visit],
        )
        worse = is_worse[taken, visit]

        # However ε changes, exploring takes an action with a chance of 1/|A(s)| at most.
        rate = min(1, 2 * worse.sum() / (chances.sum() or 1)) if self.epsilon else 1
        could_repeat = worse[:-1] & (states[1:] == states[:-1]) & is_worse[taken[:-1], visit[1:]]
        repeats = (could_repeat & (taken[1:] == taken[:-1])).sum()
        is_stuck = _is_excess(repeats, (rate / sizes[1:][could_repeat]).sum(), could_repeat.sum())
        n_states, k = self.available.shape
        counts = np.bincount((states * k + taken)[worse], minlength=n_states * k).reshape(-1, k)
        turns = [
            np.bincount(states[is_new], row * np.bincount(visit), n_states) for row in is_worse
        ]
        is_stuck = is_stuck or any(
            _is_excess(
                counts[s, a], rate * turns[a][s] / self.available[s].sum(), turns[a][s], counts.size
            )
            for s, a in np.argwhere(counts > 3).tolist()
        )
        is_late = (steps >= 0.75 * len(self.episode_of)) & (chances > 0)
        late, by_chance, n_late = worse[is_late].sum(), chances[is_late].sum(), is_late.sum()
        return Habits(
            n=int((chances > 0).sum()),
            worse=int(worse.sum()),
            by_chance=float(chances.sum()),
            is_stuck=is_stuck,
            is_random=_is_excess(late, 0.8 * by_chance, n_late)
            and late > 0.9 * by_chance
            and not _is_excess(n_late - late, n_late - by_chance, n_late),
            first=int(steps[worse].min(initial=len(self.episode_of))),
        )

    def _table_then(self, batch: int, improves: str, steps: Ints) -> tuple[Floats, Floats]:
        """By action, then step: the value that the policy knew, and how far off that may be."""
        match, k = self.match, self.available.shape[1]
        samples = self.replay.samples(match.learner)
        samples = samples.only(samples.episodes <= self.episode_of[steps.max(initial=0)])
        values, shares = samples.history(match.learner, match.returns.values)
        values += shares * match.first
        margins = shares * match.doubt + self.share * abs(values).max(initial=0)
        span = len(self.episodes) + batch + 1
        known_from = samples.entries * span + self._improvements(batch, improves)[samples.episodes]
        pairs = self.episodes.states[steps] * k + np.arange(k)[:, None]
        latest = np.searchsorted(known_from, pairs * span + self.episode_of[steps], "right") - 1
        is_tried = (latest >= 0) & (samples.entries[latest] == pairs)
        return values[latest], np.where(is_tried, margins[latest], np.inf)

    def _improvements(self, batch: int, improves: str) -> Ints:
        """By episode, the first episode whose policy knows of it."""
        episodes, numbers = self.episodes, np.arange(len(self.episodes))
        if improves == "batch":
            return (numbers // batch + 1) * batch
        groups = episodes.states[episodes.firsts] * self.available.shape[1]
        groups += episodes.actions[episodes.firsts] if improves == "pair" else 0
        groups = np.unique(numbers // batch * self.available.size + groups, return_inverse=True)[1]
        lasts = np.zeros(groups.max() + 1, np.int64)
        np.maximum.at(lasts, groups, numbers)
        return lasts[groups] + 1


def considered(world: World, episodes: Episodes) -> Bools:
    """The actions that the program chose among. It may ignore the world's mask, or add to it."""
    available, taken = world.model.available, np.zeros(world.model.available.shape, np.bool_)
    taken[episodes.states, episodes.actions] = True
    if (taken & ~available)[~world.model.terminal].any():
        return available | ~world.model.terminal[:, None]
    if (model := model_of(world)) and not taken[idle := idle_moves(model)].any():
        return available & ~idle
    return available


def _counts(episodes: Episodes, shape: tuple[int, ...]) -> Ints:
    """By state and action, the steps that aren't an episode's first."""
    pairs = (episodes.states * shape[1] + episodes.actions)[episodes.times > 0]
    return np.bincount(pairs, minlength=shape[0] * shape[1]).reshape(shape)


def _is_excess(count: float, most: float, trials: float, n_tests: int = 1) -> bool:
    return bool(count > most and surprise(count, most, trials) > SURPRISE + np.log(n_tests))


def policy_faults(world: World, episodes: Episodes, policy: Floats) -> Iterator[Cause]:
    """Whether the actions, but for each episode's first, are as frequent as a policy has them."""
    counts = _counts(episodes, policy.shape)
    totals = counts.sum(axis=1)
    tests = [
        (surprise(counts[s, a], totals[s] * policy[s, a], totals[s]), s, a)
        for s, a in np.argwhere(counts).tolist()
    ]
    if tests and max(tests)[0] > SURPRISE + np.log(len(tests)):
        _, state, action = max(tests)
        text = Message(
            "The episodes don't follow the policy to be evaluated. In {state} they take {action} "
            "in {count:,} of {n:step|steps}, and its probability is {chance:.3g}.",
            state=state_name(world, state),
            action=world.model.actions[action],
            count=counts[state, action],
            n=totals[state],
            chance=policy[state, action],
        )
        yield Cause("wrong-policy", text)
