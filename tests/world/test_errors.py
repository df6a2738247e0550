from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcframe import InputError, load_world

MAP = "\nmap\n..\nend\n"


def refusal(source, **keywords):
    with pytest.raises(InputError) as caught:
        load_world(source, **keywords)
    return str(caught.value)


def test_an_error_has_its_place_a_caret_the_cause_and_the_mend():
    Path("w.grid").write_text("tile 水\nmap\n水 水 x\n", encoding="utf-8")
    assert refusal("w.grid").splitlines() == [
        "w.grid:3:5: the tile `x` isn't declared",
        "    水 水 x",
        "          ^",
        "Declare it above the map, as in: tile x reward -1",
    ]


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("gamma 0,9" + MAP, "1:8", "can't hold a comma"),
        ("tile X reward 1,000" + MAP, "1:16", "can't hold a comma"),
        ("gamma 90" + MAP, "1:7", "write 0.9"),
        ("gamma" + MAP, "1:6", "expected a number but found nothing"),
        ("gamma 0.9 0.8" + MAP, "1:11", "expected the end of the line"),
        ("gamma 0.9.1" + MAP, "1:7", "expected a number"),
        ("gama 0.9" + MAP, "1:1", "Did you mean `gamma`?"),
        ("gamma 1\nGAMMA 1" + MAP, "2:1", "given twice, first on line 1"),
        ("tile X\ntile X" + MAP, "2:1", "`tile X` is given twice"),
        ("tile X start start" + MAP, "1:14", "given twice"),
        ("tile X termnal" + MAP, "1:8", "Did you mean `terminal`?"),
        ("tile XY" + MAP, "1:6", "one character"),
        ("tile # blocks" + MAP, "1:14", "in quotes"),
        ("tiles" + MAP, "1:1", "Did you mean `tile`?"),
        ("tile X wall reward -1" + MAP, "1:13", "`blocks`"),
        ("tile X terminal start" + MAP, "1:17", "can't be both"),
        ("tile X to Y" + MAP, "1:11", "isn't declared"),
        ("tile X to S" + MAP, "1:11", "isn't on the map"),
        ("tile X to '#'\nmap\n.X#", "1:11", "`wall` tile"),
        ("tile G terminal\nfrom G to .\nmap\n.G", "2:6", "no action is taken"),
        ("actions up, north" + MAP, "1:13", "`north` is no action"),
        ("actions up up" + MAP, "1:12", "given twice"),
        ("slip left 0.6 right 0.6" + MAP, "1:1", "sum to 1.2"),
        ("slip left -0.1" + MAP, "1:11", "from 0 to 1"),
        ("wind up 1" + MAP, "1:9", "the map has 2 columns"),
        ("wind up 1 1.5" + MAP, "1:11", "whole number"),
        ("wind left -1" + MAP, "1:11", "whole number"),
        ("wind up 1 1\ngust 0.6" + MAP, "2:6", "from 0 to 0.5"),
        ("step 1 @ 0.5 or 2" + MAP, "1:17", "has no probability"),
        ("step 1 @ 0.33 or 2 @ 0.66" + MAP, "1:6", "sum to 0.99"),
        ("step nan" + MAP, "1:6", "isn't a finite number"),
        ("step -inf" + MAP, "1:6", "isn't a finite number"),
        ("step 1/0" + MAP, "1:6", "divides by zero"),
        ("step 1e999" + MAP, "1:6", "too large"),
        ("step 1e308" + MAP, "1:6", "no sum of returns overflows"),
        ("step " + "9" * 10_000 + MAP, "1:6", "10,000 characters"),
        ("map\n...\n..\n...", "3:2", "2 cells, not 3"),
        ("tile X\nmap\n.x", "3:2", "Did you mean `X`?"),
        ("map\n. 。", "2:3", "full stop"),
        ("map\n.. # the top row\n..", "2:4", "starts no comment"),
        ("map\n..\n..\ngamma 0.5", "4:1", "`end` above it"),
        ("map ..\n..", "1:5", "stands alone"),
        ("map\nend", "1:1", "no rows"),
        ("map\n##", "1:1", "nowhere to start"),
        (MAP + MAP, "6:1", "given twice"),
        (". . .\n. . .\n", "1:1", "row of a map"),
        ("S..\n...\n", "1:1", "row of a map"),
        ("gamma 1\n", "1:8", "no map"),
        ("end\n", "1:1", "closes no map"),
    ],
    ids=lambda value: value[:24],
)
def test_refusals(text, place, words):
    message = refusal(text)
    assert message.startswith(f"world:{place}: ")
    assert words in message
    assert len(message) < 400


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "gbk", "cp1252"])
def test_a_file_that_is_not_utf8(encoding):
    Path("w.grid").write_text("gamma 0.9\n# é" + MAP, encoding=encoding)
    assert "isn't UTF-8" in refusal("w.grid")


def test_a_fault_in_a_change_points_into_the_change():
    assert refusal("cliff", changes="step x").startswith("--set:1:6: expected a number")
    assert "one statement" in refusal("cliff", changes="")


PIECES = (
    "gamma tile map end slip wind up left from to reward or @ plus # . S X ' , = 0 1 -1 / \n \n"
)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=12), st.sampled_from(["", MAP]))
def test_any_text_gives_a_world_or_our_own_error(words, ending):
    try:
        outcome = load_world(" ".join(words) + "\n" + ending).model.n_states
    except InputError as error:
        outcome = str(error).startswith("world:")
    assert outcome
