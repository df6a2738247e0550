import json
import pickle

import numpy as np
import pandas as pd
import pytest

import mcframe
from tests.support import gambler

TEXT = """gamma 0.9
actions up right down left
step -0.04
slip left 0.1 right 0.1
tile G reward 1 terminal
tile H reward -1 terminal
map
. . . G
. # . H
. . . .
"""
WORLD = mcframe.load_world(TEXT)
EXACT = mcframe.solve(WORLD)
Q, V, NAMES = np.nan_to_num(EXACT.q), EXACT.values, ["up", "right", "down", "left"]
CELLS = [tuple(cell) for cell in WORLD.grid.cells.tolist()]
LIVE = ~WORLD.model.terminal
FRAME = pd.DataFrame(Q, columns=NAMES)
PAIRS = [(s, a) for s in np.flatnonzero(LIVE).tolist() for a in range(4)]


def on_map(table, fill=0.0):
    full = np.full((3, 4, *table.shape[1:]), fill, table.dtype)
    full[tuple(WORLD.grid.cells.T)] = table
    return full


def is_exact(mark, kind):
    assert (mark.kind, mark.passed, mark.causes, mark.gap) == (kind, True, [], 0)
    assert kind == "policy" or mark.error < 1e-6


OBJECTS = {
    "q": [
        *(Q, EXACT.q, EXACT, Q.astype(np.float32), Q.tolist(), Q[LIVE], Q.T, Q.ravel()),
        *(on_map(Q), on_map(Q, np.nan).reshape(12, 4), on_map(Q).reshape(3, 16)),
        *(FRAME, FRAME[NAMES[::-1]], FRAME[LIVE], FRAME.sample(frac=1, random_state=0)),
        *(pd.DataFrame(Q), FRAME.set_axis(pd.MultiIndex.from_tuples(CELLS)), FRAME.stack()),
        *(FRAME.set_axis(["a1", "a2", "a3", "a4"], axis=1), FRAME.set_axis([*"↑→↓←"], axis=1)),
        *(FRAME.set_axis([f"s{n}" for n in range(1, 12)]), FRAME.to_dict(), FRAME.to_dict("index")),
        dict(enumerate(Q)),
        dict(enumerate(Q, 1)),
        dict(zip(CELLS, Q, strict=True)),
        {4 * r + c: row for (r, c), row in zip(CELLS, Q, strict=True)},
        {(r + 1, c + 1): row for (r, c), row in zip(CELLS, Q, strict=True)},
        {(np.int64(s), a): Q[s, a] for s, a in PAIRS},
        {(CELLS[s], "URDL"[a]): Q[s, a] for s, a in PAIRS},
    ],
    "v": [
        V,
        V[LIVE],
        V[:, None],
        on_map(V),
        pd.Series(V),
        pd.DataFrame(on_map(V, np.nan)),
        dict(enumerate(V)),
        dict(zip(CELLS, V, strict=True)),
    ],
    "policy": [
        *(EXACT.greedy, EXACT.policy, on_map(EXACT.greedy)),
        [NAMES[a] for a in EXACT.greedy],
        {cell: NAMES[a] for cell, a in zip(CELLS, EXACT.greedy, strict=True) if a >= 0},
        "> > > G\n^ # ^ H\n^ > ^ <\n",
        "→→→.\n↑#↑.\n↑→↑←\n",
    ],
}


@pytest.mark.parametrize(("kind", "n"), [(k, n) for k in OBJECTS for n in range(len(OBJECTS[k]))])
def test_objects(kind, n):
    is_exact(mcframe.grade(WORLD, OBJECTS[kind][n]), kind)


def saved(table, **how):
    return lambda path: np.savetxt(path, table, **how)


