from pathlib import Path

import numpy as np
import pytest

from mcframe import load_world

TIDY = """gamma 0.5
actions up right down
slip left 0.1 right 0.1
wind up 0 1 0
tile X reward -1 terminal
map
S . #
. . X
end
"""


def full_width(text):
    return text.translate({c: c + 0xFEE0 for c in range(0x21, 0x7F)} | {0x20: 0x3000})


RETYPED = {
    "Windows": "\ufeff" + TIDY.replace("\n", "\r\n"),
    "old Mac": TIDY.replace("\n", "\r"),
    "no last newline": TIDY.strip(),
    "no end": TIDY.removesuffix("end\n"),
    "comments": "# 世界 🌍\n"
    + TIDY.replace("0.5", "0.5#half").replace("map", "map # 地图").replace("end", "end # x"),
    "signs": TIDY.replace("gamma ", "gamma=").replace("reward ", "reward: ").replace("map", "map:"),
    "spaced signs": TIDY.replace("gamma ", "gamma = ")
    .replace("left 0.1", "left=0.1")
    .replace("X r", "X: r"),
    "commas": TIDY.replace("up right down", "up,right, down")
    .replace("0 1 0", "0,1, 0")
    .replace("0.1 r", "0.1, r"),
    "numbers": TIDY.replace("0.5", "1/2")
    .replace("left 0.1", "left +.1")
    .replace("right 0.1", "right 1E-1"),
    "Unicode minus": TIDY.replace("-1", "−1"),
    "Chinese keyboard": full_width(TIDY),
    "pasted from a page": TIDY.replace(" ", "\xa0"),
    "emoji": TIDY.replace("tile X", "tile ☠").replace("X", "☠\ufe0f"),
    "decomposed accent": TIDY.replace("tile X", "tile \xe9").replace("X", "e\u0301"),
    **{f"quoted {c}": TIDY.replace("tile X", f"tile '{c}'").replace("X", c) for c in "=:,'\""},
    "Chinese directions": TIDY.replace("up right down", "上、右，下")
    .replace("left 0.1 right", "左0.1 右")
    .replace("up", "上"),
    "curly quotes": TIDY.replace("tile X", "tile ‘X’"),
}


@pytest.mark.parametrize("name", RETYPED)
def test_it_means_the_same_as_the_tidy_file(name):
    path = Path("我的 世界.grid")
    path.write_bytes(RETYPED[name].encode())
    tidy, untidy = load_world(TIDY), load_world(path)
    assert (untidy.name, untidy.warnings) == ("我的 世界", ())
    for field in ("gamma", "actions", "start", "offsets", "probability", "next_state", "reward"):
        assert np.array_equal(getattr(tidy.model, field), getattr(untidy.model, field))


def test_a_row_may_spell_end():
    assert load_world("tile e\ntile n\ntile d\nmap\ne n d\n...\nend").model.n_states == 6


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("tile X\nmap\n..", "world:1:6: the tile `X` is declared, but the map never uses it."),
        ("tile G terminal\nmap\nS#G", "no start can reach the terminal `G` at (1,3)"),
        ("tile '#' blocks\nmap\n.#", "no longer a `wall` tile"),
        ("tile S reward 1\nmap\n.S", "no longer a `start` tile"),
        ("let x = 1\nmap\n..", "world:1:5: the parameter `x` is never used."),
        ("tile E exit\nmap\nS#EE", "no start can reach the exit `E` at (1,3), nor 1 more."),
        ("tile G terminal needs k gives k\nmap\nSG", "no start can reach the terminal `G`"),
        ("states a b\nterminal b\na go -> a", "no start can reach the terminal state `b`"),
        ("gust 0.1\nmap\n..", "there is no `wind`"),
    ],
)
def test_warnings(text, warning):
    with pytest.warns(RuntimeWarning) as caught:
        [found] = load_world(text).warnings
    assert warning in found == str(caught[0].message)
