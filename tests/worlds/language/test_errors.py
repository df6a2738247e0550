from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mcframe import InputError, load_world

MAP = "\nmap\n..\nend\n"
AB = "states a b\nterminal b\n"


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
        ("step cots\nlet cost = 1" + MAP, "1:6", "Did you mean `cost`?"),
        ("step cost" + MAP, "1:6", "let cost = "),
        ("cost = 1" + MAP, "1:1", "let cost = "),
        ("step -cost" + MAP, "1:6", "in parentheses"),
        ("slip left p/2" + MAP, "1:12", "in parentheses"),
        ("step 2 * p" + MAP, "1:8", "in parentheses"),
        ("step (1 + 2" + MAP, "1:12", "closing `)`"),
        ("step (1 + )" + MAP, "1:11", "expected a number"),
        ("step (0,5)" + MAP, "1:8", "can't hold a comma"),
        ("step (1 / (2 - 2))" + MAP, "1:9", "divides by zero"),
        ("step (1e30 * 1e30)" + MAP, "1:12", "too large"),
        ("let a = b\nlet b = a" + MAP, "1:5", "from itself"),
        ("let a = 1\nlet a = 2" + MAP, "2:1", "given twice"),
        ("let step = 1" + MAP, "1:5", "is a keyword"),
        ("let a-b = 1" + MAP, "1:9", "one word"),
        ("wind up 1 (1/2)" + MAP, "1:11", "whole number"),
        ("wind up (1)" + MAP, "1:9", "the map has 2 columns"),
        ("actions 上下左右" + MAP, "1:9", "a space between"),
        ("actions up 上" + MAP, "1:12", "given twice"),
        ("tile X exit terminal" + MAP, "1:13", "can't be both"),
        ("tile X exit\nfrom X to ." + MAP, "2:6", "ends the episode"),
        ("tile X gives" + MAP, "1:13", "tile K gives key"),
        ("tile X gives once" + MAP, "1:14", "is a keyword"),
        ("tile X needs kye\ntile K gives key" + MAP, "1:14", "Did you mean `key`?"),
        ("tile X only stay" + MAP, "1:13", "no direction to enter"),
        ("tile X only" + MAP, "1:12", "expected a direction"),
        ("tile X slip left 0.6 back 0.6" + MAP, "1:8", "sum to 1.2"),
        ("wall (1,1) (2,2)" + MAP, "1:12", "don't share a side"),
        ("wall (1,1) (1,1)" + MAP, "1:12", "don't share a side"),
        ("wall (0,1) (1,1)" + MAP, "1:7", "count from 1"),
        ("wall (1,3) (1,2)" + MAP, "1:6", "1 row and 2 columns"),
        ("wall 1,1 1,2" + MAP, "1:6", "wall (1,2) (1,3)"),
        ("start S" + MAP, "1:1", "tile T start"),
        ("from A -> B" + MAP, "1:1", "from A to B"),
        ("a go -> a\n", "1:1", "no `states`"),
        (AB + "a go -> b" + MAP, "4:1", "`map` belongs to a world with a map"),
        (AB + "actions go\na go -> b", "3:1", "`actions` belongs"),
        (AB + "a go -> c", "3:9", "Choose from: a, b."),
        (AB + "a -> b", "3:1", "a state, an action"),
        (AB + "a go b", "3:1", "a state, an action"),
        (AB + "a go ->", "3:8", "expected a name"),
        (AB + "a go -> a, b", "3:9", "no probability"),
        (AB + "a go -> a 0.5 b 0.5", "3:15", "a comma"),
        (AB + "a go -> a 0,5, b 0,5", "3:12", "can't hold a comma"),
        (AB + "a go -> a 0.5, b 0.4", "3:11", "sum to 0.9"),
        (AB + "a go -> b\na go -> a", "4:1", "given twice"),
        (AB + "a go -> b\nb go -> a", "4:1", "no action is taken"),
        (AB + "a go -> b\nstart b", "4:7", "no episode starts"),
        (AB, "1:8", "`a` has no line"),
        ("states a\nterminal a", "2:1", "every state is terminal"),
        ("states a a\n", "1:10", "given twice"),
        ("states start b\nstart go -> b", "1:8", "`start` is a keyword"),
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
    " let x ( ) * wall gives needs only once exit none states start terminal -> 上"
)


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=12), st.sampled_from(["", MAP]))
def test_any_text_gives_a_world_or_our_own_error(words, ending):
    try:
        outcome = load_world(" ".join(words) + "\n" + ending).model.n_states
    except InputError as error:
        outcome = str(error).startswith("world:")
    assert outcome


@pytest.mark.parametrize(
    ("line", "mend"), [('worlds = ["cliff"]', "--config"), ("state,action,reward", "`log:`")]
)
def test_another_kind_of_file_is_sent_where_it_belongs(line, mend):
    assert mend in refusal(f"{line}\n")
