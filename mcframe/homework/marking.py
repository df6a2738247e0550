"""Marks tables against an exercise's exact answer."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Floats, one_hot
from mcframe._util.errors import Refusal
from mcframe.homework.case import Case
from mcframe.homework.diagnosis import diagnose
from mcframe.homework.exercise import Exercise
from mcframe.homework.mark import Cause, Choices, Mark
from mcframe.homework.mistakes import Mistakes
from mcframe.judge.exact.policy_values import evaluate_policy
from mcframe.messages import Message, translatable
from mcframe.storage.tables.choices import actions_named
from mcframe.storage.tables.entries import Table
from mcframe.storage.tables.reader import Reader
from mcframe.storage.tables.row_mapping import SPARED
from mcframe.worlds.model.reach import reachable
from mcframe.worlds.names import Names, state_names
from mcframe.worlds.policies import soften

TOLERANCE = 0.02
# A diagnosis solves the world some sixty times.
MOST_PAIRS = 50_000
# Of the largest value: what rounding may do, in the 32 bits that some tables are kept in.
ROUNDING = 1e-6


class Marker:
    def __init__(
        self,
        exercise: Exercise,
        kind: str | None,
        actions: Sequence[str] | None,
        tolerance: float | None,
    ) -> None:
        self.exercise, self.model, self.right = exercise, exercise.model, exercise.right
        self.mistakes, self.tolerance = Mistakes(exercise), tolerance
        own = [*range(self.model.n_actions)]
        named = (
            own
            if actions is None
            else actions_named(actions, Names.of_actions(exercise.world), own)
        )
        order = [action for action in named if action is not None]
        if len(order) < len(named) or sorted(order) != own:
            raise Refusal(
                "--actions must name each of this world's actions once: {actions}.",
                actions=list(self.model.actions),
            )
        self.reader = Reader(exercise.world, kind, order, (self.right.q, self.right.values))
        self.unreachable = ~reachable(self.model) & ~self.model.terminal
        self.unbounded = ~np.isfinite(self.right.values) & ~self.unreachable

    @np.errstate(all="ignore")
    def mark(self, source: Any, file: str | None = None) -> Mark:
        table, exercise = self.reader.read(source, lambda table: table), self.exercise
        if table.kind == "policy" and exercise.policy is not None:
            raise Refusal("It is a policy, and --against asks for a given policy's values.")
        spared = (table.rows[()] == SPARED) & ~self.model.terminal
        graded = ~(self.model.terminal | self.unreachable | self.unbounded | spared)
        given, exact = table.by_state(), self.right.table(table.kind)
        exists = np.isfinite(exact) & (self.model.available if table.kind != "v" else True)
        counted = exists & graded[:, None]
        if table.kind == "policy":
            # Where all actions are alike, as on an exit, none need be given.
            counted &= ~(np.isnan(given) & (exact > 0).all(axis=1, where=exists, keepdims=True))
        values = exact[counted] if table.kind == "q" else self.right.values[graded]
        scale = float(abs(values).max(initial=0))
        tolerance = TOLERANCE * scale if self.tolerance is None else self.tolerance
        allowed = tolerance + ROUNDING * scale

        # Some people start from −inf, so that an action that was never tried is never chosen.
        unvisited = counted & (np.isnan(given) | (given == -np.inf))
        off = np.zeros(given.shape) if table.kind == "policy" else abs(given - exact)
        chosen, losses, doubts = self._greedy(table, given, off <= allowed, scale)
        gap = None if losses is None else float(losses[graded].max(initial=0))
        passed = not (unvisited | (counted & (off > allowed))).any() and (gap or 0) <= allowed

        causes: tuple[Cause, ...] = ()
        is_large = self.model.available.size > MOST_PAIRS
        if not passed and not is_large:
            causes, untouched = diagnose(Case(self.mistakes, table, counted, scale))
            # A wall's blank, in a table with another layout, is no unvisited pair.
            unvisited = (unvisited | untouched) & any(c.code == "unvisited" for c in causes)
        errors = (
            off[counted & ~unvisited & ~np.isnan(given)] if table.kind != "policy" else np.zeros(0)
        )
        best = self.right.best
        losing = graded & (chosen & ~best).any(axis=1) & (losses is not None and losses > allowed)
        wrong = losing[:, None] & chosen & ~best if table.kind == "policy" else ~(off <= allowed)
        doubts = (doubts | self.right.uncertain) & ~self.unreachable
        apart = off[exists & self.unreachable[:, None] & np.isfinite(given) & (given != 0)]
        notes = [*table.notes, *self._notes(unvisited, spared, doubts, apart)]
        if is_large and not passed:
            notes.append(
                Message(
                    "No mistake was looked for, since the world has over {most:,} pairs.",
                    most=MOST_PAIRS,
                )
            )
        return Mark(
            file=file,
            kind=table.kind,
            passed=bool(passed),
            tolerance=tolerance,
            error=float(errors.max()) if errors.size else None,
            rms_error=float(np.hypot.reduce(errors) / errors.size**0.5) if errors.size else None,
            gap=gap,
            start_gap=None if losses is None else self._from_start(losses),
            diagnosis=causes,
            table=given,
            exact=exact,
            wrong=wrong & counted & ~unvisited,
            unvisited=unvisited,
            unreachable=self.unreachable,
            uncertain=bool(doubts.any()),
            _notes=tuple(notes),
            _choices=Choices(chosen, best, losing),
        )

    def _greedy(
        self, table: Table, given: Floats, is_close: Bools, scale: float
    ) -> tuple[Bools, Floats | None, Bools]:
        """Its actions, what they lose from each state, and where that is uncertain."""
        model, exercise = self.model, self.exercise
        if table.kind == "v":
            given = exercise.backed_up(np.where(np.isfinite(given[:, 0]), given[:, 0], self._blank))
        scores = np.where(model.available & ~np.isnan(given), given, -np.inf)
        slack = ROUNDING * (1 if table.kind == "policy" else scale)
        chosen = model.available & (scores >= scores.max(axis=1, keepdims=True) - slack)
        if exercise.policy is not None:
            return chosen, None, np.zeros(model.n_states, np.bool_)
        if table.kind != "policy":
            # Right values aren't to blame for a tie that loops, and wrong ones get no such help.
            helped = chosen & exercise.greedy & is_close
            ranked = np.where(helped.any(axis=1, keepdims=True), helped, chosen)
            chosen = chosen & one_hot(ranked.argmax(axis=1), model.n_actions)
        policy = chosen / chosen.sum(axis=1, keepdims=True).clip(1)
        earned = evaluate_policy(model, soften(model, policy, exercise.epsilon))
        losses = np.where(np.isfinite(earned.values), self.right.values - earned.values, np.inf)
        losses[self.unbounded | (losses <= 1e-12 * scale)] = 0
        return chosen, losses, earned.uncertain

    @property
    def _blank(self) -> Floats:
        return np.where(np.isfinite(self.right.values), 0, self.right.values)

    def _from_start(self, losses: Floats) -> float:
        starts = (self.model.start > 0) & ~self.unbounded
        return (
            float(np.average(losses[starts], weights=self.model.start[starts]))
            if starts.any()
            else 0.0
        )

    def _notes(
        self, unvisited: Bools, spared: Bools, doubts: Bools, apart: Floats
    ) -> Iterator[Message]:
        world = self.exercise.world
        if doubts.any():
            yield Message(
                "This mark can't be vouched for: it rests on the exact values of {states}, which "
                "are uncertain.",
                states=state_names(world, doubts),
            )
        if n := int(unvisited.sum()):
            yield Message(
                "Never visited, so left out of the errors: {n:entry|entries}, at {states}.",
                n=n,
                states=state_names(world, unvisited.sum(axis=1) > 0),
            )
        if self.unreachable.any():
            template = (
                translatable(
                    "No start leads to {states}, so that isn't graded. The largest error there is "
                    "{error:.3g}."
                )
                if apart.any()
                else translatable("No start leads to {states}, so that isn't graded.")
            )
            yield Message(
                template, states=state_names(world, self.unreachable), error=apart.max(initial=0)
            )
        for template, states in (
            (
                translatable("No finite value exists for {states}, so that isn't graded."),
                self.unbounded,
            ),
            (
                translatable(
                    "It has no rows for {states}, where there is only one action, so that isn't "
                    "graded."
                ),
                spared,
            ),
        ):
            if states.any():
                yield Message(template, states=state_names(world, states))
