"""One run, fully settled: its record, its key in a study, and the command that repeats it."""

import hashlib
import json
import os
import re
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any

import numpy as np

from mcframe._util.arrays import Floats, listed
from mcframe.learn.predicting import FIXED, TARGETS_EPSILON
from mcframe.learn.settings import DECLARED, TABLES, Settings, drop_none
from mcframe.learn.starts import start_name
from mcframe.plugin.fingerprint import fingerprint
from mcframe.worlds.policies import uniform_policy
from mcframe.worlds.world import World, sampled_of

# Stored studies are keyed by this. Raise it whenever a seed's numbers or their grade change:
# tests/study/test_results_version.py notices.
RESULTS_VERSION = "3"
MODEL_ARRAYS = ("start", "offsets", "probability", "next_state", "reward", "ends")
# These only lead to the world and to other settings, which speak for themselves.
INDIRECT = {"source", "set", "parameters"}
INDIRECT |= {"textbook", "plugin_files", "versions", *(f"{name}_file" for name in TABLES)}


@dataclass(frozen=True, eq=False, kw_only=True)
class Job:
    """With a start in its settings, that is the one start state of `world`.

    `files` names the file that each of the `TABLES` was read from, if any.
    """

    world: World
    settings: Settings
    files: Mapping[str, str]
    plugin_files: tuple[str, ...]
    built_in: frozenset[str]

    def record(self) -> dict[str, Any]:
        """Every resolved setting, under the name of its flag: enough to run it again."""
        world = self.world
        record = {
            "world": world.name,
            "source": world.source,
            "set": list(world.changes),
            "parameters": dict(world.parameters) or None,
            "gamma": world.model.gamma,
            **recorded(self.settings, world),
            "initial_policy": "uniform",
            **{
                name: _table(table, name, world)
                for name in TABLES
                if np.ndim(table := getattr(self.settings, name))
            },
            **{f"{name}_file": file for name, file in self.files.items()},
            "plugin_files": list(self.plugin_files) or None,
            "plugins": {
                str(plugin): fingerprint(plugin.function) for plugin in self.settings.options
            },
            "versions": dict(versions()),
        }
        return drop_none(record)

    def unseeded_record(self) -> dict[str, Any]:
        return {name: value for name, value in self.record().items() if name != "seed"}

    @cached_property
    def world_key(self) -> str:
        world, model = self.world, self.world.model
        digest = hashlib.sha256(repr((ascii(world.name), model.gamma, model.actions)).encode())
        if sampled := sampled_of(world):
            # The pilot's play shows an edit that was made in a file or a library.
            code = fingerprint(sampled.source, with_generators=False)
            digest.update(ascii((code, sampled.keys, sampled.bins, sampled.pilot)).encode())
        else:
            for name in MODEL_ARRAYS:
                digest.update(getattr(model, name))
        return digest.hexdigest()[:24]

    @cached_property
    def key(self) -> str:
        """Two jobs with one key give the same numbers for each seed."""
        decisive = {k: v for k, v in self.unseeded_record().items() if k not in INDIRECT}
        decisive["plugins"] |= dict.fromkeys(self.built_in)
        text = json.dumps([RESULTS_VERSION, self.world_key, decisive], sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:24]


def recorded(settings: Settings, world: World) -> dict[str, Any]:
    values = {name: getattr(settings, name) for name in DECLARED}
    options = {f"{p.name}.{k}": v for p, own in settings.options.items() for k, v in own.items()}
    named = {name: getattr(value, "name", value) for name, value in values.items()}
    if settings.evaluate is not None:
        named["policy"], options[TARGETS_EPSILON] = FIXED, settings.epsilon or None
    return named | {"start": start_name(settings.start, world), "options": drop_none(options)}


def _table(table: Floats, name: str, world: World) -> Any:
    if name in ("evaluate", "behavior") and np.array_equal(table, uniform_policy(world.model)):
        return "uniform"
    return listed(table, world.model.available)


@cache
def versions() -> dict[str, str]:
    packages = {package: version(package) for package in ("mcframe", "numpy", "numba")}
    # A plugin's hash is of its bytecode, which differs from one Python to the next.
    return packages | {"python": "{}.{}".format(*sys.version_info), "engine": RESULTS_VERSION}


def run_command(record: Mapping[str, Any]) -> str:
    """A record names a world and a policy, but doesn't hold their files."""
    flags = {k: [v] for k, v in record.items() if k in ("gamma", *DECLARED) and v is not False}
    if record["initial_policy"] == "uniform":
        del flags["initial_policy"]
    for name in TABLES:
        if isinstance(record.get(name), list):
            flags[name] = [record.get(f"{name}_file", "Q.npy" if name == "initial_q" else "POLICY")]
    flags |= {key: [value] for key, value in record["options"].items()}
    flags |= {"changes": record["set"], "plugin": record.get("plugin_files", [])}
    return command("run", [record.get("source", record["world"])], flags)


def command(name: str, worlds: Sequence[Any], flags: Mapping[str, Sequence[Any]]) -> str:
    names = [(w.source or w.name) if isinstance(w, World) else _word(w, "WORLD") for w in worlds]
    return " ".join(map(_quoted, ["mcframe", name, *names, *_words(flags)]))


def _quoted(word: str) -> str:
    """cmd.exe knows only double quotes, and splits at more than spaces."""
    if sys.platform != "win32":
        return shlex.quote(word)
    if re.fullmatch(r"[\w.:/\\+=-]+", word):
        return word
    # A backslash escapes only before a quote. cmd.exe expands %NAME% even within quotes.
    escaped = re.sub(r'(\\+)(?=["%]|$)', r"\1\1", word).replace('"', '""').replace("%", '"^%"')
    return f'"{escaped}"'


def _words(flags: Mapping[str, Sequence[Any]]) -> Iterator[str]:
    for name, values in flags.items():
        flag = "set" if name == "changes" else name.replace("_", "-")
        for value in values:
            if "." in name:
                yield from ("--option", f"{name}={value}")
            elif isinstance(value, bool):
                yield f"--{flag}" if value else f"--no-{flag}"
            else:
                yield from (f"--{flag}", _word(value, name.upper()))


def _word(value: Any, placeholder: str) -> str:
    if isinstance(value, str | int | float | os.PathLike) and "\n" not in str(value):
        return str(value)
    return str(getattr(value, "name", placeholder))
