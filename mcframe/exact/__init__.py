"""Exact answers, from the model's probabilities. A learner never sees any of this."""

from mcframe.exact.evaluation import evaluate_policy, stationary_distribution
from mcframe.exact.grading import Grade, Grader
from mcframe.exact.optimum import UnboundedError, optimum
from mcframe.exact.softening import epsilon_greedy, soften

__all__ = [
    "Grade",
    "Grader",
    "UnboundedError",
    "epsilon_greedy",
    "evaluate_policy",
    "optimum",
    "soften",
    "stationary_distribution",
]
