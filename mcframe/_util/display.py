"""Lets results show, draw and save themselves. The code that does so lies in higher packages."""

import copy
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

PathLike = str | os.PathLike[str]


class Views(Protocol):
    def show(self, thing: object, whole: bool = False) -> None: ...

    def plot(self, thing: object, path: PathLike | None, paths: int | None, q: bool) -> Any: ...

    def png(self, thing: object) -> bytes: ...


class Hooks:
    """`mcframe/__init__.py` fills these in, with functions that import their code when called."""

    views: ClassVar[Callable[[], Views]]
    save_run: ClassVar[Callable[[Any, Path], None]]


class Shown:
    """A notebook shows it as the terminal would."""

    _context: Any = None
    """What a part of a result needs to be shown alone, such as its world."""

    def _ipython_display_(self) -> None:
        Hooks.views().show(self)

    def _within(self, context: Any) -> Self:
        vars(part := copy.copy(self))["_context"] = context
        return part


class Traced(Shown):
    def show(self, *, whole: bool = False) -> None:
        """Print it as `--trace` does. `whole` leaves out no step and no change that it holds."""
        Hooks.views().show(self, whole)


class Pictured(Shown):
    def plot(
        self, path: PathLike | None = None, *, paths: int | None = None, q: bool = False
    ) -> Any:
        """Draw it, and return the matplotlib Figure. With a path, save it too, as `--plot` does.

        Where there is a policy, `paths` adds so many sample episodes, and `q` its action values.
        A notebook shows it at once.
        """
        return Hooks.views().plot(self, path, paths, q)

    def _repr_png_(self) -> bytes:
        return Hooks.views().png(self)
