"""QuantEcon's DiscreteDP on a sparse model, by whichever of its methods is fastest there.

Its arrays are made beforehand. It is asked for values within 10⁻⁹, and they must agree with ours.
Policy iteration is tried only on small models: on large ones it is slower by far.
"""

import sys
import time

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix

model = dict(np.load("model.npz"))
n_states, n_actions = model["available"].shape
pairs, ended = np.arange(n_states * n_actions), np.flatnonzero(~model["available"])


def by_pair(data: np.ndarray) -> csr_matrix:
    return csr_matrix((data, model["next_state"], model["offsets"]), (len(pairs), n_states))


rewards = np.asarray(by_pair(model["probability"] * model["reward"]).sum(axis=1)).ravel()
stays = csr_matrix((np.ones(len(ended)), (ended, ended // n_actions)), (len(pairs), n_states))
transitions = by_pair(model["probability"]) + stays


def milliseconds(method: str, k: int) -> float:
    began = time.perf_counter()
    problem = DiscreteDP(rewards, transitions, float(model["gamma"]), *np.divmod(pairs, n_actions))
    values = problem.solve(method, epsilon=1e-9, max_iter=300 if method == "pi" else 10**5, k=k).v
    took = time.perf_counter() - began
    assert np.abs(values - model["values"]).max() < 1e-8
    return 1e3 * took


methods = [("vi", 0), ("mpi", 5), ("mpi", 20), ("mpi", 50), *[("pi", 0)] * (n_states < 20_000)]
milliseconds(*methods[1])
fastest = min(methods, key=lambda method: milliseconds(*method))
for _ in sys.stdin:
    print(milliseconds(*fastest), flush=True)
