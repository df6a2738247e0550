"""Prints lines, tables and panels to a terminal or a pipe."""

from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.measure import Measurement
from rich.table import Column, Table
from rich.text import Text

from mcframe.messages.line_breaks import has_chinese, wrap
from mcframe.report.terminal.panels import Panels, arrange
from mcframe.report.text import printable

PIPE_WIDTH = 160


class _Chinese:
    """A cell of a table. rich breaks lines only at spaces, which Chinese doesn't have."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __rich_measure__(self, console: Console, options: ConsoleOptions) -> Measurement:
        return Measurement(4, max(map(cell_len, self.text.split("\n"))))

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Text("\n".join(wrap(self.text, options.max_width)), overflow="fold")


def say(console: Console, text: object, style: str = "") -> None:
    """Print text as it is, wrapped at words."""
    plain = printable(str(text))
    if has_chinese(plain):
        plain = "\n".join(wrap(plain, console.width))
    for line in Text(plain, style).wrap(console, console.width, overflow="fold"):
        _print(console, line)


def say_whole(console: Console, text: object, style: str = "") -> None:
    """For a command or a path, which a line break would spoil."""
    _print(console, Text(printable(str(text)), style))


def show_listing(console: Console, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    columns = [Column(Text(printable(name)), overflow="fold") for name in headings]
    table = Table(*columns, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*((_Chinese if has_chinese(cell) else Text)(printable(cell)) for cell in row))
    lines = console.render_lines(table, console.options.update_width(room(console)), pad=False)
    for line in lines:
        _print(console, Text.assemble(*((part.text, part.style or "") for part in line)))


def show_panels(console: Console, panels: Panels) -> None:
    for line in arrange(panels, console.width):
        _print(console, line)


def room(console: Console) -> int:
    return console.width if console.is_terminal else max(console.width, PIPE_WIDTH)


def _print(console: Console, line: Text) -> None:
    line.rstrip()
    console.print(line, soft_wrap=True)
