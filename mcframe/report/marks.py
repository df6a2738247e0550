"""Marks in words, in cells of the map and as CSV: what the terminal and the page share."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.homework.mark import KIND_CODES, Mark, Marks, choices_of
from mcframe.messages import Message, sentences, words
from mcframe.messages.languages import for_programs
from mcframe.report import naming
from mcframe.report.spreadsheets import write_rows
from mcframe.report.text import figures
from mcframe.worlds.names import state_name
from mcframe.worlds.world import World

COLUMNS = (
    "file",
    "kind",
    "passed",
    "error",
    "rms_error",
    "gap",
    "start_gap",
    "tolerance",
    "causes",
)
PAGE_TAG = b'<meta name="generator" content="mcframe grade">'
WRONG, UNVISITED = "*", "?"
MOST_LISTED = 10


class Panel(NamedTuple):
    """For each state, what to write, and its flag: WRONG, UNVISITED or none."""

    title: str
    labels: list[str]
    flags: list[str]
    is_actions: bool = False


def task(marks: Marks) -> str:
    if marks.against and marks.epsilon:
        return words(
            "Against the values of {policy}, with ε = {epsilon:g}.",
            policy=marks.against,
            epsilon=marks.epsilon,
        )
    if marks.against:
        return words("Against the values of {policy}.", policy=marks.against)
    if marks.epsilon:
        return words("Against the best policy with ε = {epsilon:g}.", epsilon=marks.epsilon)
    return words("Against the optimum.")


def result(mark: Mark) -> str:
    if mark.uncertain:
        return words("passed, uncertain") if mark.passed else words("failed, uncertain")
    return words("passed") if mark.passed else words("failed")


def measures(mark: Mark) -> list[str]:
    lines = [
        words(
            "Read as {kind}. The tolerance is {tolerance:.3g}.",
            kind=Message(KIND_CODES[mark.kind]),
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


def advice(mark: Mark) -> list[str]:
    if not mark.passed and not mark.diagnosis:
        return [
            words(
                "No known mistake fits. If more episodes don't shrink the errors, "
                "begin with the worst entry."
            )
        ]
    return [
        words("Or else {code}: {advice}", code=cause.code, advice=cause.advice)
        if cause.is_alternative
        else words("Likely {code}: {advice}", code=cause.code, advice=cause.advice)
        for cause in mark.diagnosis
    ]


def headings() -> list[str]:
    return [
        words("File"),
        words("Kind"),
        words("Mark"),
        words("Error"),
        words("Gap"),
        words("Likely cause"),
    ]


def row(marks: Marks, file: str) -> list[str]:
    if (mark := marks.marks.get(file)) is None:
        return [file, "", words("not read"), "", "", str(marks._faults[file])]
    numbers = ["" if n is None else f"{n:.3g}" for n in (mark.error, mark.gap)]
    causes = [
        words("or {code}", code=c.code) if c.is_alternative else c.code for c in mark.diagnosis
    ]
    return [file, mark.kind, result(mark), *numbers, ", ".join(causes)]


def summary(marks: Marks) -> list[str]:
    counts = {"passed": marks.n_passed, "failed": len(marks.marks) - marks.n_passed}
    lines = [
        words(
            "{passed:,} passed, {failed:,} failed, and {unread:,} couldn't be read.",
            unread=len(marks.faults),
            **counts,
        )
    ]
    causes = Counter(c.code for mark in marks for c in mark.diagnosis if not c.is_alternative)
    if causes:
        listed = [f"{code} ({n:,})" for code, n in causes.most_common()]
        lines.append(words("Likely causes: {causes}.", causes=listed))
    return lines


def panels(world: World, mark: Mark, has_policy: bool) -> list[Panel]:
    """The table's beside the exact ones. Of action values, each state's worst is shown."""
    states, ends, found = np.arange(len(mark.table)), world.model.terminal, []
    chosen, best, losing = choices_of(mark)
    unvisited, plain = mark.unvisited.any(axis=1), [""] * len(states)
    if has_policy:
        flags = np.select([losing, unvisited], [WRONG, UNVISITED], "").tolist()
        found.append(Panel(words("Its actions"), naming.action_labels(world, chosen), flags, True))
        found.append(Panel(words("Best actions"), naming.action_labels(world, best), plain, True))
    if mark.kind != "policy":
        worst = np.where(mark.wrong, _errors(mark), -1).argmax(axis=1)
        is_wrong = mark.wrong.any(axis=1)
        shown = np.where(is_wrong, worst, best.argmax(axis=1) * (mark.kind == "q"))
        exact = figures(mark.exact[states, shown])
        given = figures(np.concatenate([mark.table[states, shown], mark.exact[states, shown]]))
        signs = np.array(naming.signs(world))[shown] if mark.kind == "q" else plain
        flags = np.select([is_wrong, unvisited], [WRONG, UNVISITED], "").tolist()
        for title, numbers, marked in (
            (words("Its values"), given, flags),
            (words("Exact values"), exact, plain),
        ):
            cells = zip(signs, numbers, ends, strict=False)
            found.append(
                Panel(title, ["" if end else f"{s} {n}".strip() for s, n, end in cells], marked)
            )
    return found


def legend(mark: Mark) -> str:
    if mark.kind == "q":
        return words(
            "* is wrong, and ? never visited. A state shows its worst entry, or if none is "
            "wrong its best action's."
        )
    return words("* is wrong, and ? never visited.")


def worst_entries(world: World, mark: Mark) -> tuple[list[str], list[list[str]]]:
    """Headings, and a row for each of the entries that are furthest off."""
    if mark.kind == "policy":
        *actions, losing = choices_of(mark)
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
    return [*names, words("Its value"), words("Exact")], rows


@for_programs()
def write_csv(marks: Marks, path: Path) -> None:
    rows = []
    for entry in marks.to_dict()["submissions"]:
        if mark := marks.marks.get(entry["file"]):
            entry |= {name: getattr(mark, name) for name in ("error", "gap", "start_gap")}
            said = [cause.advice for cause in mark.diagnosis] + list(mark.notes)
            entry |= {"causes": " ".join(mark.causes), "advice": sentences(said)}
        rows.append(entry)
    write_rows([*COLUMNS, "unvisited", "uncertain", "advice", "fault"], rows, path)


def are_marks(head: bytes) -> bool:
    """Whether a file that begins so is one that `grade` wrote."""
    return ",".join(COLUMNS).encode() in head or PAGE_TAG in head


def _errors(mark: Mark) -> Floats:
    with np.errstate(all="ignore"):
        return np.nan_to_num(abs(mark.table - mark.exact), nan=1e-300)
