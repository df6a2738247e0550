"""Reads a racetrack in any known layout, into rows of `#` `.` `S` `G`."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcframe.plugin import UserFile, words

WALL, ROAD, START, FINISH = CELLS = "#.SG"
MOST_SIDE = 1000
RULES = ("sutton", "free")
# ZMDP's bounds on the cost only guide its own search.
SETTINGS = {"rules": "rules", "noise": "noise", "errorprobability": "noise", "discount": "gamma"}
SETTINGS |= {"gamma": "gamma", "useerroriswind": "wind", "usemaxcost": "", "maxcost": ""}

_LINE = re.compile(r"^(?![ ,;]*+$).+", re.MULTILINE)
# A wall is # too, so a comment is told by its words. A mistyped row must never pass as one.
# Excel's `sep=;` is skipped like one.
_COMMENT = re.compile(r" *+#(?: *+$|#*+ .*?(?:\w\w|[-=*]{2})|[a-zA-Z]{3,}+ )|sep=.$")
_SETTING = re.compile(r" *+([a-zA-Z]{3,}+)(?: *+[=:] *+| ++)(\d.*?|\.\d.*?|[a-zA-Z]{3}.*?) *+$")
_NUMBER = re.compile(r"([0-3])(?:\.0*+)?(?:[eE]\+00)?")
_ROWS_AND_COLUMNS = re.compile(r"\s*+(\d{1,9}) *+, *+(\d{1,9}) *+\n(?=\s*+[#.SsFfGg])")
_WIDTH_AND_HEIGHT = re.compile(r"\s*+(\d{1,9}) *+\n *+(\d{1,9}) *+\n(?!\s*+\d)")

Line = re.Match[str]


@dataclass(frozen=True)
class Layout:
    """`cell` finds each cell in a line, and `symbols` are the wall, road, start and finish."""

    cell: str
    symbols: str
    legend: Callable[[], str]


OURS = Layout(
    r"[^ ]", "#.sg", lambda: words("In this layout # is wall, . track, S a start and G the finish.")
)
ENGINE = Layout(
    r"[^ ]", "x.sg", lambda: words("In this layout x is wall, . track, s a start and g the finish.")
)
ZMDP = Layout(
    r".",
    "@ sf",
    lambda: words("In this layout @ is wall, a space track, s a start and f the finish."),
)
SPACED = Layout(
    r".",
    "x sg",
    lambda: words("In this layout X is wall, a space track, S a start and G the finish."),
)
CSV = Layout(
    r'[^ ,;"]++|(?<![^,;])(?= *+[,;][ ,;]*+[^ ,;])',
    "0123",
    lambda: words("In this layout 0 and 1 are wall and track, 2 a start and 3 the finish."),
)


def read_track(file: UserFile) -> tuple[list[str], dict[str, Any]]:
    """Its rows, and the `rules`, `noise` and `gamma` that it has or implies.

    For a track of digits there is `road` too, and the rows are those where 1 is the road.
    """
    settings: dict[str, Any] = {"rules": "free", "noise": 0.1, "gamma": 1.0}
    if header := _WIDTH_AND_HEIGHT.match(file.text):
        width, height = map(int, header.groups())
        if max(width, height) > MOST_SIDE:
            raise _too_large(file, header)
        # A row of blanks is road, and an editor may have cut the blanks from a row's end.
        lines = [*re.compile(r"(?m)^.*").finditer(file.text, header.end(), len(file.text.rstrip()))]
        rows = _rows(file, lines, SPACED, width)
        _check_size(file, header, (height, width), rows, "{width} / {height}")
        return rows, settings
    header = _ROWS_AND_COLUMNS.match(file.text)
    layout, lines, given = OURS, list[Line](), dict[str, Any]()
    for line in _LINE.finditer(file.text, header.end() if header else 0):
        if len(lines) == MOST_SIDE or len(line[0]) > 30 * MOST_SIDE:
            raise _too_large(file, line)
        if (not lines and _COMMENT.match(line[0])) or (layout is ZMDP and line[0][0] == "#"):
            continue
        if lines or layout is ZMDP:
            lines.append(line)
        elif line[0].lstrip().startswith("-"):
            layout = ZMDP
            if given.get("gamma", 1) < 1:
                raise file.error(
                    line.start(),
                    words("a track in ZMDP's layout can't have a discount under 1"),
                    words(
                        "With one, ZMDP charges a further step for the start and for each crash. "
                        "Write discount 1. To discount the moves alone, add --gamma."
                    ),
                )
        elif re.match(r"(?i) *+dim\b", line[0]):
            layout, header = ENGINE, line
        elif setting := _SETTING.match(line[0]):
            given |= _setting(file, line.start(), setting)
        else:
            layout = CSV if re.search(r"[,;]|^ *+\d", line[0]) else layout
            lines.append(line)
    rows = _rows(file, lines, layout)
    if header:
        size = tuple(map(float, re.findall(r"\d+", header[0])))
        form = "dim: {height} {width}" if layout is ENGINE else "{height},{width}"
        _check_size(file, header, size, rows, form)
    if layout is CSV:
        settings |= {"rules": "sutton", "road": _road_digit(rows)}
    return rows, settings | given


def _check_size(
    file: UserFile, header: Line, size: tuple[float, ...], rows: list[str], form: str
) -> None:
    if size != (len(rows), len(rows[0])):
        right = form.format(height=len(rows), width=len(rows[0]))
        raise file.error(
            header.start(),
            words("this isn't the number of rows and of columns"),
            words("The rows below make it {size}", size=right),
        )


def _road_digit(rows: list[str]) -> int | None:
    """People write the road as 0 or as 1. None if the track doesn't show which."""
    from scipy import ndimage

    cells = np.array([[*row] for row in rows])
    digits = {0: cells == WALL, 1: cells == ROAD}
    starts, finishes = cells == START, cells == FINISH
    border = np.ones(cells.shape, np.bool_)
    border[1:-1, 1:-1] = False

    def connects(road: Any, neighbours: Any = None) -> bool:
        regions = ndimage.label(road | starts | finishes, neighbours)[0]
        return bool(np.isin(regions[starts], regions[finishes]).any())

    # Each is a sign of the road. The first that only one digit shows decides.
    signs: list[Callable[[Any], Any]] = [
        np.any,
        connects,
        lambda road: connects(road, np.ones((3, 3))),
        lambda road: not road[border].all(),
        lambda road: ndimage.binary_dilation(road)[starts | finishes].all(),
    ]
    for sign in signs:
        if len(fitting := [digit for digit, road in digits.items() if sign(road)]) == 1:
            return fitting[0]
    return None if digits[0].any() else 1


