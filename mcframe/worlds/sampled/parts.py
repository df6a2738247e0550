"""A state's parts by name. A policy and a world may have the same ones in different orders."""

import re
from collections.abc import Sequence
from typing import Any, Self

from mcframe._util.errors import Refusal

# What a table's columns are called when their parts have no names.
_NAMELESS = re.compile(r"(state|s|obs|observation|unnamed:)?\d*")


class Row(tuple[Any, ...]):
    """A log's state of several columns: by place as row[0], or as row["age"] or row.age."""

    _fields: tuple[str, ...] = ()

    @classmethod
    def of(cls, parts: Sequence[Any], names: Sequence[str]) -> Self:
        row = cls(parts)
        row._fields = tuple(names)
        return row

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and key not in self._fields:
            raise Refusal(
                "The log's states have no part `{name}`. Their parts are: {parts}.",
                name=key,
                parts=self._fields or [*range(len(self))],
            )
        return super().__getitem__(self._fields.index(key) if isinstance(key, str) else key)

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields:
            raise AttributeError(name)
        return self[name]


def part_order(names: Sequence[str], axes: Sequence[str]) -> list[int] | None:
    """Where each of `axes` is among `names`, if all are there."""
    given, wanted = [*map(_plain, names)], [*map(_plain, axes)]
    return [*map(given.index, wanted)] if wanted and {*wanted} <= {*given} else None


def same_parts(names: Sequence[str], axes: Sequence[str]) -> list[int] | None:
    """As `part_order`, but other names are refused. None where the parts have to go by place."""
    if (order := part_order(names, axes)) and len(order) == len(names):
        return order
    check_nameless(names, axes)
    return None


def check_nameless(names: Sequence[str], axes: Sequence[str]) -> None:
    """Parts may go by place only where one side has no names for them, or there is just one."""
    if _are_nameless(names) or _are_nameless(axes) or len(names) == len(axes) == 1:
        return
    raise Refusal(
        "A state's parts are matched by name, and ({names:.200}) aren't the same as ({axes:.200}). "
        "Rename the columns or the `axes`, so that the policy and the world agree.",
        names=", ".join(names),
        axes=", ".join(axes),
    )


def _are_nameless(names: Sequence[str]) -> bool:
    return all(_NAMELESS.fullmatch(_plain(name)) for name in names)


def _plain(name: str) -> str:
    return re.sub(r"[\s_'-]", "", name.casefold())
