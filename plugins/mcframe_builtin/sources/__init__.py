"""Worlds from files of other kinds, and random ones."""

import re

from mcframe.plugin import WorldSource, hookimpl
from mcframe_builtin.sources import arrays, cassandra, garnet, logs, python, racetrack


@hookimpl
def mcframe_plugins() -> list[WorldSource]:
    return [
        WorldSource(
            "py",
            python.py,
            "A Python file, whose world() returns a Model, a Simulator or a Gymnasium "
            "environment. Its keywords are the parameters",
            recognizes=re.compile(rb"(?m)^(def \w+\(|import \w|from [\w.]+ import )").search,
            runs_code=True,
        ),
        WorldSource(
            "arrays",
            arrays.arrays,
            "An .npz file with transitions P and rewards R",
            options=arrays.OPTIONS,
            recognizes=re.compile(rb"(?s)PK\x03\x04.{26}[PR]\.npy").search,
        ),
        WorldSource(
            "cassandra",
            cassandra.cassandra,
            "A file in Cassandra's format, without observations",
            recognizes=re.compile(
                rb"(?m)^[ \t]*(values *: *(reward|cost)|T *: *[\w*-]++(?!.*->))"
            ).search,
        ),
        WorldSource(
            "track",
            racetrack.track,
            "A racetrack, as rows of characters or as CSV",
            options=racetrack.OPTIONS,
            recognizes=re.compile(
                rb"(?m)^(dim *: *\d+ +\d|errorProbability |rules[ =:]+(sutton|free))"
                rb"|\A(\"?[0-3](\.0*)?\"?[,;\t ] ?)++\"?[0-3](\.0*)?\"?\r?$"
                rb"|\A\d+ *, *\d+\s+[#.SF]{2}|\A\d+ *\r?\n\d+ *\r?\n[XSG ]{2}"
            ).search,
        ),
        WorldSource(
            "log",
            logs.log,
            "Recorded episodes, with a row for each step: CSV, Parquet or JSON lines",
            options=logs.OPTIONS,
            recognizes=re.compile(
                rb"(?im)\A[^\0]*?^(?=.*[,;\t|])(?=.*\baction\b)(?=.*\breward\b)[^#]|\APAR1"
            ).search,
        ),
        WorldSource(
            "minari",
            logs.minari,
            "A Minari dataset on this computer, as minari:toy/lake-v0",
        ),
        WorldSource(
            "garnet",
            garnet.garnet,
            "A random MDP, so that a method is tried on more than mazes.",
            options=garnet.OPTIONS,
        ),
    ]
