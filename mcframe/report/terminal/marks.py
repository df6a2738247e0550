"""Marks for a terminal: one table in full, or a line for each of a class."""

from rich.console import Console

from mcframe.homework.mark import Mark, Marks, choices_of
from mcframe.messages import sentences, words
from mcframe.report import boards, naming
from mcframe.report import marks as marks_view
from mcframe.report.terminal.panels import fits, panel, span
from mcframe.report.terminal.screen import room, say, show_heading, show_listing, show_panels


def show_marks(console: Console, marks: Marks) -> None:
    show_heading(console, marks.world)
    say(console, marks_view.task(marks) + "\n")
    if len(marks.files) == 1:
        _show_mark(console, marks, *marks)
        return
    rows = [marks_view.row(marks, file) for file in marks.files]
    show_listing(
        console, marks_view.headings(), [[row[0].replace("\n", "\\n"), *row[1:]] for row in rows]
    )
    console.print()
    for line in marks_view.summary(marks):
        say(console, line, "bold")
    say(console, words("Grade one file alone, or write --html, to see its map and advice."), "dim")


def _show_mark(console: Console, marks: Marks, mark: Mark) -> None:
    world = marks.world
    if not mark.passed:
        charts = boards.charts(world)
        charts = charts if all(fits(board, room(console)) for board in charts) else []
        panels = marks_view.panels(world, mark, marks.against is None) if charts else []
        has_map, faulty = False, (mark.wrong | mark.unvisited).any(axis=1) | choices_of(mark).losing
        charts = [
            board
            for board in charts
            if faulty[board.grid.state_at].any(where=board.grid.state_at >= 0)
        ]
        for board in charts:
            for pair in (panels[:2], panels[2:]):
                drawn = {
                    boards.titled(p.title, board): panel(board, _flagged(p), p.is_actions)
                    for p in pair
                }
                if drawn and max(map(span, drawn.values())) <= room(console):
                    has_map = True
                    show_panels(console, drawn)
        if has_map:
            say(console, f"{marks_view.legend(mark)} {naming.action_key(world)}\n", "dim")
        headings, rows = marks_view.worst_entries(world, mark)
        if rows:
            show_listing(console, headings, rows[: 3 if has_map else None])
            console.print()
    say(
        console,
        f"{mark.file}: {marks_view.result(mark)}",
        "bold green" if mark.passed else "bold red",
    )
    say(console, sentences(marks_view.measures(mark)))
    for note in mark.notes:
        say(console, note)
    for line in marks_view.advice(mark):
        say(console, f"\n{line}", "bold")


def _flagged(shown: marks_view.Panel) -> list[str]:
    """Numbers stay in line, with a flag or without."""
    room = " " if any(shown.flags) and not shown.is_actions else ""
    return [
        label and label + (flag or room)
        for label, flag in zip(shown.labels, shown.flags, strict=True)
    ]
