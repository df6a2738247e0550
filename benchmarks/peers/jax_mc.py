"""Every-visit MC ε-greedy in JAX: SEEDS EPISODES LENGTH EPSILON.

An episode's chance is drawn in one call, its scan carries only the state, and its samples are
added in one scatter. It keeps to 32 bits, as JAX does by default.
"""

import sys
import time

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

SEEDS, EPISODES, LENGTH = map(int, sys.argv[1:4])
EPSILON = float(sys.argv[4])
MODEL = np.load("model.npz")
STATES, ACTIONS = MODEL["available"].shape
NEXT, REWARD = jnp.asarray(MODEL["next_state"]), jnp.asarray(MODEL["reward"], jnp.float32)
GAMMA = float(MODEL["gamma"])
SAFE = {"mode": "promise_in_bounds"}


def episode(sums: Array, key: Array) -> tuple[Array, None]:
    best = (sums[:, 0] / jnp.maximum(sums[:, 1], 1)).reshape(STATES, ACTIONS).argmax(axis=1)
    drawn = jax.random.uniform(key, (LENGTH + 1,))
    random_actions = jnp.where(drawn < EPSILON, drawn * (ACTIONS / EPSILON), -1).astype(jnp.int32)

    def forward(state: Array, action: Array) -> tuple[Array, Array]:
        pair = state * ACTIONS + jnp.where(action < 0, best.at[state].get(**SAFE), action)
        return NEXT.at[pair].get(**SAFE), pair

    def backward(g: Array, reward: Array) -> tuple[Array, Array]:
        g = GAMMA * g + reward
        return g, g

    _, pairs = lax.scan(forward, (drawn[0] * STATES).astype(jnp.int32), random_actions[1:])
    _, returns = lax.scan(backward, 0.0, REWARD.at[pairs].get(**SAFE), reverse=True)
    return sums.at[pairs].add(jnp.stack([returns, jnp.ones(LENGTH)], axis=1), **SAFE), None


def run(key: Array) -> Array:
    return lax.scan(episode, jnp.zeros((STATES * ACTIONS, 2)), jax.random.split(key, EPISODES))[0]


keys = jax.random.split(jax.random.key(0), SEEDS)
work, keys = (jax.jit(jax.vmap(run)), keys) if SEEDS > 1 else (jax.jit(run), keys[0])
for _ in sys.stdin:
    began = time.perf_counter()
    samples = work(keys).block_until_ready()[..., 1]
    took = time.perf_counter() - began
    assert np.isclose(np.asarray(samples, np.float64).sum(), SEEDS * EPISODES * LENGTH, rtol=1e-3)
    print(1e9 * took / (SEEDS * EPISODES * LENGTH), flush=True)
