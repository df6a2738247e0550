"""Chinese has no spaces: a line may break between any two characters, but not at punctuation."""

import re

HAN = "\u3400-\u9fff"
OPENING, CLOSING = "（《“「", "，。、；：？！）》”」"
_WORD = rf"\s*(?:[{OPENING}]*(?:[{HAN}]|[^\s{HAN}{OPENING}{CLOSING}]+)[{CLOSING}]*|\S)\s*"


def has_chinese(text: str) -> bool:
    return not text.isascii() and any(HAN[0] <= character <= HAN[-1] for character in text)


def wrap(text: str, width: int) -> list[str]:
    """Lines that fit so many columns of a terminal, unless a single word is wider."""
    from rich.cells import cell_len

    lines = []
    for paragraph in text.split("\n"):
        lines.append("")
        for word in re.findall(_WORD, paragraph):
            if lines[-1] and cell_len(lines[-1] + word.rstrip()) > width:
                lines.append("")
            lines[-1] += word
    return [line.rstrip() for line in lines]
