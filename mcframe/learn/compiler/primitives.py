"""Small functions that the kernel calls everywhere, written straight into their callers.

numba would compile each as a function of its own, once for every type that it is given.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, type_callable

from mcframe.learn.compiler.objects import element
from mcframe.learn.kernel.hints import call, index, prefetch
from mcframe.learn.kernel.rng import folded_product


def _primitive(result: Callable[..., Any], emit: Callable[..., Any]) -> Callable[..., None]:
    """`result` gives the type for the arguments' types, and `emit` gets them cast to it."""

    def primitive() -> None:
        """Only a name for numba to know it by."""

    def typed(context: Any) -> Any:
        return lambda a, b=None, c=None: result(context, *filter(None, (a, b, c)))

    def lowered(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = signature.return_type
        given = zip(args, signature.args, strict=True)
        return emit(context, builder, kind, *(context.cast(builder, *each, kind) for each in given))

    type_callable(primitive)(typed)
    lower_builtin(primitive, types.VarArg(types.Any))(lowered)
    return primitive


def _whole(_: Any, number: Any) -> Any:
    return types.unliteral(number) if isinstance(number, types.Integer) else types.int64


def _common(context: Any, *numbers: Any) -> Any:
    return context.unify_types(*map(types.unliteral, numbers))


def _extreme(beats: Callable[[Any, Any], Any]) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, kind: Any, best: Any, *others: Any) -> Any:
        compare = context.get_function(beats, types.boolean(kind, kind))
        for other in others:
            best = builder.select(compare(builder, (other, best)), other, best)
        return best

    return emit


def _as_cast(_: Any, __: Any, ___: Any, number: Any) -> Any:
    return number


def _folded(_: Any, builder: Any, __: Any, a: Any, b: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(a, wide), builder.zext(b, wide))
    return builder.trunc(builder.xor(builder.lshr(product, wide(64)), product), a.type)


def _call(_: Any, builder: Any, __: Any, function: Any, context: Any, request: Any) -> Any:
    kind = ir.FunctionType(request.type, [context.type, request.type])
    return builder.call(builder.inttoptr(function, kind.as_pointer()), [context, request])


def _prefetch(_: Any, array: Any, place: Any) -> Any:
    def lowered(context: Any, builder: Any, _: Any, args: Any) -> None:
        address = element(context, builder, array, *args)
        address = builder.bitcast(address, ir.IntType(8).as_pointer())
        # To read, into every cache, as data.
        given = [address, *map(ir.IntType(32), (0, 3, 1))]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in given])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), given)

    return types.none(array, types.int64), lowered


# `lean` takes no index for negative, so it needs no hint.
LEAN_HELPERS = {index: _primitive(lambda *_: types.int64, _as_cast)}
BUILTINS = {
    "int": _primitive(_whole, _as_cast),
    "min": _primitive(_common, _extreme(operator.lt)),
    "max": _primitive(_common, _extreme(operator.gt)),
}
HELPERS = {
    call: _primitive(lambda *_: types.int64, _call),
    prefetch: intrinsic(_prefetch),
    folded_product: _primitive(lambda *_: types.uint64, _folded),
}
