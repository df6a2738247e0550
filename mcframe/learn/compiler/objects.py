"""Teaches numba the attributes and methods of objects that `layout` has laid out.

An array read from such an object has no owner as far as numba knows, so no reference is counted
for it. Counting would take many times as long as the work, and plugins can still allocate.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import errors
from numba.core.cgutils import pack_array
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, models, register_model

from mcframe.learn.compiler.layout import Array, Constant, Layout, Number, Pointer

WORD = ir.IntType(64)
STORED = {bool: types.int64, int: types.int64, float: types.float64}
SEEN = {**STORED, bool: types.boolean}


class ObjectType(types.Opaque):
    """`link` compiles a function. `build` is in the name, so that no two builds share a type."""

    def __init__(self, layout: Layout, build: str, link: Callable[[Any], Any]) -> None:
        self.layout, self.build, self.link = layout, build, link
        super().__init__(f"{layout.owner.__name__}#{layout.name}{build}")

    def attribute(self, name: str) -> Any:
        match self.layout.fields.get(name):
            case Number(type=number):
                return SEEN[number]
            case Array(_, dtype, stride, ndim, is_writeable):
                order = "C" if stride == np.dtype(dtype).itemsize else "A"
                return types.Array(from_dtype(np.dtype(dtype)), ndim, order, not is_writeable)
            case Pointer(target=target):
                return ObjectType(target, self.build, self.link)
            case Constant(value=None):
                return types.none
            case Constant(value=str(text)):
                return types.literal(text)
            case Constant(value=function):
                return types.Dispatcher(self.link(function))
        method = getattr(self.layout.owner, name, None)
        if isinstance(method, property):
            return self.getter(name)[1].return_type
        return MethodType(self, types.Dispatcher(self.link(method))) if callable(method) else None

    def getter(self, name: str) -> tuple[Any, Any]:
        """A property's function, and its signature."""
        function = types.Dispatcher(self.link(getattr(self.layout.owner, name).fget))
        return function, function.get_call_type(function.dispatcher.typingctx, (self,), {})


class MethodType(types.Callable, types.Opaque):
    """A bound method. Its value is its object's pointer."""

    def __init__(self, owner: ObjectType, function: Any) -> None:
        self.owner, self.function = owner, function
        super().__init__(f"{owner}.{function.dispatcher.__name__}")

    def get_call_type(self, context: Any, args: Any, keywords: Any) -> Any:
        # One width of integer, so that a method isn't compiled again for each.
        args = [types.int64 if isinstance(arg, types.Integer) else arg for arg in args]
        return self.function.get_call_type(context, (self.owner, *args), keywords).as_method()

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, signature: Any) -> Any:
        return self.function.get_impl_key(signature.as_function())


register_model(ObjectType)(models.OpaqueModel)
register_model(MethodType)(models.OpaqueModel)


class Attributes(AttributeTemplate):
    key = ObjectType

    def generic_resolve(self, owner: ObjectType, name: str) -> Any:
        return owner.attribute(name)


def _word(builder: Any, struct: Any, word: int, stored: Any) -> Any:
    place = builder.gep(builder.bitcast(struct, WORD.as_pointer()), [WORD(word)], inbounds=True)
    return builder.bitcast(place, stored.as_pointer())


def kept_apart(access: Any, kind: str) -> Any:
    """Tell LLVM that this load or store never meets one of another `kind`."""
    module = access.module
    node = module.add_metadata([kind, module.add_metadata(["mcframe"]), WORD(0)])
    access.set_metadata("tbaa", module.add_metadata([node, node, WORD(0)]))
    return access


def element(context: Any, builder: Any, kind: Any, array: Any, place: Any) -> Any:
    """The address of an array's element, counted as if the array were flat."""
    model = context.data_model_manager[kind]
    data = model.get(builder, array, "data")
    if kind.layout == "C":
        return builder.gep(data, [place], inbounds=True)
    stride = builder.extract_value(model.get(builder, array, "strides"), kind.ndim - 1)
    first_byte = builder.bitcast(data, ir.IntType(8).as_pointer())
    address = builder.gep(first_byte, [builder.mul(place, stride)], inbounds=True)
    return builder.bitcast(address, data.type)


def _fixed(builder: Any, struct: Any, word: int, stored: Any) -> Any:
    """Load a word that never changes, which LLVM may then keep in a register."""
    value = builder.load(_word(builder, struct, word, stored))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _array(model: Any, builder: Any, struct: Any, field: Array) -> Any:
    word, ndim = field.word, field.ndim
    shape = [_fixed(builder, struct, word + 1 + axis, WORD) for axis in range(ndim)]
    strides, size = [WORD(field.stride)], shape[0]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
        size = builder.mul(size, length)
    array = model.get_value_type()(None)
    pointer = array.type.elements[model.get_field_position("data")]
    for name, value in {
        "nitems": size,
        "itemsize": WORD(np.dtype(field.dtype).itemsize),
        "data": _fixed(builder, struct, word, pointer),
        "shape": pack_array(builder, shape),
        "strides": pack_array(builder, strides),
    }.items():
        array = model.set(builder, array, value, name)
    return array


def _get(context: Any, builder: Any, owner: ObjectType, struct: Any, name: str) -> Any:
    result = owner.attribute(name)
    match owner.layout.fields.get(name):
        case Number(word, number):
            place = _word(builder, struct, word, context.get_value_type(STORED[number]))
            value = kept_apart(builder.load(place), f".{name}")
            return context.cast(builder, value, STORED[number], result)
        case Array() as field:
            return _array(context.data_model_manager[result], builder, struct, field)
        case Pointer(word, target):
            pointer = _fixed(builder, struct, word, struct.type)
            # Told that its words can always be read, LLVM reads them once, ahead of a loop.
            for promise, amount in (("dereferenceable", 8 * target.n_words), ("align", 8)):
                pointer.set_metadata(promise, builder.module.add_metadata([WORD(amount)]))
            return pointer
        case Constant():
            return context.get_dummy_value()
    if not isinstance(result, MethodType):
        return context.get_function(*owner.getter(name))(builder, [struct])
    return struct


def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    field = signature.args[0].layout.fields.get(name)
    if not isinstance(field, Number):
        raise errors.TypingError(f"`{name}` can't be assigned to")
    value = context.cast(builder, args[1], signature.args[1], STORED[field.type])
    kept_apart(builder.store(value, _word(builder, args[0], field.word, value.type)), f".{name}")


def pointer_to(owner: ObjectType) -> Any:
    """A function, for compiled code, from an address to the object that lies there."""

    def typed(_: Any, address: Any) -> Any:
        def lowered(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(owner))

        return owner(types.int64), lowered

    return intrinsic(typed)


infer_getattr(Attributes)
lower_getattr_generic(ObjectType)(_get)
lower_setattr_generic(ObjectType)(_set)
