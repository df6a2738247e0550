"""Whatever the API gives, sent to a terminal, a picture or a page."""

from pathlib import Path
from typing import Any

from rich.console import Console

from mcframe._util.display import PathLike
from mcframe.report.contents.dispatch import report_of
from mcframe.report.contents.extras import PLAIN, Asked
from mcframe.report.contents.runs import frames
from mcframe.report.destinations import check_picture
from mcframe.report.terminal.printing import print_report
from mcframe.results.result import Result


def show(thing: object, console: Console, asked: Asked = PLAIN) -> None:
    print_report(console, report_of(thing, asked))


def plot(thing: object, path: PathLike | None = None, asked: Asked = PLAIN) -> Any:
    """Returns the Figure. matplotlib is slow to import, so only this does."""
    from mcframe.report.pictures.figures import draw, save_animation
    from mcframe.report.pictures.style import save, styled

    if path is not None:
        check_picture(path := Path(path), can_move=isinstance(thing, Result))
    with styled():
        figure = draw(report_of(thing, asked))
        if isinstance(path, Path) and isinstance(thing, Result) and path.suffix.lower() == ".gif":
            save_animation(frames(thing, asked), path)
        elif isinstance(path, Path):
            save(figure, path)
    return figure


def write_page(thing: object, path: Path, asked: Asked = PLAIN) -> None:
    from mcframe.report.web import page

    page.write_page(lambda: report_of(thing, asked), path)
