"""All that a plugin's author imports."""

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe._util.errors import InputError
from mcframe.messages import words
from mcframe.messages.languages import add_translations
from mcframe.plugin.files import UserFile
from mcframe.plugin.hooks import hookimpl
from mcframe.plugin.kinds import Algorithm, Metric, PolicyType, VisitStrategy, WorldSource
from mcframe.plugin.measured import Exact, Snapshot
from mcframe.plugin.options import Option, Setup, Table
from mcframe.plugin.protocol import Rng, Run
from mcframe.worlds.log.world import Log
from mcframe.worlds.model.from_step.tabulating import tabulated
from mcframe.worlds.model.model import Model
from mcframe.worlds.process import Labels
from mcframe.worlds.sampled.sources import Environment, Player, Simulator

__all__ = [
    "Algorithm",
    "Bools",
    "Environment",
    "Exact",
    "Floats",
    "InputError",
    "Ints",
    "Labels",
    "Log",
    "Metric",
    "Model",
    "Option",
    "Player",
    "PolicyType",
    "Rng",
    "Run",
    "Setup",
    "Simulator",
    "Snapshot",
    "Table",
    "UserFile",
    "VisitStrategy",
    "WorldSource",
    "add_translations",
    "hookimpl",
    "tabulated",
    "words",
]
