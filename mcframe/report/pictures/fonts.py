"""Finds a font for Chinese, or says once how to get one."""

import warnings
from contextlib import suppress
from functools import cache

from matplotlib.font_manager import findSystemFonts, fontManager
from matplotlib.ft2font import FT2Font

from mcframe.messages import Message

# Any font will do that has these. Japanese and traditional ones lack the simplified forms.
SAMPLE = "蒙特卡罗状态值动作回报策略评价改进，。"
# Parts of names, the best first: simplified forms, and no serifs.
LIKED = ("Sans CJK SC", "Sans SC", "YaHei", "PingFang", "Sans GB", "Hei", "Sans CJK", "Sans")


@cache
def chinese_font(looks_further: bool) -> str | None:
    """matplotlib lists the fonts only once, so one that was installed since must be looked for."""
    if (name := _listed()) or not looks_further:
        return name
    for path in {*findSystemFonts()} - {font.fname for font in fontManager.ttflist}:
        if _has_chinese(path):
            with suppress(OSError, RuntimeError, NotImplementedError):
                fontManager.addfont(path)
    return _listed()


@cache
def say_how_to_get_one() -> None:
    warnings.warn(
        str(
            Message(
                "No Chinese font was found, so pictures are in English, and Chinese names in them "
                "are boxes. Install any, as with `sudo apt install fonts-noto-cjk`, `sudo dnf "
                "install google-noto-sans-cjk-fonts` or `brew install --cask "
                "font-noto-sans-cjk-sc`."
            )
        ),
        stacklevel=2,
    )


def _listed() -> str | None:
    def rank(name: str) -> tuple[list[bool], str]:
        return [part not in name for part in LIKED], name

    # A font of last resort claims every character, and draws a box for it.
    fonts = [f for f in fontManager.ttflist if "LastResort" not in f.name.replace(" ", "")]
    fonts.sort(key=lambda font: rank(font.name))
    return next((font.name for font in fonts if _has_chinese(font.fname)), None)


def _has_chinese(path: str) -> bool:
    try:
        font = FT2Font(path)
    except (OSError, RuntimeError):
        return False
    return all(font.get_char_index(ord(character)) for character in SAMPLE)
