"""The figures of chapter 5, each recomputed through the public API and held against the book."""

import os
from pathlib import Path
from typing import Any

from mcframe._util.errors import Refusal


def figure(number: str | float, path: str | os.PathLike[str] | None = None) -> Any:
    """Recompute a figure of the book, "5.2" to "5.8" or "dense-rewards", as a matplotlib Figure.

    A notebook shows it, and how it compares with the book's. With a path, save it too.
    """
    # These bring matplotlib, which takes long to import.
    from mcframe.book.figures import FIGURES
    from mcframe.notebook.display import in_notebook, show_figure, show_text
    from mcframe.report.destinations import check_picture
    from mcframe.report.pictures.style import save, styled
    from mcframe.report.terminal.screen import say

    if str(number) not in FIGURES:
        raise Refusal(
            "There is no figure {number!r}. Choose one of {known}.",
            number=str(number),
            known=[*FIGURES],
        )
    if path is not None:
        check_picture(Path(path))
    with styled():
        report = FIGURES[str(number)]()
        if path is not None:
            save(report.picture, Path(path))
    if in_notebook():
        show_figure(report.picture)
        show_text(lambda console: say(console, "\n".join([report.score, *report.findings])))
    return report.picture