LONG = pd.DataFrame([(s, NAMES[a], Q[s, a]) for s, a in PAIRS], columns=["state", "action", "q"])
XY = pd.concat([pd.DataFrame([(c, r) for r, c in CELLS], columns=["x", "y"]), FRAME], axis=1)
FILES = {
    "q": [
        *(saved(Q), saved(Q, delimiter=",", header="up,right,down,left"), saved(Q, header="Q 3")),
        *(
            FRAME.to_csv(),
            FRAME.to_csv(index=False),
            FRAME.to_csv(header=False),
            FRAME.to_csv(sep="\t"),
        ),
        *(
            pd.DataFrame(Q).to_csv(),
            pd.DataFrame(Q).to_csv(index=False),
            pd.DataFrame(EXACT.q).to_csv(index=False),
        ),
        "\ufeff" + FRAME[NAMES[::-1]].to_csv(sep=";", decimal=",", lineterminator="\r\n"),
        "My table,,,,\n,,,,\n" + FRAME.to_csv(index_label="State") + ",,,,\nDone in May,,,,\n",
        *(LONG.to_csv(), LONG.to_csv(index=False), XY.to_csv(index=False), FRAME.to_string()),
        *(LONG.to_csv(index=False, header=False), FRAME[LIVE].to_csv(header=False)),
        *(FRAME.to_json(), FRAME.to_json(orient="split"), FRAME.to_json(orient="records")),
        *(json.dumps(EXACT.q.tolist()), json.dumps(EXACT.to_dict()), str(on_map(Q)), repr(Q)),
        json.dumps({str(cell): row for cell, row in zip(CELLS, Q.tolist(), strict=True)}),
        str({(s, a): Q[s, a] for s, a in PAIRS}),
        lambda path: np.save(path, np.asfortranarray(on_map(Q))),
        lambda path: np.savez(path, Q),
        lambda path: np.savez_compressed(path, policy=EXACT.greedy, Q=Q, returns=np.ones(9)),
    ],
    "v": [
        *(saved(V), saved(V[None], delimiter=","), saved(on_map(V, np.nan)), pd.Series(V).to_csv()),
        *(pd.Series(V).to_csv(index=False), pd.Series(V, name="value").to_csv(index=False)),
        *(
            pd.DataFrame(on_map(V)).to_csv(),
            pd.DataFrame(on_map(V, np.nan)).to_csv(na_rep="#", index=False),
        ),
        json.dumps({"V": V.tolist()}),
    ],
    "policy": [
        *(saved(EXACT.greedy), saved(on_map(EXACT.greedy), fmt="%d"), "> > > .\n^ # ^ .\n^ > ^ <"),
        pd.DataFrame(on_map(EXACT.greedy)).to_csv(),
        "s1 right\ns2 right\ns3 right 1\ns9 right\ns11 left\n* up\n",
        pd.DataFrame(on_map(np.array(NAMES)[EXACT.greedy], "")).to_csv(),
        pd.Series(np.array(NAMES)[EXACT.greedy], name="action").to_csv(index_label="state"),
    ],
}


