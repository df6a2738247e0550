"""Keeps machine code in the `cache`.

numba's own cache won't do: it misses edits to helpers, and fails where it can't write. This one
imports numba's private parts where it uses them, so that a change in those only costs time.
"""

import hashlib
import inspect
import os
import pickle
import threading
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np

from mcframe._util.cache import digest, entry, read, write
from mcframe.messages import Message

# Raise it once tests/learn and tests/plugin pass on a newer one.
NEWEST_TESTED = (0, 68)
_loaded: dict[str, Any] = {}
_warned: set[str] = set()
# Threads that want one build make it once, and numba loads only one at a time.
_one_thread = threading.RLock()


def is_numba_tested() -> bool:
    """Warns, once, if it isn't."""
    if tuple(map(int, numba.__version__.split(".")[:2])) <= NEWEST_TESTED:
        return True
    newest = ".".join(map(str, NEWEST_TESTED))
    warn(
        Message(
            "numba {version} is newer than any that this mcframe was tested with. Runs start more "
            "slowly, as each is first checked against plain Python. To avoid that, upgrade "
            "mcframe or install numba {newest}.",
            version=numba.__version__,
            newest=newest,
        )
    )
    return False


def warn(finding: Message) -> None:
    """Once for each process, and not in a worker: the process that started it has warned."""
    if finding.template not in _warned and not os.environ.get("MCFRAME_WORKER"):
        _warned.add(finding.template)
        warnings.warn(str(finding), RuntimeWarning, stacklevel=2)


def machine_code(name: str, compile_as: Callable[[str], Any]) -> Callable[..., Any]:
    """`name` must differ wherever the code could. `compile_as` gets a name for its symbols."""
    entry_point: Callable[..., Any] = _result(name, compile_as).entry_point
    return entry_point


def machine_address(name: str, compile_as: Callable[[str], Any]) -> int:
    """The same code, as the address of a C function."""
    result = _result(name, compile_as)
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_cfunc_wrapper_name))


def _result(name: str, compile_as: Callable[[str], Any]) -> Any:
    with _one_thread:
        if name not in _loaded:
            build = digest(name)
            _loaded[name] = _read(build) or _write(build, compile_as(build))
    return _loaded[name]


@cache
def compiled(function: Callable[..., Any], signature: str) -> Callable[..., Any]:
    """One of our own functions that calls no other. Nothing checks the types of its arguments."""
    if numba.config.DISABLE_JIT:
        return function
    jit: Callable[..., Callable[..., Any]] = numba.njit(signature, error_model="numpy")
    if not is_numba_tested():
        return jit(function)

    def compile_as(_: str) -> Any:
        dispatcher: Any = jit(function)
        return next(iter(dispatcher.overloads.values()))

    return machine_code(
        function.__name__ + source_digest([Path(inspect.getfile(function))]), compile_as
    )


def source_digest(paths: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()


def _path(build: str) -> Path:
    from numba.core.registry import cpu_target

    processor = cpu_target.target_context.codegen().magic_tuple()
    switches = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    return entry("kernel", build, numba.__version__, np.__version__, processor, switches)


def _read(build: str) -> Any:
    # Unpickling can raise anything, and whatever it is, the mend is to compile again.
    with suppress(Exception):
        from numba.core.compiler import CompileResult
        from numba.core.registry import cpu_target
        from numba.core.runtime import rtsys

        if payload := read(_path(build)):
            rtsys.initialize(cpu_target.target_context)
            return CompileResult._rebuild(cpu_target.target_context, *pickle.loads(payload))
    return None


def _write(build: str, result: Any) -> Any:
    with suppress(Exception):
        from numba.core.codegen import RuntimeLinker
        from numba.core.serialize import dumps

        # Dynamic globals are addresses, which mean nothing to another process. So are the links
        # between functions that call each other in a circle.
        names = [value.name for value in result.library._final_module.global_variables]
        has_circle = any(name.startswith(RuntimeLinker.PREFIX) for name in names)
        if not (result.library.has_dynamic_globals or has_circle):
            write(_path(build), dumps(result._reduce()))
    return result
