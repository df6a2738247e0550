"""Each mistaken table is made apart from the diagnosis: from a text that has the mistake, or by
value iteration written here."""

import numpy as np
import pytest

import mcframe

TEXT = """gamma 0.9
actions up right down left
step -0.04
boundary -1
slip left 0.1 right 0.1
tile X reward -1
tile G reward 1 terminal
map
. . X . .
. # . . G
. . . X .
X . . . .
"""
WORLD = mcframe.load_world(TEXT)


def q_of(world=WORLD, **how):
    return mcframe.solve(world, **how).q


def on_map(table):
    full = np.zeros((4, 5, *table.shape[1:]))
    full[tuple(WORLD.grid.cells.T)] = np.nan_to_num(table)
    return full


def with_end_worth(value):
    model, q = WORLD.model, np.zeros((19, 4))
    pairs = np.arange(q.size).repeat(np.diff(model.offsets))
    for _ in range(300):
        later = np.where(model.terminal, value, q.max(axis=1))[model.next_state]
        q = np.bincount(pairs, model.probability * (model.reward + 0.9 * later)).reshape(q.shape)
    return q


MISTAKES = [
    ("gamma", {"gamma": 0.8}, lambda: q_of(gamma=0.8)),
    ("gamma", {"gamma": 0.87}, lambda: q_of(gamma=0.87)),
    ("gamma", {"gamma": 1}, lambda: q_of(gamma=1)),
    ("late-reward", {}, lambda: 0.9 * q_of()),
    ("free-bumps", {}, lambda: q_of(changes="boundary 0")),
    ("free-bumps", {}, lambda: q_of(changes="boundary -0.04")),
    ("no-slip", {}, lambda: q_of(TEXT.replace("slip left 0.1 right 0.1", ""))),
    ("terminal-pays", {}, lambda: with_end_worth(1)),
    ("terminal-pays", {}, lambda: with_end_worth(10)),
    ("terminal-pays", {}, lambda: q_of(TEXT.replace(" terminal", ""))),
    ("truncated", {"length": 1}, lambda: q_of(horizon=1)),
    ("truncated", {"length": 7}, lambda: q_of(horizon=7)),
    ("soft", {"epsilon": 0.1}, lambda: q_of(epsilon=0.1)),
    ("soft", {"epsilon": 0.33}, lambda: q_of(epsilon=0.33)),
    ("uniform", {}, lambda: mcframe.evaluate(WORLD, "uniform").q),
]
LAYOUTS = {
    "action-order": lambda q: q[:, [3, 2, 1, 0]],
    "transposed": lambda q: on_map(q).swapaxes(0, 1),
    "flipped": lambda q: on_map(q)[::-1].reshape(20, -1),
}


@pytest.mark.parametrize("n", range(len(MISTAKES)))
def test_a_mistake_is_named_alone_and_with_one_of_layout(n):
    code, details, table = MISTAKES[n]
    mark = mcframe.grade(WORLD, q := table())
    assert (mark.passed, mark.causes, mark.diagnosis[0].details) == (False, [code], details)
    layout = [*LAYOUTS][n % 3]
    assert mcframe.grade(WORLD, LAYOUTS[layout](q)).causes == [layout, code]


def test_a_table_that_is_all_but_exact_is_not_taken_for_a_scaled_one():
    assert mcframe.grade(WORLD, 0.89999 * q_of()).causes == ["late-reward"]


def test_state_values_that_are_the_largest_of_soft_action_values():
    assert mcframe.grade(WORLD, np.fmax.reduce(q_of(epsilon=0.3), axis=1)).causes == ["soft"]


def test_the_order_that_is_named_mends_the_table():
    table = q_of()[:, [2, 0, 3, 1]]
    [cause] = mcframe.grade(WORLD, table).diagnosis
    assert cause.details == {"order": ["down", "up", "left", "right"]}
    assert mcframe.grade(WORLD, table, actions=cause.details["order"]).passed


def test_layouts_of_values_policies_and_dicts():
    exact = mcframe.solve(WORLD)
    for table in (exact.values, exact.greedy):
        assert mcframe.grade(WORLD, on_map(table).T).causes == ["transposed"]
        assert mcframe.grade(WORLD, on_map(table)[::-1]).causes == ["flipped"]
    assert mcframe.grade(WORLD, (exact.greedy + 1) % 4).causes == ["action-order"]
    by_xy = {
        (c, 3 - r): row for (r, c), row in zip(WORLD.grid.cells.tolist(), exact.q, strict=True)
    }
    assert mcframe.grade(WORLD, by_xy).causes == ["transposed", "flipped"]


