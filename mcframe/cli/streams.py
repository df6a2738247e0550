"""The process's output and exit status, whatever goes wrong. It imports little, for `--help`."""

import codecs
import errno
import io
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from mcframe._util.errors import InputError, reason_of
from mcframe.messages import Message

LOST_OUTPUT = (errno.EPIPE, errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


@contextmanager
def guarded() -> Iterator[None]:
    """Within it, Python's warnings read like ours, and what a user can mend has no traceback."""
    codecs.register_error("mcframe", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="mcframe")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: warn([message])
            try:
                yield
            finally:
                print(end="", flush=True)
    except InputError as error:
        _fail(error)
    except MemoryError:
        _fail(Message("Out of memory. Use a smaller world, or shorter episodes."))
    except OSError as error:
        if error.errno not in LOST_OUTPUT:
            raise
        # Or Python would try again as it exits, and complain.
        sys.stdout = io.StringIO()
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        path = error.filename or Message("the output")
        _fail(Message("Can't write {path}: {cause}.", path=path, cause=reason_of(error)))


def warn(findings: Iterable[object]) -> None:
    from mcframe.cli import output

    output.warn(findings)


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    from mcframe.report.text import stand_in

    return stand_in(error)


def _fail(cause: object) -> None:
    from mcframe.report.text import printable

    print(printable(str(cause)), file=sys.stderr)
    sys.exit(2)
