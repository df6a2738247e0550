"""`cassandra:`, `arrays:` and `garnet`."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mcframe
from tests.builtin.samples import CASSANDRA, TRACKS
from tests.support import outcomes

HEAD = "discount: 0.9\nstates: a b\nactions: go\n"
FOREST = {
    "P": [[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3],
    "R": [[0, 0], [0, 1], [4, 2]],
}


def cassandra(text):
    Path("a").write_text(text, encoding="utf-8")
    return mcframe.load_world("cassandra:a").model


def refusal(world, *changes):
    with pytest.raises(mcframe.InputError) as caught:
        mcframe.load_world(world, changes=changes)
    return str(caught.value)


@pytest.mark.parametrize("text", CASSANDRA, ids=range(3))
def test_one_mdp_in_cassandras_forms(text):
    model = cassandra(text)
    assert [outcomes(model, s, a) for s in (0, 1) for a in (0, 1)] == [
        {(0, 0): 0.8, (1, 0): 0.2},
        {(0, -5): 1},
        {(1, -2): 1},
        {(0, -5): 1},
    ]
    assert (model.gamma, model.start.tolist()) == (0.9, [1, 0])


WHICH = st.sampled_from(["*", 0, 1])


@given(st.lists(st.tuples(st.lists(WHICH, min_size=1, max_size=3), st.randoms()), max_size=6))
def test_later_entries_override_as_in_dense_tables(entries):
    text = "discount: 0.5 states: 2 actions: 2 T: * identity\n"
    p, r = np.tile(np.eye(2), (2, 1, 1)), np.zeros((2, 2, 2))
    for which, rng in entries:
        head, at = " : ".join(map(str, which)), tuple(slice(None) if w == "*" else w for w in which)
        shape = (2, 2)[len(which) - 1 :]
        r[at] = values = np.reshape([rng.randint(-3, 3) for _ in range(2 ** len(shape))], shape)
        text += f"R: {head} {' '.join(map(str, values.ravel()))}\n"
        q = rng.choice([0, 0.25, 1])
        if len(which) == 3:
            p[at[:2]] = q, 1 - q
            text += f"T: {head[:-1]} 0 {q} T: {head[:-1]} 1 {1 - q}\n"
        else:
            p[at] = values = np.array([[q, 1 - q], [1 - q, q]] if len(which) == 1 else [q, 1 - q])
            text += f"T: {head} {' '.join(map(str, values.ravel()))}\n"
    model = cassandra(text)
    for a, s in np.ndindex(2, 2):
        assert outcomes(model, s, a) == {(t, r[a, s, t]): p[a, s, t] for t in p[a, s].nonzero()[0]}


@pytest.mark.parametrize(
    ("line", "start"),
    [("", [0.5, 0.5]), ("start: 1", [0, 1]), ("start include: b", [0, 1]), ("start: 1 0", [1, 0])],
)
def test_cassandras_starts(line, start):
    assert cassandra(f"{HEAD}{line}\nT: go uniform").start.tolist() == start


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            HEAD + "T: goo uniform",
            "a:4:4: 'goo' is none of the actions\n    T: goo uniform\n       ^",
        ),
        (HEAD + "T: go : 2 uniform", "a number from 0 to 1"),
        (HEAD + "T: go 1 0 1", "expected 4 numbers but found 3"),
        (HEAD + "T: go : * : a 0,5", "decimal point"),
        (
            HEAD + "T: go : * : a 0.5",
            "a:4:1: for action go in state a, the probabilities sum to 0.5",
        ),
        (HEAD + "T: go : a uniform", "in state b, the probabilities sum to 0\n"),
        (HEAD + "T: go : a : a -1", "from 0 to 1"),
        (HEAD + "R: go : a : a 1e999", "a number here must be"),
        (HEAD + "R: go uniform", "can't stand here"),
        (HEAD + "T: go :", "ends too early"),
        (HEAD + "observations: 2", "POMDP"),
        (HEAD + "states: 2", "given twice"),
        (HEAD + "values: costs", "reward or cost"),
        ("states: 2", "`discount:` is missing"),
        ("discount: 1 states: 1e9 actions: 1", "from 1 to 1,000,000 states"),
        ("discount: 1 states: 9000 actions: 1 T: * uniform", "more than 20,000,000 numbers"),
    ],
)
def test_cassandras_faults(text, words):
    Path("a").write_text(text)
    assert words in refusal("cassandra:a")


@pytest.mark.parametrize("layout", ["ass", "sas"])
def test_the_forest_from_arrays(layout):
    np.savez("a.npz", P=np.swapaxes(FOREST["P"], 0, int(layout == "sas")), R=FOREST["R"])
    solution = mcframe.solve("arrays:a.npz")
    assert solution.values == pytest.approx([26.244, 29.484, 33.484])
    assert solution.world.parameters == {"layout": layout}


def test_arrays_that_fit_both_layouts_need_one():
    np.savez("a.npz", P=[[[1, 0], [1, 0]], [[0, 1], [0, 1]]], R=[0, 1], gamma=0.5, start=[1, 0])
    assert "--set 'layout" in refusal("arrays:a.npz")
    values = [mcframe.solve("arrays:a.npz", changes=f"layout={x}").values for x in ("sas", "ass")]
    assert np.round(values, 9).tolist() == [[0, 2], [1, 2]]


def test_without_a_discount_episodes_end_at_rest():
    np.savez("a.npz", P=[[[0, 1]], [[0, 1]]], R=[1, 0])
    assert mcframe.load_world("arrays:a.npz", changes="gamma = 1").model.ends.all()


def test_faults_of_arrays():
    np.savez("names.npz", T=[1])
    np.savez("objects.npz", P=np.array([{}]), R=[1])
    Path("text.npz").write_text("P")
    with zipfile.ZipFile("huge.npz", "w") as archive:
        archive.writestr("R.npy", "")
        with archive.open("P.npy", "w") as member:
            header = {"descr": "<f8", "fortran_order": False, "shape": (10**5, 4, 10**5)}
            np.lib.format.write_array_header_1_0(member, header)
    for name, words in {
        "names": "holds ['T']",
        "objects": "plain numbers",
        "text": "no .npz file",
        "huge": "over 100,000,000",
        "none": "Can't read",
    }.items():
        assert words in refusal(f"arrays:{name}.npz")


def test_garnets():
    def garnet(instance):
        changes = ["size = 5", "choices = 2000", "branching = 2", f"instance = {instance}"]
        return mcframe.load_world("garnet", changes=changes).model

    model = garnet(1)
    assert garnet(1).reward.tolist() == model.reward.tolist() != garnet(2).reward.tolist()
    pairs, counts = np.unique(model.next_state.reshape(-1, 2), axis=0, return_counts=True)
    # Ten sets of two different states, each within five standard errors of a tenth.
    assert (len(pairs), (pairs[:, 0] < pairs[:, 1]).all()) == (10, True)
    assert np.abs(counts - 1000).max() < 5 * np.sqrt(10_000 * 0.1 * 0.9)
    assert "can't exceed" in refusal("garnet", "size = 2")
    assert "at most 10,000,000" in refusal("garnet", "size = 1e6")


@pytest.mark.parametrize(
    ("source", "text"),
    [
        *(("track", text) for text in TRACKS.values()),
        ("cassandra", CASSANDRA[0]),
        ("py", "def world():\n    pass"),
        ("arrays", None),
    ],
)
def test_a_bare_file_is_told_its_prefix(source, text):
    Path("a.npz").write_text(text) if text else np.savez("a.npz", **FOREST)
    assert refusal("a.npz").endswith(f"as {source}:a.npz")


@pytest.mark.parametrize(
    "text", ["states: a b\na go -> c", "discount: 0.9\nmap\nS.", "map\nS.G\n."]
)
def test_a_faulty_world_keeps_its_own_error(text):
    Path("a").write_text(text)
    assert "^" in refusal("a")


def test_cassandra_rows_of_four_places_are_rescaled():
    row = "0.3333 0.3333 0.3333\n"
    Path("a").write_text(
        f"discount: 0.5 states: 3 actions: 1 start: {row}T: 0 : *\n{row}R: 0:*:* 1"
    )
    assert mcframe.solve("cassandra:a").values == pytest.approx(2, abs=1e-12)


def test_an_array_that_would_be_ignored_is_refused():
    np.savez("a.npz", P=np.eye(2), R=[1, 2], discount=0.5)
    with pytest.raises(mcframe.InputError, match="'discount', which would be ignored"):
        mcframe.load_world("arrays:a.npz")
    np.savez("a.npz", P=np.eye(2), R=[1, 2], gamma=0.5)
    assert mcframe.solve("arrays:a.npz").values == pytest.approx([2, 4])


LINES = "discount: 0.5 states: a b actions: go\nT: go : a : b 0.5\nR: 0 : a : 1 9\nT: go:b:0 1\n"


PLACES = st.tuples(WHICH, st.sampled_from(["*", 0, 1, 2]), st.sampled_from(["*", 0, 1, 2]))
ENDINGS = st.sampled_from(["\n", " # R: 0 : 0 : 0 9\n\n", "\n# 1\n", " "])


@given(st.lists(st.tuples(PLACES, st.sampled_from(["", " : *"]), ENDINGS), max_size=12))
def test_lines_with_stars_override_as_in_dense_tables(lines):
    text = "discount: 0.5 states: 3 actions: 2\n"
    p, r = np.zeros((2, 2, 3, 3))
    for k, (which, observation, ending) in enumerate([(("*", "*", "*"), "", "\n"), *lines], 1):
        at = tuple(slice(None) if w == "*" else w for w in which)
        r[at], p[at[:2]] = k, (k / 64, 0.5 - k / 64, 0.5)
        head = f"{which[0]} : {which[1]} :"
        text += f"R: {head} {which[2]}{observation} {k}{ending}"
        text += "".join(
            f"T: {head} {t} {q}{ending}" for t, q in enumerate((k / 64, 0.5 - k / 64, 0.5))
        )
    model = cassandra(text)
    for a, s in np.ndindex(2, 3):
        assert outcomes(model, s, a) == {(t, r[a, s, t]): p[a, s, t] for t in range(3)}


def test_lines_whose_stars_set_too_much_are_refused_at_the_line():
    Path("a").write_text("discount: 1 states: 1000000 actions: 15\n" + "T: * : * : 0 1\n" * 3)
    assert "a:3:1: up to here, the entries set more than" in refusal("cassandra:a")


def test_cassandra_lines_override_in_order():
    later = "T: go : a : b 1\nR: go : a : b 3\nR: go : a : a 7\nR: go : b : * 1\nR: go : b : a 0\n"
    Path("a").write_text(LINES + later)
    assert mcframe.solve("cassandra:a").values == pytest.approx([4, 2])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "a:2:1: for action go in state a"),
        ("T: go : c : a 1\n", "a:5:9: 'c' is none of the states"),
        ("R: 1 : a : a 1\n", "a:5:4: '1' is none of the actions"),
        ("T: go : a : a 1.5\n", "a:5:15: a number here must be from 0 to 1"),
        ("R: * : a : * : * 1 # T: c\n\nR: * : c : * 1\n", "a:7:8: 'c' is none of the states"),
        ("T: * : * : a 0.25\n", "a:5:1: for action go in state a"),
        ("T: go : a : a 0.5\n0.5\n", "a:5:15: expected one number"),
    ],
)
def test_a_fault_among_cassandra_lines_has_its_place(line, words):
    Path("a").write_text(LINES + line)
    with pytest.raises(mcframe.InputError, match=words):
        mcframe.load_world("cassandra:a")
