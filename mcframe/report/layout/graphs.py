"""A small world as a graph: a node for each state, a dot for each action, and where they lie."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mcframe._util.arrays import Floats, Ints
from mcframe.report.episodes import outcomes
from mcframe.worlds.model.model import Model
from mcframe.worlds.world import World, model_of

MOST_STATES, MOST_PAIRS, MOST_EDGES = 12, 24, 48
TRIES, ROUNDS = 24, 100


class Edge(NamedTuple):
    """All that leads from an action to one state, or with `target` None, to the episode's end."""

    state: int
    action: int
    target: int | None
    probability: float
    reward: float


@dataclass(frozen=True, eq=False)
class Graph:
    """Places are (x, y), 1 to 2 apart. `states` has the end's under None, if an edge needs it."""

    states: dict[int | None, Floats]
    dots: dict[tuple[int, int], Floats]
    edges: list[Edge]


def edges(model: Model, state: int, action: int) -> list[Edge]:
    """Each with the mean of its rewards."""
    span, sums = outcomes(model, state, action), dict[int | None, Floats]()
    for outcome in range(span.start, span.stop):
        target = int(model.next_state[outcome])
        key = None if model.ends[outcome] and not model.terminal[target] else target
        if chance := model.probability[outcome]:
            sums[key] = sums.get(key, 0) + chance * np.array([1, model.reward[outcome]])
    return [Edge(state, action, k, float(p), float(paid / p)) for k, (p, paid) in sums.items()]


def small_edges(world: World) -> list[Edge]:
    """All of a model's edges, or none if there are too many to read."""
    if not (model := model_of(world)) or model.n_states > MOST_STATES:
        return []
    if model.available.sum() > MOST_PAIRS or len(model.reward) > 100 * MOST_EDGES:
        return []
    found = [edge for pair in np.argwhere(model.available).tolist() for edge in edges(model, *pair)]
    return found if len(found) <= MOST_EDGES else []


def graph(world: World) -> Graph | None:
    if not (found := small_edges(world)):
        return None
    states = [*dict.fromkeys([*range(world.model.n_states), *(edge.target for edge in found)])]
    pairs = [*dict.fromkeys((edge.state, edge.action) for edge in found)]
    node = {key: number for number, key in enumerate([*states, *pairs])}
    lengths = np.where(np.eye(len(node)), 0, np.inf)
    for edge in found:
        dot = node[edge.state, edge.action]
        for end, length in ((node[edge.target], 1.7), (node[edge.state], 1.2)):
            lengths[dot, end] = lengths[end, dot] = min(length, lengths[dot, end])
    for via in range(len(node)):
        lengths = np.minimum(lengths, lengths[:, via, None] + lengths[via])
    lengths[np.isinf(lengths)] = lengths[np.isfinite(lengths)].max() / 2 + 1
    links = np.argwhere(np.triu((lengths > 0) & (lengths < 2)))
    tries = [_spread(lengths, seed) for seed in range(TRIES)]
    places = _lying_flat(min(tries, key=lambda one: (_crossings(one[1], links), one[0]))[1])
    return Graph({s: places[node[s]] for s in states}, {p: places[node[p]] for p in pairs}, found)


def _spread(lengths: Floats, seed: int) -> tuple[float, Floats]:
    """The stress, and places whose distances are near these lengths, by stress majorization."""
    weights = np.divide(1, lengths**2, out=np.zeros_like(lengths), where=lengths > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    places = np.random.default_rng(seed).normal(size=(len(lengths), 2))
    for _ in range(ROUNDS):
        apart = np.linalg.norm(places[:, None] - places, axis=2)
        pulls = weights * lengths / apart.clip(1e-9)
        places = inverse @ (np.diag(pulls.sum(axis=1)) - pulls) @ places
    return round(float((weights * (apart - lengths) ** 2).sum()), 6), places


def _lying_flat(places: Floats) -> Floats:
    """Its longest way across, and the first state at the upper left."""
    turned = places @ np.linalg.svd(places, full_matrices=False)[2].T
    return np.asarray(turned * np.where(turned[0] * (1, -1) > 0, -1, 1))


def _crossings(places: Floats, links: Ints) -> int:
    """How many pairs of links cross: each has the other's ends on either side of it."""
    ends = places[links] @ np.array([1, 1j])
    sides = ((ends[None] - ends[:, None, :1]) * np.diff(ends)[:, None].conj()).imag
    parts = sides.prod(axis=2) < -1e-9
    return int((parts & parts.T).sum()) // 2
