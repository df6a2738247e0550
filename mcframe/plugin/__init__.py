"""All that a plugin's author imports."""

from mcframe.arrays import Bools, Floats, Ints
from mcframe.plugin.hooks import hookimpl
from mcframe.plugin.kinds import Algorithm, PolicyType, VisitStrategy
from mcframe.plugin.options import Option, Setup, Table
from mcframe.plugin.run import Run

__all__ = [
    "Algorithm",
    "Bools",
    "Floats",
    "Ints",
    "Option",
    "PolicyType",
    "Run",
    "Setup",
    "Table",
    "VisitStrategy",
    "hookimpl",
]
