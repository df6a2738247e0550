"""Sends the terminal's text, and pictures, to a notebook's cell."""

import base64
from collections.abc import Callable
from functools import partial
from io import BytesIO, StringIO
from typing import Any

from rich.console import Console

from mcframe._util.display import PathLike, Pictured
from mcframe.messages import words
from mcframe.notebook import shell
from mcframe.report import outputs
from mcframe.report.contents.extras import Asked
from mcframe.report.terminal.screen import say
from mcframe.worlds.world import World

WIDTH = 100
# Jupyter gives a <pre> in HTML the font of prose, in which no map lines up.
FONT = "font-family:Menlo,Consolas,'DejaVu Sans Mono',monospace;font-size:13px;line-height:1.25"
PAGE = f'<pre style="{FONT};white-space:pre;overflow-x:auto">{{code}}</pre>'

# The figures that the running cell has shown, each with the handle that redraws it.
_in_this_cell: dict[Any, Any] = {}


def show(thing: object, whole: bool = False) -> None:
    show_text(lambda console: outputs.show(thing, console, Asked(whole=whole)))
    if isinstance(thing, World) and thing.warnings:
        warnings = "\n".join(words("Warning: {text}", text=text) for text in thing.warnings)
        show_text(lambda console: say(console, warnings, "bold"))
    if isinstance(thing, Pictured) and in_notebook():
        _display(_image(outputs.plot(thing)))


def plot(thing: object, path: PathLike | None, paths: int | None, q: bool) -> Any:
    show_figure(figure := outputs.plot(thing, path, Asked(paths, q)))
    return figure


def png(thing: object) -> bytes:
    return _png_of(outputs.plot(thing))


def show_text(write: Callable[[Console], None]) -> None:
    if not in_notebook():
        write(Console(highlight=False))
        return
    console = Console(
        file=StringIO(), record=True, width=WIDTH, force_jupyter=False, force_terminal=False
    )
    write(console)
    page = console.export_html(code_format=PAGE, inline_styles=True, clear=False)
    _display({"text/plain": console.export_text().rstrip(), "text/html": page})


def show_figure(figure: Any) -> None:
    """Now, and once: as the cell's value it isn't repeated, and the cell's later edits show."""
    if not in_notebook():
        return
    if _end_cell not in shell().events.callbacks["post_execute"]:
        shell().events.register("post_execute", _end_cell)
    _in_this_cell[figure] = _display(_image(figure), display_id=True)
    figure._ipython_display_ = partial(_show_again, figure)


def _png_of(figure: Any) -> bytes:
    from mcframe.report.pictures.style import styled

    with styled():
        figure.savefig(picture := BytesIO(), format="png", dpi=90)
    figure.stale = False
    return picture.getvalue()


def in_notebook() -> bool:
    """IPython in a terminal has no kernel, and shows no pictures."""
    return hasattr(shell(), "kernel")


def _show_again(figure: Any) -> None:
    if figure not in _in_this_cell:
        _display(_image(figure))


def _end_cell() -> None:
    while _in_this_cell:
        figure, handle = _in_this_cell.popitem()
        if figure.stale:
            handle.update(_image(figure), raw=True)


def _image(figure: Any) -> dict[str, str]:
    return {"image/png": base64.b64encode(_png_of(figure)).decode(), "text/plain": repr(figure)}


def _display(bundle: dict[str, str], **how: Any) -> Any:
    from IPython import display

    send: Any = display.display
    return send(bundle, raw=True, **how)