def _setting(file: UserFile, offset: int, setting: Line) -> dict[str, Any]:
    name, text, at = SETTINGS.get(setting[1].lower()), setting[2], offset + setting.start(2)
    if name is None:
        mend = words(
            "Above its rows, a track may have `rules`, `noise` and `gamma`, and # comments."
        )
        raise file.error(
            offset, words("a track has no setting {name!r:.40}", name=setting[1]), mend
        )
    if name == "wind" and text != "0":
        mend = words("Here an error only makes the acceleration fail. For that, write 0.")
        raise file.error(at, words("errors that are wind aren't supported"), mend)
    if name == "rules":
        if text.lower() not in RULES:
            raise file.error(
                at,
                words("there are no rules {text!r:.40}", text=text),
                words("Write sutton or free."),
            )
        return {name: text.lower()}
    if name in ("wind", ""):
        return {}
    if not (re.fullmatch(r"(\d++\.?+\d*+|\.\d++)([eE][-+]?\d++)?", text) and float(text) <= 1):
        raise file.error(
            at, words("expected a number from 0 to 1"), words("Write it with a point, as in 0.1.")
        )
    return {name: float(text)}


def _rows(file: UserFile, lines: list[Line], layout: Layout, width: int = 0) -> list[str]:
    legend = layout.legend()
    meanings = {"f": FINISH} | dict(zip(layout.symbols, CELLS, strict=True))
    # Blanks at the end of a line are track only where the rows need them to be of one length.
    is_padded = len({len(line[0].rstrip()) for line in lines}) == 1
    rows: list[str] = []
    for line in lines:
        row = []
        text = line[0].rstrip().ljust(width) if is_padded or width else line[0]
        for cell in re.finditer(layout.cell, text):
            number = _NUMBER.fullmatch(cell[0])
            if (meaning := meanings.get(number[1] if number else cell[0].lower())) is None:
                cause = (
                    words("{word!r:.40} is no cell", word=cell[0])
                    if cell[0]
                    else words("this cell is empty")
                )
                is_known = rows or layout not in (OURS, CSV)
                mend = legend if is_known else _known_layouts()
                raise file.error(line.start() + cell.start(), cause, mend)
            row.append(meaning)
        if len(row) > MOST_SIDE:
            raise _too_large(file, line)
        if rows and len(row) != len(rows[0]):
            cause = words(
                "this row has {n} cells, and the first has {width}", n=len(row), width=len(rows[0])
            )
            raise file.error(line.start(), cause, words("Give all rows the same length."))
        rows.append("".join(row))
    lacks = {START: words("this track has no start"), FINISH: words("this track has no finish")}
    for cell_kind, cause in lacks.items():
        if not any(cell_kind in row for row in rows):
            raise file.error(lines[0].start() if lines else 0, cause, legend)
    return rows


def _known_layouts() -> str:
    return words(
        "The known layouts of wall, track, start and finish are: `#.SG`; `#.SF` below "
        "ROWS,COLUMNS; `x.sg` below dim: ROWS COLUMNS; `X SG` below a line each for the width and "
        "the height; `@ sf` below settings and ---; and the digits 0 to 3, with commas or spaces."
    )


def _too_large(file: UserFile, line: Line) -> Exception:
    mend = words("It may have {most_side:,} rows and {most_side:,} columns.", most_side=MOST_SIDE)
    return file.error(line.start(), words("this track is too large"), mend)
