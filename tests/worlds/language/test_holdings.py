import pytest

import mcframe
from mcframe.report.layout import boards
from mcframe.worlds.grid import Holding, Role
from mcframe.worlds.language import inventory
from mcframe.worlds.language import inventory as holdings
from mcframe.worlds.language.parsing import parse_world

TILES = "actions right left\ntile K gives key\ntile D needs key\ntile c reward 1 once\n"


def test_states_are_what_a_start_can_reach_with_the_smaller_holdings_first():
    world = mcframe.load_world(TILES + "map\nKSDc#.")
    assert world.model.states == (
        (1, 2),
        *((1, column, "key") for column in (1, 2, 3)),
        *((1, column, "key", "c(1,4)") for column in (1, 2, 3, 4)),
    )
    grid = world.grid
    assert grid.holdings == (Holding(), Holding(("key",)), Holding(("key",), ((0, 3),)))
    assert grid.holding_of.tolist() == [0, 1, 1, 1, 2, 2, 2, 2]
    assert (grid.cells + 1).tolist() == [list(label[:2]) for label in world.model.states]
    assert grid.state_at.tolist() == [[-1, 0, -1, -1, -1, -1]]
    assert grid.state_at_holding(2).tolist() == [[4, 5, 6, 7, -1, -1]]


def test_the_grid_has_what_drawing_needs():
    more = "tile > only right 上\ntile + reward 1 exit\ntile - reward -1 exit\nwall (1,3) (1,2)\n"
    grid = mcframe.load_world(TILES + more + "wall (1,2) (1,3)\nmap\nSKDc>+-").grid
    roles = [grid.roles[tile].name for tile in grid.tile_at[0]]
    assert roles == ["START", "KEY", "DOOR", "COIN", "DOOR", "EXIT", Role.PENALTY.name]
    assert (grid.thin_walls, grid.only) == ((((0, 1), (0, 2)),), {">": ("right", "up")})
    assert (grid.gives, grid.needs, grid.exits) == ({"K": "key"}, {"D": "key"}, {"+", "-"})


def test_a_corridor_of_many_coins_has_few_holdings():
    world = mcframe.load_world(TILES + "map\nS" + "c" * 70)
    assert (len(world.grid.holdings), world.model.n_states) == (71, sum(range(72)))
    assert mcframe.solve(world).values[0] == pytest.approx((1 - 0.9**70) / (1 - 0.9))


@pytest.mark.parametrize("limit", ["MAX_STATES", "MAX_HELD"])
def test_a_refusal_names_what_multiplies_the_states(limit, monkeypatch):
    monkeypatch.setattr(holdings, limit, 100)
    with pytest.raises(mcframe.InputError, match=r"(?s)limit of 100.*40 `once` cells and 1 item"):
        mcframe.load_world(TILES + "map\n" + "c" * 20 + "SK" + "c" * 20)


def test_arrows_apply_to_every_holding():
    world = mcframe.load_world(TILES + "tile E reward 10 exit\nmap\nSKDcE")
    evaluation = mcframe.evaluate(world, "右>>>.\n")
    assert evaluation.policy[:-1].tolist() == [[1, 0]] * (world.model.n_states - 1)
    assert evaluation.values[0] == pytest.approx(0.9**2 + 10 * 0.9**4)
    with pytest.raises(mcframe.InputError, match="no action for s8"):
        mcframe.evaluate(world, ">>>..\n")


def test_labels_reach_json_and_survive_a_saved_run(tmp_path):
    text = "let pay = 1\ntile K gives key\ntile c reward pay once\nmap\nSKc\n"
    result = mcframe.run(
        text, changes="pay = 3", steps=200, interpret=True, out=tmp_path / "saved.run"
    )
    saved = mcframe.load(tmp_path / "saved.run")
    labels = [[1, 1], [1, 1, "key"], [1, 2, "key"], *([1, n, "key", "c(1,3)"] for n in (1, 2, 3))]
    assert result.to_dict()["states"] == saved.to_dict()["states"] == labels
    assert saved.world.parameters == {"pay": 3}


def test_boards_say_what_they_hold_and_leave_out():
    door, coins = map(mcframe.load_world, ("key-and-door", "coins"))
    found = boards.charts(door)
    assert [board.title for board in found] == ["holding nothing", "holding key"]
    drawn = [state for board in found for state in board.grid.state_at.flat if state >= 0]
    assert drawn == list(range(door.model.n_states))
    assert {board.note for board in boards.charts(door)} == {""}
    assert boards.charts(coins)[0].note == "The first 4 of its 8 holdings are drawn."


@pytest.mark.parametrize(
    "rows", ["Sc.c\n.cc.", "ScKD\ncc#c", "SccT\nc.cc", "S.cP\nc#cQ", "cKcS\nDDDD\ncccc"]
)
def test_the_quick_bound_never_exceeds_the_number_of_states(rows, monkeypatch):
    tiles = "tile K gives key\ntile D needs key\ntile c once\ntile T terminal\ntile Q\ntile P to Q"
    text = f"{tiles if 'Q' in rows else tiles.removesuffix('to Q')}\nmap\n{rows}"
    n_states = parse_world(text).model.n_states
    monkeypatch.setattr(inventory, "BOUND_AFTER", 0)
    bounds, bound = [], inventory.fewest_states
    monkeypatch.setattr(
        inventory, "fewest_states", lambda *a: bounds.append(bound(*a[:3], n_states - 1)) or 0
    )
    parse_world(text)
    assert max(bounds) <= n_states
    assert "K" in rows or max(bounds) == n_states
