"""Compiles a function together with every helper that it can reach."""

import gc
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
from numba.extending import overload

from mcframe._util.errors import Refusal
from mcframe._util.inspecting import is_numbas, names_in
from mcframe._util.machine_code import is_numba_tested
from mcframe.learn.compiler.layout import Layout
from mcframe.learn.compiler.objects import ObjectType, pointer_to
from mcframe.learn.compiler.primitives import BUILTINS, HELPERS, LEAN_HELPERS
from mcframe.learn.kernel import bound
from mcframe.learn.kernel.samplers import FAILED
from mcframe.plugin.faults import cannot_compile, is_kernels_own
from mcframe.plugin.fingerprint import is_authors, members, plain, wrapped

# For functions that only compiled code calls.
INNER = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
# Loading a cached build imports the module that its functions name. This one is quick to import.
HOME = "mcframe.learn.compiler"


def compile_loop(layout: Layout, build: str) -> Any:
    """numba's compile result for `Loop.advance`, which takes the loop's address first."""
    linker = Linker(build, "numpy")
    loop_at = pointer_to(ObjectType(layout, build, linker.link))

    def advance(address: int, until_steps: int, wants_policy: bool) -> None:
        loop_at(address).advance(until_steps, wants_policy)

    # Without the GIL, so that other threads go on, and Ctrl-C is noticed.
    jit = numba.njit("void(int64, int64, boolean)", nogil=True, no_cfunc_wrapper=True)
    return _compile(advance, jit, linker, cannot_compile)


def compile_walker(layout: Layout, build: str) -> Any:
    """The same for `CompiledWalker.serve`, as a C function. A division by zero is an error here."""
    linker = Linker(build, "python")
    walker_at = pointer_to(ObjectType(layout, build, linker.link))

    def serve(address: int, request: int) -> Any:
        try:
            return walker_at(address).serve(request)
        except Exception:
            return FAILED

    def refusal(function: FunctionType, line: int | None, cause: str) -> Refusal:
        # The glue's own functions only call the user's.
        name = function.__name__ if function.__code__.co_filename != "<string>" else "step"
        return Refusal("{name}: {cause:.150}", name=name, cause=cause.rstrip("."))

    return _compile(serve, numba.njit("int64(int64, int64)"), linker, refusal)


def _compile(entry: Any, jit: Any, linker: "Linker", refusal: Callable[..., Exception]) -> Any:
    entry.__module__ = HOME
    entry.__qualname__ += linker.build
    try:
        with _gc_paused():
            [result] = jit(entry).overloads.values()
    except Exception:
        if not linker.failures:
            raise
        function, error = linker.failures[0]
        line = getattr(getattr(error, "loc", None), "line", None)
        raise refusal(function, line, _cause(error)) from None
    if is_numba_tested():
        from mcframe.learn.compiler.deferred import set_environments

        set_environments(result)
    return result


@contextmanager
def _gc_paused() -> Iterator[None]:
    """The compiler makes many objects and little garbage, so collections only cost time."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()


class Linker:
    """Works on copies, whose globals are compiled copies too. The author's own are untouched."""

    def __init__(self, build: str, error_model: str) -> None:
        self.build, self.error_model = build, error_model
        self.linked: dict[Any, Any] = HELPERS | (LEAN_HELPERS if is_numba_tested() else {})
        self.failures: list[tuple[FunctionType, Exception]] = []

    def link(self, function: Any) -> Any:
        function = plain(function)
        if function in self.linked:
            return self.linked[function]
        namespace = {"__name__": HOME, "__builtins__": function.__builtins__}
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(function.__code__, namespace, None, function.__defaults__, cells)
        copy.__kwdefaults__ = function.__kwdefaults__
        # Symbols come from this name, and of two cached builds with one symbol the first wins.
        copy.__qualname__ += f"{self.build}_{len(self.linked)}"
        is_plugins = not is_kernels_own(function)
        # The kernel allocates nothing, but a bound call must free what its plugin returns.
        is_kernels = not is_plugins and function.__module__ != bound.__name__
        is_inlined = not getattr(function, "is_not_inlined", False)
        compiled = numba.njit(
            boundscheck=is_plugins,
            forceinline=is_inlined,
            pipeline_class=_pipeline(is_kernels),
            error_model=self.error_model if is_plugins else "numpy",
            **INNER,
        )(copy)
        self.linked[function] = compiled
        if is_plugins:
            self._note_failures(function, compiled)
            namespace["reversed"] = _reversed
        else:
            namespace.update(BUILTINS)

        names = names_in(function.__code__)
        namespace.update(self._link_all(function.__globals__, names, {}))
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self._link_any(plain(original.cell_contents), names, {})
        return compiled

    def _link_all(
        self, namespace: dict[str, Any], names: list[str], modules: dict[ModuleType, ModuleType]
    ) -> dict[str, Any]:
        used = members(namespace, names)
        return {name: self._link_any(value, names, modules) for name, value in used.items()}

    def _link_any(self, value: Any, names: list[str], modules: dict[ModuleType, ModuleType]) -> Any:
        if is_numbas(value, "DUFunc") and not value._frozen and (inner := wrapped(value)):
            # The author's own would name a module that a later process can't import.
            return numba.vectorize(self.link(inner).py_func)
        if not is_authors(value):
            return value
        if isinstance(value, FunctionType):
            return self.link(value)
        if value not in modules:
            modules[value] = ModuleType(value.__name__)
            vars(modules[value]).update(self._link_all(vars(value), names, modules))
        return modules[value]

    def _note_failures(self, function: FunctionType, compiled: Any) -> None:
        """Keep the innermost error: numba buries it under one for each caller."""
        compile_for = compiled.compile

        def noting(signature: Any) -> Any:
            try:
                return compile_for(signature)
            except Exception as error:
                self.failures.append((function, error))
                raise

        compiled.compile = noting


def _pipeline(is_kernels: bool) -> Any:
    if not is_numba_tested():
        return None
    from mcframe.learn.compiler.deferred import DeferredCompiler
    from mcframe.learn.compiler.numba_pipeline import LeanCompiler

    return LeanCompiler if is_kernels else DeferredCompiler


def _cause(error: Exception) -> str:
    message = str(getattr(error, "msg", error))
    lines = [line.strip() for line in re.sub(r"\x1b\[\d+m|#\w+", "", message).splitlines()]
    lines = [line for line in lines if line and not line.startswith("Failed in ")]
    if lines[0].startswith("No implementation") and len(lines) > 1:
        return f"numba has no {lines[1].removeprefix('>>> ')}"
    return lines[0]


def _reversed(steps: Any) -> Any:
    """Takes the place of `reversed`, which numba lacks, in our copies of plugins' functions."""


def _reversed_range(steps: Any) -> Any:
    def backward(steps: Any) -> Any:
        last = steps.start + (len(steps) - 1) * steps.step
        return range(last, steps.start - steps.step, -steps.step)

    return backward if isinstance(steps, numba.types.RangeType) else None


overload(_reversed, jit_options={"forceinline": True})(_reversed_range)
