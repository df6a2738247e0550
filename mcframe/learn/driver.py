"""Takes a learner through its budget in short stretches, so that it can be watched and stopped."""

import math
import time
from collections.abc import Callable

from mcframe.learn.interrupts import Interrupts
from mcframe.learn.kernel.episode import UNLIMITED
from mcframe.learn.learner import Learner
from mcframe.messages import Message

STRETCH_SECONDS = 0.05
FIRST_MARK = 128
NEVER = UNLIMITED, UNLIMITED
MARKS_A_DOUBLING = 4
# The pairs of all of a run's snapshots together, which take 24 bytes each.
HISTORY_PAIRS = 3_000_000
# Where snapshots are asked for, there may be more.
RECORDED_PAIRS, MOST_RECORDED = 10_000_000, 100_000


def drive(
    learner: Learner,
    on_pause: Callable[[], None],
    on_mark: Callable[[], None] | None = None,
    advance: Callable[[int], None] | None = None,
) -> str:
    """Run until it is over, and return why it stopped. `on_mark` is for taking snapshots.

    `advance` stands in for the learner's own, and may take it less far.
    """
    clock, last = learner.clock, learner.settings.stop_at or UNLIMITED
    stretch = FIRST_MARK if learner.settings.interpret else 2**16
    with Interrupts(learner.settings) as interrupts:
        while not clock.is_over() and clock.steps < last and not interrupts.pressed:
            due = next_mark(learner, clock.steps, clock.episodes) if on_mark else NEVER
            mark, clock.pause_at_episode = due
            began, until = time.perf_counter(), clock.steps + stretch
            interrupts.call(advance or learner.advance, min(until, mark, last))
            if clock.steps >= until and time.perf_counter() - began < STRETCH_SECONDS:
                stretch *= 2
            is_due = clock.steps >= mark or clock.episodes == clock.pause_at_episode
            if on_mark and is_due and not clock.is_over() and clock.steps < last:
                on_mark()
            on_pause()
    if clock.is_stable:
        return "stable"
    return "budget" if clock.is_over() else "stop-at" if clock.steps >= last else "interrupted"


def next_mark(learner: Learner, steps: int, episodes: int) -> tuple[int, int]:
    """After these counts, the next snapshot is due at so many steps or so many episodes."""
    if every := learner.settings.record_every:
        number = episodes // every + 1
        if number > most_recorded(learner):
            return NEVER
        return UNLIMITED, min(number * every, UNLIMITED)
    spacing = _spacing(learner.n_entries)
    return _mark_after(steps, spacing) if spacing else UNLIMITED, UNLIMITED


def most_recorded(learner: Learner) -> int:
    return max(1, min(MOST_RECORDED, RECORDED_PAIRS // learner.n_entries))


def _spacing(n_pairs: int) -> int | None:
    """How many marks lie between snapshots: more in a large world, and in a huge one, all."""
    spacing = 1 + 100 * n_pairs // HISTORY_PAIRS
    return spacing if spacing <= 4 * MARKS_A_DOUBLING else None


def _mark_after(steps: int, spacing: int) -> int:
    """Marks are evenly spaced on a log scale, and the same whatever the budget."""
    place = int(MARKS_A_DOUBLING * math.log2(max(1, steps / FIRST_MARK)) / spacing) * spacing
    while (mark := round(FIRST_MARK * 2 ** (place / MARKS_A_DOUBLING))) <= steps:
        place += spacing
    return int(mark)


class Watcher:
    """How a command learns what a long call is doing. This one does nothing about it."""

    def compiling(self) -> None:
        """No cached build was found, so the next few seconds go to compiling."""

    def learning(self, learner: Learner) -> None:
        """Called between episodes, several times a second."""

    def solving(self) -> None:
        """The exact answer is next."""

    def comparing(self, done: int, total: int) -> None:
        """Called as the runs of a comparison end."""

    def warn(self, finding: Message) -> None:
        """For what can't wait for the result."""
