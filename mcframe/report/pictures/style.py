"""How pictures look, and how they are saved."""

import logging
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mcframe._util import files
from mcframe.messages.languages import ENGLISH, language, speaking
from mcframe.messages.line_breaks import has_chinese, wrap
from mcframe.report.pictures import fonts
from mcframe.report.text import printable

# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
SERIES = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
DASHES = ("-", "--", "-.", ":")
INK = "#1a1a1a"


@contextmanager
def styled() -> Iterator[None]:
    """With no font for Chinese, what is worded within it is English."""
    spoken = language()
    font = fonts.chinese_font(spoken != ENGLISH)
    if spoken != ENGLISH and not font:
        fonts.say_how_to_get_one()
    settings = {
        "font.family": ["DejaVu Sans", *filter(None, [font])],
        "font.size": 11,
        "axes.titlesize": 12,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
        # Journals refuse the Type 3 fonts that matplotlib would embed.
        "pdf.fonttype": 42,
        "svg.hashsalt": "mcframe",
    }
    style = matplotlib.style.context(["default", settings])
    with style, speaking(spoken if font else ENGLISH), warnings.catch_warnings():
        # A character that no font has is drawn as a box, which says enough.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        (log := logging.getLogger("matplotlib.font_manager")).addFilter(_is_news)
        try:
            yield
        finally:
            log.removeFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    """Many Chinese fonts have only one weight, which then serves for all."""
    return "font weight" not in record.getMessage()


def sheet(
    title: str, rows: int, columns: int, size: Sequence[float] = (3.6, 3.6)
) -> tuple[Figure, Any]:
    """A titled figure, and its axes by row and column. `size` is each one's, in inches."""
    figure = titled_figure(title, size[0] * columns, size[1] * rows)
    return figure, figure.subplots(rows, columns, squeeze=False)


def titled_figure(title: str, width: float, height: float) -> Figure:
    lines = [part for line in title.split("\n") for part in _wrap(line, int(9 * width))][:7]
    figure = Figure((width, height + 0.3 * len(lines)), layout="constrained")
    figure.suptitle(literal("\n".join(lines)), fontsize=13)
    return figure


def room(axes: Axes) -> tuple[float, float]:
    """The inches that these axes may get, with their labels. The layout isn't settled yet."""
    spec = axes.get_subplotspec()
    n_rows, n_columns = spec.get_gridspec().get_geometry() if spec else (1, 1)
    width, height = (side / axes.figure.dpi for side in axes.figure.bbox.size)
    return width / n_columns, height / n_rows


def fitted_title(axes: Axes, title: str) -> str:
    width = max(12, int(10.5 * room(axes)[0]))
    return literal("\n".join("\n".join(_wrap(line, width)) for line in title.split("\n")))


def literal(text: str) -> str:
    """Text that matplotlib won't take for mathematics."""
    if has_chinese(text) and not fonts.chinese_font(True):
        fonts.say_how_to_get_one()
    return printable(text).replace("$", r"\$")


def save(figure: Figure, path: Path) -> None:
    with files.replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=130)


def _wrap(line: str, width: int) -> list[str]:
    return wrap(line, width) if has_chinese(line) else textwrap.wrap(line, width)


def name_ticks(axis: Axis, names: Sequence[str], most: int, **style: Any) -> None:
    """Each place has a name, and up to `most` of them are written."""
    places: Sequence[int] = range(len(names))
    if len(names) > most:
        rounded = MaxNLocator(most * 2 // 3, integer=True, steps=[1, 2, 5, 10])
        step = int(np.diff(rounded.tick_values(0, len(names)))[0])
        # Where the names count up, round numbers are the ones written.
        places = range(-int(names[0]) % step if names[0].isdecimal() else 0, len(names), step)
    cut = [names[p] if len(names[p]) <= 24 else names[p][:23] + "…" for p in places]
    axis.set_ticks(places, [*map(literal, cut)], size=9, **style)