def written(tmp_path, content):
    with (path := tmp_path / "table").open("wb") as file:
        if callable(content):
            content(file)
        else:
            file.write(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize(("kind", "n"), [(k, n) for k in FILES for n in range(len(FILES[k]))])
def test_files(kind, n, tmp_path):
    is_exact(mcframe.grade(WORLD, written(tmp_path, FILES[kind][n])), kind)


def test_the_order_of_unnamed_columns_can_be_given():
    order = "left,down,right,up"
    for table in (Q[:, ::-1], {(s, 3 - a): Q[s, a] for s, a in PAIRS}, FRAME):
        is_exact(mcframe.grade(WORLD, table, actions=order), "q")
    is_exact(mcframe.grade(WORLD, 3 - EXACT.greedy.clip(0), actions=order), "policy")
    with pytest.raises(mcframe.InputError, match="each of this world's actions once"):
        mcframe.grade(WORLD, Q, actions="up,up,down,left")


def test_a_table_that_could_be_two_things_needs_its_kind():
    world = "gamma 1\nactions left right\ntile G reward 1 terminal\nmap\n..G"
    with pytest.raises(
        mcframe.InputError, match=r"a policy or state values.*--kind policy or --kind v"
    ):
        mcframe.grade(world, [1, 1, 0])
    for kind in ("v", "policy"):
        is_exact(mcframe.grade(world, [1, 1, 0], kind=kind), kind)


class Planted:
    def __reduce__(self):
        return pytest.fail, ("A pickle was loaded.",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps(Planted()), "pickle.*np.save"),
        (lambda file: np.save(file, {"q": Planted()}), "pickle.*np.save"),
        (lambda file: np.savez(file, q=np.array([Planted()])), "pickle.*np.save"),
        (lambda file: np.savez(file, Q, V), "arr_0, arr_1"),
        (lambda file: np.savez_compressed(file, q=np.zeros(10**6)), "too large"),
        (lambda file: np.save(file, Q * 1j), "no table"),
        (b"\x93NUMPY\x01\x00", "damaged"),
        (b"\x89PNG\r\n", "Save the table as CSV"),
        (FRAME.to_csv().encode("utf-16"), "UTF-8"),
        ("", "no table"),
        ('{"q": [[1, 2], [3', "damaged"),
        ("[[1, 2], [3]]", "one length"),
        ("1,2,3,4\n1,2,3\n1,2,3,4\n", "Line 2 has 3 cells"),
        (FRAME.to_csv().replace(str(Q[4, 1]), "oops"), "`oops`"),
        (FRAME.rename(columns={"up": "jump"}).to_csv(), "jump"),
        (saved(np.ones((7, 3))), "7×3.*11×4 or 3×4×4"),
        ("state,action,q\ns1,up,0.5\ns1,down,(0.5)\ns2,up,1\n", "where a number should be"),
        ('{"kitchen": 1.5}', "`kitchen` is no state"),
    ],
    ids=range(18),
)
def test_a_bad_file_is_told_why(content, message, tmp_path):
    with pytest.raises(mcframe.InputError, match=message):
        mcframe.grade(WORLD, written(tmp_path, content))


def test_a_border_of_walls_may_be_left_blank(tmp_path):
    world = "tile G reward 1 terminal\nmap\n#####\n#..G#\n#####"
    is_exact(mcframe.grade(world, written(tmp_path, ",,,,\n,0.9,1,0,\n,,,,\n")), "v")


def test_blackjack_as_its_readers_key_it():
    exact = mcframe.solve("blackjack")
    table, box = {(11, 5, False): [-0.2, 0.3]}, np.zeros((10, 10, 2, 2))
    for (total, dealer, hand), row in zip(exact.world.model.states, exact.q, strict=True):
        if hand != "natural":
            card, usable = 1 if dealer == "A" else dealer, hand == "usable ace"
            table[total, card, usable] = box[total - 12, card - 1, int(usable)] = row
    for given in (table, box, exact.q):
        is_exact(mcframe.grade("blackjack", given), "q")
    assert "`11, 5, 0`" in mcframe.grade("blackjack", table).notes[0]


@pytest.mark.parametrize("name", ["student", "key-and-door", "coins", "gym:FrozenLake-v1"])
def test_a_dict_by_the_worlds_own_labels(name):
    exact = mcframe.solve(name)
    model = exact.world.model
    pairs = np.argwhere(model.available)
    table = {(model.states[s], model.actions[a]): exact.q[s, a] for s, a in pairs}
    is_exact(mcframe.grade(name, table), "q")
    is_exact(mcframe.grade(name, dict(zip(model.states, exact.values, strict=True)), kind="v"), "v")


def test_numbered_stakes_are_names_and_not_places():
    exact = mcframe.solve(model := gambler(12))
    table = {(s, a + 1): exact.q[s, a] for s, a in np.argwhere(model.available).tolist()}
    is_exact(mcframe.grade(model, table), "q")
    is_exact(
        mcframe.grade(model, {s: a + 1 for s, a in enumerate(exact.greedy) if a >= 0}), "policy"
    )
