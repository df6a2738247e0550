"""Watches the first improvements of a real run, an episode at a time."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe._util.display import Traced
from mcframe.learn.learner import Learner
from mcframe.learn.snapshot import Snapshot
from mcframe.worlds.process import ENDS

# Of a batch, the episodes that are kept: as many as the first three states have actions.
STATES_KEPT = 3
# A whole trace keeps every episode, until it has this many steps or rounds.
WHOLE_STEPS, MOST_ROUNDS = 20_000, 1000


@dataclass(frozen=True, eq=False, kw_only=True)
class Path:
    """One episode, counted from 0. `states` has one more entry than the rest: where it stopped."""

    episode: int
    states: Ints
    actions: Ints
    rewards: Floats
    returns: Floats
    is_sample: Bools
    ended: bool

    def __repr__(self) -> str:
        return f"<Path of episode {self.episode:,}: {len(self.rewards):,} steps>"


@dataclass(frozen=True, eq=False, kw_only=True)
class Round(Traced):
    """The episodes up to one improvement, of which `paths` are the first, and what they changed."""

    paths: tuple[Path, ...]
    before: Snapshot
    after: Snapshot

    def __repr__(self) -> str:
        return f"<Round of episodes {self.before.episodes + 1:,} to {self.after.episodes:,}>"


class Tracer:
    def __init__(self, learner: Learner, n_rounds: int, whole: bool = False) -> None:
        """A whole trace with no `n_rounds` goes on while it has room."""
        self._room = WHOLE_STEPS if whole else 0
        self.learner, self.n_rounds = learner, n_rounds
        self.rounds: list[Round] = []
        self._paths: list[Path] = []
        self._before = learner.snapshot()

    def advance(self, until_steps: int) -> None:
        learner = self.learner
        n_rounds = self.n_rounds or (MOST_ROUNDS if self._room > 0 or self._paths else 0)
        learner.loop.pauses_on_improvement = len(self.rounds) < n_rounds
        if not learner.loop.pauses_on_improvement:
            learner.advance(until_steps)
            return
        improvements = learner.policy.improvements
        if self._room > 0 or len(self._paths) < STATES_KEPT * learner.policy.width:
            learner.advance(learner.clock.steps + 1)
            self._paths.append(last_path(learner))
            self._room -= len(self._paths[-1].rewards)
        else:
            learner.advance(until_steps)
        if learner.policy.improvements > improvements or learner.clock.is_over():
            after = learner.snapshot()
            if learner.settings.algo.exploring_starts:
                self._paths.sort(key=self._place_in_book)
            self.rounds.append(Round(paths=tuple(self._paths), before=self._before, after=after))
            self._paths, self._before = [], after

    def _place_in_book(self, path: Path) -> tuple[int, int, int]:
        """The seed shuffles each state's turns, but within one batch their order means nothing."""
        return path.episode // self.learner.run.n_pairs, path.states[0], path.actions[0]


def last_path(learner: Learner) -> Path:
    episode, gamma = learner.episode, learner.run.gamma
    n = episode.n_steps
    rewards = episode.rewards[:n].copy()
    returns = list(accumulate(rewards[::-1].tolist(), lambda g, reward: gamma * g + reward))
    return Path(
        episode=learner.clock.episodes - 1,
        states=np.append(episode.states[:n], episode.state),
        actions=learner.action_index.actions(episode.states[:n], episode.actions[:n]),
        rewards=rewards,
        returns=np.array(returns[::-1]),
        is_sample=episode.is_sample[:n].copy(),
        ended=episode.fate == ENDS,
    )
