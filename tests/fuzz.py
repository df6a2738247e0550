"""Fuzzes one of our parsers: `python -m tests.fuzz TARGET -max_total_time=600`. It needs atheris.

Any outcome but a result or an InputError is a fault. The search goes on after one, and prints
each shorter input that fails in the same place. Saved files are mutated inside their containers
too, since few random changes get past a checksum.
"""

import importlib
import io
import json
import pkgutil
import sqlite3
import sys
import tempfile
import traceback
import zipfile
from contextlib import closing, suppress
from pathlib import Path

import atheris

# Only what is imported here guides the search, and mcframe imports its parts as they are needed.
with atheris.instrument_imports(include=["mcframe", "mcframe_builtin"]):
    import mcframe
    from mcframe import homework, storage, worlds
    from mcframe_builtin import sources

    for package in (homework, storage, worlds):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    from mcframe.plugin.parameters import Parameters
    from mcframe.study.study_files import read_study, shipped_studies

import numpy as np
from rich.console import Console

from mcframe.api.policies.loading import load_policy
from mcframe.homework import class_folder, marking
from mcframe.homework.roster import folder_names, read_roster
from mcframe.plugin.registry import installed
from mcframe.report.outputs import show
from mcframe.storage.tables.policies import read_policy_rows
from mcframe.worlds.language import compiler
from mcframe.worlds.language import inventory as holdings
from mcframe.worlds.language.parsing import parse_world, shipped_worlds
from mcframe.worlds.sampled.bins import chosen_bins, parsed_bins
from tests.builtin.samples import CASSANDRA, TRACKS

PROMISES = Path(__file__).parent / "promises"
KEPT = PROMISES / "0.1"
# The first byte of an input picks the file that the rest of it changes.
RUNS = [KEPT / "model.run", *sorted(PROMISES.glob("0.[2-9]/*.run"))]
STORES = sorted(PROMISES.glob("*/*.db"))
SCRATCH = Path(tempfile.mkdtemp())
WORLD = mcframe.load_world(KEPT / "all.world")
UNMAPPED = mcframe.load_world("recycling-robot"), mcframe.load_world("gambler", changes="goal = 6")
SMALL = mcframe.load_world("russell-4x3")
# Large worlds are legal but slow, and would starve the search.
compiler.MAX_OUTCOMES, holdings.MAX_STATES = 200_000, 20_000
sources.racetrack.MOST_STATES, sources.arrays.MOST_NUMBERS = 3000, 100_000
sources.cassandra.MOST_SET, sources.cassandra_files.MOST["actions"] = {"t": 20_000, "r": 20_000}, 50
sources.cassandra_files.MOST["states"] = 1000
# What no shipped world uses.
RARE = """let p = (1 - q) / 2
let q = 0.8
actions 上 右 下 左 停 up-right
slip 左 p right (p * 2)
wind up 0 (q + 0.2) 0 1
gust p
wall (1,2) (1,3)
tile K gives key once reward p @ q or -1 @ (1 - q) slip none
tile D needs key only right up to K
tile E exit reward (-q)
map
  S . . D
  K . . E
"""
NAMED = "let q = 1\nstates a b\nterminal b\na go -> a 1/2 reward q, b 1/2\n"


def screen():
    return Console(file=io.StringIO())


def world(data):
    show(parse_world(data.decode("utf-8", "replace")), screen())


def change(data):
    for text in ("map\nS.", RARE, NAMED):
        with suppress(mcframe.InputError):
            parse_world(text, changes=[data.decode("utf-8", "surrogateescape")])


def policy(data):
    (SCRATCH / "file").write_bytes(data)
    for world in (WORLD, *UNMAPPED):
        with suppress(mcframe.InputError):
            load_policy(SCRATCH / "file", world)
    read_policy_rows(SCRATCH / "file")


