"""Marks a table against the episodes that it was made of, and those against the world."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Floats
from mcframe._util.errors import Refusal
from mcframe.homework import advice, explaining
from mcframe.homework.actions import ActionCheck, considered, policy_faults
from mcframe.homework.exercise import Task
from mcframe.homework.layouts import readings
from mcframe.homework.mark import Cause, Mark
from mcframe.homework.matching import VISITS, Match, Matcher, learners
from mcframe.homework.numbering import Numbered, with_moves_named
from mcframe.homework.replay import Learner, Replay, batch_sizes
from mcframe.homework.returns import mistaken_returns, right_returns
from mcframe.homework.steps import StepCheck
from mcframe.messages import Message
from mcframe.storage.tables.entries import Table
from mcframe.storage.tables.reader import Reader
from mcframe.worlds.names import lookalikes, state_name
from mcframe.worlds.policies import soften
from mcframe.worlds.world import model_of

AVERAGES = {"basic": "batches", "es": "mean", "egreedy": "mean", "constant": "constant"}
# Rounding by more than this share of the values' range would let wrong tables through.
COARSE = 0.1
# Where returns never change, every learner makes the same table.
MOST_LEARNERS = 30


class LogMarker:
    def __init__(self, log: Numbered, task: Task) -> None:
        self.log, self.task, self.world, self.episodes = log, task, log.world, log.episodes
        self.model, episodes = self.world.model, log.episodes
        pairs = episodes.states * self.model.n_actions + episodes.actions
        self.replay = Replay(episodes, pairs, self.model.available.size)
        self.returns = right_returns(episodes, self.model.gamma)
        self.available = considered(self.world, episodes)
        self.batches = batch_sizes(pairs[episodes.firsts])
        usual = learners(VISITS, self.batches, len(episodes))
        self.usual = sorted(usual, key=self._is_asked, reverse=True)
        # Where an array's axes could be read in two ways, any right table tells which is meant.
        means = self.replay.table(Learner("first", "mean"), self.returns.values)[0]
        self.q = q = means.reshape(self.model.available.shape)
        self.reader = Reader(self.world, task.kind, task.order(self.world), (q, q.max(axis=1)))

    @np.errstate(all="ignore")
    def mark(self, source: Any, file: str | None, log: str) -> Mark:
        table = self.reader.read(with_moves_named(source, self.log.moves), lambda table: table)
        if table.kind == "policy":
            raise Refusal(
                "It reads as a policy, and episodes are checked against values. Hand in the action "
                "values, or if these are values, say so with --kind."
            )
        is_own = lookalikes(self.world) == np.arange(self.model.n_states)
        is_own[self.episodes.states], is_own[self.model.terminal] = True, False
        counted = is_own[:, None] & (self.available if table.kind == "q" else True)
        # A program may have coordinates of its own, such as (x, y), and key its table by them.
        ways = dict.fromkeys([self.log.layout if self.log.layout in table.rows else (), ()])
        matchers = [
            m for way in ways for m in self._matchers(table.by_state(way), table.kind, counted)
        ]
        found = self._right_learner(matchers)
        # Whole numbers that a mistake gives exactly may also be a right table, rounded.
        if found and found[1].errors.max(initial=0) > 0.05:
            mistaken = self._mistaken(matchers).values()
            found = (
                None if any(match.errors.max(initial=0) < 1e-6 for _, match in mistaken) else found
            )
        if found:
            matcher, match, faults = found
            doubts = [*self._doubts(matcher, match)]
            notes = [
                Message(
                    "The table follows from these episodes, by {learner}.",
                    learner=explaining.described(match.learner),
                ),
                *doubts,
            ]
            if matcher.replay is not self.replay and self._is_control:
                notes += [
                    Message("To have the actions checked too, name their policy with --against.")
                ]
        else:
            matcher, match, faults = self._mistake(matchers)
            if faults[0].code == "wrong-table":
                faults = self._misplaced(table, counted) or faults
            doubts, notes = [], [*self._worked_out(matcher, match, table.kind)]
            if faults[0].code == "wrong-table" and not self.task.visit:
                notes += [Message("Those visits are a guess. If yours differ, give --visit.")]
        if not model_of(self.world) and not self.task.is_given:
            notes += [Message("This world has no model, so the steps weren't checked against it.")]
        causes, given = [*self._log_faults(), *faults], matcher.given.reshape(counted.shape)
        if self.log.stray:
            causes, notes, found = [self.log.stray], [], None
            match = match._replace(
                table=match.table * np.nan, wrong=match.wrong & False, errors=np.zeros(0)
            )
        errors = match.errors
        return Mark(
            file=file,
            log=log,
            kind=table.kind,
            outcome="wrong" if causes else "undecided" if doubts else "right",
            learner=explaining.fields(match) if found else None,
            tolerance=float(matcher.allowed.max()),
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

    @property
    def _is_control(self) -> bool:
        """Whether the student's own table chose the actions."""
        return not self.task.is_given and self.task.policy is None

    def _matchers(self, given: Floats, kind: str, counted: Bools) -> list[Matcher]:
        """State values may be the states' own means, or be read off action values."""
        given, counted = given.ravel(), counted.ravel()
        if kind == "q":
            return [Matcher(self.replay, given, counted, self.available)]
        by_state = Replay(self.episodes, self.episodes.states, self.model.n_states)
        epsilons = dict.fromkeys([0.0, None, self.task.epsilon])
        return [Matcher(by_state, given, counted, self.available)] + [
            Matcher(self.replay, given, counted, self.available, epsilon) for epsilon in epsilons
        ]

    def _log_faults(self) -> Iterator[Cause]:
        if self.task.is_given:
            return
        if model_of(self.world):
            faults = [*(check := StepCheck(self.world)).faults(self.episodes)]
            actions, own = self.model.actions, self.task.order(self.world)
            if faults and (order := check.fitting_order(self.episodes)) and order != sorted(order):
                faults += [advice.wrong_order([actions[order[a]] for a in own], actions)]
            yield from faults
        length, lengths = self.task.length, self.episodes.lengths
        never_ends = (model := model_of(self.world)) and not model.ends.any()
        was_cut = never_ends or not self.episodes.ended[lengths.argmax()]
        if length and (lengths.max() > length or (lengths.max() < length and was_cut)):
            yield advice.wrong_length(int(lengths.max()), length)
        starts = np.unique(self.episodes.states[self.episodes.firsts])
        if self.task.algo == "es" and len(starts) == 1 < len(np.unique(self.episodes.states)):
            text = Message(
                "Every episode starts in {state}. Exploring starts begin at every pair.",
                state=state_name(self.world, starts[0]),
            )
            yield Cause("other-learner", text)
        if self.task.policy is not None:
            policy = soften(self.model, self.task.policy, self.task.epsilon or 0)
            yield from policy_faults(self.world, self.episodes, policy)

    def _right_learner(self, matchers: list[Matcher]) -> tuple[Matcher, Match, list[Cause]] | None:
        """Several may make this table. It is right if one of them also takes these actions."""
        matches = self._matches(matchers)
        if not (first := next(matches, None)):
            return None
        faults = self._faults(*first)
        for matcher, match in islice(matches, MOST_LEARNERS if faults else 0):
            # Whole numbers may be exact, and then other learners only round to them.
            is_near = match.errors.sum() <= 10 * first[1].errors.sum() + matcher.share
            if is_near and self._is_asked(match.learner):
                check = self._action_check(matcher, match)
                if not check or (check.likely_ways and not any(check.faults(self.batches))):
                    return matcher, match, []
        return *first, faults

    def _matches(self, matchers: list[Matcher]) -> Iterator[tuple[Matcher, Match]]:
        """An unusual step size is fitted only if no other learner makes the table."""
        is_found = False
        for matcher in matchers:
            for match in matcher.matches(self.usual, self.returns):
                is_found = True
                yield matcher, match
        for matcher in () if is_found else matchers:
            fitted = [
                matcher.fitted(one, self.returns) for one in self.usual if one.step_size == 0.1
            ]
            yield from ((matcher, match) for match in matcher.matches(fitted, self.returns))

    def _is_asked(self, learner: Learner) -> bool:
        average = AVERAGES[self.task.algo] if self.task.algo else learner.average
        return (self.task.visit or learner.visit, average) == (learner.visit, learner.average)

    def _faults(self, matcher: Matcher, match: Match) -> list[Cause]:
        task, learner = self.task, match.learner
        if not self._is_asked(learner):
            has_batches = any(size < len(self.episodes) for size in self.batches)
            if task.algo == "basic" and learner.average == "mean" and has_batches:
                return [advice.cause("stale-counts")]
            asked = [
                f"--{name} {value}" for name in ("visit", "algo") if (value := getattr(task, name))
            ]
            text = Message(
                "The exercise asks for {flags}, and this is another learner.", flags=" ".join(asked)
            )
            return [Cause("other-learner", text)]
        check = self._action_check(matcher, match)
        return [*check.faults(self.batches)] if check else []

    def _action_check(self, matcher: Matcher, match: Match) -> ActionCheck | None:
        if self._is_control and matcher.replay is self.replay:
            return ActionCheck(self.world, self.task, matcher, match)
        return None

    def _doubts(self, matcher: Matcher, match: Match) -> Iterator[Message]:
        visited = matcher.counted & ~match.unvisited
        size = np.ptp(match.table[visited]) if visited.any() else 0
        if match.errors.max(initial=0) > max(COARSE * size, matcher.share * abs(match.table).max()):
            yield Message("It has too few digits to tell right from wrong. Save it with more.")
        if n := int(match.wrong.sum()):
            yield Message(
                "The episodes never update {n:entry|entries} whose values differ from the others' "
                "first value. Start every entry at one number, and record every episode.",
                n=n,
            )

    def _mistaken(self, matchers: list[Matcher]) -> dict[str, tuple[Matcher, Match]]:
        """By code, the mistakes that give the table."""
        n, right = len(self.episodes), self.returns
        batches = [size for size in self.batches if n % size == 0] or self.batches
        usual = learners(VISITS, batches, n)
        sums = [Learner(visit, "sums", batch=size) for visit in VISITS for size in (None, *batches)]
        trials = chain(
            [(learners(("last",), batches, n), right._replace(code="last-visit"))],
            [(sums, right._replace(code="sums"))],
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
        return found

    def _mistake(self, matchers: list[Matcher]) -> tuple[Matcher, Match, list[Cause]]:
        """The nearest right learner, and the causes."""
        right = self.returns
        if not (found := self._mistaken(matchers)):
            plain = [
                one for one in self.usual if not one.step_size and self._is_asked(one)
            ] or self.usual
            # A first value that was fitted to a wrong table would be made up.
            matches = (
                (one, one.compared(learner, right, one.plain_first()))
                for one in matchers
                for learner in plain[:9]
            )
            return *min(matches, key=lambda pair: _distance(*pair)), [advice.cause("wrong-table")]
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

    def _misplaced(self, table: Table, counted: Bools) -> list[Cause]:
        """The mistakes of layout that hide a right table."""
        right = self.q if table.kind == "q" else self.q.max(axis=1, keepdims=True)
        for given, causes in readings(table, right, counted, self.model.actions):
            matchers = self._matchers(given, table.kind, counted) if causes else []
            if any(any(one.matches(self.usual, self.returns)) for one in matchers):
                return causes
        return []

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
    """A bug may shift or stretch every entry, so tables that differ as much go by their shape."""
    both = matcher.counted & ~matcher.untouched & ~matcher.is_blank
    likeness = np.corrcoef(matcher.given[both], match.table[both])[0, 1] if both.sum() > 1 else 0
    return int(match.wrong.sum()), -float(np.nan_to_num(likeness))
