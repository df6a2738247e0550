"""One move, drawn: @ is where the agent stands, and * where it ends up."""

import pytest

from mcframe import load_world
from tests.support import outcomes

TILES = "boundary -1\nstep -0.1\nactions up right down left stay up-right\ntile @\ntile *\n"


def moved(picture, action, statements=""):
    world = load_world(f"{TILES}{statements}\nmap\n{picture.replace('/', chr(10))}")
    symbol_of = [world.grid.symbols[world.grid.tile_at[r, c]] for r, c in world.grid.cells]
    found = outcomes(world.model, symbol_of.index("@"), world.model.actions.index(action))
    return {(symbol_of[state], reward): p for (state, reward), p in found.items()}


@pytest.mark.parametrize(
    ("picture", "action", "statements", "expected"),
    [
        ("@*", "right", "", {("*", -0.1): 1}),
        ("@*", "left", "", {("@", -1): 1}),
        ("@#*", "right", "", {("@", -1): 1}),
        ("#*/@#", "up-right", "", {("*", -0.1): 1}),
        ("@*", "stay", "slip left 1", {("@", -0.1): 1}),
        ("*./@#", "right", "slip left 0.25", {("*", -0.1): 0.25, ("@", -1): 0.75}),
        ("*@#", "right", "slip back 0.5 stay 0.5", {("*", -0.1): 0.5, ("@", -0.1): 0.5}),
        (".*/../@.", "right", "wind up 2 0", {("*", -0.1): 1}),
        ("*./.#/@#", "right", "wind up 5 0", {("*", -0.1): 1}),
        ("*/@/.", "down", "wind up 1", {("@", -0.1): 1}),
        ("#/@/*", "stay", "wind up 1", {("@", -1): 1}),
        ("@B*", "stay", "wind right 2\ntile B blocks", {("*", -0.1): 1}),
        ("@.*", "stay", "wind right 1\ngust 0.5", {("@", -0.1): 0.5, ("*", -0.1): 0.5}),
        ("@B*", "right", "tile B blocks reward -5", {("@", -5): 1}),
        ("@P*", "right", "tile P to * reward 7", {("*", 7): 1}),
        ("@.*", "left", "from @ to * reward 2\nslip left 1", {("*", 2): 1}),
        ("@*", "right", "wall (1,1) (1,2)", {("@", -1): 1}),
        (".*/@.", "up-right", "wall (2,1) (2,2)\nwall (1,2) (2,2)", {("*", -0.1): 1}),
        (".*/@.", "up-right", "wall (2,1) (2,2)\nwall (1,1) (1,2)", {("@", -1): 1}),
        ("@*.", "right", "wind right 3\nwall (1,2) (1,3)", {("*", -0.1): 1}),
        ("@*D.", "right", "wind right 3\ntile D needs k gives k", {("*", -0.1): 1}),
        ("@D*", "right", "tile D only right", {("D", -0.1): 1}),
        ("*D@", "left", "tile D only right", {("@", -1): 1}),
        ("@E*", "right", "tile E exit reward 5", {("E", -0.1): 1}),
        ("@R*", "right", "tile R reward 10 @ 0.1 or 0 @ 0.9", {("R", 10): 0.1, ("R", 0): 0.9}),
    ],
)
def test_move(picture, action, statements, expected):
    found = moved(picture, action, statements)
    assert found == pytest.approx(expected)


def test_a_bump_can_pay_the_tile_too():
    world = load_world("book-5x5", changes="boundary -1 plus tile")
    assert outcomes(world.model, 21, 2) == {(21, -11): 1}
    assert outcomes(world.model, 20, 2) == {(20, -1): 1}


def test_without_a_start_cell_episodes_start_where_the_agent_can_stand():
    world = load_world("tile G terminal\ntile P to G\nmap\n.#PG.")
    assert world.model.start.tolist() == [0.5, 0, 0, 0.5]


def test_a_change_replaces_only_the_properties_that_it_names():
    model = load_world("russell-4x3", changes=["tile + reward 5", "step -1"], gamma=0.5).model
    assert (model.gamma, model.terminal[3]) == (0.5, True)
    assert outcomes(model, 2, 1) == pytest.approx({(3, 5): 0.8, (2, -1): 0.1, (5, -1): 0.1})
