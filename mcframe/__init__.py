"""Tabular Monte Carlo reinforcement learning, graded against the exact answer.

The public API is what this module and `mcframe.plugin` export. Every other module is private.
"""

from importlib.metadata import version as _version

from mcframe.api.evaluating import Evaluation, evaluate
from mcframe.api.loading import load_world
from mcframe.api.result import Interrupted, Result
from mcframe.api.running import resume, run
from mcframe.api.solving import Solution, solve
from mcframe.errors import InputError
from mcframe.model import Model
from mcframe.world import World

__version__ = _version("mcframe")
__all__ = [
    "Evaluation",
    "InputError",
    "Interrupted",
    "Model",
    "Result",
    "Solution",
    "World",
    "evaluate",
    "load_world",
    "resume",
    "run",
    "solve",
]
