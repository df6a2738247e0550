"""Tabular Monte Carlo reinforcement learning, graded against the exact answer.

The public API is what this module, `mcframe.plugin` and `mcframe.testing` export.
Every other module is private.
"""

from importlib.metadata import version as _version

from mcframe.api.evaluating import Evaluation, evaluate
from mcframe.api.gym_env import make_env
from mcframe.api.loading import load_world
from mcframe.api.result import Interrupted, Result
from mcframe.api.running import resume, run
from mcframe.api.solving import Solution, solve
from mcframe.errors import InputError
from mcframe.experiment.comparison import Comparison
from mcframe.experiment.study import compare, load
from mcframe.model import Model
from mcframe.world import World

__version__ = _version("mcframe")
__all__ = [
    "Comparison",
    "Evaluation",
    "InputError",
    "Interrupted",
    "Model",
    "Result",
    "Solution",
    "World",
    "compare",
    "evaluate",
    "load",
    "load_world",
    "make_env",
    "resume",
    "run",
    "solve",
]
