"""Some states, kept so that going through them costs nothing for the others."""

import numpy as np

from mcframe.engine.kernel.hints import index


class Worklist:
    """`states[:size]` lists each member once."""

    def __init__(self, n_states: int) -> None:
        self.states = np.zeros(n_states, np.uint32)
        self.has = np.zeros(n_states, np.bool_)
        self.size = 0

    def add(self, state: int) -> None:
        if not self.has[state]:
            self.has[state] = True
            self.states[index(self.size)] = state
            self.size += 1

    def pop(self) -> int:
        self.size -= 1
        state = int(self.states[index(self.size)])
        self.has[state] = False
        return state
