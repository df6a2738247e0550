"""Starts the command, so that Ctrl-C ends it quietly at any moment."""

import _thread
import gc
import os
import signal
import sys
import threading
from typing import Any

INTERRUPTED = 130
# Imports make some 200,000 objects that last. By default, Python searches them for garbage again
# and again, and once more on its way out.
OBJECTS_A_COLLECTION = 50_000


def main() -> None:
    gc.set_threshold(OBJECTS_A_COLLECTION)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        usual = signal.signal(signal.SIGINT, _leave)
    else:
        usual = signal.getsignal(signal.SIGINT)
    from mcframe.cli import main as command

    sys.unraisablehook = _raise_again
    try:
        signal.signal(signal.SIGINT, usual)
        command()
    except BaseException as error:
        if not _comes_of_ctrl_c(error):
            raise
        sys.exit(INTERRUPTED)
    finally:
        signal.signal(signal.SIGINT, _leave)
        gc.freeze()


def _leave(*_: object) -> None:
    os._exit(INTERRUPTED)


def _comes_of_ctrl_c(error: BaseException | None) -> bool:
    """A library that is being imported may turn it into an error of its own."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__context__ or error.__cause__
    return error is not None


def _raise_again(dropped: Any) -> None:
    """Python drops a Ctrl-C that falls in a callback, and numba's compiler has many."""
    if dropped.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(dropped)


if __name__ == "__main__":
    # `python -m` puts the current folder first, where a student's `random.py` would be imported.
    if not sys.flags.safe_path:
        del sys.path[0]
    main()
