"""Lets results show, draw and save themselves, though the code that does it lies above them."""

import copy
import os
from collections.abc import Callable
from types import ModuleType
from typing import Any, ClassVar, Self


class Shown:
    """A notebook shows it as the terminal would."""

    _above: ClassVar[Callable[[str], ModuleType]]
    """Imports a module of the package. Set as the package is imported."""

    _context: Any = None
    """What a part of a result needs to be shown alone, such as its world."""

    def _ipython_display_(self) -> None:
        Shown._above("notebook.display").show(self)

    def _within(self, context: Any) -> Self:
        vars(part := copy.copy(self))["_context"] = context
        return part


class Traced(Shown):
    def show(self, *, whole: bool = False) -> None:
        """Print it as `--trace` does. `whole` leaves out no step and no change that it holds."""
        Shown._above("notebook.display").show(self, whole)


class Pictured(Shown):
    def plot(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        paths: int | None = None,
        q: bool = False,
    ) -> Any:
        """Draw it, and return the matplotlib Figure. With a path, save it too, as `--plot` does.

        Where there is a policy, `paths` adds so many sample episodes, and `q` its action values.
        A notebook shows it at once.
        """
        figure = Shown._above("report.pictures").plot(self, path, paths, q)
        Shown._above("notebook.display").show_figure(figure)
        return figure

    def _repr_png_(self) -> bytes:
        figure = Shown._above("report.pictures").plot(self, None, None, False)
        return bytes(Shown._above("notebook.display").png(figure))
