"""Keeps compiled runs on disk. A cache that is missing, damaged or read-only only costs time.

numba's own cache won't do: it misses edits to helpers, and fails where it can't write.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import numba
import numpy as np
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from mcframe.engine.compiler.layout import Layout

CHECKSUM_BYTES = hashlib.sha256().digest_size
_loaded: dict[str, Any] = {}


def machine_code(layout: Layout, on_compile: Callable[[], None]) -> Callable[..., None]:
    if layout.name not in _loaded:
        build = hashlib.sha256((_toolchain() + layout.name).encode()).hexdigest()[:24]
        folder = os.environ.get("MCFRAME_CACHE") or user_cache_path("mcframe", appauthor=False)
        path = Path(folder, f"{build}.kernel")
        result = _read(path)
        if result is None:
            from mcframe.engine.compiler.linker import compile_loop

            on_compile()
            result = compile_loop(layout, build)
            _write(path, result)
        _loaded[layout.name] = result
    entry_point: Callable[..., None] = _loaded[layout.name].entry_point
    return entry_point


@cache
def _toolchain() -> str:
    """All that shapes the machine code, other than the layout and the plugins in it."""
    engine = Path(__file__).parents[1]
    sources = [*sorted(engine.glob("*/*.py")), engine.parent / "plugin" / "run.py"]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    processor = cpu_target.target_context.codegen().magic_tuple()
    switches = sorted(item for item in os.environ.items() if item[0].startswith("NUMBA_"))
    return repr((digest, sys.version, numba.__version__, np.__version__, processor, switches))


def _read(path: Path) -> Any:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, payload = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
    if checksum != hashlib.sha256(payload).digest():
        return None
    context = cpu_target.target_context
    rtsys.initialize(context)
    return CompileResult._rebuild(context, *pickle.loads(payload))


def _write(path: Path, result: Any) -> None:
    if result.library.has_dynamic_globals:
        return  # It holds addresses that mean nothing to another process.
    payload = dumps(result._reduce())
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            draft.write(hashlib.sha256(payload).digest() + payload)
        Path(draft.name).replace(path)
