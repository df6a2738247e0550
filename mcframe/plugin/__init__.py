"""All that a plugin's author imports."""

from mcframe.arrays import Bools, Floats, Ints
from mcframe.errors import InputError
from mcframe.model import Model
from mcframe.plugin.hooks import hookimpl
from mcframe.plugin.kinds import Algorithm, PolicyType, VisitStrategy, WorldSource
from mcframe.plugin.options import Option, Setup, Table
from mcframe.plugin.run import Run
from mcframe.process import Environment, Player

__all__ = [
    "Algorithm",
    "Bools",
    "Environment",
    "Floats",
    "InputError",
    "Ints",
    "Model",
    "Option",
    "Player",
    "PolicyType",
    "Run",
    "Setup",
    "Table",
    "VisitStrategy",
    "WorldSource",
    "hookimpl",
]
