"""ε-greedy policies: each of a state's actions gets ε/|A(s)|, and the rest goes as it would."""

import numpy as np

from mcframe.arrays import Floats, Ints
from mcframe.process import Process


def soften(model: Process, policy: Floats, epsilon: float) -> Floats:
    sizes = model.available.sum(axis=1, keepdims=True).clip(1)
    return np.asarray((1 - epsilon) * policy + epsilon * model.available / sizes)


def epsilon_greedy(model: Process, greedy: Ints, epsilon: float = 0.0) -> Floats:
    return soften(model, np.arange(model.n_actions) == greedy[:, None], epsilon)
