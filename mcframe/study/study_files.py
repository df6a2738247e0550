"""A study as a TOML file: `worlds`, and the keywords of `compare`."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from mcframe._util.errors import Refusal, message_of
from mcframe.learn.settings import DECLARED, TABLES
from mcframe.messages import Message, suggestion
from mcframe.plugin import WorldSource
from mcframe.plugin.registry import Registry
from mcframe.study.charts import Chart
from mcframe.worlds.language.parsing import change_key
from mcframe.worlds.language.source import read_text

SHIPPED = Path(__file__).with_name("experiments")
Texts = str | list[str]
OWN: dict[str, Any] = {
    **dict.fromkeys(("worlds", "changes", "plugins"), Texts),
    **dict.fromkeys(("seeds", "seed", "jobs", "record_every"), int | float),
    **dict.fromkeys(("exact", "interpret"), bool),
    **dict.fromkeys(("cluster", "out"), str),
    **dict.fromkeys(("plot", "options"), dict),
    "metrics": str | list[str] | dict[str, str],
    "gamma": float | list[float],
    "textbook": bool | list[bool],
}
# As the flags are spelled.
ALIASES = {"world": "worlds", "set": "changes", "metric": "metrics", "plugin": "plugins"}
_QUOTED_OR_BLANK = re.compile(r"""("[^"\n]*+"|'[^'\n]*+')|[\u00a0\u3000]""")
RIVALS = ({"steps", "episodes"}, {"jobs", "cluster"})


def shipped_studies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.toml"))}


def read_study(name: str | os.PathLike[str], registry: Registry) -> tuple[dict[str, Any], Registry]:
    """Its keywords, with paths that hold from here, and the registry with its `plugins`."""
    path, known = Path(os.path.expanduser(name)), shipped_studies()  # noqa: PTH111
    if not os.path.isfile(path) and str(name) in known:  # noqa: PTH113
        path = known[str(name)]
    if not os.path.exists(path):  # noqa: PTH110
        guess = suggestion(str(name), known)
        raise Refusal(
            "There is no file or shipped study named {name!r}.{guess:?} The shipped ones are: "
            "{known}.",
            name=str(name),
            guess=guess,
            known=[*known],
        )
    text = read_text(path).removeprefix("\ufeff")
    # Outside quotes, a no-break space from a web page is a space, and a lone CR ends a line.
    text = _QUOTED_OR_BLANK.sub(lambda found: found[1] or " ", re.sub(r"\r\n?", "\n", text))
    try:
        return _understood(tomllib.loads(text), path.parent, registry)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        cause = Message(
            'This isn\'t TOML. {cause}. A line is like `steps = 1e6` or `algo = ["es", '
            '"sarsa"]`: text goes in straight quotes, and a path\'s backslashes in single ones.',
            cause=str(error),
        )
    except Refusal as error:
        cause = message_of(error)
    raise Refusal("{path}: {cause}", path=str(path), cause=cause)


def overridden(written: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """What is given replaces what is written of the same thing."""
    gone = {name for rivals in RIVALS if rivals & given.keys() for name in rivals}
    kept = {k: v for k, v in written.items() if k not in gone and k.rpartition(".")[2] not in given}
    merged = kept | dict(given)
    if "changes" in written and "changes" in given:
        new = [given["changes"]] if isinstance(given["changes"], str) else [*given["changes"]]
        keys = {change_key(change) for change in new if isinstance(change, str)}
        merged["changes"] = [c for c in written["changes"] if change_key(c) not in keys] + new
    return merged


def _understood(
    written: dict[str, Any], folder: Path, registry: Registry
) -> tuple[dict[str, Any], Registry]:
    found: dict[str, Any] = {}
    for key, value in written.items():
        name = ALIASES.get(key, key.replace("-", "_"))
        if name in found:
            raise Refusal("`{name}` is given twice, in two spellings.", name=name)
        try:
            found[name] = msgspec.convert(value, OWN.get(name, Any))
        except msgspec.ValidationError as error:
            raise Refusal(
                "`{name}` has the wrong kind of value. {cause}.", name=key, cause=str(error)
            ) from None
        if value == [] and name not in ("changes", "metrics", "plugins"):
            raise Refusal("`{name}` is an empty list, which leaves nothing to run.", name=key)
    loaded = {Path(file).resolve() for file in registry.files}
    files = [Path(_beside(folder, file)) for file in _each(found.pop("plugins", []))]
    more = registry.extended(file for file in files if file.resolve() not in loaded)
    more.files[:0] = registry.files
    found |= _flat(found.pop("options", {}))
    options = {
        key for p in more.learners for o in p.options for key in (o.name, f"{p.name}.{o.name}")
    }
    for name, value in found.items():
        if name not in (known := {*OWN, *DECLARED, *options}):
            raise Refusal(
                "`{name}` is neither a keyword of `compare` nor a plugin's option.{guess:?}",
                name=name,
                guess=suggestion(name, known),
            )
        if name in TABLES:
            found[name] = [_table(folder, one) for one in _each(value)]
        elif name not in OWN and not all(isinstance(v, str | int | float) for v in _each(value)):
            raise Refusal("`{name}` takes a number or a text, or a list of them.", name=name)
    found["worlds"] = [_world(folder, world, more) for world in _each(found.get("worlds", []))]
    found["plot"] = Chart().changed(
        {k.replace("-", "_"): v for k, v in found.get("plot", {}).items()}
    )
    if "changes" in found:
        found["changes"] = _each(found["changes"])
    if "out" in found:
        found["out"] = _beside(folder, found["out"])
    return found, more


def _flat(options: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads `tdn.n = 2` as a table within a table."""
    found: dict[str, Any] = {}
    for key, value in options.items():
        inner = value if isinstance(value, dict) else {"": value}
        found |= {f"{key}.{k.replace('-', '_')}".rstrip("."): v for k, v in inner.items()}
    return found


def _world(folder: Path, name: str, registry: Registry) -> str:
    prefix, _, argument = name.partition(":")
    source = registry.named(WorldSource).get(prefix)
    if source and argument and (source.recognizes or source.runs_code is True):
        return f"{prefix}:{_beside(folder, argument)}"
    is_path = not source and "\n" not in name and bool({*name} & {*"./\\"})
    is_file = is_path or os.path.isfile(folder / name)  # noqa: PTH113
    return _beside(folder, name) if is_file else name


def _table(folder: Path, value: Any) -> Any:
    is_file = isinstance(value, str) and value != "uniform" and "\n" not in value
    return _beside(folder, value) if is_file and value.strip("0123456789+-−./e") else value


def _beside(folder: Path, name: str) -> str:
    return str(folder / os.path.expanduser(name))  # noqa: PTH111


def _each(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
