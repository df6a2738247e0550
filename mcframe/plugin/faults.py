"""Short messages for a plugin that fails, with the author's own line where it is known."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from mcframe._util.blame import at_line, source_line, users_frame
from mcframe._util.errors import InputError, PluginError, RowError, message_of
from mcframe.messages import Message, suggestion, translatable
from mcframe.plugin.kinds import Plugin, described
from mcframe.plugin.protocol import Run

_WRITES_INPUT = re.compile(r"\s*(q|visits|keys|run\.\w+)(\[.*\] *[-+*/]?| *[-+*/])=(?!=)")
ONE_SIDED = [
    "v",
    "q",
    "best",
    "update",
    "assign",
    "nudge",
    "forget",
    "policy_changed",
    "exploring_start",
]
_LACKS = re.compile(rf"attribute '({'|'.join(ONE_SIDED)})'.* (Control|Prediction)\b")
_UNKNOWN = re.compile(r"attribute '(\w+)' of type (Control|Prediction)\b")

READ_ONLY = translatable(
    "`q`, `visits`, `keys` and the arrays of `run` are read-only. Write `q = q - 1`, not `q -= "
    "1`, and change an action value with run.update or run.assign."
)


def not_offered(name: str) -> Message:
    return (
        Message(
            "`run.v` exists only in a prediction. Declare the algorithm with control=False, and "
            "use it with `mcframe evaluate`."
        )
        if name == "v"
        else Message(
            "`run.{name}` means nothing in a prediction, which has state values only. Read and "
            "write `run.v`, or give samples to run.average.",
            name=name,
        )
    )


def is_kernels_own(function: Callable[..., object]) -> bool:
    return function.__module__.startswith("mcframe.learn.")


def cannot_compile(function: Callable[..., object], line: int | None, cause: str) -> PluginError:
    file, lines = function.__code__.co_filename, [n for *_, n in function.__code__.co_lines() if n]
    if lacking := _LACKS.search(cause):
        return _at(file, line or lines[0], not_offered(lacking[1]))
    if unknown := _UNKNOWN.search(cause):
        offered = [name for name in (*vars(Run), *Run.__annotations__) if name[0] != "_"]
        guess = suggestion(unknown[1], offered)
        fault = Message("`run` has no `{name}`.{guess:?}", name=unknown[1], guess=guess)
        return _at(file, line or lines[0], fault)
    # For `q -= 1` numba names neither the line nor the cause.
    for suspect in [line] if line else lines:
        if _WRITES_INPUT.match(source_line(file, suspect)):
            return _at(file, suspect, Message(READ_ONLY))
    return _at(
        file,
        line or lines[0],
        Message(
            "This can't be compiled: {cause}\nTo run it as plain Python, add --interpret (in "
            "Python, interpret=True), or declare the plugin with compiled=False.",
            cause=cause,
        ),
    )


def failed(
    error: Exception, plugins: Iterable[Plugin], episode: int, compiled: bool
) -> PluginError:
    named = [*map(described, plugins)]
    failure = Message(
        "In episode {episode:,} of {plugins}: {cause}",
        episode=episode,
        plugins=named,
        cause=message_of(error),
    )
    if compiled and not isinstance(error, RowError):
        return PluginError(
            "{failure}\nTo see the line, add --interpret (in Python, interpret=True).",
            failure=failure,
        )
    if isinstance(error, RowError) or not (frame := users_frame(error)):
        return PluginError(failure.template, **failure.values)
    if (
        isinstance(error, AttributeError)
        and is_kernels_own(type(error.obj))
        and error.name in ONE_SIDED
    ):
        failure = not_offered(str(error.name))
    if isinstance(error, ValueError) and _WRITES_INPUT.match(frame.line or ""):
        failure = Message(READ_ONLY)
    return _at(frame.filename, frame.lineno or 1, failure)


@contextmanager
def asking(whom: Message) -> Iterator[None]:
    """For a call into a plugin outside any episode."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise PluginError(
            "There was an error in {whom}. {cause}", whom=whom, cause=message_of(error)
        ) from error


def _at(file: str, line: int, fault: Message) -> PluginError:
    return PluginError("{fault}", fault=at_line(file, line, fault))
