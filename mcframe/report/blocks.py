"""The blocks that a report is made of. Each medium draws them in its own way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, Literal, NamedTuple

from mcframe._util.arrays import Bools, Floats, Ints
from mcframe.report.episodes import Episode
from mcframe.report.layout import Layout

# What a state may be flagged with.
WRONG_ACTION, LEADS_TO_WRONG, WRONG, UNVISITED = "!", "~", "*", "?"

Style = Literal["plain", "title", "heading", "strong", "faint", "good", "bad", "code"]


class Medium(Flag):
    TERMINAL = auto()
    PICTURE = auto()
    PAGE = auto()
    WRITTEN = TERMINAL | PAGE
    GRAPHIC = PICTURE | PAGE
    ALL = TERMINAL | PICTURE | PAGE


@dataclass(frozen=True)
class Text:
    """A picture has room only for the title and the captions."""

    text: object = ""
    style: Style = "plain"
    is_caption: bool = False


@dataclass(frozen=True)
class Table:
    """On a page, a first cell that is one of `links` leads to the Section of that name."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    links: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Policy:
    """The `chosen` actions are written. A picture draws the `probabilities`, if there are any."""

    title: str
    chosen: Bools
    probabilities: Floats | None = None
    flags: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Values:
    """A number for each state. `labels` are written in their place, if there are any."""

    title: str
    numbers: Floats
    labels: Sequence[str] = ()
    flags: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class States:
    """Something of each state: on the world's map, chart, graph or line, or in a list.

    `key` explains the flags, and a picture adds the number of `samples` of each pair.
    """

    layout: Layout
    layers: Sequence[Policy | Values]
    key: str = ""
    samples: Ints | None = None


@dataclass(frozen=True, eq=False)
class WorldMap:
    layout: Layout


@dataclass(frozen=True, eq=False)
class ActionValues:
    """`q` is nan where there is no value. A table has at most `most_rows` states."""

    layout: Layout
    title: str
    q: Floats
    most_rows: int = 500


@dataclass(frozen=True, eq=False)
class Paths:
    """Without `has_outcomes`, a picture's key is the same whatever the episodes are."""

    layout: Layout
    title: str
    episodes: Sequence[Episode]
    has_outcomes: bool = True


class Line(NamedTuple):
    """`y` may have a row for each of several runs. Lines of one `look` are drawn alike."""

    label: str
    x: Floats
    y: Floats
    look: int = 0
    band: Floats | None = None


@dataclass(frozen=True, eq=False)
class Curve:
    """`levels` are horizontal lines, by label. `has_markers` is for few, separate settings of x."""

    title: str
    x_label: str
    y_label: str
    lines: Sequence[Line]
    x_scale: str = "log"
    y_scale: str = "linear"
    y_range: tuple[float, float] | None = None
    levels: Sequence[tuple[str, float]] = ()
    has_markers: bool = False


class Part(NamedTuple):
    """A terminal shows only `states`, under the `title`. A picture has room for the `caption`."""

    title: str
    caption: str
    states: States
    extras: Sequence["Block"]


@dataclass(frozen=True, eq=False)
class SideBySide:
    """`columns` is the length of a row, where the parts form a table."""

    parts: Sequence[Part]
    columns: int | None


@dataclass(frozen=True, eq=False)
class Viewer:
    """Runs to explore on a page, and the commands that repeat them, as `report.js` takes them."""

    runs: Sequence[dict[str, Any]]
    commands: Sequence[dict[str, Any]]


@dataclass(frozen=True, eq=False)
class Picture:
    """A matplotlib Figure that is drawn already, for a page."""

    figure: Any


@dataclass(frozen=True)
class Section:
    """Begins a new card of a page."""

    name: str = ""


@dataclass(frozen=True, eq=False)
class Only:
    """Blocks for some media. If they come from a generator, the others don't pay for them."""

    media: Medium
    blocks: "Report"


Block = (
    Text
    | Table
    | States
    | WorldMap
    | ActionValues
    | Paths
    | Curve
    | SideBySide
    | Viewer
    | Picture
    | Section
)
Report = Iterable[Block | Only]


def blocks_for(medium: Medium, report: Report) -> Iterator[Block]:
    for block in report:
        if not isinstance(block, Only):
            yield block
        elif medium in block.media:
            yield from blocks_for(medium, block.blocks)
