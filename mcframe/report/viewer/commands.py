"""A run's command for a page, which may be read where the world's file isn't."""

import shlex
import sys
from collections.abc import Mapping
from typing import Any

from mcframe.learn.job import run_command
from mcframe.learn.settings import TABLES
from mcframe.messages import words
from mcframe.worlds.language.parsing import shipped_worlds
from mcframe.worlds.world import World

# A shell takes no longer word.
MOST_BYTES = 100_000


def portable_command(
    record: Mapping[str, Any], world: World, is_at_hand: bool = False
) -> dict[str, Any]:
    """Its text, and what else it needs. It holds the world, unless that `is_at_hand` in a file."""
    source, notes, held = record.get("source"), [], ""
    if world.text is not None and not (is_at_hand and source):
        lines = world.text.removeprefix("\ufeff").replace("\t", " ").replace("\r\n", "\n")
        if shipped := _shipped_name(lines):
            source = shipped
        elif _can_be_typed(lines):
            source, held = "WORLD", " " + shlex.quote(lines.strip("\n"))
        else:
            source = f"{world.name}.world"
            notes.append(words("First save the world as {file}.", file=source))
    elif source is None:
        source = "WORLD"
        notes.append(words("This world was made in Python. Put a source of it in place of WORLD."))
    elif not is_at_hand and ":" in source:
        notes.append(words("It needs the file or library behind {source}.", source=source))
    files = [*(record.get(f"{name}_file") for name in TABLES), *record.get("plugin_files", [])]
    if not is_at_hand and any(files):
        notes.append(words("It needs {files:and}.", files=[*filter(None, files)]))
    if any(isinstance(record.get(k), list) and not record.get(f"{k}_file") for k in TABLES):
        notes.append(words("A word in capitals stands for a file of what was given as an array."))
    text = run_command({**record, "source": source})
    return {"text": text.replace(" WORLD", "", 1) + held if held else text, "notes": notes}


def _shipped_name(text: str) -> str | None:
    shipped = shipped_worlds().items()
    return next((name for name, path in shipped if path.read_text("utf-8") == text), None)


def _can_be_typed(text: str) -> bool:
    """cmd.exe has no words of several lines."""
    is_plain = text.replace("\n", "").replace("\u3000", "").isprintable()
    return sys.platform != "win32" and is_plain and len(text.encode()) < MOST_BYTES
