"""What `import mcframe` offers."""

from mcframe._util.errors import InputError
from mcframe.api.assigning import assign
from mcframe.api.evaluating import evaluate
from mcframe.api.grading import grade, grade_class
from mcframe.api.opening import load_world
from mcframe.api.recording import record
from mcframe.api.running import resume, run
from mcframe.api.solving import solve
from mcframe.book import figure
from mcframe.homework.mark import Mark, Marks
from mcframe.report.make_env import make_env
from mcframe.results.evaluation import Evaluation
from mcframe.results.result import Interrupted, Result
from mcframe.results.solution import Solution
from mcframe.storage.logs.writing import write_log
from mcframe.study.comparing import compare, load
from mcframe.study.comparison import Comparison
from mcframe.worlds.log.world import Log
from mcframe.worlds.model.from_step.tabulating import tabulated
from mcframe.worlds.model.model import Model
from mcframe.worlds.sampled.sources import Simulator
from mcframe.worlds.world import World

__all__ = [
    "Comparison",
    "Evaluation",
    "InputError",
    "Interrupted",
    "Log",
    "Mark",
    "Marks",
    "Model",
    "Result",
    "Simulator",
    "Solution",
    "World",
    "assign",
    "compare",
    "evaluate",
    "figure",
    "grade",
    "grade_class",
    "load",
    "load_world",
    "make_env",
    "record",
    "resume",
    "run",
    "solve",
    "tabulated",
    "write_log",
]