def log(data):
    (SCRATCH / "file").write_bytes(data)
    world = mcframe.load_world(f"log:{SCRATCH / 'file'}", gamma=0.9)
    show(world, screen())
    json.dumps(mcframe.evaluate(world, "logged").to_dict(), allow_nan=False)


def roster(data):
    """A class's names, or its key."""
    (SCRATCH / class_folder.KEY).write_bytes(data)
    with suppress(mcframe.InputError):
        class_folder.read_key(SCRATCH)
    (SCRATCH / "file").write_bytes(data)
    folders = folder_names(read_roster(SCRATCH / "file"))
    assert all(Path(name).name == name and len(name.encode()) < 256 for name in folders)


def study(data):
    (SCRATCH / "file").write_bytes(data)
    # Those would load code.
    if b"plugin" not in data and b"\\" not in data:
        read_study(SCRATCH / "file", installed())


def table(data):
    """Read, marked and shown. To diagnose each one would starve the search."""
    marking.MOST_PAIRS = 0
    (SCRATCH / "file").write_bytes(data)
    marks = mcframe.grade(SMALL, [SCRATCH / "file"])
    json.dumps(marks.to_dict(), allow_nan=False)
    if marks.marks:
        show(marks, screen())


def opened(source, data):
    (SCRATCH / "file").write_bytes(data)
    show(mcframe.load_world(f"{source}:{SCRATCH / 'file'}"), screen())


def track(data):
    opened("track", data)


def cassandra(data):
    opened("cassandra", data)


def arrays(data):
    """An array's file is P; any other input is the whole archive."""
    if data.startswith(b"\x93NUMPY"):
        np.savez(whole := io.BytesIO(), R=np.ones(2))
        with zipfile.ZipFile(whole, "a") as archive:
            archive.writestr("P.npy", data)
        data = whole.getvalue()
    opened("arrays", data)


def setting(data):
    change = data.decode("utf-8", "surrogateescape")
    with suppress(mcframe.InputError):
        for seen in ([[0.5], [-1.25]], [[0.5, 1, 1e9], [2.0, "a", 1e9]]):
            if bins := chosen_bins(parsed_bins(change), seen):
                bins.label(bins.key(seen[0]))
    parameters = Parameters("world", [change], ())
    parameters.call(lambda a=1, b=0.5, c="", d=True, e=None: None)
    json.dumps([parameters.plain(), parameters.gamma(1)], allow_nan=False)


def shown():
    saved = mcframe.load(SCRATCH / "file")
    show(saved, screen())
    json.dumps(saved.to_dict(), allow_nan=False)


def run(data):
    """The first line names a member and the rest replaces it; any other input is the whole file."""
    name, _, content = data[1:].partition(b"\n")
    (SCRATCH / "file").write_bytes(data)
    with zipfile.ZipFile(RUNS[sum(data[:1]) % len(RUNS)]) as sound:
        if name.decode("latin-1") in sound.namelist():
            with zipfile.ZipFile(SCRATCH / "file", "w") as changed:
                for member in sound.namelist():
                    changed.writestr(
                        member, content if member.encode() == name else sound.read(member)
                    )
    shown()


def store(data):
    """After r comes a run's outcome, and after v a variant's settings. Else it is the file."""
    update = {b"r": "UPDATE runs SET outcome = ?", b"v": "UPDATE variants SET settings = ?"}.get(
        data[1:2]
    )
    sound = STORES[sum(data[:1]) % len(STORES)]
    (SCRATCH / "file").write_bytes(sound.read_bytes() if update else data)
    if update:
        with closing(sqlite3.connect(SCRATCH / "file")) as connection, connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(f"{update} WHERE rowid = 1", [data[2:].decode("utf-8", "replace")])
    shown()


