"""Numbers as people type them."""

import unicodedata


def parse_number(text: str) -> float | None:
    """The value of `0.25`, `2.5e-1`, `1/4` or `25%`; None if the text is no number.

    `inf` and `nan` are numbers here, as they are to `float`, so the caller checks the range.
    """
    plain = unicodedata.normalize("NFKC", text).replace("−", "-").replace("\u2044", "/").strip()
    above, slash, below = plain.removesuffix("%").partition("/")
    try:
        number = float(above) / float(below) if slash else float(above)
    except (ValueError, ZeroDivisionError):
        return None
    return number / 100 if plain.endswith("%") else number
