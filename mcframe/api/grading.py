"""`grade`: marks for tables that other code has made."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from mcframe._util.errors import InputError, Refusal, message_of
from mcframe.api.opening import WorldLike, load_world, opened_log
from mcframe.api.policies.loading import PolicyLike, in_file, is_path, load_policy
from mcframe.api.recording import finish_episodes
from mcframe.homework import class_folder
from mcframe.homework.mark import Mark, Marks
from mcframe.learn.predicting import EPSILON
from mcframe.messages import Message
from mcframe.plugin import Option
from mcframe.storage.tables.sheets import KINDS
from mcframe.worlds.language.parsing import parse_world
from mcframe.worlds.log.world import Log
from mcframe.worlds.world import World, model_of

KIND = Option("kind", None, "What the tables hold.", type=str, choices=KINDS)
TOLERANCE_HELP = "With no episodes, the error and loss that pass. By default, 2% of a value."
TOLERANCE = Option("tolerance", None, TOLERANCE_HELP, type=float, low=0)
LENGTH = Option("length", None, "The steps at which the exercise cuts episodes.", type=int, low=1)
VISIT = Option(
    "visit", None, "Demand these visits.", type=str, choices=("initial", "first", "every")
)
ALGO_HELP = "Demand this algorithm; `constant` is any with a constant step size."
ALGO = Option("algo", None, ALGO_HELP, type=str, choices=("basic", "es", "egreedy", "constant"))

Marking = Callable[[Any, str | None], Mark]


def grade(
    world: WorldLike,
    table: Any,
    *,
    log: Any = None,
    given: bool = False,
    visit: str | None = None,
    algo: str | None = None,
    kind: str | None = None,
    actions: str | Sequence[str] | None = None,
    tolerance: float | None = None,
    epsilon: float | None = None,
    against: PolicyLike | None = None,
    length: int | None = None,
    gamma: float | None = None,
    changes: str | Sequence[str] = (),
) -> Any:
    """The `Mark` of action values, state values or a policy: an array, DataFrame, dict or file.

    `log` has the episodes that it was made of: a file, a DataFrame, a `Log`, or lists of (state,
    action, reward). A folder, or a list of files and folders, gives `Marks`. There a table with
    `episodes.csv` beside it needs no `log`.
    The keywords are the flags of `mcframe grade`.
    """
    world = load_world(world, gamma=gamma, changes=changes)
    files = submissions([table] if is_path(table) else table) if _is_class(table) else []
    logs = {file.parent: file for file in files if log is None and class_folder.is_log(file)}
    if log is None and not logs and (given or visit or algo):
        raise Refusal("--given, --visit and --algo are about episodes, so they need --log.")
    asked: dict[str, Any] = {
        "visit": visit,
        "algo": algo,
        "kind": kind,
        "actions": actions,
        "length": length,
    }
    asked |= {"tolerance": tolerance, "epsilon": epsilon, "against": against, "is_given": given}
    blank = _no_marks(world, **asked)

    @lru_cache(maxsize=2)
    def marking(own_log: Path | None) -> Marking:
        return _marking(world, own_log or log, **asked)

    if not logs:
        # A bad keyword or --log is no table's fault.
        marking(None)
    if not files:
        file = os.fspath(table) if is_path(table) else None
        try:
            return marking(None)(table if file is None else Path(file), file)._within(blank)
        except Refusal as fault:
            raise in_file(file or "table", fault) from None
    not_tables = {Path(one).resolve() for one in (log, *logs.values()) if is_path(one)}
    files = [file for file in files if file.resolve() not in not_tables] or files
    marks, faults = {}, {}
    for path in files:
        try:
            marks[str(path)] = marking(logs.get(path.parent))(path, str(path))._within(blank)
        except InputError as fault:
            faults[str(path)] = message_of(fault)
    return replace(blank, files=[*map(str, files)], marks=marks, _faults=faults)


def grade_class(folder: str | os.PathLike[str], **asked: Any) -> Marks:
    """The `Marks` of a folder that `assign` made: each student's, against their own world.

    It takes the keywords of `grade` that say what the exercise was: `visit`, `algo`, `kind`,
    `actions`, `tolerance`, `epsilon`, `against` and `length`.
    """
    key = class_folder.read_key(Path(folder))
    original = parse_world(key.world, name=key.name)
    # A bad keyword is the teacher's fault, and no student's.
    _marking(original, None, **asked)
    marks, faults = {}, {}
    for student in key.students:
        try:
            world = parse_world(student.world, name=key.name)
            if mark := _students_mark(world, Path(folder, student.folder), asked):
                marks[student.folder] = mark._within(_no_marks(world, **asked))
        except InputError as fault:
            faults[student.folder] = message_of(fault)
    # Where the exercise is to hand in episodes, the exact answer may have come from anywhere.
    alone = [name for name, mark in marks.items() if mark.log is None]
    if asked.get("visit") or asked.get("algo") or 2 * len(alone) <= len(marks):
        marks |= {name: _without_episodes(marks[name]) for name in alone}
    students = {student.folder: student for student in key.students}
    return replace(
        _no_marks(original, **asked),
        files=[*students],
        students=students,
        marks=marks,
        _faults=faults,
    )


def _students_mark(world: World, folder: Path, asked: dict[str, Any]) -> Mark | None:
    """Of the most telling table that can be read. None if nothing was handed in."""
    tables, logs = class_folder.handed_in(folder)
    if not (tables or logs):
        _refuse_other_files(folder)
        return None
    mark, marks, faults = _marking(world, logs[0] if logs else None, **asked), [], []
    for file in tables:
        try:
            marks.append(mark(file, str(file)))
        except Refusal as fault:
            if class_folder.is_named(file) or file.suffix.lower() in class_folder.DATA:
                faults.append(in_file(file.name, fault))
    if not marks and (faults or logs):
        raise faults[0] if faults else Refusal("There are episodes, but no table.")
    return min(marks, key=lambda one: KINDS.index(one.kind), default=None)


def _refuse_other_files(folder: Path) -> None:
    names = [file.name for file in class_folder.files_below(folder)]
    if names := [name for name in names if name != class_folder.WORLD_FILE]:
        raise Refusal(
            "There is no table among these files: {names}. An archive must be unpacked first.",
            names=names[:5],
        )


def _without_episodes(mark: Mark) -> Mark:
    note = Message("No episodes were handed in.")
    if mark.passed:
        note = Message(
            "The table is right, but only its episodes could show which learner made it."
        )
    outcome = "undecided" if mark.passed else mark.outcome
    return replace(mark, outcome=outcome, _notes=(note, *mark._notes))


def _marking(world: World, log: Any, against: PolicyLike | None = None, **asked: Any) -> Marking:
    # scipy and pandas take long to import, and each is needed for only one way to mark.
    from mcframe.homework.exercise import Task

    for option in (KIND, TOLERANCE, EPSILON, LENGTH, VISIT, ALGO):
        if asked.get(option.name) is not None:
            asked[option.name] = option.checked(asked[option.name])
    if isinstance(actions := asked.get("actions"), str):
        asked["actions"] = actions.replace(",", " ").split()
    task = Task(**asked)
    if log is None:
        from mcframe.homework.marking import Marker

        if not model_of(world):
            raise Refusal(
                "{name} has no exact answer to grade against. Record the episodes with "
                "`mcframe.record`, and give them with --log.",
                name=world.name,
            )
        return Marker(world, task._replace(policy=_policy(against, world))).mark

    from mcframe.homework.log_marking import LogMarker
    from mcframe.homework.numbering import numbered

    # The replay is the same whether an episode ended or was cut, so a log needn't say which.
    log = log if isinstance(log, Log) else Log(_steps_of(log))
    if is_path(log.table):
        finish_episodes(log.table)
    logged = opened_log(replace(log, gamma=world.model.gamma, ends=log.ends or "cut"))
    name, order = os.fspath(log.table) if is_path(log.table) else "log", task.order(world)
    try:
        episodes = numbered(world, logged, order)
    except Refusal as fault:
        raise in_file(name, fault) from None
    marker = LogMarker(episodes, task._replace(policy=_policy(against, episodes.world)))
    return partial(marker.mark, log=name)


def _steps_of(log: Any) -> Any:
    """Lists of (state, action, reward), as `write_log` takes them, become a row for each step."""
    if not (isinstance(log, list) and all(isinstance(one, list | tuple) for one in log)):
        return log
    try:
        steps = [(n, s, a, r) for n, episode in enumerate(log) for s, a, r in episode]
    except (TypeError, ValueError):
        raise Refusal("Each episode must be a list of (state, action, reward).") from None
    return dict(
        zip(("episode", "state", "action", "reward"), zip(*steps, strict=True), strict=False)
    )


def _policy(against: PolicyLike | None, world: World) -> Any:
    return None if against is None else load_policy(against, world)


def _no_marks(world: World, against: Any = None, **asked: Any) -> Marks:
    named = None if against is None else os.fspath(against) if is_path(against) else "policy"
    epsilon, length = asked.get("epsilon") or 0.0, asked.get("length")
    return Marks(
        world=world, epsilon=epsilon, against=named, length=length, files=[], marks={}, _faults={}
    )


def submissions(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Each file once: those that are named, and all in and below the folders, by name."""
    found = []
    for path in (paths := [*map(Path, paths)]):
        found += class_folder.files_below(path) if os.path.isdir(path) else [path]  # noqa: PTH112
    if not found:
        raise Refusal("There are no files in {path}.", path=", ".join(map(str, paths)))
    return list(dict.fromkeys(found))


def _is_class(table: Any) -> bool:
    """A list of words is a policy, unless one of them is a file or a folder."""
    if is_path(table):
        return os.path.isdir(table)  # noqa: PTH112
    is_names = isinstance(table, list | tuple) and all(map(is_path, table))
    return is_names and any(
        isinstance(name, os.PathLike) or (name != "." and os.path.exists(name))  # noqa: PTH110
        for name in table
    )