def seeds(target):
    if target == "world":
        paths = (*shipped_worlds().values(), KEPT / "all.world")
        return [RARE.encode(), *(path.read_bytes() for path in paths)]
    if target == "change":
        return (
            (KEPT / "all.world").read_bytes() + f"\nq = 1/2\n{RARE}{NAMED}".encode()
        ).splitlines()
    if target in ("track", "cassandra"):
        return [text.encode() for text in (TRACKS.values() if target == "track" else CASSANDRA)]
    if target == "arrays":
        np.save(one := io.BytesIO(), p := np.full((2, 3, 2), 0.5))
        np.savez_compressed(whole := io.BytesIO(), P=p, R=p, gamma=0.5, start=[1, 0])
        return [one.getvalue(), whole.getvalue()]
    if target == "setting":
        return [
            b"a = 1e3",
            b"b = (1 - .5) / 2",
            b"c = 'x'",
            b"d: false",
            b"e = [1, {2}]",
            b"gamma 1",
            b"[0.5,1],null,6",
        ]
    if target == "log":
        return [
            (PROMISES / "0.3" / "walks.csv").read_bytes()[:600].rpartition(b"\n")[0],
            b'Episode;Step;State;Action;Reward\na;2026-01-02;"(1, x)";Go;0,5\na;2026-01-01;2;go;1',
            b"state_1,state_2,action,reward,done\n0.5,a,1,2,0\n1.5,b,0,-1,1\n",
            b'{"episode": 1, "state": [1, 2], "action": "a", "reward": 1, "truncated": true}\n' * 2,
        ]
    if target == "roster":
        key = (PROMISES / "0.3" / "class" / "key.json").read_bytes()
        return [key, b"student-1\nstudent-2\n", "sep=;\nID;姓;名\n1;学生;一\n".encode()]
    if target == "study":
        paths = (*shipped_studies().values(), PROMISES / "0.2" / "study.toml")
        return [path.read_bytes() for path in paths]
    if target == "policy":
        return [
            *((KEPT / name).read_bytes() for name in ("arrows.policy", "evaluate.json")),
            b"high search 0.8\nhigh wait\n* recharge\n",
            b"sep=;\nTitle\nstate;action;probability\nhigh;wait;0,5\nhigh;search;\nlow;wait;1\n",
            b"capital,stake\n1,1\n2,2\n3,3\n4,2\n5,1\n",
            b'{"state": "high", "action": "wait"}\n{"state": "low", "action": "wait"}\n',
            b"defaultdict(<class 'int'>, {np.int64(2): array([1., 0., 0.]), '*': 1})",
        ]
    if target == "table":
        from tests.storage.tables.test_reading import FILES, written

        return [written(SCRATCH, file).read_bytes() for kind in FILES.values() for file in kind]
    return saved_seeds(RUNS, members) if target == "run" else saved_seeds(STORES, rows)


def saved_seeds(paths, parts):
    for number, path in enumerate(paths):
        yield path.read_bytes()
        yield from (bytes([number]) + part for part in parts(path))


def members(path):
    with zipfile.ZipFile(path) as sound:
        return [name.encode() + b"\n" + sound.read(name) for name in sound.namelist()]


def rows(path):
    with closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as connection:
        query = "SELECT 'r' || outcome FROM runs UNION SELECT 'v' || settings FROM variants"
        return [row.encode() for [row] in connection.execute(query)]


if __name__ == "__main__":
    kinds = world, change, setting, track, cassandra, arrays, log
    others = policy, table, roster, study, run, store
    target = {f.__name__: f for f in kinds + others}[sys.argv[1]]

    shortest = {}

    def attempt(data):
        try:
            with suppress(mcframe.InputError):
                target(data)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if "mcframe" in frame.filename] or frames
            place = f"{type(error).__name__} at {ours[-1].filename}:{ours[-1].lineno}"
            if len(data) < shortest.get(place, sys.maxsize):
                shortest[place] = len(data)
                print(f"FAULT {place}: {error!s:.200}\n  {data!r}", flush=True)

    (corpus := SCRATCH / "corpus").mkdir()
    for number, seed in enumerate(seeds(sys.argv[1])):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], "-keep_seed=1", *sys.argv[2:], str(corpus)], attempt)
    atheris.Fuzz()
