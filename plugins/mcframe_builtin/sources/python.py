"""`py:FILE`: whatever the file's `world(**parameters)` returns."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcframe.plugin import Environment, InputError, Log, Model, Simulator, UserFile, words


def py(argument: str, with_parameters: Callable[..., Any]) -> Any:
    file = UserFile(argument)
    try:
        with file.run() as module:
            if not callable(world := getattr(module, "world", None)):
                raise InputError(
                    words(
                        "{path} needs a function `world()` that returns a Model, a "
                        "Simulator or a Gymnasium environment.",
                        path=file.path,
                    )
                )
            made = with_parameters(world)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(_with_its_line(error, file.path)) from error
    if not (isinstance(made, Model | Simulator | Environment | Log) or hasattr(made, "reset")):
        raise InputError(
            words(
                "`world()` in {path} must return a Model, a Simulator or a "
                "Gymnasium environment, not {made!r:.60}.",
                path=file.path,
                made=made,
            )
        )
    return made


def _with_its_line(error: BaseException, path: Path) -> str:
    """The innermost line in the file or in one beside it, not in a library that it calls."""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        place = f"{error.filename}:{error.lineno}:\n    {(error.text or '').strip():.200}"
        return f"{place}\n{type(error).__name__}: {error.msg}"
    place = f"{path}:"
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename == str(path) or Path(frame.filename).parent == path.resolve().parent:
            place = f"{frame.filename}:{frame.lineno}:\n    {frame.line}"
    return f"{place}\n{type(error).__name__}: {error}"
