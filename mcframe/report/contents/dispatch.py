"""The report of whatever the Python API gives, or of a part of it."""

from dataclasses import replace

from mcframe._util.errors import Refusal
from mcframe.judge.exact.grade import Grade
from mcframe.learn.tracing import Round
from mcframe.messages import words
from mcframe.report.blocks import Report, Text
from mcframe.report.contents import runs, solutions, traces, worlds
from mcframe.report.contents.extras import PLAIN, Asked
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Result
from mcframe.results.series import Trace
from mcframe.results.solution import Solution
from mcframe.results.sweep import Sweep
from mcframe.worlds.world import World


def report_of(thing: object, asked: Asked = PLAIN) -> Report:
    match thing:
        case Result():
            return runs.of_result(thing, asked)
        case Evaluation():
            return runs.of_evaluation(thing, asked)
        case Solution():
            return solutions.of_solution(thing, asked)
        case Sweep():
            return solutions.of_sweep(thing, asked)
        case _ if asked.paths or asked.q:
            raise Refusal(
                "Only a run, a solution or an evaluation has paths and action values to show."
            )
        case World():
            return worlds.of_world(thing)
        case _:
            return _rarer_report(thing, asked)


def _rarer_report(thing: object, asked: Asked) -> Report:
    """Apart, so that `run`, `solve` and `check` needn't wait for these imports."""
    from mcframe.homework.mark import Mark, Marks
    from mcframe.judge.exact.optimal import TextbookRound
    from mcframe.report.contents import comparisons, marks
    from mcframe.study.comparison import Comparison

    match thing:
        case Comparison():
            return comparisons.of_comparison(thing)
        case Marks():
            return marks.of_marks(thing)
        case Mark(_context=Marks() as task):
            file = thing.file or words("Your table")
            alone = {file: replace(thing, file=file)}
            return marks.of_marks(replace(task, files=[file], marks=alone))
        case Grade() if thing._context:
            return runs.of_grade(thing)
        case Round() | TextbookRound() if thing._context:
            return report_of(Trace([thing]), asked)
        case Trace() if not thing:
            return [Text(words("Nothing is traced here. `run` and `solve` trace with trace=True."))]
        case Trace():
            of_trace = traces.of_run if isinstance(thing[0], Round) else traces.of_policy_iteration
            return of_trace(thing, asked.whole)
        case _:
            return [Text(repr(thing))]
