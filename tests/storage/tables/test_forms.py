"""What one command reads, all read, and each form of a table means the same."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mcframe
from mcframe.api.policies.loading import load_policy, load_q
from mcframe.storage.tables.policies import read_policy_rows, write_policy
from mcframe.worlds.names import Names, key_of, original_states, state_labels
from mcframe.worlds.process import Process

NUMBERED = """states a b t
terminal t
a 1 -> b reward 1
a 2 -> t reward 0.5
b 1 -> t reward 0.25
b 2 -> t reward 3
"""
SHIPPED = ["russell-4x3", "book-5x5", "key-and-door", "student", "blackjack", "gambler", "easy21"]


def saved(content, name="table.csv"):
    Path(name).write_text(content, encoding="utf-8")
    return name


def random_world(rng, labels, actions):
    """Some states lack some actions, and every state can start."""
    table = {
        label: {
            action: [(0.5, labels[to], rng.normal()) for to in rng.integers(len(labels), size=2)]
            for n, action in enumerate(actions)
            if label == labels[0] or n < 2 or rng.random() < 0.7
        }
        for label in labels
    }
    return mcframe.load_world(mcframe.Model.from_outcomes(table, gamma=0.9))


def forms(world, policy):
    model, labels = world.model, state_labels(world)
    live = np.flatnonzero(~model.terminal).tolist()
    chances = {
        s: {model.actions[a]: p for a, p in enumerate(policy[s].tolist()) if p} for s in live
    }
    originals = {original_states(world)[s]: policy[s] for s in reversed(live)}
    wide = pd.DataFrame(policy, columns=model.actions)
    wide.insert(0, "state", [*map(str, labels)])
    long = pd.DataFrame(
        [(str(labels[s]), a, p) for s in live for a, p in chances[s].items()],
        columns=["state", "action", "probability"],
    )
    yield from (policy, policy.tolist(), policy.T, originals, originals.__getitem__)
    yield {labels[s]: chances[s] for s in live}
    yield {(labels[s], a): p for s in live for a, p in chances[s].items()}
    yield from (wide, wide.iloc[::-1, ::-1], wide.set_index("state"), long, long.to_dict("records"))
    yield from (wide.to_dict(), saved(wide.to_json(double_precision=15)), saved(long.to_csv()))
    yield saved(wide.to_csv(sep=";", decimal=",", index=False))
    yield saved(long.assign(note="x").iloc[:, ::-1].to_csv(sep="\t", index=False))
    yield saved(json.dumps({str(labels[s]): chances[s] for s in live}))
    yield saved(long.to_json(orient="records", lines=True, double_precision=15))
    yield saved(str(defaultdict(list, {labels[s]: list(policy[s]) for s in live})))
    np.savez("table.npz", policy=policy)
    wide.to_excel("table.xlsx", startrow=2, startcol=1)
    long.to_parquet("table.parquet")
    write_policy(Path("written.csv"), world, policy)
    yield from ("table.npz", "table.xlsx", "table.parquet", "written.csv")
    if np.isin(policy, (0, 1)).all():
        greedy = np.where(model.terminal, -1, policy.argmax(axis=1))
        named = {labels[s]: model.actions[greedy[s]] for s in live}
        yield from (greedy, named, long[["action", "state"]])
        yield saved("".join(f"{state} {action}\n" for state, action in named.items()))
        yield saved(long.to_csv(columns=["state", "action"], header=["s", "a"], index=False))


def random_policy(rng, model, is_sure):
    weights = rng.random(model.available.shape) * model.available
    if is_sure:
        weights = 1.0 * (weights == weights.max(axis=1, keepdims=True)) * model.available
    return weights / weights.sum(axis=1, keepdims=True).clip(1e-300)


def check_forms(world, is_sure, rng):
    policy = random_policy(rng, world.model, is_sure)
    expected = mcframe.evaluate(world, policy).values
    for number, form in enumerate(forms(world, policy)):
        assert load_policy(form, world) == pytest.approx(policy, abs=1e-12), number
    assert mcframe.evaluate(world, form).values == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("is_sure", [True, False])
@pytest.mark.parametrize("actions", [["stop", "go on", "none"], [3, 1, 2], ["a1", "a0", "a2"]])
@pytest.mark.parametrize(
    "labels",
    [
        ["s2", "s0", "s1", "s3"],
        ["a", "A", "v", "low battery", "q"],
        [4, 2, 1, 3],
        [(x, y) for x in ("..-0.5", "-0.5..0.25", "0.25..") for y in (-1, 0)],
    ],
    ids=str,
)
def test_each_form_of_a_policy_gives_the_same_evaluation(labels, actions, is_sure):
    rng = np.random.default_rng(0)
    check_forms(random_world(rng, labels, actions), is_sure, rng)


@pytest.mark.parametrize("name", SHIPPED)
def test_each_form_in_a_shipped_world(name):
    world = mcframe.load_world(name, changes="goal = 12" if name == "gambler" else ())
    check_forms(world, name != "book-5x5", np.random.default_rng(1))


@pytest.mark.parametrize("is_sure", [True, False])
def test_a_written_policy_is_read_back_exactly_with_or_without_its_world(is_sure):
    labels = [(x, y) for x in ("..-0.5", "-0.5..0.25", "0.25..", "=1+1") for y in (0, 1)]
    played = Process(gamma=1, actions=[-1, 0.5], states=labels, axes=("x", "p"))
    world = replace(mcframe.load_world("student"), model=played, text=None)
    policy = random_policy(np.random.default_rng(0), played, is_sure)
    write_policy(path := Path("policy.csv"), world, policy)
    assert "\n=" not in path.read_text("utf-8-sig")
    assert np.array_equal(load_policy(path, world), policy)
    assert read_policy_rows(path) == {
        key_of(label): {(action,): p for action, p in zip([-1, 0.5], row, strict=True) if p}
        for label, row in zip(labels, policy, strict=True)
    }


def test_a_header_of_numbers_names_actions():
    assert mcframe.grade(NUMBERED, saved("state,2,1\na,0.5,3.7\nb,3,0.25\n")).passed
    assert not mcframe.grade(NUMBERED, saved("state,1,2\na,0.5,3.7\nb,3,0.25\n")).passed
    exact = mcframe.solve("gambler", changes="goal = 8")
    frame = pd.DataFrame(exact.q, columns=[1, 2, 3, 4]).iloc[:, ::-1]
    for text in (frame.to_csv(index_label="capital"), frame.to_csv(), frame.to_csv(index=False)):
        assert mcframe.grade(exact.world, saved(text)).error < 1e-12


@pytest.mark.parametrize(
    "heading", ["capital,stake", "s,a", "sep=,\nBold play\n\nCapital,Stake", "Kapital,Einsatz", ""]
)
def test_bold_play(heading):
    rows = "".join(f"\n{capital},{min(capital, 100 - capital)}" for capital in range(101))
    assert mcframe.evaluate("gambler", saved(heading + rows)).values[25] == pytest.approx(0.16)
    assert mcframe.grade("gambler", "table.csv").passed


def test_an_array_of_stakes_and_an_array_of_indexes():
    stakes = np.minimum(np.arange(101), 100 - np.arange(101))
    for given in (stakes, stakes - 1):
        assert mcframe.evaluate("gambler", given).values[25] == pytest.approx(0.16)
    with pytest.raises(mcframe.InputError, match=r"`0`, at .* is no action"):
        mcframe.evaluate("gambler", lambda capital: 0)


def test_blackjack_by_gymnasiums_observations():
    exact = mcframe.solve("blackjack")
    world, box = exact.world, np.zeros((32, 11, 2, 2))
    by_hand = defaultdict(lambda: np.zeros(2), {(9, 3, False): np.array([-0.2, 0.1])})
    for (total, card, usable), row in zip(original_states(world), exact.q, strict=True):
        assert (type(total), type(card), type(usable)) == (int, int, bool)
        if np.isfinite(row).all():
            by_hand[total, card, usable] = box[total, card, int(usable)] = row
    long = pd.DataFrame(
        [(*hand, a, row[a]) for hand, row in by_hand.items() for a in (0, 1)],
        columns=["player", "dealer", "ace", "action", "q"],
    )
    for q in (box, box[:22], np.moveaxis(box, -1, 0), long, saved(str(by_hand))):
        assert mcframe.grade(world, q).error < 1e-7
        assert load_q(q, world)[:20] == pytest.approx(exact.q[:20], abs=1e-7)
    greedy = {hand: row.argmax() for hand, row in by_hand.items()}
    for policy in (box.argmax(axis=3), greedy, lambda hand: by_hand[hand].argmax()):
        assert mcframe.evaluate(world, policy).values == pytest.approx(exact.values)


@pytest.mark.parametrize("is_flat", [True, False])
def test_rows_for_cells_that_cannot_be_reached(is_flat):
    cells = [(r, c) for r in range(5) for c in range(5) if (r, c) not in [(1, 1), (2, 3), (4, 4)]]
    labels = [5 * r + c for r, c in cells] if is_flat else cells
    exact = mcframe.solve(random_world(np.random.default_rng(0), labels, ["x", "y"]))
    full = np.ones((5, 5, 2))
    full[tuple(np.transpose(cells))] = exact.q
    keys = range(25) if is_flat else np.ndindex(5, 5)
    for q in (full.reshape(25, 2), dict(zip(keys, full.reshape(25, 2), strict=True))):
        assert mcframe.grade(exact.world, q).error == 0
        assert np.array_equal(load_q(q, exact.world), exact.q)


def test_a_cube_whose_first_axis_is_the_action():
    exact = mcframe.solve("book-5x5")
    for axis in (0, 2):
        q, policy = (np.moveaxis(x.reshape(5, 5, 5), 2, axis) for x in (exact.q, exact.policy))
        assert mcframe.grade(exact.world, q).error == 0
        assert np.array_equal(load_policy(policy, exact.world), exact.policy)


def test_pandas_defaults_and_other_languages():
    exact = mcframe.solve("book-5x5")
    frame, german = pd.DataFrame(exact.q), ["oben", "rechts", "unten", "links", "bleiben"]
    for q in (frame.to_dict(), saved(frame.to_json()), frame.set_axis(german, axis=1)):
        assert mcframe.grade(exact.world, q).error < 1e-9
    text = frame.set_axis(german, axis=1).iloc[:, ::-1].to_csv(index_label="Zustand")
    assert mcframe.grade(exact.world, saved(text), actions="stay,left,down,right,up").passed


@pytest.mark.parametrize("name", ["book-5x5", "cliff"])
def test_a_map_as_a_dict_of_columns_or_of_rows(name):
    exact = mcframe.solve(name)
    values = np.zeros(exact.world.grid.tile_at.shape)
    values[tuple(exact.world.grid.cells.T)] = exact.values
    frame = pd.DataFrame(values)
    for table in (frame.to_dict(), frame.to_dict("index"), saved(frame.to_json())):
        assert mcframe.grade(exact.world, table).error < 1e-9
    with pytest.raises(mcframe.InputError, match="rows or its columns"):
        load_policy(pd.DataFrame([["up"] * 3] * 3).to_dict(), mcframe.load_world("book-3x3"))


def test_one_sheet_with_values_and_actions():
    exact = mcframe.solve("book-5x5")
    frame = pd.DataFrame(exact.q, columns=exact.world.model.actions)
    frame = frame.assign(best_action=exact.greedy, v=exact.values)
    assert mcframe.grade(exact.world, frame).error == 0
    assert np.array_equal(load_policy(frame, exact.world), exact.policy)


def test_commas_in_numbers():
    world = "gamma 0.5\nstates a b c\na x -> a reward 1000\nb x -> b reward 0.25\nc x -> a reward 0"
    for text in (
        "2000\n0,5\n1000\n",
        "Wert\n2000,0\n0,5\n1000,0\n",
        'a,"2,000"\nb,0.5\nc,"1,000"\n',
        "a\t2,000\nb\t0.5\nc\t1,000\n",
        "a;2.000,0\nb;0,5\nc;1.000,0\n",
    ):
        assert mcframe.grade(world, saved(text), kind="v").error < 1e-9, text
    with pytest.raises(mcframe.InputError, match="`1,000` could mark thousands or decimals"):
        mcframe.grade(world, saved("a;2,000\nb;1\nc;1,000\n"))


def test_a_row_matters_only_where_the_choice_does():
    """State 1 pays and moves on whatever is done, and state 2 only absorbs."""
    p = np.zeros((3, 2, 3))
    p[0, 0, 1] = p[0, 1, 2] = p[1:, :, 2] = 1
    model = mcframe.Model.from_arrays(p, [[0, 0], [4, 4], [0, 0]], gamma=0.5, layout="sas")
    assert mcframe.evaluate(model, [[0.5, 0.5], [0, 0], [0, 0]]).values.tolist() == [1, 4, 0]
    with pytest.raises(mcframe.InputError, match="no action for s1"):
        mcframe.evaluate(model, [[0, 0], [0, 1.0], [0, 1.0]])


def test_an_exact_label_wins_over_a_number():
    names = Names.of_states(random_world(np.random.default_rng(0), ["s0", "s1", "s2"], ["x"]))
    assert [*map(names.find, ["s0", "s1", "S2", "s3"])] == [0, 1, 2, 2]
    assert [names.find(names.typed(state)) for state in range(3)] == [0, 1, 2]


def test_a_function_gets_numbers_and_booleans_on_a_map():
    seen = []
    load_policy(lambda state: seen.append(state) or 0, mcframe.load_world("key-and-door"))
    assert {tuple(map(type, state)) for state in seen} == {(int, int, bool)}


def test_a_table_of_a_larger_map_is_no_policy():
    with pytest.raises(mcframe.InputError, match="is no state"):
        mcframe.evaluate("book-3x3", dict.fromkeys(np.ndindex(5, 5), "up"))
