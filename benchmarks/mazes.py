"""Seeded mazes, for judging the defaults on worlds that nobody drew with them in mind."""

from dataclasses import dataclass

import numpy as np

SHORTCUTS = 0.1


@dataclass(frozen=True)
class Kind:
    """A sparse maze pays 1 at its goal; any other costs 1 a step."""

    is_sparse: bool
    slip: float
    gamma: float

    def __str__(self) -> str:
        return f"{'sparse' if self.is_sparse else 'per step'}, slip {self.slip:g}, γ {self.gamma:g}"


KINDS = [
    Kind(is_sparse, slip, gamma)
    for is_sparse, gammas in ((True, (0.9, 0.99)), (False, (0.95, 1.0)))
    for slip in (0.0, 0.2)
    for gamma in gammas
]


def maze(side: int, kind: Kind, seed: int) -> str:
    """Corridors carved depth first from the top left corner, with a few walls knocked through."""
    random = np.random.default_rng(seed)
    cells = np.full((side, side), "#")
    cells[0, 0], path = "S", [(0, 0)]
    while path:
        row, column = path[-1]
        nearby = [(row + 2, column), (row - 2, column), (row, column + 2), (row, column - 2)]
        unseen = [c for c in nearby if min(c) >= 0 and max(c) < side and cells[c] == "#"]
        if not unseen:
            path.pop()
            continue
        path.append(to := unseen[random.integers(len(unseen))])
        cells[to] = cells[(row + to[0]) // 2, (column + to[1]) // 2] = "."
    between_rooms = np.add.outer(range(side), range(side)) % 2 == 1
    cells[between_rooms & (random.random(cells.shape) < SHORTCUTS)] = "."
    far = (side - 1) // 2 * 2
    cells[far, far] = "G"
    return _text(cells, kind)


def field(side: int, kind: Kind, seed: int = 0) -> str:
    """Open ground from corner to corner, with a wall on every other cell of some rows."""
    cells = np.full((side, side), ".")
    posts = cells[1:-1:2, 1:-1:2]
    posts[np.random.default_rng(seed).random(posts.shape) < 0.2] = "#"
    cells[0, 0], cells[-1, -1] = "S", "G"
    return _text(cells, kind)


def _text(cells: np.ndarray, kind: Kind) -> str:
    return "\n".join(
        [
            f"gamma {kind.gamma}",
            "actions up right down left",
            f"slip left {kind.slip / 2} right {kind.slip / 2}",
            "tile G terminal reward 1" if kind.is_sparse else "tile G terminal\nstep -1",
            "map",
            *("".join(row) for row in cells.tolist()),
        ]
    )
