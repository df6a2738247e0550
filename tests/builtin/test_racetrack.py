from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcframe
from mcframe_builtin.sources import racetrack
from tests.builtin.samples import ROWS, TRACKS
from tests.support import outcomes


def load(text, *changes):
    Path("a").write_text(text, encoding="utf-8")
    return mcframe.load_world("track:a", changes=changes)


@cache
def crossed(down, right):
    """By points along the line, none of which lies on an edge."""
    n = 4 * max(1, abs(down)) * max(1, abs(right))
    times = (Fraction(2 * k + 1, 2 * n) for k in range(n))
    return dict.fromkeys((round(t * down), round(t * right)) for t in times)


def slowly(rows, rules, noise):
    ground = {(r, c): x for r, row in enumerate(rows, 1) for c, x in enumerate(row, 1)}
    starts = [(*cell, 0, 0) for cell, x in ground.items() if x == "S"]

    def step(car, push, rng):
        push = (0, 0) if rng.random() < noise else push
        down, right = car[2] + push[0], car[3] + push[1]
        for r, c in crossed(down, right):
            cell = car[0] + r, car[1] + c
            if ground.get(cell, "#") == "#":
                return rng.choice(starts), -1
            if ground[cell] == "G":
                return (*cell, 0, 0), -1
        return (*cell, down, right), -1

    def pushes(car):
        for push in product((-1, 0, 1), repeat=2) if ground[car[:2]] != "G" else ():
            up, right = -car[2] - push[0], car[3] + push[1]
            stops = (up, right) == (0, 0) != car[2:]
            if rules == "free" or (0 <= up <= 4 and 0 <= right <= 4 and not stops):
                yield push

    return mcframe.Model.from_step(step, actions=pushes, start=lambda r: r.choice(starts), gamma=1)


def assert_is_as_a_slow_simulator(rows, rules, noise):
    if not (slow := slowly(rows, rules, noise)).terminal.any():
        with pytest.raises(mcframe.InputError, match="No car can reach"):
            load("\n".join(rows), f"rules = {rules}")
        return
    fast = load("\n".join(rows), f"rules = {rules}", f"noise = {noise}").model
    assert (fast.states, fast.start.tolist()) == (slow.states, pytest.approx(slow.start))
    for state in range(fast.n_states):
        ours, theirs = (
            [outcomes(m, state, a) for a in m.available[state].nonzero()[0]] for m in (fast, slow)
        )
        assert ours == [*map(pytest.approx, theirs)]
    assert (fast.cells + 1).tolist() == [[*state[:2]] for state in fast.states]


@settings(max_examples=20)
@given(
    st.lists(st.text("....#", min_size=4, max_size=4), min_size=1, max_size=3),
    st.sampled_from(["free", "sutton"]),
    st.sampled_from([0, 0.25]),
)
def test_any_track_is_as_a_slow_simulator_has_it(middle, rules, noise):
    assert_is_as_a_slow_simulator(["...G", *middle, "SS.."], rules, noise)


@pytest.mark.parametrize("rules", ["free", "sutton"])
def test_at_speed(rules):
    rows = ["....G", *["....."] * 3, "..#..", *["...##"] * 11, "S.S##"]
    assert_is_as_a_slow_simulator(rows, rules, 0.1)


def test_a_straight_takes_a_triangular_number_of_cells():
    world = load("S.........G", "noise = 0")
    assert mcframe.solve(world).values @ world.model.start == pytest.approx(-4)


@pytest.mark.parametrize("layout", TRACKS)
@pytest.mark.parametrize(
    "saved", [str, lambda t: "\ufeff" + t.replace("\n", "  \r\n") + "\r\n", str.upper, str.rstrip]
)
def test_each_layout(layout, saved):
    world = load(saved(TRACKS[layout]))
    rules = "sutton" if layout == "csv" else "free"
    road = {"road": 1} if layout == "csv" else {}
    assert (world.model.map, world.parameters) == (ROWS, {"rules": rules, "noise": 0.1} | road)
    assert world.model.axes == ("row", "column", "velocity down", "velocity right")


@pytest.mark.parametrize("between", [";", "\t", ", ", ".0,"])
def test_csv_from_other_programs(between):
    assert load(TRACKS["csv"].replace(",", between) + ",,,,\n").model.map == ROWS


def test_a_files_settings_are_defaults():
    text = "gamma 0.95\n" + TRACKS["ours"].replace("0.1", "0.3")
    assert (load(text).parameters["noise"], load(text).model.gamma) == (0.3, 0.95)
    assert load(text, "noise = 0").parameters["noise"] == 0


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("S.o.G", "a:1:3: 'o' is no cell\n    S.o.G\n      ^"),
        ("#o..G\nS....", "a:1:2: 'o' is no cell"),
        ("#N/A,1,3\n2,1,3", "'#N/A' is no cell"),
        ("# o . G\nS . . G", "'o' is no cell"),
        ("2,,1,3", "this cell is empty"),
        ("S..G\n...", "a:2:1: this row has 3 cells"),
        ("S...", "no finish"),
        ("", "no start"),
        ("S#G", "No car can reach the finish"),
        ("dim: 4 1\ns..g", "dim: 1 4"),
        ("noise 0,1\nSG", "from 0 to 1"),
        ("nose 0.1\nSG", "no setting 'nose'"),
        (TRACKS["zmdp"].replace("Wind 0", "Wind 1"), "wind"),
        ("SG\n" * 1001, "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_faults(text, words):
    with pytest.raises(mcframe.InputError) as caught:
        load(text)
    assert words in str(caught.value)


@pytest.mark.parametrize("limit", ["MOST_STATES", "MOST_OUTCOMES"])
def test_limits(limit, monkeypatch):
    monkeypatch.setattr(racetrack, limit, 20)
    with pytest.raises(mcframe.InputError, match="more than 20"):
        load(TRACKS["ours"])


def map_of(text, *changes):
    Path("a").write_text(text)
    return mcframe.load_world("track:a", changes=changes).model.map


@pytest.mark.parametrize("digits", ["01", "10"])
@pytest.mark.parametrize(
    "rows",
    [
        ("######", "#...G#", "#.####", "#.####", "#S####", "######"),
        ("#...G", "....G", "..###", "SS###"),
        ("....G.", ".S.#..", "......"),
        ("S..G",),
    ],
)
def test_either_digit_may_be_the_road(rows, digits):
    table = str.maketrans("#.SG", digits + "23")
    assert map_of("\n".join(" ".join(row.translate(table)) for row in rows)) == rows


def test_a_track_that_does_not_show_its_road_needs_a_parameter():
    text = "2,1,3\n2,0,3"
    with pytest.raises(mcframe.InputError, match="road = 0"):
        map_of(text)
    assert map_of(text, "road = 0") == ("S#G", "S.G")
    assert map_of(text, "road = 1") == ("S.G", "S#G")


@pytest.mark.parametrize(
    "text", ["3,4\n##.F\n....\nS#..\n", "4\n3\nXX G\n\nSX\n", "4\n3\nXX G\n    \nSX  "]
)
def test_layouts_headed_by_their_size(text):
    assert map_of(text) == ("##.G", "....", "S#..")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2,3\nS.F", "make it 1,3"),
        ("3\n2\nS G", "make it 3 / 1"),
        ("12 35\nS.F", "The known layouts"),
        ("discount 0.9\n---\ns f", "discount under 1"),
    ],
)
def test_layouts_that_are_refused(text, words):
    with pytest.raises(mcframe.InputError, match=words):
        map_of(text)
