"""Checks that a log's steps are ones that the world makes, as often as it makes them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mcframe.homework.mark import Cause
from mcframe.messages import Message
from mcframe.worlds.log.episodes import UNKNOWN, Episodes
from mcframe.worlds.names import lookalikes, state_name
from mcframe.worlds.world import World, known_model

# A right program fails one test of frequencies in fewer than 1 of 2,000 logs.
SURPRISE = 7.6
END = -2

Outcome = tuple[int, float]
"""The next state, or END, and the reward."""


class Step(NamedTuple):
    """All the `n` steps that are alike, of which `first` is the earliest.

    An episode's last step may have ended it or been cut there, whatever the log says of it.
    """

    first: int
    n: int
    pair: int
    next_state: int
    reward: float
    is_last: bool
    is_at_limit: bool
    must_end: bool


def surprise(count: float, expected: float, trials: float) -> float:
    """A count that far from the expected has a chance below exp(−surprise), by Hoeffding."""
    parts = (count, expected), (trials - count, trials - expected)
    return float(sum(n * np.log(n / max(mean, 1e-12)) for n, mean in parts if n > 0))


class StepCheck:
    def __init__(self, world: World) -> None:
        self.world, self.model = world, known_model(world)
        # A log can't tell apart states that look alike, so each may do what any of them does.
        self.seen_as = lookalikes(world)
        self.twins: dict[int, list[int]] = {}
        for state in np.flatnonzero(self.seen_as != np.arange(len(self.seen_as))).tolist():
            self.twins.setdefault(self.seen_as[state], []).append(state)
        self._outcomes: dict[int, list[tuple[Outcome, int, float]]] = {}

    def n_impossible(self, episodes: Episodes) -> int:
        return sum(
            step.n
            for step in _distinct(episodes, self.model.n_actions)
            if self._outcome(step) is None
        )

    def fitting_order(self, episodes: Episodes) -> list[int] | None:
        """The action that each of the log's must stand for, if that makes every step possible."""
        k = self.model.n_actions
        fitting = [{*range(k)} for _ in range(k)]
        for step in _distinct(episodes, k):
            state, taken = divmod(step.pair, k)
            fitting[taken] = {
                a for a in fitting[taken] if self._outcome(step._replace(pair=state * k + a))
            }
        order = [a for left in fitting if len(left) == 1 for a in left]
        return order if len({*order}) == k else None

    def faults(self, episodes: Episodes) -> Iterator[Cause]:
        counts: dict[int, Counter[Outcome]] = defaultdict(Counter)
        for step in _distinct(episodes, self.model.n_actions):
            if (outcome := self._outcome(step)) is None:
                yield Cause("wrong-step", self._impossible(step, episodes))
                return
            # Where an episode was cut, the log may not show what its last step did.
            if not step.is_at_limit and (outcome[0] == END or not step.is_last):
                counts[step.pair][outcome] += step.n
        if advice := self._frequency(counts):
            yield Cause("wrong-step", advice)

    def _outcome(self, step: Step) -> Outcome | None:
        """The world's outcome that this step had, if there is one."""
        for outcome, arrival, _ in self._of_pair(step.pair):
            if outcome[0] == END:
                # Programs differ in what they call the state after the end.
                is_free = step.next_state == UNKNOWN or not self.model.terminal[arrival]
                fits = (step.is_last and is_free) or (
                    step.next_state == arrival and self.model.terminal[arrival]
                )
            else:
                fits = not step.must_end and step.next_state in (arrival, UNKNOWN)
            if fits and abs(step.reward - outcome[1]) <= 1e-6 * (1 + abs(outcome[1])):
                return outcome
        return None

    def _of_pair(self, pair: int) -> list[tuple[Outcome, int, float]]:
        """Each outcome, the state that it arrives in and its probability. Endings come first."""
        if pair < 0:
            return []
        if pair not in self._outcomes:
            model, (state, action) = self.model, divmod(pair, self.model.n_actions)
            # A program may start in a terminal state, or rest there, so long as that pays nothing.
            found = [((END, 0.0), state, 1.0)] if model.terminal[state] else []
            for twin in (state, *self.twins.get(state, ())):
                # `make_env` takes a state's first action in place of one that it lacks.
                allowed = model.available[twin]
                own = twin * model.n_actions + (action if allowed[action] else allowed.argmax())
                for n in range(*model.offsets[own : own + 2]):
                    arrival = int(self.seen_as[model.next_state[n]])
                    outcome = END if model.ends[n] else arrival, float(model.reward[n])
                    found += (
                        [(outcome, arrival, chance)] if (chance := model.probability[n]) else []
                    )
            self._outcomes[pair] = sorted(found)
        return self._outcomes[pair]

    def _frequency(self, counts: dict[int, Counter[Outcome]]) -> Message | None:
        """Tests each outcome of each pair, and then all pairs' likeliest outcomes together."""
        tests, likeliest = [], np.zeros(3)
        for pair, seen in counts.items():
            chances: dict[Outcome, float] = defaultdict(float)
            for outcome, _, chance in self._of_pair(pair):
                chances[outcome] += chance
            if len(chances) > 1 and pair // self.model.n_actions not in self.twins:
                n, top = seen.total(), max(chances, key=chances.__getitem__)
                likeliest += seen[top], n * chances[top], n
                tests += [(surprise(seen[o], n * p, n), pair, o, p) for o, p in chances.items()]
        if not tests:
            return None
        worst, pair, outcome, chance = max(tests)
        if max(worst - np.log(len(tests)), surprise(*likeliest)) < SURPRISE:
            return None
        return Message(
            "Outcomes aren't as frequent as this world makes them. In {state}, the action {action} "
            "gave {outcome} in {count:,} of {n:step|steps}, and its probability is {chance:.3g}. "
            "Check the chances in your step function, such as those of a slip.",
            **self._named(pair),
            outcome=self._worded(*outcome),
            count=counts[pair][outcome],
            n=counts[pair].total(),
            chance=chance,
        )

    def _impossible(self, step: Step, episodes: Episodes) -> Message:
        episode = int(np.searchsorted(episodes.offsets, step.first, "right"))
        place = {
            "episode": episode,
            "step": episodes.times[step.first] + 1,
            **self._named(step.pair),
        }
        possible = dict.fromkeys(outcome for outcome, *_ in self._of_pair(step.pair))
        if self.model.terminal[step.pair // self.model.n_actions]:
            return Message(
                "Step {step:,} of episode {episode:,} takes the action {action} in {state}, where "
                "episodes end. Check that your loop stops there.",
                **place,
            )
        is_end = step.is_last and episodes.ended[episode - 1] and step.next_state == UNKNOWN
        return Message(
            "Step {step:,} of episode {episode:,} can't happen in this world. In {state}, the "
            "action {action} gave {found}, and the world gives {possible:or}. Check your step "
            "function and its map.",
            **place,
            found=self._worded(END if is_end or step.must_end else step.next_state, step.reward),
            possible=[self._worded(*outcome) for outcome in [*possible][:6]],
        )

    def _named(self, pair: int) -> dict[str, str]:
        state, action = divmod(pair, self.model.n_actions)
        return {"state": state_name(self.world, state), "action": self.model.actions[action]}

    def _worded(self, state: int, reward: float) -> Message:
        if state == END:
            return Message("the end with reward {reward:g}", reward=reward)
        if state == UNKNOWN:
            return Message("reward {reward:g}", reward=reward)
        name = state_name(self.world, state)
        return Message("{state} with reward {reward:g}", state=name, reward=reward)


def _distinct(episodes: Episodes, n_actions: int) -> Iterator[Step]:
    """In the order in which they first appear."""
    import pandas as pd

    is_last, must_end = np.zeros((2, len(episodes.states)), np.bool_)
    is_last[episodes.lasts] = True
    # People call a cut an end too. But only the longest episodes are cut, and the budget's last.
    longest = episodes.lengths.max()
    must_end[episodes.lasts[:-1]] = (episodes.ended & (episodes.lengths < longest))[:-1]
    pairs, following = episodes.states * n_actions + episodes.actions, episodes.next_states()
    is_at_limit = (episodes.times == longest - 1) & (longest > 1)
    columns = pairs, following, episodes.rewards, is_last, is_at_limit, must_end
    rewards = pd.factorize(episodes.rewards)[0]
    kinds = pd.factorize(pairs * (following.max() + 2) + following + 1)[0]
    kinds = (kinds * (rewards.max() + 1) + rewards) * 8 + is_last + 2 * is_at_limit + 4 * must_end
    kinds = pd.factorize(kinds)[0]
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(kinds), prepend=-1))
    parts = firsts, np.bincount(kinds), *(column[firsts] for column in columns)
    return map(Step._make, zip(*(part.tolist() for part in parts), strict=True))
