"""Pictures. matplotlib is imported only when one is wanted."""

import os
from pathlib import Path
from typing import Any

from mcframe.report.destinations import check_picture


def plot(thing: object, path: str | os.PathLike[str] | None, paths: int | None, q: bool) -> Any:
    from mcframe.report.pictures.animation import save_animation
    from mcframe.report.pictures.sheets import draw
    from mcframe.report.pictures.style import save, styled

    if path is not None:
        check_picture(Path(path), can_move=hasattr(thing, "history"))
    with styled():
        figure = draw(thing, paths, q)
        if path is not None and Path(path).suffix.lower() == ".gif":
            save_animation(thing, Path(path), paths, q)
        elif path is not None:
            save(figure, Path(path))
    return figure
