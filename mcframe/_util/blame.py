"""Finds the user's own line in an error, and shows it."""

import linecache
import traceback
from pathlib import Path

from mcframe.messages import Message

PACKAGE = Path(__file__).parents[1]
LIBRARIES = {"numpy", "importlib", "gymnasium", "mcframe_builtin"}


def users_frame(error: BaseException) -> traceback.FrameSummary | None:
    """The innermost line on the error's way that is neither ours nor a library's."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        is_library = LIBRARIES & {*path.parts} or path.name.startswith(("<string", "<frozen"))
        if not (is_library or path.is_relative_to(PACKAGE) or path.name == "random.py"):
            return frame
    return None


def at_line(file: str, line: int, fault: Message) -> Message:
    text = source_line(file, line).strip()
    return Message(
        "{file}:{line}:\n    {text}\n{fault}", file=file, line=line, text=text, fault=fault
    )


def source_line(file: str, line: int) -> str:
    linecache.checkcache(file)
    return linecache.getline(file, line)
