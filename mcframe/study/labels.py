"""Names for the combinations of a comparison: what sets each apart from the others."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mcframe.learn.settings import DECLARED, TABLES
from mcframe.worlds.language.parsing import change_key

OF_THE_PROBLEM = ("world", "set", "gamma", "start", "evaluate", "evaluate_file", "source")
# What a user chooses first comes first, so that what merely follows from it can be left out.
FIRST = ("algo", "textbook", "visit", "policy", "average", "alpha")
LAST = ("plugin_files", "plugins", "versions", "toolchain", "source", "edition")

TARGETS_EPSILON = "fixed.epsilon"

Flat = dict[str, Any]


def flat(settings: Mapping[str, Any]) -> Flat:
    """Settings as one value a column, but for the world's `parameters`."""
    columns: Flat = {}
    for name, value in settings.items():
        if name == "options":
            columns |= value
        elif name in ("plugins", "versions"):
            columns[name] = _digest(value) if name == "plugins" else value.get("mcframe")
        elif name in ("set", "plugin_files"):
            columns[name] = "; ".join(value)
        elif name in TABLES:
            is_table = isinstance(value, list)
            columns[name] = settings.get(f"{name}_file") or (_digest(value) if is_table else value)
        elif name.removesuffix("_file") not in TABLES:
            columns[f"budget_{name}" if name in ("steps", "episodes") else name] = value
    return columns


def with_parameters(found: Iterable[Flat]) -> list[Flat]:
    """With a column for each of `parameters`. One whose name is taken is `world.NAME`."""
    rows = list(found)
    taken = {name for row in rows for name in row} | DECLARED.keys()
    for row in rows:
        for name, value in row.pop("parameters", {}).items():
            row[f"world.{name}" if name in taken else name] = value
    return rows


def is_of_the_world(settings: Mapping[str, Any], column: str) -> bool:
    is_parameter = column.removeprefix("world.") in settings.get("parameters", ())
    return column == "gamma" or (is_parameter and column not in DECLARED)


def without(settings: Mapping[str, Any], column: str) -> Mapping[str, Any]:
    """The settings, but for a number of the world and the `--set` that gives it."""
    if not is_of_the_world(settings, column):
        return settings
    changes = [c for c in settings["set"] if change_key(c) != (column.removeprefix("world."),)]
    return {name: value for name, value in settings.items() if name != column} | {"set": changes}


def names(rows: Sequence[tuple[str, Mapping[str, Any]]]) -> list[tuple[str, str]]:
    """For each world's key and settings, the name of its problem and its own."""
    problems = [
        flat({name: settings[name] for name in OF_THE_PROBLEM if name in settings})
        | {"edition": key[:6]}
        | {k: v for k, v in settings.get("options", {}).items() if k == TARGETS_EPSILON}
        for key, settings in rows
    ]
    problem_names = _telling(problems, [(p["world"],) for p in problems], "world")
    methods = [
        flat(
            {
                name: value
                for name, value in s.items()
                if name not in (*OF_THE_PROBLEM, "parameters")
            }
        )
        | {"toolchain": _digest(s["versions"])}
        for _, s in rows
    ]
    method_names = _telling(methods, [(name,) for name in problem_names], "algo")
    return list(zip(problem_names, method_names, strict=True))


def _telling(rows: list[Flat], groups: list[tuple[Any, ...]], leading: str) -> list[str]:
    """Each row's `leading` value, and those that tell it from rows that are alike up to there."""
    words = [[str(row[leading])] for row in rows]
    groups = [(*group, row[leading]) for group, row in zip(groups, rows, strict=True)]
    for name in sorted(dict.fromkeys(name for row in rows for name in row), key=_rank):
        values: dict[tuple[Any, ...], set[Any]] = {}
        for group, row in zip(groups, rows, strict=True):
            values.setdefault(group, set()).add(row.get(name))
        for group, row, found in zip(groups, rows, words, strict=True):
            if len(values[group]) > 1 and name in row:
                found.append(_word(name, row[name]))
        groups = [(*group, row.get(name)) for group, row in zip(groups, rows, strict=True)]
    return [", ".join(found) for found in words]


def _rank(name: str) -> int:
    if name in FIRST:
        return FIRST.index(name) - len(FIRST)
    return 1 + LAST.index(name) if name in LAST else 0


def _word(name: str, value: object) -> str:
    if name == "textbook":
        return "textbook" if value else "defaults"
    shown = f"{value:.12g}" if isinstance(value, float) else value
    return f"{shown or 'as written'}" if name == "set" else f"{name.rpartition('.')[2]} {shown}"


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:6]
