"""The errors that are the user's to mend. The command line prints them and exits with 2."""

from functools import partial
from typing import Any

from mcframe.messages import Message, translated


class InputError(ValueError):
    """A world, policy, setting or plugin can't be used. The message says why and what to do."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback, and obeys any escape code in them."""
        return f"InputError: {self}".replace("\x1b", "\\x1b").split("\n")


class Refusal(InputError):
    """One of our own, which can be worded in either language. Plugins raise an InputError."""

    def __init__(self, template: str, /, **values: Any) -> None:
        self.message = Message(template, **values)
        super().__init__(str(self.message))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), self.message.template, **self.message.values), ()


class PluginError(Refusal):
    """A plugin breaks its contract, or can't be loaded or compiled."""


class StepError(Refusal):
    """A simulator or an environment failed. `result` is what a run had learned by then."""

    result: Any = None


class RowError(PluginError):
    """A policy type's row is at fault. That shows only after its function has returned."""


def reason_of(error: Exception) -> str:
    """Why a file couldn't be used. The system says it in English, whatever the locale."""
    return translated(getattr(error, "strerror", None) or str(error))


def message_of(error: BaseException) -> Message:
    """Any error as a message, to be quoted in another."""
    if isinstance(error, Refusal):
        return error.message
    if isinstance(error, InputError):
        return Message("{text}", text=str(error))
    return Message("{kind}: {text}", kind=type(error).__name__, text=str(error))
