"""Values and optima in exact fractions, by plain elimination and plain policy iteration."""

import math
from collections import defaultdict
from fractions import Fraction

# A model that may never end is solved this near to γ = 1, and a value past ENDLESS is infinite.
NEARLY_ONE, ENDLESS = 1 - Fraction(1, 2**1200), 2**700


class Rational:
    """A model whose floats are taken at their word, with probabilities scaled to sum to 1."""

    def __init__(self, model, always_ends=False):
        self.is_limit = model.gamma == 1 and not always_ends
        self.gamma = NEARLY_ONE if self.is_limit else Fraction(model.gamma)
        self.rows = [{} for _ in range(model.n_states)]
        for pair in range(model.available.size):
            if entries := range(*model.offsets[pair : pair + 2]):
                total = sum(Fraction(model.probability[k]) for k in entries)
                reward, onward = Fraction(0), defaultdict(Fraction)
                for k in entries:
                    chance = Fraction(model.probability[k]) / total
                    reward += chance * Fraction(model.reward[k])
                    if not model.ends[k]:
                        onward[int(model.next_state[k])] += self.gamma * chance
                self.rows[pair // model.n_actions][pair % model.n_actions] = reward, onward

    def values(self, greedy, epsilon=0):
        n, epsilon = len(self.rows), Fraction(epsilon)
        equations = [defaultdict(Fraction) for _ in range(n)]  # Column n holds the constant.
        for state, row in enumerate(self.rows):
            for action, (reward, onward) in row.items():
                if share := epsilon / len(row) + (1 - epsilon) * int(action == greedy[state]):
                    for column, weight in [(n, reward), *onward.items()]:
                        equations[state][column] += share * weight
        for state, equation in enumerate(equations):
            scale = 1 - equation.pop(state, 0)
            for column in equation:
                equation[column] /= scale
            for other in equations[state + 1 :]:
                if weight := other.pop(state, 0):
                    for column, amount in equation.items():
                        other[column] += weight * amount
        values = [Fraction(1)] * (n + 1)
        for state in reversed(range(n)):
            values[state] = sum(w * values[column] for column, w in equations[state].items())
        return values[:n]

    def q(self, values):
        return [
            {a: r + sum(w * values[t] for t, w in onward.items()) for a, (r, onward) in row.items()}
            for row in self.rows
        ]

    def optimum(self, greedy, epsilon=0):
        """Any `greedy` will do to begin with."""
        greedy = list(greedy)
        while True:
            values = self.values(greedy, epsilon)
            improved = [
                max(q, key=q.get) if q and max(q.values()) > q[action] else action
                for q, action in zip(self.q(values), greedy, strict=True)
            ]
            if improved == greedy:
                return values
            greedy = improved

    def floats(self, values):
        limit = ENDLESS if self.is_limit else 2**1023
        return [float(v) if abs(v) < limit else math.inf if v > 0 else -math.inf for v in values]
