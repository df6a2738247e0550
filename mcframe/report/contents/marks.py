"""The report of marks: one table in full, or a line for each of a class."""

from collections import Counter
from dataclasses import replace

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.homework.cause_names import cause_name
from mcframe.homework.mark import OUTCOMES, Mark, Marks, choices_of, world_of, wrong_states
from mcframe.messages import Message, sentences, words
from mcframe.report import naming
from mcframe.report.blocks import (
    UNVISITED,
    WRONG,
    ActionValues,
    Medium,
    Only,
    Policy,
    Report,
    Section,
    States,
    Style,
    Table,
    Text,
    Values,
)
from mcframe.report.layout import Layout, layout_of
from mcframe.report.text import figures
from mcframe.report.wording import heading
from mcframe.storage.tables.entries import KIND_NAMES
from mcframe.worlds.names import state_name
from mcframe.worlds.world import World

MOST_LISTED = 10
# A larger map is left out, and the worst entries speak alone.
MOST_CELLS = 900
STYLES: dict[str, Style] = {"right": "good", "wrong": "bad", "undecided": "strong"}


def of_marks(marks: Marks) -> Report:
    yield from heading(marks.world)
    yield Text(_task(marks) + "\n", is_caption=True)
    if len(marks.files) == len(marks.marks) == 1 and not marks.students:
        yield from _of_mark(marks, next(iter(marks)))
        return
    headings = [words("Student") if marks.students else words("File"), words("Kind"), words("Mark")]
    headings += [words("Error"), words("Gap"), words("Cause")]
    titles = {file: _title(marks, file) for file in marks.files}
    rows = [[title, *_row(marks, file)] for file, title in titles.items()]
    yield from (Table(headings, rows, [titles[file] for file in marks.marks]), Text())
    yield from (Text(line, "strong") for line in _summary(marks))
    hint = words("For each one's advice, write --html or --xlsx.")
    yield Only(Medium.TERMINAL, [Text(hint, "faint")])
    for file, mark in marks.marks.items():
        yield Only(Medium.PAGE, [Section(titles[file])])
        yield Only(Medium.PAGE, _of_mark(marks, mark))


def _of_mark(marks: Marks, mark: Mark) -> Report:
    layout, has_policy = layout_of(world_of(mark)), marks.against is None
    verdict = [
        Text(f"{mark.file}: {_result(mark)}", STYLES[mark.outcome], is_caption=True),
        Text(sentences(_measures(mark))),
        *(Text(f"\n{cause}", "strong") for cause in mark.diagnosis),
        *map(Text, mark.notes),
    ]
    # A page is read from the top, and a terminal from the bottom.
    yield Only(Medium.PAGE, verdict)
    yield Only(Medium.PICTURE, _whole_table(mark, layout, has_policy))
    if not mark.passed:
        yield Only(Medium.WRITTEN, _faults(mark, layout, has_policy))
    yield Only(~Medium.PAGE, verdict)


def _whole_table(mark: Mark, layout: Layout, has_policy: bool) -> Report:
    if not mark.log:
        yield States(layout, _policies(mark) * has_policy)
    for title, table in {
        words("Its values"): mark.table,
        _right_title(mark): mark.exact,
    }.items():
        if mark.kind == "v":
            yield States(layout, [Values(title, table[:, 0])])
        elif mark.kind == "q":
            yield ActionValues(layout, title, np.where(layout.world.model.available, table, np.nan))


def _faults(mark: Mark, layout: Layout, has_policy: bool) -> Report:
    """The maps that have a fault, and the entries that are furthest off."""
    faulty = wrong_states(mark) | (mark.unvisited.any(axis=1) & (not mark.log))
    charts = [
        b for b in layout.charts if faulty[b.states].any() and b.grid.tile_at.size <= MOST_CELLS
    ]
    if charts:
        layers = [*_policies(mark) * has_policy, *_values(layout.world, mark)]
        yield States(replace(layout, charts=charts), layers, _legend(mark) + "\n")
    headings, rows = _worst_entries(layout.world, mark)
    if rows:
        yield from (Table(headings, rows[: 3 if charts else None]), Text())


def _policies(mark: Mark) -> list[Policy | Values]:
    if not (choices := choices_of(mark)):
        return []
    chosen, best, losing = choices
    flags = np.select([losing, mark.unvisited.any(axis=1)], [WRONG, UNVISITED], "").tolist()
    return [Policy(words("Its actions"), chosen, flags=flags), Policy(words("Best actions"), best)]


def _values(world: World, mark: Mark) -> list[Values]:
    """The table's beside the exact ones. Of action values, each state's worst is shown."""
    if mark.kind == "policy":
        return []
    states, is_wrong = np.arange(len(mark.table)), mark.wrong.any(axis=1)
    worst = np.where(mark.wrong, _errors(mark), -1).argmax(axis=1)
    shown = np.where(is_wrong, worst, np.nan_to_num(mark.exact, nan=-np.inf).argmax(axis=1))
    given, exact = mark.table[states, shown], mark.exact[states, shown]
    signs = np.array(naming.signs(world))[shown] if mark.kind == "q" else [""] * len(states)
    flags = np.select([is_wrong, mark.unvisited.any(axis=1)], [WRONG, UNVISITED], "").tolist()

    def labels(numbers: Floats) -> list[str]:
        cells = zip(signs, figures(numbers), world.model.terminal, strict=False)
        return ["" if is_end else f"{sign} {number}".strip() for sign, number, is_end in cells]

    return [
        Values(words("Its values"), given, labels(np.concatenate([given, exact])), flags),
        Values(_right_title(mark), exact, labels(exact)),
    ]


