"""Lays Python objects out as C structs, so that compiled code passes each as one pointer.

Numbers are copied in before a call and out after it. An array is its address and shape, and is
shared. Another object is a pointer. Functions, strings and None are compiled in as constants.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mcframe.plugin.fingerprint import fingerprint


@dataclass(frozen=True)
class Number:
    word: int
    type: type


@dataclass(frozen=True)
class Array:
    """`stride` is the bytes from one element to the next, which for a record's field are more."""

    word: int
    dtype: str
    stride: int
    ndim: int
    is_writeable: bool


@dataclass(frozen=True)
class Pointer:
    word: int
    target: "Layout"


@dataclass(frozen=True)
class Constant:
    value: Any

    def __repr__(self) -> str:
        return fingerprint(self.value)


Field = Number | Array | Pointer | Constant


class Layout:
    """Which 64-bit word holds each attribute. Layouts of one `name` compile to the same code."""

    def __init__(self, owner: type, fields: dict[str, Field], n_words: int) -> None:
        self.owner = owner
        self.fields = fields
        self.n_words = n_words
        digest = hashlib.sha256(repr((owner.__module__, owner.__name__, fields)).encode())
        self.name = digest.hexdigest()[:24]

    def __repr__(self) -> str:
        return self.name


class Struct:
    """The image in memory of one object, and of those that it holds."""

    def __init__(self, source: object, made: dict[int, "Struct"] | None = None) -> None:
        self.family = {} if made is None else made
        self.attributes = vars(source)
        words: list[int] = []
        fields = {name: self._place(value, words) for name, value in self.attributes.items()}
        self.layout = Layout(type(source), fields, len(words))
        self.words = np.array(words, np.int64)
        self.address: int = self.words.ctypes.data
        self.family[id(source)] = self

    def copy_in(self) -> None:
        for attributes, name, words, word, _ in self.numbers:
            words[word] = attributes[name]

    def copy_out(self) -> None:
        for attributes, name, words, word, kind in self.numbers:
            attributes[name] = kind(words[word])

    @cached_property
    def numbers(self) -> list[tuple[dict[str, Any], str, Any, int, type]]:
        """Where each number lives: its object's attributes and name, its struct and word."""
        found = []
        for struct in self.family.values():
            whole, floats = struct.words.data, struct.words.view(np.float64).data
            for name, field in struct.layout.fields.items():
                if isinstance(field, Number):
                    words = floats if field.type is float else whole
                    found.append((struct.attributes, name, words, field.word, field.type))
        return found

    def _place(self, value: object, words: list[int]) -> Field:
        word = len(words)
        if value is None or isinstance(value, str) or callable(value):
            return Constant(value)
        if type(value) in (bool, int, float):
            words.append(0)
            return Number(word, type(value))
        if isinstance(value, np.ndarray):
            stride = value.itemsize if value.flags.c_contiguous else value.strides[-1]
            if value.ndim == 2 and len(value) > 1 and value.strides[0] != stride * value.shape[1]:
                raise TypeError("Compiled code needs evenly spaced elements.")
            words += [value.ctypes.data, *value.shape]
            return Array(word, value.dtype.str, stride, value.ndim, value.flags.writeable)
        target = self.family.get(id(value)) or Struct(value, self.family)
        words.append(target.address)
        return Pointer(word, target.layout)
