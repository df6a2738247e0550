"""Marks a table that comes with no episodes, against the exercise's exact answer."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mcframe._util.arrays import Bools, Floats, one_hot
from mcframe._util.errors import Refusal
from mcframe.homework.diagnosis import Diagnosis
from mcframe.homework.digits import rounding_error
from mcframe.homework.exercise import Exercise, Task, idle_moves
from mcframe.homework.impossible import impossible_policy, impossible_values
from mcframe.homework.mark import Cause, Choices, Mark
from mcframe.homework.mistakes import Mistakes
from mcframe.judge.exact.policy_values import evaluate_policy
from mcframe.messages import Message, translatable
from mcframe.storage.tables.entries import Table
from mcframe.storage.tables.reader import Reader
from mcframe.storage.tables.row_mapping import SPARED
from mcframe.worlds.model.reach import reachable
from mcframe.worlds.names import lookalikes, state_names
from mcframe.worlds.policies import soften
from mcframe.worlds.world import World

TOLERANCE = 0.02
# Where there is no noise to excuse a worse action, a policy may lose this share of the tolerance.
CERTAIN_LOSS = 0.1
# A diagnosis solves the world some sixty times.
MOST_PAIRS = 50_000
# Of the largest value: what rounding may do, in the 32 bits that some tables are kept in.
ROUNDING = 1e-6
UNDECIDED = translatable(
    "It isn't the exact answer, but right code seldom gets that from a student's number of "
    "episodes. To have the code checked, record its episodes with `env = mcframe.record(env, "
    "'episodes.csv')` or `mcframe.write_log`, and grade its values with --log episodes.csv."
)


class Marker:
    def __init__(self, world: World, task: Task) -> None:
        self.task, self.exercise = task, (exercise := Exercise(world, task))
        self.model, self.right, self.mistakes = exercise.model, exercise.right, Mistakes(exercise)
        self.reader = Reader(world, task.kind, task.order(world), (self.right.q, self.right.values))
        self.unreachable = ~reachable(self.model) & ~self.model.terminal
        self.unbounded = ~np.isfinite(self.right.values) & ~self.unreachable
        self.graded = ~(self.model.terminal | self.unreachable | self.unbounded)
        self.maskable = idle_moves(self.model) & ~self.right.best
        # The median, so that one cliff or jackpot doesn't excuse errors everywhere else.
        sizes = abs(self.right.values[self.graded])
        sizes = sizes[sizes > 0] if sizes.any() else abs(np.nan_to_num(self.right.q))
        self.scale = float(sizes.max())
        self.tolerance = (
            TOLERANCE * float(np.median(sizes)) if task.tolerance is None else task.tolerance
        )

    @np.errstate(all="ignore")
    def mark(self, source: Any, file: str | None = None) -> Mark:
        table = self.reader.read(source, lambda table: table)
        if table.kind == "policy" and self.task.policy is not None:
            raise Refusal("It is a policy, and --against asks for a given policy's values.")
        spared = (table.rows[()] == SPARED) & ~self.model.terminal
        given, is_policy = table.by_state(), table.kind == "policy"
        exact = self._exact(table, given)
        exists = np.isfinite(exact) & (self.model.available if table.kind != "v" else True)
        counted = exists & (self.graded & ~spared)[:, None]
        # Some people start from −inf, so that an action that was never tried is never chosen.
        blank = np.isnan(given) | (given == -np.inf)
        if is_policy:
            # Where all actions are alike, as on an exit, none need be given.
            counted &= ~(blank & (exact > 0).all(axis=1, where=exists, keepdims=True))
        elif table.kind == "q" and (blank | (given == 0))[counted & self.maskable].all():
            counted &= ~self.maskable

        rounding = rounding_error(given).clip(max=TOLERANCE * self.scale) * (not is_policy)
        off = np.zeros(given.shape) if is_policy else abs(given - exact)
        wrong = counted & ~(off <= np.maximum(self._allowed(exact), rounding))
        unvisited = counted & (blank | _at_first_value(given, exact, wrong))
        scored = np.where(
            exists & ~counted & self.graded[:, None] & ~spared[:, None], np.nan, given
        )
        chosen, losses, doubts = self._greedy(table, scored, ~wrong)
        may_lose = self._allowed(self.right.values)
        if self.exercise.is_certain and self.task.tolerance is None:
            may_lose *= CERTAIN_LOSS
        loses = self.graded & ~spared & (losses is not None and losses > may_lose)
        best = self.right.best
        losing = loses & (chosen & ~best).any(axis=1)

        notes = [*table.notes]
        causes = [*impossible_policy(self.exercise, given, counted)] if is_policy else []
        is_right = not (causes or wrong.any() or unvisited.any() or loses.any())
        if not is_right:
            causes = self._causes(table, counted, notes) or causes
        if is_policy:
            wrong = losing[:, None] & chosen & ~best
        errors = off[counted & ~unvisited & (not is_policy)]
        doubts = (doubts | self.right.uncertain) & ~self.unreachable
        apart = off[exists & self.unreachable[:, None] & np.isfinite(given) & (given != 0)]
        # Where the diagnosis explains a blank or a 0, it is no unvisited pair.
        unvisited &= not causes and len(notes) == len(table.notes)
        notes += self._notes(unvisited, spared, doubts, apart)
        return Mark(
            file=file,
            kind=table.kind,
            outcome="right" if is_right else "wrong" if causes else "undecided",
            tolerance=self.tolerance,
            error=float(errors.max()) if errors.size else None,
            rms_error=float(np.hypot.reduce(errors) / errors.size**0.5) if errors.size else None,
            gap=None if losses is None else float(losses[self.graded & ~spared].max(initial=0)),
            start_gap=None if losses is None else self._from_start(losses),
            diagnosis=tuple(causes),
            table=given,
            exact=exact,
            wrong=wrong & counted & ~unvisited,
            unvisited=unvisited,
            unreachable=self.unreachable,
            uncertain=bool(doubts.any()),
            _notes=(*notes, *[Message(UNDECIDED)] * (not is_right and not causes)),
            _world=self.exercise.world,
            _choices=Choices(chosen, best, losing),
        )

    def _allowed(self, exact: Floats) -> Floats:
        own = TOLERANCE * abs(np.nan_to_num(exact)) * (self.task.tolerance is None)
        return np.asarray(np.maximum(self.tolerance, own) + ROUNDING * self.scale)

    def _exact(self, table: Table, given: Floats) -> Floats:
        """Where states that look alike have one row, it may hold any mixture of their values."""
        exact, rows = self.right.table(table.kind), table.rows[()]
        if table.kind == "policy":
            return exact
        seen, states = lookalikes(self.exercise.world), np.arange(len(rows))
        seen = np.where((rows < 0) | (rows == rows[seen]), seen, states)
        low, high = exact.copy(), exact.copy()
        np.fmin.at(low, seen, exact)
        np.fmax.at(high, seen, exact)
        return np.where(np.isnan(exact + given), exact, given.clip(low[seen], high[seen]))

    def _causes(self, table: Table, counted: Bools, notes: list[Message]) -> list[Cause]:
        causes: list[Cause] = []
        if self.model.available.size > MOST_PAIRS:
            notes.append(
                Message(
                    "No mistake was looked for, since the world has over {most:,} pairs.",
                    most=MOST_PAIRS,
                )
            )
        elif counted.any():
            causes, fitting = Diagnosis(self.mistakes, table, counted).found()
            notes += fitting
            if not causes and table.kind != "policy":
                causes = [*impossible_values(self.exercise, table, counted)]
        return causes

    def _greedy(
        self, table: Table, given: Floats, is_close: Bools
    ) -> tuple[Bools, Floats | None, Bools]:
        """Its actions, what they lose from each state, and where that is uncertain."""
        model, exercise, right = self.model, self.exercise, self.right
        if table.kind == "v":
            given = exercise.backed_up(np.where(np.isfinite(given[:, 0]), given[:, 0], self._blank))
        scores = np.where(model.available & ~np.isnan(given), given, -np.inf)
        slack = ROUNDING * (1 if table.kind == "policy" else self.scale)
        chosen = model.available & (scores >= scores.max(axis=1, keepdims=True) - slack)
        if exercise.policy is not None or (exercise.length and table.kind == "v"):
            return chosen, None, np.zeros(model.n_states, np.bool_)
        if table.kind != "policy":
            # Right values aren't to blame for a tie that loops, and wrong ones get no such help.
            helped = chosen & exercise.greedy & is_close
            ranked = np.where(helped.any(axis=1, keepdims=True), helped, chosen)
            chosen = chosen & one_hot(ranked.argmax(axis=1), model.n_actions)
        # A policy is played as it stands, unless its exploring is the exercise's.
        is_played = table.kind == "policy" and not exercise.epsilon
        policy = np.where(
            is_played & (scores > 0).any(axis=1, keepdims=True), scores.clip(0), chosen
        )
        policy = soften(
            model, policy / policy.sum(axis=1, keepdims=True).clip(1e-9), exercise.epsilon
        )
        if exercise.length:
            # The best action may change with the steps left, so only the first is the table's.
            values, uncertain = np.nansum(policy * right.q, axis=1), right.uncertain
        else:
            earned = evaluate_policy(model, policy)
            values, uncertain = earned.values, earned.uncertain
        losses = np.where(np.isfinite(values), right.values - values, np.inf)
        losses[self.unbounded | (losses <= 1e-12 * self.scale)] = 0
        return chosen, losses, uncertain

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
                "Blank or still at the first value, as if never visited: {n:entry|entries}, at "
                "{states}. Exploring starts reach every pair.",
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


def _at_first_value(given: Floats, exact: Floats, wrong: Bools) -> Bools:
    """The wrong entries that are 0, or else that share one whole number, as optimists' do."""
    entries, counts = np.unique(given[wrong], return_counts=True)
    if counts.size and counts.max() >= max(3, wrong.sum() / 2):
        first = entries[counts.argmax()]
        if first % 1 == 0 and np.ptp(exact[wrong & (given == first)]):
            return np.asarray(wrong & (given == first))
    return np.asarray(wrong & (given == 0))