def _right_title(mark: Mark) -> str:
    return words("From its episodes") if mark.log else words("Exact values")


def _task(marks: Marks) -> str:
    lines = [words("Against the optimum.")]
    if marks.against and marks.epsilon:
        lines = [
            words(
                "Against the values of {policy}, with ε = {epsilon:g}.",
                policy=marks.against,
                epsilon=marks.epsilon,
            )
        ]
    elif marks.against:
        lines = [words("Against the values of {policy}.", policy=marks.against)]
    elif marks.epsilon:
        lines = [words("Against the best policy with ε = {epsilon:g}.", epsilon=marks.epsilon)]
    if marks.marks and all(mark.log for mark in marks):
        lines = [words("Against the recorded episodes.")]
    if marks.students:
        lines = [words("Each student is marked in their own world, by their episodes if any.")]
    if marks.length:
        lines.append(words("Episodes are cut after {n:step|steps}.", n=marks.length))
    return sentences(lines)


def _result(mark: Mark) -> str:
    outcome = Message(OUTCOMES[mark.outcome])
    return words("{outcome}, uncertain", outcome=outcome) if mark.uncertain else str(outcome)


def _measures(mark: Mark) -> list[str]:
    if mark.log:
        kind = Message(KIND_NAMES[mark.kind])
        return [words("Read as {kind}, with the episodes in {log}.", kind=kind, log=mark.log)]
    lines = [
        words(
            "Read as {kind}. The tolerance is {tolerance:.3g}.",
            kind=Message(KIND_NAMES[mark.kind]),
            tolerance=mark.tolerance,
        )
    ]
    if mark.error is not None:
        lines.append(
            words(
                "The largest error is {error:.3g}, and the RMS error {rms:.3g}.",
                error=mark.error,
                rms=mark.rms_error,
            )
        )
    if mark.gap == 0:
        lines.append(words("Its greedy policy loses nothing."))
    elif mark.gap == np.inf:
        lines.append(words("Its greedy policy can go on for ever, and so loses without bound."))
    elif mark.gap is not None:
        lines.append(
            words(
                "Its greedy policy loses up to {gap:.3g}, and {start:.3g} from the start.",
                gap=mark.gap,
                start=mark.start_gap,
            )
        )
    return lines


def _title(marks: Marks, file: str) -> str:
    """Students may share a name, but not a folder."""
    if not (student := marks.students.get(file)):
        return file.replace("\n", "\\n")
    is_shared = sum(other.name == student.name for other in marks.students.values()) > 1
    return f"{student.name} ({file})" if is_shared else student.name


def _row(marks: Marks, file: str) -> list[str]:
    if (mark := marks.marks.get(file)) is None:
        outcome = Message(OUTCOMES[marks.outcome(file)])
        return ["", str(outcome), "", "", str(marks._faults.get(file, ""))]
    # With episodes, the error of a table that follows from them is only rounding.
    numbers = ["" if n is None or mark.learner else f"{n:.3g}" for n in (mark.error, mark.gap)]
    causes = [
        words("or {code}", code=cause_name(c.code)) if c.is_alternative else cause_name(c.code)
        for c in mark.diagnosis
    ]
    return [mark.kind, _result(mark), *numbers, ", ".join(causes)]


def _summary(marks: Marks) -> list[str]:
    outcomes = Counter(map(marks.outcome, marks.files))
    counts = [
        f"{Message(text)} ({outcomes[name]:,})" for name, text in OUTCOMES.items() if outcomes[name]
    ]
    lines = [words("Marks: {counts}.", counts=counts)]
    causes = Counter(c.code for mark in marks for c in mark.diagnosis if not c.is_alternative)
    if causes:
        listed = [f"{cause_name(code)} ({n:,})" for code, n in causes.most_common()]
        lines.append(words("Causes: {causes}.", causes=listed))
    return lines


def _legend(mark: Mark) -> str:
    if mark.kind == "q":
        return words(
            "* differs, and ? was never visited. A state shows the entry that differs most, or "
            "else its best action's."
        )
    return words("* differs, and ? was never visited.")


def _worst_entries(world: World, mark: Mark) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each of the entries that are furthest off."""
    if mark.kind == "policy" and (choices := choices_of(mark)):
        *actions, losing = choices
        given, best = (naming.action_labels(world, some) for some in actions)
        states = np.flatnonzero(losing)[:MOST_LISTED].tolist()
        rows = [[state_name(world, state), given[state], best[state]] for state in states]
        return [words("State"), words("Its actions"), words("Best actions")], rows
    names = [words("State"), words("Action")] if mark.kind == "q" else [words("State")]
    errors, rows = np.where(mark.wrong, _errors(mark), 0), []
    for place in np.argsort(-errors, None, "stable")[: min(MOST_LISTED, mark.wrong.sum())].tolist():
        state, action = divmod(place, errors.shape[1])
        name = [state_name(world, state), world.model.actions[action]][: len(names)]
        rows.append([*name, *(f"{part[state, action]:.4g}" for part in (mark.table, mark.exact))])
    return [*names, words("Its value"), _right_title(mark)], rows


def _errors(mark: Mark) -> Floats:
    with np.errstate(all="ignore"):
        return np.nan_to_num(abs(mark.table - mark.exact), nan=1e-300)
