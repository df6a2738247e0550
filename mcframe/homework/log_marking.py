"""Marks a table against the episodes that it was made of, and those against the world."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from mcframe._util.errors import Refusal
from mcframe.homework import advice, explaining
from mcframe.homework.actions import ActionCheck, policy_faults
from mcframe.homework.exercise import Task
from mcframe.homework.mark import Cause, Mark
from mcframe.homework.matching import VISITS, Match, Matcher, learners
from mcframe.homework.numbering import Numbered
from mcframe.homework.replay import Learner, Replay, batch_sizes
from mcframe.homework.returns import mistaken_returns, right_returns
from mcframe.homework.steps import StepCheck
from mcframe.messages import Message
from mcframe.storage.tables.reader import Reader
from mcframe.worlds.names import lookalikes, state_name
from mcframe.worlds.policies import soften
from mcframe.worlds.world import model_of

AVERAGES = {"basic": "batches", "es": "mean", "egreedy": "mean", "constant": "constant"}
# Rounding by more than this share of the values' range would let wrong tables through.
COARSE = 0.1


class LogMarker:
    def __init__(self, log: Numbered, task: Task) -> None:
        (self.world, self.episodes, self.layout), self.task = log, task
        self.model, episodes = self.world.model, log.episodes
        pairs = episodes.states * self.model.n_actions + episodes.actions
        self.replay = Replay(episodes, pairs, self.model.available.size)
        self.returns = right_returns(episodes, self.model.gamma)
        self.batches = batch_sizes(pairs[episodes.firsts])
        # Where an array's axes could be read in two ways, any right table tells which is meant.
        q = self.replay.table(Learner("first", "mean"), self.returns.values)[0].reshape(
            self.model.available.shape
        )
        self.reader = Reader(self.world, task.kind, task.order(self.world), (q, q.max(axis=1)))

    @np.errstate(all="ignore")
    def mark(self, source: Any, file: str | None, log: str) -> Mark:
        table = self.reader.read(source, lambda table: table)
        if table.kind == "policy":
            raise Refusal(
                "It reads as a policy, and episodes are checked against values. Hand in the action "
                "values, or if these are values, say so with --kind."
            )
        given = table.by_state(self.layout if self.layout in table.rows else ())
        is_own = (lookalikes(self.world) == np.arange(len(given))) & ~self.model.terminal
        counted = is_own[:, None] & (self.model.available if table.kind == "q" else True)
        matchers = self._matchers(table.kind, given.ravel(), counted.ravel())

        notes: list[Message] = []
        causes, is_proven = [*self._log_faults()], True
        if found := self._right_learner(matchers):
            matcher, match, faults = found
            causes += faults
            notes.append(
                Message(
                    "The table is what these episodes give by {learner}.",
                    learner=explaining.described(match.learner),
                )
            )
            notes += (doubts := [*self._doubts(matcher, match)])
            is_proven = not doubts
            if (
                matcher.replay is not self.replay
                and self.task.policy is None
                and not self.task.is_given
            ):
                notes.append(
                    Message("To have the actions checked too, name their policy with --against.")
                )
        else:
            matcher, match, faults = self._mistake(matchers)
            causes += faults
            notes += self._worked_out(matcher, match, table.kind)
        if not model_of(self.world) and not self.task.is_given:
            notes.append(
                Message("This world has no model, so the steps weren't checked against it.")
            )
        errors = abs(matcher.given - match.table)[
            matcher.counted & ~match.unvisited & np.isfinite(matcher.given)
        ]
        return Mark(
            file=file,
            log=log,
            kind=table.kind,
            outcome="wrong" if causes else "right" if is_proven else "undecided",
            learner=explaining.fields(match) if found else None,
            tolerance=float(matcher.allowed(match.table).max()),
            error=float(errors.max()) if errors.size else None,
            rms_error=float(np.hypot.reduce(errors) / errors.size**0.5) if errors.size else None,
            gap=None,
            start_gap=None,
            diagnosis=tuple(causes),
            table=given,
            exact=np.where(counted, match.table.reshape(given.shape), np.nan),
            wrong=match.wrong.reshape(given.shape),
            unvisited=match.unvisited.reshape(given.shape),
            unreachable=np.zeros(len(given), np.bool_),
            uncertain=False,
            _world=self.world,
            _notes=(*table.notes, *notes),
        )

    def _matchers(self, kind: str, given: Any, counted: Any) -> list[Matcher]:
        """State values may be the states' own means, or be read off action values."""
        if kind == "q":
            return [Matcher(self.replay, given, counted)]
        by_state = Replay(self.episodes, self.episodes.states, self.model.n_states)
        epsilons = dict.fromkeys([0.0, None, self.task.epsilon])
        return [Matcher(by_state, given, counted)] + [
            Matcher(self.replay, given, counted, self.model.available, epsilon)
            for epsilon in epsilons
        ]

    def _log_faults(self) -> Iterator[Cause]:
        if self.task.is_given:
            return
        yield from map(advice.cause, self.layout)
        if model_of(self.world):
            yield from StepCheck(self.world).faults(self.episodes)
        length, lengths = self.task.length, self.episodes.lengths
        never_ends = (model := model_of(self.world)) and not model.ends.any()
        was_cut = never_ends or not self.episodes.ended[lengths.argmax()]
        if length and (lengths.max() > length or (lengths.max() < length and was_cut)):
            yield advice.wrong_length(int(lengths.max()), length)
        if self.task.policy is not None:
            policy = soften(self.model, self.task.policy, self.task.epsilon or 0)
            yield from policy_faults(self.world, self.episodes, policy)

    def _right_learner(self, matchers: list[Matcher]) -> tuple[Matcher, Match, list[Cause]] | None:
        """Several may make this table. It is right if one of them also takes these actions."""
        usual = sorted(
            learners(VISITS, self.batches, len(self.episodes)), key=self._is_asked, reverse=True
        )
        unusual = [one for one in usual if one.step_size == 0.1]
        found = None
        for is_fitted in (False, True):
            for matcher in matchers:
                tried = (
                    [matcher.fitted(one, self.returns) for one in unusual] if is_fitted else usual
                )
                for match in matcher.matches(tried, self.returns):
                    if found and not self._is_asked(match.learner):
                        break
                    if not (faults := self._faults(matcher, match)):
                        return matcher, match, []
                    found = found or (matcher, match, faults)
            if found:
                break
        return found

    def _is_asked(self, learner: Learner) -> bool:
        average = AVERAGES[self.task.algo] if self.task.algo else learner.average
        return (self.task.visit or learner.visit, average) == (learner.visit, learner.average)

    def _faults(self, matcher: Matcher, match: Match) -> list[Cause]:
        task, learner = self.task, match.learner
        if not self._is_asked(learner):
            if task.algo == "basic" and learner.average == "mean" and len(self.batches) > 1:
                return [advice.cause("stale-counts")]
            asked = [
                f"--{name} {value}" for name in ("visit", "algo") if (value := getattr(task, name))
            ]
            text = Message(
                "The exercise asks for {flags}, and this is another learner.", flags=" ".join(asked)
            )
            return [Cause("other-learner", text)]
        if task.is_given or task.policy is not None or matcher.replay is not self.replay:
            return []
        check = ActionCheck(self.world, self.replay, match, matcher.share)
        return [*check.faults(task, self.batches)]

    def _doubts(self, matcher: Matcher, match: Match) -> Iterator[Message]:
        visited = matcher.counted & ~match.unvisited
        errors = abs(matcher.given - match.table)[visited]
        size = np.ptp(match.table[visited]) if visited.any() else 0
        if errors.max(initial=0) > max(COARSE * size, matcher.share * abs(match.table).max()):
            yield Message("It has too few digits to tell right from wrong. Save it with more.")
        if n := int(match.wrong.sum()):
            yield Message(
                "The episodes never update {n:entry|entries} whose values differ from the others' "
                "first value. Start every entry at one number, and record every episode.",
                n=n,
            )

    def _mistake(self, matchers: list[Matcher]) -> tuple[Matcher, Match, list[Cause]]:
        """The nearest right learner, and the mistakes that give the table."""
        n, right = len(self.episodes), self.returns
        batches = [size for size in self.batches if n % size == 0] or self.batches
        usual = learners(VISITS, batches, n)
        trials = chain(
            [(learners(("last",), batches, n), right._replace(code="last-visit"))],
            [
                (
                    [
                        Learner(visit, "sums", batch=size)
                        for visit in VISITS
                        for size in (None, *batches)
                    ],
                    right._replace(code="sums"),
                )
            ],
            ((usual, returns) for returns in mistaken_returns(self.episodes, right)),
        )
        found: dict[str, tuple[Matcher, Match]] = {}
        for tried, returns in trials:
            # Another γ is a last resort: there are many, and each takes time.
            if found and returns.code == "gamma":
                break
            matches = ((one, match) for one in matchers for match in one.matches(tried, returns))
            for matcher, match in islice(matches, 1):
                found.setdefault(returns.code, (matcher, match))
        if not found:
            text = Message(
                "No right learner makes this table of these episodes, and no known mistake does. "
                "Check that both are from one run, and then follow the entry below by hand."
            )
            plain = [one for one in usual if one.step_size is None and self._is_asked(one)] or usual
            matches = (
                (one, one.compared(learner, right)) for one in matchers for learner in plain[:9]
            )
            return *min(matches, key=lambda pair: _distance(*pair)), [Cause("wrong-table", text)]
        causes = [
            advice.wrong_gamma(match.returns.gamma, right.gamma)
            if code == "gamma"
            else advice.cause(code)
            for code, (_, match) in found.items()
        ]
        matcher, match = next(iter(found.values()))
        mended = match.learner._replace(visit=match.learner.visit.replace("last", "first"))
        mended = mended._replace(average=mended.average.replace("sums", "mean"))
        others = [replace(cause, is_alternative=True) for cause in causes[1:]]
        return matcher, matcher.compared(mended, right, match.first), [causes[0], *others]

    def _worked_out(self, matcher: Matcher, right: Match, kind: str) -> Iterator[Message]:
        for entry in np.flatnonzero(right.wrong & ~right.unvisited)[:1].tolist():
            state, action = divmod(entry, self.model.n_actions) if kind == "q" else (entry, None)
            name = state_name(self.world, state)
            name += "" if action is None else f", {self.model.actions[action]}"
            width = matcher.replay.size // len(matcher.given)
            entries = range(entry * width, (entry + 1) * width)
            yield from explaining.worked_out(
                matcher.replay, right, entries, name, matcher.given[entry], right.table[entry]
            )


def _distance(matcher: Matcher, match: Match) -> tuple[int, float]:
    errors = abs(matcher.given - match.table)[match.wrong]
    return len(errors), float(np.nansum(errors))
