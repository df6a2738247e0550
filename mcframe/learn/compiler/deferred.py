"""Compiles a function only as far as LLVM's intermediate form, for the entry point to link in.

numba optimises each function and makes machine code of it, and then does both again for each
caller. For functions that Python never calls, once is enough.
This leans hard on numba's private parts, so it is used only with the versions that were tested.
"""

from typing import Any

from numba.core.codegen import JITCodeLibrary, RuntimeLinker
from numba.core.compiler import Compiler


class DeferredCompiler(Compiler):
    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        super().__init__(typing, target, _DeferredLibrary(target.codegen(), "deferred"), *rest)


def set_environments(entry: Any) -> None:
    """A plugin that prints needs its environment, which has an address only now."""
    for environment in entry._find_referenced_environments():
        entry.library.codegen.set_env(environment.env_name, environment)


class _DeferredLibrary(JITCodeLibrary):
    counts_references = True

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        # Needless counting has to go early, or it keeps the loops around it from being optimised.
        if self.counts_references:
            super()._optimize_functions(module)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _get_module_for_linking(self) -> Any:
        """This function and all that it reaches, each once."""
        reached = [self]
        for library in reached:
            if isinstance(library, _DeferredLibrary):
                called = dict.fromkeys(library._linking_libraries)
                reached += [each for each in called if each not in reached]
        module = self._final_module.clone()
        finished = [library for library in reached if not isinstance(library, _DeferredLibrary)]
        for library in reached[1:]:
            if library not in finished:
                module.link_in(library._final_module, preserve=True)
        # Functions that call each other in a circle are found by name, so those must stay.
        wanted = {value.name for value in module.global_variables}
        for function in module.functions:
            if not function.is_declaration and function.linkage.name == "external":
                is_wanted = RuntimeLinker.PREFIX + function.name in wanted
                function.linkage = "weak_odr" if is_wanted else "linkonce_odr"
        # These come last, because only what is called so far is taken from them.
        for library in finished:
            module.link_in(library._get_module_for_linking(), preserve=True)
        return module

    @property
    def codegen(self) -> "_NoEnvironments":
        return _NoEnvironments(self._codegen)


class _NoEnvironments:
    """With no machine code, there is nowhere to store the address of a function's environment."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return (lambda *_: None) if name == "set_env" else getattr(self._codegen, name)
