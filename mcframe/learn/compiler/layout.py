"""Lays Python objects out as C structs, so that compiled code passes each as one pointer.

Numbers are copied in before a call and out after it. An array is its address and shape, and is
shared. Another object is a pointer. Functions, strings and None are compiled in as constants.
"""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from mcframe.plugin.fingerprint import fingerprint

WORD = 8


class Number(NamedTuple):
    word: int
    type: type


class Array(NamedTuple):
    """`stride` is the bytes from one element to the next, which for a record's field are more."""

    word: int
    dtype: str
    stride: int
    ndim: int
    is_writeable: bool


class Pointer(NamedTuple):
    word: int
    target: "Layout"


class Constant(NamedTuple):
    value: Any
    fingerprint: str


Field = Number | Array | Pointer | Constant
# A field's class and its parts, which are quicker to make than the field.
Place = tuple[Any, ...]


class Layout:
    """Which 64-bit word holds each attribute. Layouts of one `name` compile to the same code."""

    def __init__(
        self, owner: type, names: tuple[str, ...], places: tuple[Place, ...], n_words: int
    ) -> None:
        self.owner, self.n_words = owner, n_words
        self.fields: dict[str, Field] = {
            name: kind(*parts) for name, (kind, *parts) in zip(names, places, strict=True)
        }
        parts = [place[-1] if place[0] is Constant else place[1:] for place in places]
        digest = hashlib.sha256(repr((owner.__module__, owner.__name__, names, parts)).encode())
        self.name = digest.hexdigest()[:24]

    def __repr__(self) -> str:
        return self.name


# A study lays out the same objects for every seed.
_layout: Callable[..., Layout] = lru_cache(maxsize=256)(Layout)


class Struct:
    """The image in memory of one object, and of those that it holds, in one array of words.

    `objects` has the attributes of each. `numbers` says where each number lives: its object's
    attributes and name, then its words, word and type.
    """

    def __init__(self, source: object) -> None:
        self.objects: list[dict[str, Any]] = []
        self._image: list[int] = []
        self._placed: dict[int, tuple[int, Layout]] = {}
        root, self.layout = self._lay_out(source)
        self.words = np.array(self._image, np.int64)
        base, whole, floats = self.words.ctypes.data, self.words.data, self.words.view(float).data
        self.address: int = base + WORD * root
        self.numbers: list[tuple[dict[str, Any], str, Any, int, type]] = []
        for attributes, (first, layout) in zip(self.objects, self._placed.values(), strict=True):
            for name, field in layout.fields.items():
                if type(field) is Number:
                    words: Any = floats if field.type is float else whole
                    self.numbers.append((attributes, name, words, first + field.word, field.type))
                elif type(field) is Pointer:
                    whole[first + field.word] += base

    def copy_in(self) -> None:
        for attributes, name, words, word, _ in self.numbers:
            words[word] = attributes[name]

    def copy_out(self) -> None:
        for attributes, name, words, word, kind in self.numbers:
            attributes[name] = kind(words[word])

    def _lay_out(self, source: object) -> tuple[int, Layout]:
        """Its first word and its layout. Until the array is made, pointers count from its start."""
        if id(source) not in self._placed:
            attributes, words = vars(source), list[int]()
            places = [self._place(value, words) for value in attributes.values()]
            layout = _layout(type(source), (*attributes,), (*places,), len(words))
            self._placed[id(source)] = len(self._image), layout
            self._image += words
            self.objects.append(attributes)
        return self._placed[id(source)]

    def _place(self, value: object, words: list[int]) -> Place:
        word, kind = len(words), type(value)
        if kind in (int, float, bool):
            words.append(0)
            return Number, word, kind
        if isinstance(value, np.ndarray):
            flags = value.flags
            stride = value.itemsize if flags.c_contiguous else value.strides[-1]
            if value.ndim == 2 and len(value) > 1 and value.strides[0] != stride * value.shape[1]:
                raise TypeError("Compiled code needs evenly spaced elements.")
            words += [value.ctypes.data, *value.shape]
            return Array, word, value.dtype.str, stride, value.ndim, flags.writeable
        if value is None or isinstance(value, str) or callable(value):
            return Constant, value, fingerprint(value)
        first, target = self._lay_out(value)
        words.append(WORD * first)
        return Pointer, word, target
