"""Pickles plugins for other processes, with the helpers that cloudpickle alone can't send."""

import marshal
import sys
from collections.abc import Callable
from functools import lru_cache
from io import BytesIO
from types import CodeType
from typing import Any

import cloudpickle

from mcframe._util.errors import Refusal
from mcframe._util.inspecting import Memoized, is_numbas
from mcframe.plugin.fingerprint import is_authors, plain


def dumps(value: object) -> bytes:
    try:
        _Pickler(file := BytesIO()).dump(value)
    except Exception as error:
        raise Refusal(
            "These plugins or this world can't be sent to a worker: {cause}", cause=str(error)
        ) from None
    return file.getvalue()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            # cloudpickle would drop its file's name, which errors point to.
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, Memoized) and is_authors(plain(value)) and not _is_importable(value):
            return _memoized, (value.__wrapped__, value.cache_parameters())
        if is_numbas(value, "CFunc"):
            return plain, (plain(value),)
        return super().reducer_override(value)


def _is_importable(function: Any) -> bool:
    """Then another process finds it by its name."""
    module = sys.modules.get(function.__module__)
    return (
        function.__module__ != "__main__" and getattr(module, function.__name__, None) is function
    )


def _memoized(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)