@pytest.mark.parametrize("first", [0, 5, np.nan, -np.inf])
def test_unvisited_pairs_are_reported_apart(first):
    q = q_of().copy()
    q[[0, 5, 12], 1:] = first
    mark = mcframe.grade(WORLD, q)
    assert (mark.outcome, mark.causes, mark.error) == ("undecided", [], 0)
    assert mark.unvisited.sum() == 9
    assert not mark.wrong.any()


def test_what_fits_nothing_is_accused_of_nothing():
    random, q = np.random.default_rng(0), q_of()
    tables = [q + random.normal(0, size, q.shape) for size in (0.03, 0.1, 0.3, 1) for _ in range(3)]
    tables += [random.random(q.shape), -q, q + 0.5, 0.5 * q]
    tables += [q_of(changes="tile X reward 0.3"), random.integers(4, size=19), random.random(19)]
    for table in tables:
        mark = mcframe.grade(WORLD, table)
        assert (mark.outcome, mark.causes) == ("undecided", [])


def test_values_that_no_episode_could_give():
    assert mcframe.grade(WORLD, 100 * q_of()).causes == ["impossible"]


def test_another_maps_values_are_not_taken_for_discounted_ones():
    for rows in ("SFFF,FFFH,FHFH,HFFG", "SFFF,FHFH,FFFH,FFFG", "SFFH,FHFH,FFFH,HFFG"):
        other = q_of(f"gym:FrozenLake-v1,desc=[{rows}]", gamma=0.99)
        assert mcframe.grade("frozen-lake", other).causes == []


def test_mistakes_that_give_one_table_are_all_told():
    mark = mcframe.grade(
        "frozen-lake",
        mcframe.load_world("frozen-lake").model.gamma * q_of("frozen-lake"),
        tolerance=1e-4,
    )
    assert [(c.code, c.is_alternative) for c in mark.diagnosis] == [
        ("late-reward", False),
        ("terminal-pays", True),
    ]


def test_mistakes_in_a_prediction():
    def causes(table):
        return mcframe.grade(WORLD, table, against="uniform").causes

    exact = mcframe.evaluate(WORLD, "uniform")
    assert causes(0.9 * exact.values) == ["late-reward"]
    assert causes(mcframe.evaluate(WORLD, "uniform", gamma=0.8).values) == ["gamma"]
    assert causes(mcframe.evaluate(WORLD, "uniform", changes="boundary 0").q) == ["free-bumps"]


def walk(state, action, rng):
    place, tired = state
    place = max(0, place + (action if rng.random() < 0.8 - 0.3 * tired else -action))
    return (place, action == 2), 5.0 if place >= 6 else -0.2 * action


OTHERS = ["blackjack", "gym:FrozenLake-v1", "gym:CliffWalking-v1", "key-and-door", "coins"]
OTHERS += ["cs188-book", "ice", "student", "windy", "simulator"]


@pytest.mark.parametrize("name", OTHERS)
def test_every_kind_of_world(name):
    if name == "simulator":
        name = mcframe.Model.from_step(
            walk, actions=lambda s: [1, 2][: (s[0] < 6) * (2 - s[1])], start=(0, False), gamma=0.9
        )
    world = mcframe.load_world(name)
    exact = mcframe.solve(world)
    for kind, table in (("q", exact.q), ("v", exact.values), ("policy", exact.policy)):
        assert mcframe.grade(world, table, kind=kind).passed
    for code, table in {
        "gamma": q_of(world, gamma=0.6),
        "soft": q_of(world, epsilon=0.4),
        "action-order": exact.q[:, ::-1],
    }.items():
        assert mcframe.grade(world, table).causes == [code]


@pytest.mark.parametrize(
    ("world", "other", "code"),
    [
        ("gym:FrozenLake-v1", {"world": "gym:FrozenLake-v1,is_slippery=False"}, "no-slip"),
        ("cs188-book", {"world": "cs188-book", "changes": "noise = 0"}, "no-slip"),
    ],
)
def test_slip_wherever_it_is_written(world, other, code):
    assert mcframe.grade(world, q_of(**other)).causes == [code]
