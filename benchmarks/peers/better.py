"""Q-learning on FrozenLake with bettermdptools, at a constant ε and α of 0.1."""

import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from typing import Any

import gymnasium
from bettermdptools.algorithms.rl import RL


class Counted(gymnasium.Wrapper):
    steps = 0

    def step(self, action: int) -> Any:
        self.steps += 1
        return self.env.step(action)


for _ in sys.stdin:
    env = Counted(gymnasium.make("FrozenLake-v1", disable_env_checker=True))
    rates = {"init_alpha": 0.1, "min_alpha": 0.1, "init_epsilon": 0.1, "min_epsilon": 0.1}
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        began = time.perf_counter()
        RL(env).q_learning(gamma=0.99, n_episodes=3000, **rates)
        took = time.perf_counter() - began
    print(1e9 * took / env.steps, flush=True)
