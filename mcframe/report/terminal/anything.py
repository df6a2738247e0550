"""Whatever the Python API gives, or a part of it, as the terminal shows it."""

from dataclasses import replace

from rich.console import Console

from mcframe.homework.mark import Mark, Marks
from mcframe.judge.exact.grade import Grade
from mcframe.judge.exact.optimal import TextbookRound
from mcframe.learn.tracing import Round
from mcframe.messages import words
from mcframe.report.terminal import reports
from mcframe.report.terminal.comparisons import show_comparison
from mcframe.report.terminal.marks import show_marks
from mcframe.report.terminal.screen import say
from mcframe.report.terminal.sweeps import show_sweep
from mcframe.report.terminal.trace import show_rounds, show_trace
from mcframe.report.terminal.worlds import show_world
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Result
from mcframe.results.series import Trace
from mcframe.results.solution import Solution
from mcframe.results.sweep import Sweep
from mcframe.study.comparison import Comparison
from mcframe.worlds.world import World


def show_anything(thing: object, console: Console, whole: bool = False) -> None:
    match thing:
        case World():
            show_world(console, thing)
            for warning in thing.warnings:
                say(console, words("Warning: {text}", text=warning), "bold")
        case Result():
            reports.show_result(console, thing)
        case Solution():
            reports.show_solution(console, thing)
        case Evaluation():
            reports.show_evaluation(console, thing)
        case Sweep():
            show_sweep(console, thing)
        case Comparison():
            show_comparison(console, thing)
        case Marks():
            show_marks(console, thing)
        case Mark(_context=Marks() as task):
            file = thing.file or words("Your table")
            marks = {file: replace(thing, file=file)}
            show_marks(console, replace(task, files=[file], marks=marks))
        case Grade() if thing._context:
            reports.show_grade(console, thing)
        case Round() | TextbookRound() if thing._context:
            show_anything(Trace([thing]), console, whole)
        case Trace() if not thing:
            say(console, words("Nothing is traced here. `run` and `solve` trace with trace=True."))
        case Trace():
            (show_trace if isinstance(thing[0], Round) else show_rounds)(console, thing, whole)
        case _:
            say(console, repr(thing))
