"""Text that is safe to print, and numbers that are easy to read."""

import math
import unicodedata

import numpy as np

from mcframe._util.arrays import Floats
from mcframe.messages import words
from mcframe.worlds.grid import ARROWS, ASCII_ARROWS, Role

# The book's orange and blue, in shades that colour-blind readers can tell apart.
COLOURS = {
    Role.FLOOR: "#ffffff",
    Role.WALL: "#555555",
    Role.PENALTY: "#f0b13c",
    Role.TARGET: "#7cc6ee",
    Role.BONUS: "#dceffa",
    Role.PORTAL: "#e3b5cf",
    Role.START: "#ececec",
    Role.KEY: "#a8dcb9",
    Role.DOOR: "#c9a98b",
    Role.COIN: "#f7ec8a",
    Role.EXIT: "#7cc6ee",
}
# Diagonals take their digits on a keypad.
_STAND_INS = {ARROWS[action]: arrow for action, arrow in ASCII_ARROWS.items()} | {
    **dict(zip("↗↘↙↖×−·", "9317x--", strict=True)),
    **{"ε": "epsilon", "γ": "gamma", "π": "pi", "α": "alpha", "∞": "inf", "±": "+-", "…": "..."},
    **dict(zip("▁▂▃▄▅▆▇", "_.,-~=*", strict=True)),
    **{
        "²": "^2",
        "³": "^3",
        "⁴": "^4",
        "√": "sqrt ",
        "ρ": "rho",
        "│": "|",
        "─": "-",
        "█": "#",
        "′": "'",
    },
}


def printable(text: str) -> str:
    """The text with its control characters spelled out, so that none can steer a terminal."""
    if text.isprintable():
        return text
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs") and c != "\n" else c for c in text
    )


def figures(values: Floats) -> list[str]:
    """Each value to the same number of places: two, or more where all are small."""
    largest = np.abs(values[np.isfinite(values)]).max(initial=0)
    if largest >= 1e7 or 0 < largest < 1e-4:
        style = "z.2e"
    else:
        style = f"z.{max(2, 2 - math.floor(math.log10(largest or 1)))}f"
    # Two values that differ only in their last bits must not round apart.
    return [words("none") if math.isnan(v) else format(float(f"{v:.9e}"), style) for v in values]


def brief(number: float, _: object = None) -> str:
    """Such as 950, 12k or 3.4M."""
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(number) >= 0.9995 * unit:
            return f"{number / unit:.3g}{suffix}"
    return f"{number:z.3g}"


def stand_in(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(_STAND_INS.get(c, "?") for c in error.object[error.start : error.end]), error.end
