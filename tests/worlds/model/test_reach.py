import numpy as np
import pytest
from scipy.sparse import csgraph

from mcframe.worlds.model import reach


@pytest.mark.parametrize("few_edges", [-1, 10**6])
@pytest.mark.parametrize("seed", range(12))
def test_distances_are_those_of_floyd_and_warshall(seed, few_edges, monkeypatch):
    monkeypatch.setattr(reach, "FEW_EDGES", few_edges)
    rng, n = np.random.default_rng(seed), 30
    origins, targets = np.sort(rng.integers(n, size=70)), rng.integers(n, size=70)
    is_edge, sources = rng.random(70) < 0.8, rng.permutation(n)[: seed % 4]
    matrix = np.zeros((n, n))
    matrix[origins[is_edge], targets[is_edge]] = 1
    expected = csgraph.floyd_warshall(matrix)[sources].min(axis=0, initial=n)
    offsets = np.searchsorted(origins, np.arange(n + 1))
    assert reach.distances(offsets, targets, sources, is_edge).tolist() == expected.tolist()
