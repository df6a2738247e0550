"""A loop's machine code, from the cache or from the linker, as a function to call."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba

from mcframe._util.errors import message_of
from mcframe._util.machine_code import (
    is_numba_tested,
    machine_address,
    machine_code,
    source_digest,
    warn,
)
from mcframe.learn.compiler.crosscheck import agrees_with_interpreter
from mcframe.learn.compiler.layout import Struct
from mcframe.learn.kernel.loop import Loop
from mcframe.messages import Message

Advance = Callable[[int, bool], None]
# The layouts that an untested numba has failed on.
_interpreted: set[str] = set()


def compiled_advance(loop: Loop, on_compile: Callable[[], None]) -> Advance:
    """`loop.advance` in machine code or, where that can't be trusted, `loop.advance` itself."""
    if numba.config.DISABLE_JIT:
        warn(
            Message(
                "NUMBA_DISABLE_JIT is set, so runs are plain Python, which is right but hundreds "
                "of times slower. Unset it to compile them."
            )
        )
        return loop.advance
    struct = Struct(loop)
    if is_numba_tested():
        return _load(struct, on_compile)
    if struct.layout.name not in _interpreted:
        try:
            advance = _load(struct, on_compile)
            if agrees_with_interpreter(advance, loop, struct):
                return advance
            cause = Message("Compiled code and plain Python gave different numbers.")
        except Exception as error:
            cause = message_of(error)
        warn(
            Message(
                "This run can't be compiled with this numba, so it runs as plain Python, which is "
                "right but hundreds of times slower. The cause: {cause}",
                cause=cause,
            )
        )
        _interpreted.add(struct.layout.name)
    return loop.advance


def _load(struct: Struct, on_compile: Callable[[], None]) -> Advance:
    def compile_as(build: str) -> Any:
        from mcframe.learn.compiler.linker import compile_loop

        on_compile()
        return compile_loop(struct.layout, build)

    entry_point = machine_code(_engine_digest() + struct.layout.name, compile_as)

    def advance(until_steps: int, wants_policy: bool) -> None:
        struct.copy_in()
        try:
            entry_point(struct.address, until_steps, wants_policy)
        finally:
            struct.copy_out()

    return advance


def walker_function(struct: Struct) -> int:
    """The address of `CompiledWalker.serve` for this layout."""

    def compile_as(build: str) -> Any:
        from mcframe.learn.compiler.linker import compile_walker

        return compile_walker(struct.layout, build)

    return machine_address(_engine_digest() + struct.layout.name, compile_as)


@cache
def _engine_digest() -> str:
    """A layout's name covers the plugins in it, and this covers the rest."""
    engine = Path(__file__).parents[1]
    others = "plugin/protocol.py", "worlds/process.py", "worlds/sampled/draws.py"
    return source_digest([*sorted(engine.glob("*/*.py")), *map(engine.parent.joinpath, others)])
