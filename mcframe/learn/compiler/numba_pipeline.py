"""numba's pipeline for the kernel's own methods, less the work that they never need.

Like `deferred`, it only saves time, and is used only with the versions that were tested.
"""

from typing import Any, ClassVar

from numba import types
from numba.core import cgutils, typed_passes, untyped_passes
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower

from mcframe.learn.compiler.deferred import DeferredCompiler
from mcframe.learn.compiler.objects import element, kept_apart

# The kernel has no closure, array expression or `with`, and nothing to free.
NEEDLESS = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.RewriteSemanticConstants,
    untyped_passes.DeadBranchPrune,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.InlineOverloads,
    typed_passes.NopythonRewrites,
    typed_passes.NoPythonSupportedFeatureValidation,
    typed_passes.IRLegalization,
)


class LeanCompiler(DeferredCompiler):
    def __init__(self, typing: Any, *rest: Any) -> None:
        super().__init__(typing, *rest)
        self.state.typingctx = _Remembering(typing)
        self.state.library.counts_references = False

    def define_pipelines(self) -> Any:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [
            (_LeanLowering if step is typed_passes.NativeLowering else step, description)
            for step, description in pipeline.passes
            if step not in NEEDLESS
        ]
        return [pipeline]


class _Remembering:
    """numba searches all its overloads of `+` each time that it meets one, in every round."""

    signatures: ClassVar[dict[Any, Any]] = {}

    def __init__(self, typing: Any) -> None:
        self._typing = typing

    def __getattr__(self, name: str) -> Any:
        return getattr(self._typing, name)

    def resolve_function_type(self, function: Any, args: Any, keywords: Any) -> Any:
        if keywords or not isinstance(function, types.Function):
            return self._typing.resolve_function_type(function, args, keywords)
        if (call := (function, *args)) not in self.signatures:
            self.signatures[call] = self._typing.resolve_function_type(function, args, keywords)
        return self.signatures[call]


class _LeanLower(Lower):
    """Reaches an array's element in three instructions, where numba writes dozens for LLVM to
    clear away. Only an index that is written as a negative number counts from the end.
    """

    def lower_getitem(self, kind: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        if (place := self._element(array, index)) is None:
            return super().lower_getitem(kind, expr, array, index, signature)
        dtype = self.typeof(array.name).dtype
        stored = self.builder.load(place)
        kept_apart(stored, str(stored.type))
        value = self.context.data_model_manager[dtype].from_data(self.builder, stored)
        return self.context.cast(self.builder, value, dtype, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (place := self._element(array, index)) is None:
            return super().lower_setitem(array, index, value, signature)
        dtype = self.typeof(array.name).dtype
        stored = self.context.get_value_as_data(self.builder, dtype, self._cast_var(value, dtype))
        return kept_apart(self.builder.store(stored, place), str(stored.type))

    def _element(self, array: Any, index: Any) -> Any:
        """None for anything but one element of a contiguous array, or of a flat one."""
        builder, kind, by = self.builder, self.typeof(array.name), self.typeof(index.name)
        axes = list(by) if isinstance(by, types.BaseTuple) else [by]
        if not (
            isinstance(kind, types.Array)
            and kind.ndim == len(axes)
            and (kind.layout == "C" or kind.ndim == 1)
            and all(isinstance(axis, types.Integer) for axis in axes)
            and all(getattr(axis, "literal_value", 0) >= 0 for axis in axes)
        ):
            return None
        model, fields = self.context.data_model_manager[kind], self.loadvar(array.name)
        given = self.loadvar(index.name)
        numbers = cgutils.unpack_tuple(builder, given) if axes != [by] else [given]
        offset, *inner = (
            self.context.cast(builder, number, axis, types.intp)
            for number, axis in zip(numbers, axes, strict=True)
        )
        for axis, number in enumerate(inner, 1):
            size = builder.extract_value(model.get(builder, fields, "shape"), axis)
            offset = builder.add(builder.mul(offset, size), number)
        return element(self.context, builder, kind, fields, offset)


@register_pass(mutates_CFG=True, analysis_only=False)
class _LeanLowering(typed_passes.NativeLowering):
    _name = "mcframe_lean_lowering"
    lowering_class = _LeanLower

    def run_pass(self, state: Any) -> Any:
        state.targetctx = state.targetctx.subtarget(enable_nrt=False)
        return super().run_pass(state)
