"""Awkward shapes, each against an ordinary world with as many states."""

import math
import time
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

import mcframe
from benchmarks.mazes import Kind, field, maze
from benchmarks.measure import Rows, ratio
from mcframe.worlds.world import known_model

ORDINARY = Kind(True, 0.2, 0.99)
PRIZE, COST = "tile G reward 1 terminal", "tile G terminal\nstep -1"
SLIP = "slip left 0.1 right 0.1"
NEARLY_ONE = 1 - 2**-53


def floor(height: int, width: int, gamma: float, *statements: str) -> str:
    """Open floor, with S and G in opposite corners."""
    cells = "S" + "." * (height * width - 2) + "G"
    rows = [cells[row * width : (row + 1) * width] for row in range(height)]
    return "\n".join([f"gamma {gamma!r}", *statements, "map", *rows])


def two_prizes(length: int) -> str:
    """The state at which the nearer prize stops being the better one is far from the middle."""
    tiles = "tile G reward 2 terminal\ntile H reward 1 terminal"
    return f"gamma {1 - 1 / length}\n{tiles}\nmap\nH{'.' * (length - 2)}G"


def random_model(n: int, gamma: float) -> mcframe.Model:
    """Four actions, each of which leads to three states anywhere."""
    random = np.random.default_rng(0)
    return mcframe.Model(
        gamma=gamma,
        actions="abcd",
        start=np.full(n, 1 / n),
        offsets=np.arange(0, 12 * n + 1, 3),
        probability=random.dirichlet(np.ones(3), 4 * n).ravel(),
        next_state=random.integers(n, size=12 * n),
        reward=random.random(12 * n),
        ends=np.zeros(12 * n, np.bool_),
    )


def racetrack(side: int = 40, width: int = 12) -> mcframe.Model:
    """A right turn. One push in ten fails, and a car that leaves the track starts again."""
    track = {(x, y) for x, y in product(range(side), repeat=2) if x < width or y >= side - width}
    starts = [(x, 0, 0, 0) for x in range(width)]

    def drive(chance: float, x: int, y: int, dx: int, dy: int) -> list[tuple[object, ...]]:
        dx, dy = min(max(dx, 0), 4), min(max(dy, 0), 4)
        if x + dx >= side and side - width <= y + dy < side:
            return [(chance, starts[0], -1, True)]
        if (x + dx, y + dy) in track:
            return [(chance, (x + dx, y + dy, dx, dy), -1)]
        return [(chance / width, start, -1) for start in starts]

    table = {
        (x, y, dx, dy): {
            f"{ax},{ay}": drive(0.9, x, y, dx + ax, dy + ay) + drive(0.1, x, y, dx, dy)
            for ax, ay in product((-1, 0, 1), repeat=2)
        }
        for (x, y), dx, dy in product(sorted(track), range(5), range(5))
    }
    return mcframe.Model.from_outcomes(table, gamma=1, start=starts[0])


def _loops(world: mcframe.World) -> bool:
    return mcframe.solve(world).ties_can_loop


def _uniform(world: mcframe.World) -> object:
    return mcframe.evaluate(world, "uniform")


def _leftward(world: mcframe.World) -> object:
    policy = np.full(known_model(world).available.shape, 0.02)
    policy[:, world.model.actions.index("left")] += 0.9
    return mcframe.evaluate(world, policy)


Work = Callable[[mcframe.World], object]
Shape = tuple[str, Callable[[], str | mcframe.Model], Work]


def shapes() -> list[Shape]:
    solve, soft = mcframe.solve, partial(mcframe.solve, epsilon=0.1)
    long = partial(mcframe.solve, horizon=1_000_000)
    found: list[Shape] = []
    for side in (20, 70, 220):
        line, square = partial(floor, 1, side * side), partial(floor, side, side)
        found += [
            ("Corridor, γ 0.9", partial(line, 0.9, PRIZE), solve),
            ("Corridor, per step, γ 0.9", partial(line, 0.9, COST), solve),
            ("Corridor, slip, γ 1", partial(line, 1, COST, "slip back 0.1"), solve),
            ("Corridor, two prizes", partial(two_prizes, side * side), solve),
            ("Corridor, γ 1, `ties_can_loop`", partial(line, 1, PRIZE), _loops),
            ("Floor, γ 1, `ties_can_loop`", partial(square, 1, PRIZE), _loops),
            ("Floor, slip, γ 1", partial(square, 1, PRIZE, SLIP), solve),
            ("Floor, slip, γ 1 − 10⁻⁹", partial(square, 1 - 1e-9, PRIZE, SLIP), solve),
            ("Floor, no end, γ 1 − 2⁻⁵³", partial(square, NEARLY_ONE, "tile G reward 1"), solve),
            ("Floor, ε 0.1, γ 1", partial(square, 1, PRIZE), soft),
            ("Floor, per step, ε 0.1, γ 1", partial(square, 1, COST), soft),
            ("Floor, horizon 10⁶", partial(square, 1, "tile G reward 1"), long),
            ("Floor, slip, horizon 10⁶", partial(square, 0.99999, "tile G reward 1", SLIP), long),
            ("Corridor, γ 0.99, horizon 10⁶", partial(line, 0.99, PRIZE), long),
            ("Corridor, γ 1, horizon 10⁶", partial(line, 1, PRIZE), long),
            ("Corridor, slip, horizon 10⁶", partial(line, 1, COST, "slip back 0.1"), long),
            ("Floor, evaluating a walk away", partial(square, 1, COST), _leftward),
            ("Maze, slip, γ 1", partial(maze, side + 1, Kind(True, 0.2, 1), 0), solve),
            ("Maze, per step, slip, γ 1", partial(maze, side + 1, Kind(False, 0.2, 1), 0), solve),
            ("Random, γ 0.99", partial(random_model, side * side, 0.99), solve),
            ("Random, evaluating", partial(random_model, side * side, 0.99), _uniform),
        ]
    return [
        *found,
        ("Three cells, horizon 10⁶", partial(floor, 1, 3, 1, "tile G reward 1"), long),
        ("Racetrack, γ 1", racetrack, solve),
        ("Racetrack, ε 0.1, γ 1", racetrack, soft),
    ]


def table(repeats: int = 3, chosen: list[Shape] | None = None) -> Rows:
    yield "Shape", "States", "Times as long as `solve` of an ordinary world", "Its, ordinary: ms"
    for name, make, work in chosen or shapes():
        world = mcframe.load_world(make())
        n = world.model.n_states
        # One cell in twenty of a field is a post.
        ordinary = mcframe.load_world(field(max(2, round(math.sqrt(n / 0.95))), ORDINARY))
        found = ratio(partial(_ms, work, world), partial(_ms, mcframe.solve, ordinary), repeats)
        yield name, f"{n:,}", str(found), f"{found.above:,.1f}, {found.below:,.1f}"


def _ms(work: Work, world: mcframe.World) -> float:
    began = time.process_time()
    work(world)
    return 1e3 * (time.process_time() - began)
